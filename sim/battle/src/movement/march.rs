//! Units with no target approach where their orders send them, or patrol if they have none.

use throng_crowd::Gait;
use throng_ecs::{Commands, Entity, World};
use throng_math::{Purpose, Random, Vec2, max, min};
use throng_sim::Time;

use crate::map::{Ground, Routes};
use crate::movement::path_following::{Aim, Guide};
use crate::rules::Patrol;
use crate::state::{
    Activity, Camp, Facing, Heading, KindRules, Member, Position, Post, Roster, Squad, Squads,
    Stride, Task, Turns, rows_where,
};

/// The seconds in which a camp aims to centre itself. It is measured once a second, so a shorter
/// time would overshoot.
const CENTRING_SECONDS: f32 = 2.0;
/// A camper whose pace the crowd has cut to this stops closing in.
const SNUG: f32 = 0.8;
/// A unit this many metres from a point is on it.
const THERE: f32 = 0.02;
/// A heading whose square is more than this is at full speed.
const FULL_SPEED: f32 = 0.99;
/// A heading so slight that a unit only turns, by 50 degrees.
const GLANCE: Vec2 = Vec2::new(0.0064, 0.0077);

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let (routes, squads) = (world.resource::<Routes>(), world.resource::<Squads>());
    let guide = Guide { roster: &roster, ground: &ground, routes: &routes };
    let tick = world.resource::<Time>().tick();
    let turns = Turns::new(roster.rules.seed, tick, Turns::PERIOD);
    let cruise_of = |squad: &Option<Squad>| Cruise::of(squad.as_ref()?, &roster);
    let cruises: Vec<Option<Cruise>> = squads.0.iter().map(cruise_of).collect();
    let mut units = world.query::<(
        Entity,
        &Position,
        &Member,
        &Post,
        &Stride,
        &Facing,
        &mut Activity,
        &mut Heading,
    )>();
    units.par_for_each(|chunk| {
        let (entities, positions, members, posts, strides, facings, activities, headings) =
            chunk.slices();
        let free = rows_where(entities.len(), |row| activities[row] > Activity::CHASING);
        let due = rows_where(free.len(), |at| {
            let row = free[at];
            let Some(Some(cruise)) = cruises.get(members[row].0 as usize) else { return true };
            turns.include(entities[row])
                | (activities[row] != Activity::APPROACHING)
                | !cruise.allows(positions[row].0, posts[row].0, headings[row].0, &ground)
        });
        for row in due.into_iter().map(|at| free[at]) {
            let walker = Walker {
                entity: entities[row],
                position: positions[row].0,
                post: posts[row].0,
                stride: &strides[row],
                facing: &facings[row],
                heading: headings[row].0,
            };
            let (doing, way) = match squads.get(members[row]) {
                Some(squad) if squad.tasks.is_empty() => {
                    (Activity::PATROLLING, walker.wander(&roster[squad.kind], &guide, tick))
                }
                Some(squad) => (Activity::APPROACHING, walker.follow(squad, &guide)),
                None => (Activity::IDLE, None),
            };
            headings[row] = way.map_or(Heading::STAND, Heading);
            activities[row] = if headings[row] == Heading::STAND { Activity::IDLE } else { doing };
        }
    });
}

/// Where the members of a squad may keep their headings from one turn to the next.
struct Cruise {
    /// Where all of them stop, or `None` if each has its post. It is infinitely far for a search.
    goal: Option<Vec2>,
    /// The least metres from there, and from any wall.
    distance: f32,
    room: f32,
}

impl Cruise {
    /// `None` for a squad that is going nowhere.
    fn of(squad: &Squad, roster: &Roster) -> Option<Self> {
        let (goal, crowd) = match (squad.tasks.first()?, &squad.camp) {
            (Task::Hold, _) => return None,
            _ if squad.has_posts() => (None, 0.0),
            (Task::March(_), Some(camp)) => (Some(camp.centre), camp.core),
            (Task::March(march), None) => (Some(march.to), 0.0),
            (Task::Attack(_) | Task::Seek, _) => (Some(squad.lure.unwrap_or(Vec2::INFINITY)), 0.0),
        };
        let Gait { radius, speed, braking, turn, .. } = roster[squad.kind].gait;
        // Nearer than this, a unit may have to slow down, to stop or to turn.
        let slowing = speed * max(0.5 * speed / braking + 0.5, 2.0 / turn);
        let coasting = speed * Turns::PERIOD as f32;
        Some(Self { goal, distance: crowd + slowing + coasting, room: radius + coasting })
    }

