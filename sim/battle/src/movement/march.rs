//! Units with no target follow their orders. With none, they go back to their posts, or patrol.

use throng_crowd::Gait;
use throng_ecs::{Commands, Entity, World};
use throng_math::{Purpose, Random, Vec2, max, min};
use throng_sim::Time;

use crate::map::{Ground, Routes};
use crate::movement::path_following::{PathFollower, Steering};
use crate::rules::Patrol;
use crate::state::{
    Camp, Conditions, Facing, FormationSlot, Heading, KindRules, Leash, Locomotion, Movement,
    Position, Profile, Roster, Squad, SquadMember, Squads, Stagger, Task, now, rows_of, rows_where,
};

/// The seconds in which a camp aims to centre itself. It is measured once a second, so a shorter
/// time would overshoot.
const CENTRING_SECONDS: f32 = 2.0;
/// A unit in a camp stops moving toward the centre once the crowd has cut its pace to this.
const MIN_PACE_TO_CLOSE_IN: f32 = 0.8;
/// A unit within this many metres of a point has reached it.
const ARRIVAL_DISTANCE: f32 = 0.02;
/// A heading whose squared length is more than this is at full speed.
const FULL_SPEED: f32 = 0.99;
/// A heading so slight that a unit only turns, by 50 degrees.
const LOOK_AROUND: Vec2 = Vec2::new(0.0064, 0.0077);

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let (routes, squads) = (world.resource::<Routes>(), world.resource::<Squads>());
    let paths = PathFollower { roster: &roster, ground: &ground, routes: &routes };
    let tick = world.resource::<Time>().tick();
    let stagger = Stagger::new(roster.rules.seed, tick, Stagger::PERIOD);
    let coasting_of = |squad: &Option<Squad>| Coasting::of(squad.as_ref()?, &roster);
    let coastings: Vec<Option<Coasting>> = squads.0.iter().map(coasting_of).collect();
    let (leashes, now) = (world.lookup::<&Leash>(), now(world));
    let mut units = world.query::<(
        (Entity, &Position, &SquadMember, &FormationSlot, &Locomotion, &Facing),
        (&Profile, &Conditions),
        &mut Movement,
        &mut Heading,
    )>();
    units.par_for_each(|chunk| {
        let (
            (entities, positions, members, slots, locomotions, facings),
            (profiles, conditions),
            movements,
            headings,
        ) = chunk.slices();
        let free =
            rows_of(movements.iter().zip(conditions).map(|(it, own)| it.is_free() & own.can_act()));
        let due = rows_where(free.len(), |at| {
            let row = free[at];
            let Some(Some(coasting)) = coastings.get(members[row].0 as usize) else { return true };
            stagger.include(entities[row])
                | (movements[row] != Movement::APPROACHING)
                | !coasting.allows(positions[row].0, slots[row].0, headings[row].0, &ground)
        });
        for row in due.into_iter().map(|at| free[at]) {
            let Some(squad) = squads.get(members[row]) else {
                (movements[row], headings[row]) = (Movement::IDLE, Heading::STAND);
                continue;
            };
            let walker = Walker {
                entity: entities[row],
                rules: roster.of(squad.kind, squad.team, profiles[row]),
                position: positions[row].0,
                slot: slots[row].0,
                locomotion: &locomotions[row],
                facing: &facings[row],
                heading: headings[row].0,
            };
            let (doing, way) = if !squad.tasks.is_empty() {
                (Movement::APPROACHING, walker.follow(squad, &paths))
            } else if movements[row] == Movement::RETURNING {
                // A unit whose post has been taken gives up when its leash is forgotten.
                let has_time =
                    leashes.get(walker.entity).is_some_and(|leash| now < leash.kept_until);
                (Movement::RETURNING, walker.go_back(&ground).filter(|_| has_time))
            } else {
                (Movement::PATROLLING, walker.wander(&paths, tick))
            };
            headings[row] = way.map_or(Heading::STAND, Heading);
            movements[row] = if headings[row] == Heading::STAND { Movement::IDLE } else { doing };
        }
    });
}

/// Where the members of a squad may keep their headings between their staggered updates.
struct Coasting {
    /// Where they stop, or `None` if each has its own formation slot. It is infinitely far for a search.
    goal: Option<Vec2>,
    /// The least distance from that goal, in metres.
    distance: f32,
    /// The least distance from any wall, in metres.
    room: f32,
}

impl Coasting {
    /// `None` for a squad that is going nowhere.
    fn of(squad: &Squad, roster: &Roster) -> Option<Self> {
        let (goal, crowd) = match (squad.tasks.first()?, &squad.camp) {
            (Task::Hold, _) => return None,
            _ if squad.has_slots() || squad.is_going_home() => (None, 0.0),
            (Task::March(_), Some(camp)) => (Some(camp.centre), camp.core),
            (Task::March(march), None) => (Some(march.to), 0.0),
            (Task::Attack(_) | Task::Seek, _) => {
                (Some(squad.pursuit_point.unwrap_or(Vec2::INFINITY)), 0.0)
            }
        };
        let Gait { radius, speed, braking, turn, .. } = roster[squad.kind].gait;
        // Nearer than this, a unit may have to slow down, to stop or to turn.
        let slowing = speed * max(0.5 * speed / braking + 0.5, 2.0 / turn);
        let coasting = speed * Stagger::PERIOD as f32;
        Some(Self { goal, distance: crowd + slowing + coasting, room: radius + coasting })
    }

