//! Notes how fast the ground and its slope let each moving unit walk.

use throng_ecs::{Commands, World};
use throng_math::max;
use throng_tasks::Scratch;

use crate::map::Ground;
use crate::state::{
    Elevation, Facing, Footing, Heading, Kind, PatchStagger, Position, Resting, Roster, Stagger,
    now, rows_of,
};

/// A unit that has been pushed onto closed ground leaves it at this share of its speed.
const LEAST_PACE: f32 = 0.02;
/// The ticks between two looks at a slope. Slopes change more slowly than types of ground do.
const SLOPE_PERIOD: u32 = 16;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    if !ground.changes_speed() {
        return;
    }
    let period = if ground.has_surfaces() { Stagger::PERIOD } else { SLOPE_PERIOD };
    let stagger = PatchStagger::new(roster.rules.seed, now(world));
    let mut units = world
        .query::<((&Kind, &Heading), (&Position, &Elevation, &Facing), &mut Footing)>()
        .without::<Resting>();
    units.par_for_each(|chunk| {
        let ((kinds, headings), (positions, elevations, facings), footings) = chunk.slices();
        let is_due = positions.iter().map(|at| stagger.include(at.0, period));
        for &mut row in rows_of(&Scratch::new(), is_due) {
            let kind = &roster[kinds[row]];
            if headings[row].is_moving() && !kind.gait.flies {
                let pace =
                    ground.pace_at(kind, positions[row].0, elevations[row].z, facings[row].0);
                footings[row].pace = (100.0 * max(pace, LEAST_PACE) + 0.5) as u8;
            }
        }
    });
}