    #[inline]
    fn allows(&self, position: Vec2, post: Vec2, heading: Vec2, ground: &Ground) -> bool {
        (heading.length_squared() > FULL_SPEED)
            & (position.distance_squared(self.goal.unwrap_or(post)) > self.distance * self.distance)
            & (ground.walls.room(position) > self.room)
    }
}

struct Walker<'a> {
    entity: Entity,
    position: Vec2,
    post: Vec2,
    stride: &'a Stride,
    facing: &'a Facing,
    heading: Vec2,
}

impl Walker<'_> {
    #[inline]
    fn follow(&self, squad: &Squad, guide: &Guide<'_>) -> Option<Vec2> {
        let (leg, gait) =
            (guide.leg(squad, self.position, self.post)?, &guide.roster[squad.kind].gait);
        match leg.aim {
            Aim::Post(post) => Some(self.arrive(post, gait)),
            _ if leg.in_camp && squad.progress.has_stalled => None,
            Aim::Search if guide.roster[squad.kind].cosine.is_some() => {
                Some(self.facing.0.rotate(GLANCE))
            }
            Aim::Nowhere | Aim::Search => None,
            Aim::Onward => Some(self.heading),
            Aim::Along(direction) => Some(direction),
            Aim::At(point) => Some(self.arrive(point, gait)),
            Aim::Huddle(camp, way) => Some(self.huddle(camp, way, gait, guide)),
        }
    }

    #[inline]
    fn huddle(&self, camp: &Camp, way: Option<Vec2>, gait: &Gait, guide: &Guide<'_>) -> Vec2 {
        let (to_centre, radius) = (camp.centre - self.position, camp.radius * guide.ground.cell);
        let flow = camp.flow.at(to_centre / radius) * radius;
        let flow = flow
            / max(flow.length(), max(gait.speed * guide.roster.rate() * CENTRING_SECONDS, 1e-6));
        // Those with room, and with speed to spare, also close in.
        let room = max(0.0, (1.0 - self.stride.restraint - SNUG) / (1.0 - SNUG));
        // A unit that is alone there gets to the centre by closing in, and must not overshoot it.
        let closing = way.unwrap_or_else(|| self.arrive(camp.centre, gait));
        (flow + closing * (room * (1.0 - flow.length())))
            .clamp_length_max(max(closing.length(), 1.0 - room))
    }

    /// The spot follows from the unit and the time, so a patrol needs no state.
    fn wander(&self, kind: &KindRules, guide: &Guide<'_>, tick: u64) -> Option<Vec2> {
        const WANDER: Purpose = Purpose::new("battle::wander");
        let (Patrol { radius, every, pace }, rules) = (kind.spec.patrol?, &guide.roster.rules);
        let period = rules.ticks(every).max(1);
        let round = (tick + u64::from(Turns::new(rules.seed, tick, period).place(self.entity)))
            / u64::from(period);
        let spot = self.post
            + Random::new(rules.seed, round, self.entity.to_bits(), WANDER).in_disc(radius);
        let is_open = |point: &Vec2| {
            guide.ground.bounds().contains(*point)
                && guide.ground.is_open(self.position, *point, kind)
        };
        let spot = [spot, self.post].into_iter().find(is_open)?;
        Some(self.arrive(spot, &kind.gait).clamp_length_max(pace))
    }

    /// The heading that takes it to a point as fast as it can still stop there.
    #[inline]
    fn arrive(&self, point: Vec2, gait: &Gait) -> Vec2 {
        let offset = point - self.position;
        let distance = offset.length();
        if distance <= THERE || gait.speed == 0.0 {
            return Vec2::ZERO;
        }
        // Steps of v, v - b, v - 2b and so on add up to the distance.
        let stoppable = 2.0 * distance / (0.5 + (0.25 + 2.0 * distance / gait.braking).sqrt());
        // Any faster, and its turning circle would take it round and round the point.
        let turnable =
            0.5 * gait.turn * distance * distance / max(self.facing.0.perp_dot(offset).abs(), 1e-6);
        offset * (min(min(stoppable, min(turnable, distance)) / gait.speed, 1.0) / distance)
    }
}
