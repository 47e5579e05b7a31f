//! Sends units that passing friends have pushed aside back to their posts.
//!
//! A unit that is moved in any other way takes its post where it is. So does one whose post another has taken.
//! Otherwise units that were placed too close together would jostle for ever.

use throng_ecs::{Commands, Entity, World};
use throng_sim::Time;
use throng_tasks::Scratch;

use crate::map::Battlefield;
use crate::state::{
    Conditions, Dormancy, FormationSlot, IN_PLACE, Identity, Locomotion, Movement, Position,
    SquadMember, Squads, Stagger, rows_of,
};

/// A unit that is farther off was not pushed there since it was last looked at.
const FARTHEST_PUSH: f32 = 3.0;
/// A passer-by is within this many metres of a unit's edge.
const PASSING_GAP: f32 = 1.5;
/// A unit cannot slip past a friend with this many times its radius.
const GIANT: f32 = 3.0;
/// A unit on its way back looks whether its post is taken once it is this many of its radii from it.
const NEARLY_BACK: f32 = 2.5;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (battlefield, squads) = (Battlefield::awake(world), world.resource::<Squads>());
    let scratch = Scratch::new();
    let keeps_posts = &*scratch.slice(squads.0.iter().map(|squad| {
        squad.as_ref().is_some_and(|it| {
            it.is_encamped()
                || (it.keeps_posts() && battlefield.roster[it.kind].spec.patrol.is_none())
        })
    }));
    if !keeps_posts.contains(&true) {
        return;
    }
    let stagger = Stagger::new(
        battlefield.roster.rules.seed,
        world.resource::<Time>().tick(),
        Stagger::PERIOD,
    );
    let (movements, mut changes) = (world.lookup::<&Movement>(), Vec::new());
    let units =
        world.query::<(Entity, &Position, &FormationSlot, &SquadMember, &Movement, &Conditions)>();
    units.with::<Locomotion>().awake().par_emit(&mut changes, |chunk, changes| {
        let (entities, positions, posts, members, own, conditions) = chunk.slices();
        let is_off =
            entities.iter().zip(positions).zip(posts).map(|((&entity, position), post)| {
                stagger.include(entity)
                    & (position.0.distance_squared(post.0) > IN_PLACE * IN_PLACE)
            });
        for &mut row in rows_of(&Scratch::new(), is_off) {
            let (entity, Position(position), FormationSlot(post)) =
                (entities[row], positions[row], posts[row]);
            let squad = squads.get(members[row]).filter(|_| keeps_posts[members[row].0 as usize]);
            let Some(squad) = squad.filter(|_| conditions[row].can_act()) else { continue };
            let radius = battlefield.roster[squad.kind].gait.radius;
            let any_near = |centre, reach: f32, least_radius: f32, passes: fn(Movement) -> bool| {
                let mut found = false;
                battlefield.space().touching(centre, reach, |index| {
                    let Identity { entity: other, team, .. } = battlefield.grid.units[index].unit;
                    found = found
                        || (other != entity
                            && battlefield.rules_of(index).gait.radius >= least_radius
                            && battlefield.are_allies(team, squad.team)
                            && movements.get(other).is_some_and(|&it| passes(it)));
                });
                found
            };
            let is_on_its_way = |it| it == Movement::APPROACHING || it == Movement::CHASING;
            let is_passed = || any_near(position, radius + PASSING_GAP, 0.0, is_on_its_way);
            let distance = position.distance(post);
            match own[row] {
                // To walk back now would only hold the giant up.
                Movement::IDLE
                    if any_near(post, radius + PASSING_GAP, GIANT * radius, is_on_its_way) => {}
                Movement::IDLE
                    if squad.is_in_melee || (distance < FARTHEST_PUSH && is_passed()) =>
                {
                    changes.push((entity, Movement::RETURNING, post));
                }
                Movement::IDLE => changes.push((entity, Movement::IDLE, position)),
                Movement::RETURNING
                    if distance < NEARLY_BACK * radius
                        && !squad.is_in_melee
                        && any_near(post, 0.0, 0.0, |it| it == Movement::IDLE)
                        && !is_passed() =>
                {
                    changes.push((entity, Movement::IDLE, position));
                }
                _ => {}
            }
        }
    });
    drop(movements);
    let mut units = world.lookup::<(&mut Movement, &mut FormationSlot)>();
    for (entity, new, place) in changes {
        let (movement, post) = units.get_mut(entity).expect("the walk found it");
        (*movement, post.0) = (new, place);
    }
}
