//! Moves the dormant members of formations along with their anchors, and wakes those that fall out of step.

use throng_ecs::{Commands, Entity, World};

use crate::state::{
    Carried, Conditions, Facing, Footing, FormationSlot, Heading, Locomotion, Marcher, Movement,
    Position, Profile, Regiments, Roster, Routine, Routines, SpeedFactor, SquadMember, Squads,
    Target, wake,
};

pub(super) fn run(world: &World, commands: &mut Commands) {
    let units = world.query::<(
        (Entity, &SquadMember, &Profile, &FormationSlot),
        (&Conditions, &Movement, Option<&Target>, &SpeedFactor, &Footing),
        (&mut Position, &mut Facing, &mut Heading, &mut Locomotion),
    )>();
    let mut units = units.with::<Carried>();
    if units.is_empty() {
        return;
    }
    let (roster, squads, regiments) =
        (world.resource::<Roster>(), world.resource::<Squads>(), world.resource::<Regiments>());
    let routines = Routines::new(&squads, &regiments, &roster);
    let mut out_of_step = Vec::new();
    units.par_emit(&mut out_of_step, |chunk, out_of_step| {
        let (
            (entities, members, profiles, slots),
            (conditions, movements, targets, factors, footings),
            (positions, facings, headings, locomotions),
        ) = chunk.slices();
        let mut first = 0;
        while first < members.len() {
            let (member, profile) = (members[first], profiles[first]);
            let is_alike = |&row: &usize| (members[row], profiles[row]) == (member, profile);
            let rows = first..first + (first..members.len()).take_while(is_alike).count();
            first = rows.end;
            let march = match (routines.of(member), squads.get(member)) {
                (Routine::March(anchor), Some(squad)) => Some((
                    anchor,
                    &roster.of(squad.kind, squad.team, profile).gait,
                    anchor.velocity.normalize_or(anchor.facing),
                )),
                _ => None,
            };
            for row in rows {
                let (position, velocity) = (&mut positions[row].0, &mut locomotions[row].velocity);
                let is_free = conditions[row].can_act()
                    & (movements[row] == Movement::APPROACHING)
                    & targets.is_none_or(|all| all[row].is_none());
                let pace = factors[row].0 * footings[row].share();
                if let Some((anchor, gait, way)) = march.filter(|_| is_free)
                    && let marcher = (Marcher {
                        gait,
                        position: *position,
                        slot: slots[row].0,
                        velocity: *velocity,
                        heading: headings[row].0,
                        pace,
                    })
                    && let Some(step) = marcher.step_with(anchor)
                {
                    (*velocity, headings[row].0, facings[row].0) =
                        (step, step * (gait.speed * pace).recip(), way);
                } else {
                    // It keeps its velocity for the rest of this tick.
                    out_of_step.push(entities[row]);
                }
                *position += *velocity;
            }
        }
    });
    wake::<Carried>(out_of_step, commands);
}
