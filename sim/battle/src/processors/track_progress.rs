//! Notes, once a second, whether each army is getting nearer to its goal.
//!
//! An army that is not makes camp, and a battle in which nothing happens is a stalemate.

use throng_ecs::{Commands, Encode, Resource, World};
use throng_sim::Time;

use super::apply_damage::Toll;
use super::find_targets::Target;
use super::refresh_routes::Routes;
use crate::huddle::{Flow, Huddle};
use crate::rules::{Goal, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Position};

const STALEMATE_SECONDS: u32 = 60;
const STALL_SECONDS: u32 = 3;
/// Fighting moves armies, and moves the enemies that they seek. Distances from before do not count
/// until it has been over for longer than the routes take to catch up.
const AFTERMATH_SECONDS: u32 = 5;
/// Progress is this many millimetres, summed over the army, and so many more for each unit.
const LEAST_PROGRESS: (u64, u64) = (250, 20);

#[derive(Debug, Encode, Resource)]
#[channel(sim, name = "battle::Progress")]
pub(crate) struct Progress {
    armies: Vec<ArmyProgress>,
    /// The last tick in which any army made progress.
    last_progress: u64,
}

#[derive(Clone, Copy, Debug, Encode)]
struct ArmyProgress {
    /// The mark to beat: the millimetres that all its units had left to walk.
    mark: u64,
    /// The same for the chase: the mean millimetres to the targets of those who had one.
    chase_mark: u64,
    idle_seconds: u32,
    /// How those in its camp, of any army, should move.
    camp_flow: Flow,
}

impl Progress {
    pub fn new(rules: &Rules) -> Self {
        let fresh = ArmyProgress {
            mark: u64::MAX,
            chase_mark: u64::MAX,
            idle_seconds: 0,
            camp_flow: Flow::default(),
        };
        Self { armies: vec![fresh; rules.armies.len()], last_progress: 0 }
    }

    #[inline]
    pub fn has_stalled(&self, army: Army) -> bool {
        self.armies[usize::from(army.0)].idle_seconds >= STALL_SECONDS
    }

    #[inline]
    pub fn camp_flow(&self, army: Army) -> &Flow {
        &self.armies[usize::from(army.0)].camp_flow
    }

    pub fn fits(&self, rules: &Rules) -> bool {
        self.armies.len() == rules.armies.len()
    }

    pub fn is_stalemate(&self, rules: &Rules, toll: &Toll, tick: u64) -> bool {
        let last_event = self.last_progress.max(toll.last_damage.unwrap_or(0));
        tick.saturating_sub(last_event) >= rules.ticks(STALEMATE_SECONDS)
    }
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (rules, tick) = (world.resource::<Rules>(), world.resource::<Time>().tick());
    if !tick.is_multiple_of(rules.ticks(1)) {
        return;
    }
    let Progress { armies, last_progress } = &mut *world.resource_mut();
    let remaining = measure(world, &rules);
    let mut quarry_moved = false;
    for ((army, rules), left) in armies.iter_mut().zip(&rules.armies).zip(&remaining) {
        if left.millimetres + LEAST_PROGRESS.0 + LEAST_PROGRESS.1 * left.units <= army.mark {
            (army.mark, army.chase_mark, army.idle_seconds) = (left.millimetres, u64::MAX, 0);
            *last_progress = tick;
            quarry_moved |= rules.goal != Goal::Enemy;
        } else {
            army.idle_seconds = army.idle_seconds.saturating_add(1);
        }
        let chase = left.to_targets.checked_div(left.chasers);
        if let Some(chase) =
            chase.filter(|chase| chase.saturating_add(LEAST_PROGRESS.0) <= army.chase_mark)
        {
            (army.chase_mark, *last_progress) = (chase, tick);
        }
    }

    let last_damage = world.resource::<Toll>().last_damage;
    let fighting =
        last_damage.is_some_and(|then| tick.saturating_sub(then) <= rules.ticks(AFTERMATH_SECONDS));
    for ((army, own), left) in armies.iter_mut().zip(&rules.armies).zip(&remaining) {
        if fighting || (quarry_moved && own.goal == Goal::Enemy) {
            (army.mark, army.chase_mark) = (army.mark.max(left.millimetres), u64::MAX);
        }
        let mut huddle = Huddle::default();
        let sharers =
            rules.armies.iter().zip(&remaining).filter(|(other, _)| other.goal == own.goal);
        sharers.for_each(|(_, sharer)| huddle.merge(&sharer.huddle));
        army.camp_flow = huddle.flow();
    }
}

/// Sums over some units of one army.
#[derive(Clone, Default)]
struct Remaining {
    units: u64,
    /// What they have left to walk.
    millimetres: u64,
    /// Those with a target, and the millimetres to those targets.
    chasers: u64,
    to_targets: u64,
    huddle: Huddle,
}

/// The sums for each army.
fn measure(world: &World, rules: &Rules) -> Vec<Remaining> {
    let (terrain, routes) = (world.resource::<Terrain>(), world.resource::<Routes>());
    let mut parts: Vec<(usize, Remaining)> = Vec::new();
    let positions = world.lookup::<&Position>();
    world.query::<(&Position, &Army, &Target)>().par_emit(&mut parts, |chunk, parts| {
        let mut sums = vec![Remaining::default(); rules.armies.len()];
        for (&Position(position), &army, target) in chunk {
            let Some(route) = routes.of(army) else { continue };
            let leg = route.next_leg(&terrain, position, rules[rules[army].kind].radius);
            let metres = leg.map_or(0.0, |leg| position.distance(leg.end) + leg.beyond);
            let sum = &mut sums[usize::from(army.0)];
            sum.units += 1;
            sum.millimetres += millimetres(metres);
            if let Some(place) = positions.get(target.entity) {
                sum.chasers += 1;
                sum.to_targets += millimetres(position.distance(place.0));
            }
            if let Some((to_centre, radius)) = route.across_camp(&terrain, position) {
                sum.huddle.add(to_centre / radius);
            }
        }
        parts.extend(sums.into_iter().enumerate().filter(|(_, sum)| sum.units > 0));
    });
    let mut totals = vec![Remaining::default(); rules.armies.len()];
    for (army, part) in parts {
        totals[army].units += part.units;
        totals[army].millimetres += part.millimetres;
        totals[army].chasers += part.chasers;
        totals[army].to_targets += part.to_targets;
        totals[army].huddle.merge(&part.huddle);
    }
    totals
}

/// Bounded, so that no sum of them overflows.
fn millimetres(metres: f32) -> u64 {
    ((metres * 1000.0) as u64).min(1 << 40)
}
