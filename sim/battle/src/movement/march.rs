//! Units with no target follow their orders. With none, they go back to their posts, or patrol.

use throng_crowd::{Gait, turn_toward};
use throng_ecs::{Commands, Entity, World};
use throng_math::{Purpose, Random, Vec2, max, min};
use throng_sim::Time;
use throng_tasks::Scratch;

use crate::map::{Ground, Routes};
use crate::movement::heading_updates::Updates;
use crate::movement::path_following::{PathFollower, PathStep, Steering};
use crate::rules::Patrol;
use crate::state::{
    Anchor, Camp, Conditions, Dormancy, Facing, Footing, FormationSlot, Heading, KindRules, Leash,
    Locomotion, Movement, PatchStagger, Position, Profile, Ranks, Regiments, Roster, Squad,
    SquadMember, Squads, Stagger, keep_rows, now, rows_of,
};

/// A member of a moving formation closes this share of the way to its slot in a tick.
const CLOSING_RATE: f32 = 0.1;
/// It waits for its slot, and does not turn back for it, if it is less than this many metres ahead.
const WAITING_DISTANCE: f32 = 6.0;
/// A unit that seeks keeps to its squad's direction while its own route is within the angle that has this cosine.
const FRONT_COSINE: f32 = 0.42;
/// From this cosine on, its own route does as well.
const AS_GOOD: f32 = 0.9995;
/// A unit leaves its route only for a direction that is clear of walls for this many metres.
const CLEARANCE: f32 = 4.0;
/// The tangent of the greatest angle by which a routing unit bears off its route.
const SCATTERING: f32 = 0.7;
/// It stops about this many metres outside the crowd that it would make at its refuge.
const REFUGE_RADIUS: f32 = 10.0;
/// The seconds in which a camp aims to centre itself. It is measured once a second, so a shorter
/// time would overshoot.
const CENTRING_SECONDS: f32 = 2.0;
/// A unit in a camp stops moving toward the centre once the crowd has cut its pace to this.
const MIN_PACE_TO_CLOSE_IN: f32 = 0.8;
/// A unit within this many metres of a point has reached it.
const ARRIVAL_DISTANCE: f32 = 0.02;
/// A heading so slight that a unit only turns, by 50 degrees.
const LOOK_AROUND: Vec2 = Vec2::new(0.0064, 0.0077);

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let (routes, squads) = (world.resource::<Routes>(), world.resource::<Squads>());
    let regiments = world.resource::<Regiments>();
    let paths =
        PathFollower { roster: &roster, ground: &ground, routes: &routes, regiments: &regiments };
    let (tick, now) = (world.resource::<Time>().tick(), now(world));
    let stagger = PatchStagger::new(roster.rules.seed, now);
    let scratch = Scratch::new();
    let updates = &*scratch.slice(squads.0.iter().map(|squad| Updates::of(squad.as_ref(), &paths)));
    let is_timed = &*scratch
        .slice(updates.iter().map(|it| matches!(it, Updates::Coasting(_) | Updates::InTurns)));
    let mut units = world
        .query::<(
            (Entity, &Position, &SquadMember, &FormationSlot, &Locomotion),
            (&Profile, &Conditions),
            (&mut Movement, &mut Heading, &mut Footing, &mut Facing, Option<&mut Leash>),
        )>()
        .awake();
    units.par_for_each(|chunk| {
        let (
            (entities, positions, members, slots, locomotions),
            (profiles, conditions),
            (movements, headings, footings, facings, mut leashes),
        ) = chunk.slices();
        let scratch = Scratch::new();
        let states = members.iter().zip(&*movements).zip(conditions.iter().zip(&*footings));
        let due = states.map(|((member, &movement), (conditions, footing))| {
            let is_timed = is_timed.get(member.0 as usize) == Some(&true);
            let waits =
                is_timed & (movement == Movement::APPROACHING) & !footing.next_heading.is_due(now);
            movement.is_free() & conditions.can_act() & !waits
        });
        let due = keep_rows(rows_of(&scratch, due), |row| {
            let keeps_post =
                matches!(updates.get(members[row].0 as usize), Some(Updates::WhenOffPost));
            !keeps_post | (movements[row] != Movement::IDLE) | headings[row].is_moving()
        });
        for &mut row in due {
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
                footing: footings[row],
                facing: facings[row],
                heading: headings[row].0,
            };
            let step = paths.step(squad, walker.position, walker.slot);
            let is_in_ranks =
                step.as_ref().is_some_and(|it| matches!(it.steering, Steering::Slot(..)));
            footings[row].set(Footing::IN_RANKS, is_in_ranks);
            let is_back = movements[row] == Movement::RETURNING
                && squad.is_encamped()
                && step.as_ref().is_some_and(|it| it.in_camp);
            let (doing, way) = if !squad.keeps_posts() && !is_back {
                (Movement::APPROACHING, step.and_then(|step| walker.follow(step, squad, &paths)))
            } else if movements[row] == Movement::RETURNING {
                (Movement::RETURNING, walker.go_back(&ground))
            } else {
                (
                    Movement::PATROLLING,
                    walker.wander(&paths, tick).filter(|_| squad.tasks.is_empty()),
                )
            };
            headings[row] = way.map_or(Heading::STAND, Heading);
            movements[row] = if headings[row] == Heading::STAND { Movement::IDLE } else { doing };
            let period = updates[members[row].0 as usize].period(
                walker.position,
                walker.slot,
                headings[row].0,
                &ground.walls,
            );
            footings[row].next_heading = stagger.next(walker.position, period);
            let Some(anchor) = paths.anchor_of(squad) else { continue };
            if movements[row] == Movement::IDLE {
                let outward = (walker.position - anchor.position).normalize_or(anchor.facing);
                let front = if anchor.faces_outward { outward } else { anchor.facing };
                facings[row].0 = turn_toward(walker.facing.0, front, walker.rules.turn);
            }
            if let Some(leashes) = leashes.as_mut().filter(|_| squad.ranks == Ranks::Fighting) {
                leashes[row] = Leash {
                    anchor: anchor.place(walker.slot),
                    kept_until: now.saturating_add(2 * Stagger::PERIOD),
                };
            }
        }
    });
}

