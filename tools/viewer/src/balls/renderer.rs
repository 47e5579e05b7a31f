//! Draws the balls, as entities with one model and a batch for each colour.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use miniquad::{Context, RenderPass};
use throng_ecs::World;
use throng_miniquad::{GlError, Renderer};
use throng_render::model::{Baker, Image, Model, Vertex};
use throng_render::{
    Backdrop, BatchId, Batches, Camera, Frame, Ground, Instance, Surface, View, team_colour,
};

use super::scene::{BallScene, RADIUS, RATE};
use crate::app::orbit_camera::OrbitCamera;

/// The teams whose colours the bands take, in the order of a rainbow.
const COLOURS: [u16; 6] = [3, 0, 4, 2, 5, 1];
const FLOOR: [u8; 4] = [150, 146, 138, 255];
/// For each level of detail: the rows of triangles from pole to pole.
const ROWS: [u32; 3] = [8, 6, 4];

pub struct BallRenderer {
    /// Anticlockwise, in degrees. At 0 the camera looks along -y.
    pub turn: f32,
    extent: Vec3,
    /// An entity for each ball, with its index.
    world: World,
    batches: Batches,
    colours: [BatchId; COLOURS.len()],
    frame: Frame,
    backdrop: Backdrop,
    renderer: Renderer,
}

impl BallRenderer {
    pub fn new(gl: &mut Context, scene: &BallScene) -> Result<Self, GlError> {
        let (model, mut batches, mut world) = (Arc::new(sphere()), Batches::new(), World::new());
        let colours = COLOURS.map(|team| {
            let mut surface = Surface::default();
            (surface.tint, surface.moves) = (team_colour(team), true);
            batches.batch(&model, surface)
        });
        world.spawn_batch((0..scene.positions.len()).map(|index| (index,)));

        let (extent, mut backdrop) = (scene.extent, Backdrop::default());
        let cell = extent.x / 64.0;
        let floor = Image::from_fn([64, ((extent.y / cell).round() as u32).max(1)], |_, _| FLOOR);
        backdrop.ground = Some(Arc::new(Ground::new(cell, floor, Vec::new())));

        let turn = if is_flat(extent) { 0.0 } else { 30.0 };
        let (frame, renderer) = (Frame::default(), Renderer::new(gl)?);
        let mut renderer =
            Self { turn, extent, world, batches, colours, frame, backdrop, renderer };
        renderer.update(scene);
        Ok(renderer)
    }

    /// Updates the instances from the tick that has just ended.
    pub fn update(&mut self, scene: &BallScene) {
        let (colours, positions, bands) = (self.colours, &scene.positions, &scene.bands);
        self.batches.fill::<&usize>(&mut self.world.query(), |_, &index, _| {
            let batch = colours[bands[index] as usize % colours.len()];
            Some((batch, Instance::new(positions[index] - RADIUS * Vec3::Z, Vec3::X)))
        });
        self.frame = self.batches.publish(scene.tick, RATE);
    }

    /// Draws the scene, interpolated by `fraction` from the previous tick to this one.
    pub fn draw(
        &mut self,
        gl: &mut Context,
        pass: Option<RenderPass>,
        size: [u32; 2],
        fraction: f32,
    ) -> Result<(), GlError> {
        // `height` is a fraction of the box's height, and `distance` of its diagonal.
        let (tilt, height, distance) =
            if is_flat(self.extent) { (6.0, 0.44, 0.92) } else { (24.0, 0.27, 1.15) };
        let (ahead, tilt) =
            (OrbitCamera::heading(self.turn), Vec2::from_angle(f32::to_radians(tilt)));
        let target = self.extent * Vec3::new(0.5, 0.5, height);
        let eye = target + (-ahead * tilt.x).extend(tilt.y) * distance * self.extent.length();
        let mut view = View::new(Camera::new(eye, target, size));
        view.fraction = fraction;
        self.renderer.draw(gl, pass, &self.frame, &self.backdrop, &view)?;
        gl.commit_frame();
        Ok(())
    }
}

fn is_flat(extent: Vec3) -> bool {
    extent.y < extent.x
}

/// A white ball that stands on the origin.
fn sphere() -> Model {
    let (mut normals, mut levels) = (Vec::new(), Vec::new());
    for rows in ROWS {
        let (first, columns) = (normals.len() as u32, 2 * rows);
        let places =
            |rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |it| (row, it)));
        normals.extend(places(rows + 1).map(|(row, column)| {
            let down = Vec2::from_angle(PI * row as f32 / rows as f32);
            (Vec2::from_angle(TAU * column as f32 / columns as f32) * down.y).extend(down.x)
        }));
        let square = |(row, column): (u32, u32)| {
            let corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)];
            corners.map(|(down, along)| first + (row + down) * columns + (column + along) % columns)
        };
        levels.push(places(rows).flat_map(square).collect());
    }
    let white = Vertex { colour: [u8::MAX; 3], ..Vertex::default() };
    let mut baker = Baker::new(vec![white; normals.len()], levels);
    let posed = baker.clip("still", 0.0, 1, |_, positions, shading| {
        positions.extend(normals.iter().map(|&normal| (normal + Vec3::Z) * RADIUS));
        shading.extend(&normals);
    });
    posed.and_then(|()| baker.bake()).expect("the sphere is a valid model")
}
