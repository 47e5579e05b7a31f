//! A context with no window, boxes to draw in it, and measures of the picture.

use std::sync::Arc;

use glam::{Vec2, Vec3, vec2, vec3};
use throng_ecs::{Entity, World};
use throng_miniquad::{Offscreen, Renderer, Statistics, Target};
use throng_render::model::{Baker, Image, Model, Vertex};
use throng_render::{Backdrop, BatchId, Batches, Camera, Detail, Frame, Instance, Surface, View};

pub const SIZE: [u32; 2] = [256; 2];
pub const DETAILS: [Detail; 3] = [Detail::Mesh(0), Detail::Sprite, Detail::Point];
/// The middle of a [`cube`] that stands on the origin.
pub const MIDDLE: Vec3 = Vec3::Z;
/// The corners of each side of a box. Bits 0 to 2 of a corner's number are its x, y and z.
pub const BOX_SIDES: [[u32; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

pub struct Harness {
    offscreen: Offscreen,
    target: Target,
    pub renderer: Renderer,
    pub world: World,
    pub batches: Batches,
    pub frame: Frame,
    pub backdrop: Backdrop,
    pub view: View,
    /// Of the last picture.
    pub statistics: Statistics,
}

/// The pixels in which one picture differs from another, with their colours.
pub struct Patch(pub Vec<(Vec2, Vec3)>);

impl Harness {
    /// It looks along -y at 12 m of sky.
    pub fn new() -> Self {
        let mut offscreen = Offscreen::new().unwrap();
        let gl = offscreen.context();
        let (renderer, target) = (Renderer::new(gl).unwrap(), Target::new(gl, SIZE, 1).unwrap());
        let (world, batches, frame, backdrop, statistics) = Default::default();
        let view = View::new(camera(Vec3::Y, 12.0));
        Self { offscreen, target, renderer, world, batches, frame, backdrop, view, statistics }
    }

    /// Publishes a frame in which these are all there is, each new.
    pub fn show(&mut self, batch: BatchId, all: &[Instance]) -> Vec<Entity> {
        self.world = World::new();
        self.batches.cut();
        let entities = all.iter().map(|&it| self.world.spawn((batch, it))).collect();
        self.tick();
        entities
    }

    /// Publishes two frames of one entity.
    pub fn show_step(&mut self, batch: BatchId, from: Instance, to: Instance) {
        let entity = self.show(batch, &[from])[0];
        *self.world.get_mut(entity).unwrap() = to;
        self.tick();
    }

    pub fn tick(&mut self) {
        let query = &mut self.world.query();
        self.batches.fill::<(&BatchId, &Instance)>(query, |_, (&to, &it), _| Some((to, it)));
        self.frame = self.batches.publish(self.frame.tick() + 1, 15);
    }

    pub fn picture(&mut self) -> Image {
        let (gl, pass) = (self.offscreen.context(), Some(self.target.pass()));
        self.statistics =
            self.renderer.draw(gl, pass, &self.frame, &self.backdrop, &self.view).unwrap();
        gl.commit_frame();
        self.target.read(gl)
    }

    /// What is not sky.
    pub fn patch(&mut self) -> Patch {
        let picture = self.picture();
        Patch::between(&Image::from_fn(SIZE, |_, _| picture.pixel(0, 0)), &picture)
    }

    pub fn patch_of(&mut self, batch: BatchId, instance: Instance) -> Patch {
        self.show(batch, &[instance]);
        self.patch()
    }

    /// Backs away until a batch is drawn as this. It gives the metres across the picture.
    pub fn zoom(&mut self, batch: BatchId, from: Vec3, detail: Detail) -> f32 {
        self.show(batch, &[standing(Vec3::ZERO)]);
        let mut spans = (0..12).map(|step| 12.0 * 2_f32.powi(step));
        let fits = |&metres: &f32| {
            self.view.camera = camera(from, metres);
            self.picture();
            1 == match detail {
                Detail::Mesh(_) => self.statistics.meshes,
                Detail::Sprite => self.statistics.sprites,
                _ => self.statistics.points,
            }
        };
        spans.find(fits).unwrap()
    }

    /// Checks that the middle of a patch is where the camera puts a point.
    #[track_caller]
    pub fn assert_at(&self, patch: &Patch, point: Vec3) {
        let (seen, expected) = (patch.middle(), self.view.camera.project(point).unwrap());
        assert!(seen.distance(expected) < 1.5, "it is at {seen}, and not {expected}");
    }
}

impl Patch {
    pub fn between(before: &Image, after: &Image) -> Self {
        let places = (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
        let changed = places.filter(|&(x, y)| before.pixel(x, y) != after.pixel(x, y));
        let measure = |(x, y)| (vec2(x as f32, y as f32) + 0.5, rgb(after.pixel(x, y)));
        Self(changed.map(measure).collect())
    }

    pub fn area(&self) -> f32 {
        self.0.len() as f32
    }

    pub fn middle(&self) -> Vec2 {
        self.0.iter().map(|it| it.0).sum::<Vec2>() / self.area()
    }

    pub fn colour(&self) -> Vec3 {
        self.0.iter().map(|it| it.1).sum::<Vec3>() / self.area()
    }

    pub fn size(&self) -> Vec2 {
        let places = self.0.iter().map(|it| it.0);
        places.clone().fold(Vec2::MIN, Vec2::max) - places.fold(Vec2::MAX, Vec2::min) + 1.0
    }
}

pub fn rgb([red, green, blue, _]: [u8; 4]) -> Vec3 {
    Vec3::from([red, green, blue].map(f32::from))
}

/// It looks at [`MIDDLE`] through a lens so long that there is little perspective.
pub fn camera(from: Vec3, metres: f32) -> Camera {
    Camera::with_angle(MIDDLE + from.normalize() * 20.0 * metres, MIDDLE, SIZE, 0.05)
}

pub fn standing(place: Vec3) -> Instance {
    Instance::new(place, Vec3::X)
}

/// It reads every array.
pub fn unit() -> Surface {
    let mut it = Surface::default();
    (it.moves, it.is_animated, it.is_unit, it.varies_in_size) = (true, true, true, true);
    it
}

/// A box 2 m on a side in three levels, with `shift` giving its place in each frame.
pub fn boxes(paint: [u8; 4], frames: usize, shift: impl Fn(usize) -> Vec3) -> Arc<Model> {
    let [red, green, blue, team_mask] = paint;
    let vertices = vec![Vertex { colour: [red, green, blue], team_mask, uv: [0.0; 2] }; 8];
    let indices = BOX_SIDES.map(|[a, b, c, d]| [a, b, c, a, c, d]).concat();
    let corner = |at: u8| Vec3::from([1, 2, 4].map(|bit| f32::from(at & bit > 0))) * 2.0;
    let (mut baker, mut frame) = (Baker::new(vertices, vec![indices; 3]), 0);
    let pose = |_, positions: &mut Vec<Vec3>, _: &mut Vec<Vec3>| {
        positions.extend((0..8).map(|at| corner(at) - vec3(1.0, 1.0, 0.0) + shift(frame)));
        frame += 1;
    };
    baker.clip("slide", 1.0, frames, pose).unwrap();
    Arc::new(baker.bake().unwrap())
}

/// A box that keeps still. The last byte is its team mask.
pub fn cube(paint: [u8; 4]) -> Arc<Model> {
    boxes(paint, 1, |_| Vec3::ZERO)
}