struct Walker<'a> {
    entity: Entity,
    rules: &'a KindRules,
    position: Vec2,
    slot: Vec2,
    locomotion: &'a Locomotion,
    footing: Footing,
    facing: Facing,
    heading: Vec2,
}

impl Walker<'_> {
    #[inline]
    fn follow(&self, step: PathStep<'_>, squad: &Squad, paths: &PathFollower<'_>) -> Option<Vec2> {
        let gait = &self.rules.gait;
        match step.steering {
            Steering::Post(post) => Some(self.arrive(post, gait)),
            Steering::Slot(place, anchor) => Some(self.keep_slot(place, anchor, gait)),
            _ if step.in_camp && squad.progress.has_stalled => None,
            _ if squad.is_routing() => self.flee(&step, squad, paths),
            Steering::Search if self.rules.cosine.is_some() => {
                Some(self.facing.0.rotate(LOOK_AROUND))
            }
            Steering::Nowhere | Steering::Search | Steering::Wait => None,
            Steering::Onward(Some(goal)) if self.heading == Vec2::ZERO => {
                Some(self.arrive(goal, gait))
            }
            Steering::Onward(_) => Some(self.heading),
            Steering::Along(direction) => Some(
                self.round_bends(direction, squad, paths)
                    .unwrap_or_else(|| self.keep_front(direction, squad, paths.ground)),
            ),
            Steering::At(point) => Some(self.arrive(point, gait)),
            Steering::InCamp(camp, way) => Some(self.move_in_camp(camp, way, gait, paths)),
        }
    }

    /// Each unit bears off its route by an angle of its own, and stops well short of the refuge, so that a rout scatters.
    fn flee(&self, step: &PathStep<'_>, squad: &Squad, paths: &PathFollower<'_>) -> Option<Vec2> {
        const SCATTER: Purpose = Purpose::new("battle::scatter");
        let (refuge, mut random) = (
            squad.march()?.to,
            Random::new(paths.roster.rules.seed, 0, self.entity.to_bits(), SCATTER),
        );
        let way = match step.steering {
            Steering::Along(way) => way,
            Steering::At(point) | Steering::Onward(Some(point)) => {
                (point - self.position).normalize_or_zero()
            }
            _ => return None,
        };
        let own =
            way.rotate(Vec2::new(1.0, SCATTERING * (2.0 * random.fraction() - 1.0)).normalize());
        let room = squad.camp.map_or(0.0, |camp| camp.room).sqrt();
        let has_come =
            self.position.distance(refuge) < (0.5 + random.fraction()) * (REFUGE_RADIUS + room);
        (!has_come).then(|| if self.has_room(own, paths.ground) { own } else { way })
    }

    #[inline]
    fn has_room(&self, way: Vec2, ground: &Ground) -> bool {
        ground.is_unblocked(self.position, self.position + way * CLEARANCE, self.rules)
    }

    /// `None` unless the unit must bear off its route, to keep to its own lane round a corner.
    #[inline]
    fn round_bends(&self, way: Vec2, squad: &Squad, paths: &PathFollower<'_>) -> Option<Vec2> {
        const LANE: Purpose = Purpose::new("battle::lane");
        squad.bends.first()?;
        let lane = Random::new(paths.roster.rules.seed, 0, self.entity.to_bits(), LANE).fraction();
        let swings = squad.bends.iter().map(|it| it.swing(self.position, way, lane));
        let sine = swings.max_by(|a, b| a.abs().total_cmp(&b.abs())).filter(|&sine| sine != 0.0)?;
        Some(way.rotate(Vec2::new((1.0 - sine * sine).sqrt(), sine)))
            .filter(|&own| self.has_room(own, paths.ground))
    }

    /// The routes of a whole line lead to the nearest enemy, and would draw it into a wedge.
    #[inline]
    fn keep_front(&self, direction: Vec2, squad: &Squad, ground: &Ground) -> Vec2 {
        let is_open = |advance: &Vec2| {
            (FRONT_COSINE..AS_GOOD).contains(&advance.dot(direction))
                && self.has_room(*advance, ground)
        };
        squad.advance.filter(is_open).unwrap_or(direction)
    }

    #[inline]
    fn keep_slot(&self, place: Vec2, anchor: &Anchor, gait: &Gait) -> Vec2 {
        if anchor.is_still() {
            return self.arrive(place, gait);
        }
        let (velocity, lag) = (anchor.velocity_at(place), place - self.position);
        let mut wanted = velocity + lag * CLOSING_RATE;
        if wanted.dot(velocity) < 0.0 && lag.length_squared() < WAITING_DISTANCE * WAITING_DISTANCE
        {
            wanted = wanted.reject_from(velocity);
        }
        let speed = gait.speed * self.footing.share();
        wanted / max(max(wanted.length(), speed), 1e-6)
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
