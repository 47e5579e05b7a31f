//! A *post* is the place that a unit with no orders goes back to after a chase.

use throng_ecs::World;

use crate::state::{FormationSlot, Position, SquadMember};

/// The members of squads whose last task has just ended take their posts where they stand. `squads` is sorted.
pub(crate) fn take_up_posts(world: &World, squads: &[SquadMember]) {
    if squads.is_empty() {
        return;
    }
    world.query::<(&SquadMember, &Position, &mut FormationSlot)>().par_for_each(|chunk| {
        for (member, position, post) in chunk {
            if squads.binary_search(member).is_ok() {
                post.0 = position.0;
            }
        }
    });
}
