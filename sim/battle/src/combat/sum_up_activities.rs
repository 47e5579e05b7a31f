//! Writes each unit's [`Activity`], for games and renderers.

use throng_ecs::{Commands, World};

use crate::state::{Activity, AttackCycle, Conditions, Movement, Phase};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let mut units = world.query::<(&Conditions, &Movement, Option<&AttackCycle>, &mut Activity)>();
    units.par_for_each(|chunk| {
        let (conditions, movements, cycles, activities) = chunk.slices();
        let rows = activities.iter_mut().zip(conditions.iter().zip(movements));
        match cycles {
            Some(cycles) => {
                rows.zip(cycles).for_each(|((activity, (&conditions, &movement)), cycle)| {
                    *activity = Activity::of(conditions, movement, cycle.phase());
                })
            }
            None => rows.for_each(|(activity, (&conditions, &movement))| {
                *activity = Activity::of(conditions, movement, Phase::COOLING);
            }),
        }
    });
}