    #[inline]
    fn allows(&self, position: Vec2, slot: Vec2, heading: Vec2, ground: &Ground) -> bool {
        (heading.length_squared() > FULL_SPEED)
            & (position.distance_squared(self.goal.unwrap_or(slot)) > self.distance * self.distance)
            & (ground.walls.room(position) > self.room)
    }
}

struct Walker<'a> {
    entity: Entity,
    rules: &'a KindRules,
    position: Vec2,
    slot: Vec2,
    locomotion: &'a Locomotion,
    facing: &'a Facing,
    heading: Vec2,
}

impl Walker<'_> {
    #[inline]
    fn follow(&self, squad: &Squad, paths: &PathFollower<'_>) -> Option<Vec2> {
        let (step, gait) = (paths.step(squad, self.position, self.slot)?, &self.rules.gait);
        match step.steering {
            Steering::Slot(slot) => Some(self.arrive(slot, gait)),
            _ if step.in_camp && squad.progress.has_stalled => None,
            Steering::Search if self.rules.cosine.is_some() => {
                Some(self.facing.0.rotate(LOOK_AROUND))
            }
            Steering::Nowhere | Steering::Search => None,
            Steering::Onward => Some(self.heading),
            Steering::Along(direction) => Some(direction),
            Steering::At(point) => Some(self.arrive(point, gait)),
            Steering::InCamp(camp, way) => Some(self.move_in_camp(camp, way, gait, paths)),
        }
    }

    #[inline]
    fn move_in_camp(
        &self,
        camp: &Camp,
        way: Option<Vec2>,
        gait: &Gait,
        paths: &PathFollower<'_>,
    ) -> Vec2 {
        let (to_centre, radius) = (camp.centre - self.position, camp.radius * paths.ground.cell);
        let flow = camp.flow.at(to_centre / radius) * radius;
        let flow = flow
            / max(flow.length(), max(gait.speed * paths.roster.rate() * CENTRING_SECONDS, 1e-6));
        // A unit with room, and with speed to spare, also moves toward the centre.
        let room = max(
            0.0,
            (1.0 - self.locomotion.restraint - MIN_PACE_TO_CLOSE_IN) / (1.0 - MIN_PACE_TO_CLOSE_IN),
        );
        // A unit that is alone there gets to the centre by closing in, and must not overshoot it.
        let closing = way.unwrap_or_else(|| self.arrive(camp.centre, gait));
        (flow + closing * (room * (1.0 - flow.length())))
            .clamp_length_max(max(closing.length(), 1.0 - room))
    }

    fn go_back(&self, ground: &Ground) -> Option<Vec2> {
        ground
            .is_open(self.position, self.slot, self.rules)
            .then(|| self.arrive(self.slot, &self.rules.gait))
    }

    /// The spot follows from the unit and the time, so a patrol needs no state.
    fn wander(&self, paths: &PathFollower<'_>, tick: u64) -> Option<Vec2> {
        const WANDER: Purpose = Purpose::new("battle::wander");
        let kind = self.rules;
        let (Patrol { radius, every, pace }, rules) = (kind.spec.patrol?, &paths.roster.rules);
        let period = rules.ticks(every).max(1);
        let round = (tick + u64::from(Stagger::new(rules.seed, tick, period).place(self.entity)))
            / u64::from(period);
        let spot = self.slot
            + Random::new(rules.seed, round, self.entity.to_bits(), WANDER).in_disc(radius);
        let is_open = |point: &Vec2| {
            paths.ground.bounds().contains(*point)
                && paths.ground.is_open(self.position, *point, kind)
        };
        let spot = [spot, self.slot].into_iter().find(is_open)?;
        Some(self.arrive(spot, &kind.gait).clamp_length_max(pace))
    }

    /// The heading that takes the unit to a point, at the highest speed from which it can still stop there.
    #[inline]
    fn arrive(&self, point: Vec2, gait: &Gait) -> Vec2 {
        let offset = point - self.position;
        let distance = offset.length();
        if distance <= ARRIVAL_DISTANCE || gait.speed == 0.0 {
            return Vec2::ZERO;
        }
        // With speed v and braking b, the steps v, v - b, v - 2b and so on add up to the distance.
        let stoppable = 2.0 * distance / (0.5 + (0.25 + 2.0 * distance / gait.braking).sqrt());
        // Any faster, and its turning circle would take it round and round the point.
        let turnable =
            0.5 * gait.turn * distance * distance / max(self.facing.0.perp_dot(offset).abs(), 1e-6);
        offset * (min(min(stoppable, min(turnable, distance)) / gait.speed, 1.0) / distance)
    }
}
