//! The terrain, as the shapes that bodies land on.

use throng_math::{Vec2, Vec3, min};
use throng_physics::{BodySetup, Pose, Shape};

use crate::map::Ground;

/// The floor reaches at least this many metres past the map.
const MARGIN: f32 = 64.0;
/// The floor is made of slabs of this size, as contacts with one huge box would lose precision.
const SLAB: Vec3 = Vec3::new(256.0, 256.0, 16.0);

/// A level floor at the lowest height, and on it any hills.
pub(super) fn setup(ground: &Ground) -> BodySetup {
    let heights = ground.heights.as_ref().map(|it| it.heights());
    let lowest = heights.map_or(0.0, |all| all.iter().copied().fold(f32::INFINITY, min));
    let area = ground.bounds().grow(MARGIN);
    let slabs = (area.size() / SLAB.truncate()).ceil().as_uvec2();
    let places = (0..slabs.y).flat_map(|y| (0..slabs.x).map(move |x| [x, y].map(|it| it as f32)));
    let floor = places.map(|[x, y]| {
        let centre = area.low.extend(lowest) + Vec3::new(x + 0.5, y + 0.5, -0.5) * SLAB;
        Shape::cuboid(0.5 * SLAB).at(Pose::at(centre))
    });

    // Each height is sampled at the middle of its cell.
    let (columns, cell) = (ground.costs.width(), Vec2::splat(ground.cell));
    let hills = heights.filter(|_| columns.min(ground.costs.height()) > 1).map(|heights| {
        Shape::height_field(columns, cell, heights).at(Pose::at((0.5 * cell).extend(0.0)))
    });
    BodySetup::new(floor.chain(hills))
}
