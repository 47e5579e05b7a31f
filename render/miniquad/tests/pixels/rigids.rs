//! Rigid pieces: where they are drawn, how they look and what they cost.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{BVec3, Quat, Vec2, Vec3, vec2, vec3};
use throng_ecs::Entity;
use throng_render::Fog;
use throng_render::model::Image;
use throng_render::rigid::{Face, Finish, Placing, RigidBatch, RigidId, RigidMesh, Rigids, Slot};

use crate::ground::field;
use crate::harness::{BOX_SIDES, Harness, MIDDLE, Patch, camera, cube, standing, unit};

const RED: [u8; 3] = [200, 0, 0];

struct RigidHarness {
    harness: Harness,
    rigids: Rigids,
    mesh: RigidId,
    owners: Vec<Entity>,
}

impl RigidHarness {
    fn new(pieces: impl IntoIterator<Item = Vec<Face>>) -> Self {
        let (mut harness, mut rigids) = (Harness::new(), Rigids::new());
        let mesh = rigids.add(RigidMesh::new(pieces));
        let owners = (0..50).map(|_| harness.world.spawn((0_u8,))).collect();
        Self { harness, rigids, mesh, owners }
    }

    /// Publishes a tick in which there are only these: a copy, a piece and its place.
    fn tick(&mut self, all: impl IntoIterator<Item = (usize, u32, Placing)>) {
        for (copy, piece, placing) in all {
            self.rigids.place(self.mesh, self.owners[copy], piece, placing);
        }
        self.harness.frame = self.harness.frame.clone().with_rigids(self.rigids.publish());
    }

    #[track_caller]
    fn assert_at(&mut self, fraction: f32, point: Vec3) -> Patch {
        self.harness.view.fraction = fraction;
        let patch = self.harness.patch();
        self.harness.assert_at(&patch, point);
        patch
    }
}

fn corner(at: u32, middle: Vec3, half: Vec3) -> Vec3 {
    middle + Vec3::select(BVec3::from([1, 2, 4].map(|bit| at & bit > 0)), half, -half)
}

fn block(middle: Vec3, half: Vec3, finish: Finish) -> Vec<Face> {
    BOX_SIDES.map(|side| Face::new(side.map(|at| corner(at, middle, half)), RED, finish)).into()
}

fn coloured_cube(middle: Vec3) -> Vec<Face> {
    block(middle, Vec3::splat(0.5), Finish::Plain)
}

fn at(position: Vec3) -> Placing {
    Placing::new(position, Quat::IDENTITY)
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_piece_fills_the_outline_of_its_corners_and_is_picked_there() {
    let (middle, half) = (vec3(1.0, -2.0, 0.5), vec3(2.0, 0.7, 0.4));
    let pieces = [coloured_cube(Vec3::ZERO), Vec::new(), block(middle, half, Finish::Plain)];
    let mut harness = RigidHarness::new(pieces);
    for axis in [Vec3::X, Vec3::Y, -Vec3::Z, vec3(-1.0, 2.0, -3.0)] {
        let mut placing = Placing::new(MIDDLE, Quat::from_axis_angle(axis.normalize(), 0.9));
        placing.scale = vec3(1.1, 0.6, 1.5);
        harness.tick([(3, 2, placing)]);
        let (patch, camera) = (harness.harness.patch(), harness.harness.view.camera);
        let place = |at| MIDDLE + placing.rotation * (placing.scale * corner(at, middle, half));
        let pixels = (0..8).map(|at| camera.project(place(at)).unwrap());
        let (low, high) =
            (pixels.clone().fold(Vec2::MAX, Vec2::min), pixels.fold(Vec2::MIN, Vec2::max));
        assert!(patch.size().abs_diff_eq(high - low, 3.0), "{} in {low} {high}", patch.size());
        harness.harness.assert_at(&patch, place(0).midpoint(place(7)));

        let batch = &harness.harness.frame.rigids()[0];
        let pick = |pixel: Vec2| batch.cast(camera.eye(), camera.ray(pixel), 1.0);
        let all = (0..256 * 256).map(|at| vec2((at % 256) as f32, (at / 256) as f32) + 0.5);
        let picked = all.filter_map(pick).count() as f32;
        let is_it =
            |pixel| pick(pixel).is_some_and(|it| (it.owner, it.piece) == (harness.owners[3], 2));
        let agreed = patch.0.iter().filter(|it| is_it(it.0)).count() as f32;
        assert!(agreed > 0.99 * picked.max(patch.area()), "{agreed} of {picked}, {}", patch.area());
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn between_ticks_a_piece_turns_the_short_way_about_its_own_middle() {
    let far = Vec3::X * 40.0;
    let mut harness = RigidHarness::new([block(far, vec3(2.0, 0.1, 0.1), Finish::Plain)]);
    let put = |middle: Vec3, turn: Quat| [(0, 0, Placing::new(middle - turn * far, turn))];
    let (from, to, upright) =
        (-2.0 * Vec3::X, vec3(2.0, 0.0, 2.0), Quat::from_rotation_y(FRAC_PI_2));
    for end in [upright, -upright] {
        harness.tick(put(from, Quat::IDENTITY));
        harness.tick(put(to, end));
        for (fraction, metres) in
            [(0.0, vec2(4.0, 0.2)), (0.5, Vec2::splat(2.97)), (1.0, vec2(0.2, 4.0))]
        {
            let size = harness.assert_at(fraction, from.lerp(to, fraction)).size();
            assert!(size.abs_diff_eq(metres * 256.0 / 12.0, 2.5), "{size} at {fraction}");
        }
        let rod = harness.assert_at(0.5, from.midpoint(to));
        let slope: f32 = rod.0.iter().map(|it| (it.0 - rod.middle()).element_product()).sum();
        assert!(slope > 0.0, "it leans the other way");
        harness.assert_at(1.3, from.lerp(to, 1.3));
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_piece_that_is_not_placed_is_hidden_and_a_newcomer_appears_in_place() {
    let (mut harness, aside) =
        (RigidHarness::new([coloured_cube(Vec3::ZERO), coloured_cube(Vec3::Z)]), Vec3::X * 3.0);
    harness.tick([(0, 0, at(-aside)), (0, 1, at(aside))]);
    harness.tick([(0, 1, at(aside))]);
    harness.assert_at(0.0, aside + Vec3::Z);
    for (successor, place) in [(1, -aside), (2, aside)] {
        harness.tick([(successor, 1, at(place))]);
        harness.assert_at(0.0, place + Vec3::Z);
    }
    assert_eq!(harness.harness.frame.rigids()[0].owners(), [harness.owners[2]]);
    harness.tick([]);
    assert_eq!(harness.harness.patch().area(), 0.0);
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn five_thousand_pieces_take_one_draw_call_and_only_those_that_move_are_uploaded() {
    let mut harness = RigidHarness::new((0..100).map(|_| coloured_cube(Vec3::ZERO)));
    harness.tick([(0, 0, at(Vec3::ZERO))]);
    harness.harness.picture();
    let calls = harness.harness.statistics.draw_calls;
    let mut sent = |last: Vec3| {
        let place = |number| at(if number == 4321 { last } else { Vec3::Z * 99.0 });
        harness.tick((0..5000).map(|it| (it / 100, it as u32 % 100, place(it))));
        harness.assert_at(1.0, last);
        assert_eq!((calls, harness.harness.statistics.draw_calls), (1, 1));
        harness.harness.statistics.uploaded_bytes / size_of::<Slot>()
    };
    let (start, end, page) = (Vec3::ZERO, Vec3::X * 3.0, RigidBatch::PAGE);
    // A piece that has stopped is sent once more, as its pose in the tick before has changed.
    let slots = [start, start, start, end, end, end].map(&mut sent);
    assert_eq!(slots, [5000, page, 0, page, page, 0]);
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_piece_is_lit_shadowed_and_fogged_like_a_unit() {
    let mut harness = RigidHarness::new([block(MIDDLE, Vec3::ONE, Finish::Plain)]);
    let place = vec3(0.0, 0.0, 1.0);
    let batch = harness.harness.batches.batch(&cube([200, 0, 0, 0]), unit());
    harness.harness.backdrop.ground = Some(field(None, |_| 0.0));
    harness.harness.view.camera = camera(Vec3::Z, 12.0);
    let fog = Arc::new(Fog::new(64.0, Image::from_fn([1; 2], |_, _| [0, 0, 0, 200])));
    for fog in [None, Some(fog)] {
        harness.harness.backdrop.fog = fog;
        harness.harness.show(batch, &[]);
        let bare = harness.harness.picture();
        harness.tick([(0, 0, at(place))]);
        let piece = Patch::between(&bare, &harness.harness.picture());
        harness.harness.show(batch, &[standing(place)]);
        let unit = Patch::between(&bare, &harness.harness.picture());
        assert!(piece.area() > 1.8 * (2.0_f32 * 256.0 / 12.0).powi(2), "it has no shadow");
        assert!((piece.area() / unit.area() - 1.0).abs() < 0.02);
        assert!(piece.middle().distance(unit.middle()) < 1.0);
        let (own, wanted) = (piece.colour(), unit.colour());
        assert!(own.distance(wanted) < 6.0, "{own} {wanted}");
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_finish_is_a_pattern_and_a_mark_covers_it() {
    let finishes = [Finish::Plain, Finish::Masonry, Finish::Rough];
    let mut harness = RigidHarness::new(finishes.map(|it| block(MIDDLE, Vec3::splat(2.0), it)));
    let spread = |patch: &Patch| {
        let mean = patch.colour();
        patch.0.iter().map(|it| it.1.distance(mean)).sum::<f32>() / patch.area()
    };
    let mut placing = at(Vec3::ZERO);
    placing.mark = [0, 0, 255];
    for (piece, finish) in (0..).zip(finishes) {
        harness.tick([(0, piece, placing)]);
        let [own, marked] = [false, true].map(|is_on| {
            harness.harness.view.marks_pieces = is_on;
            harness.harness.patch()
        });
        assert_eq!(spread(&own) > 2.0, finish != Finish::Plain, "{finish:?}: {}", spread(&own));
        assert_eq!([&own, &marked].map(|it| it.colour().max_position()), [0, 2]);
        assert!(spread(&marked) < 1.0);
    }
}
