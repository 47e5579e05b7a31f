//! Whether a squad is getting nearer to its goal. `track_progress` measures that once a second.

use throng_ecs::Encode;
use throng_math::Vec2;

use crate::state::{Census, CrowdShape};

/// The least advance that counts as progress, in millimetres summed over the squad.
const MIN_PROGRESS: u64 = 250;
/// Each unit adds this many millimetres to `MIN_PROGRESS`.
const MIN_PROGRESS_PER_UNIT: u64 = 20;

/// A route that has grown by this many millimetres for each unit counts as a new route.
const DETOUR: u64 = 3000;

/// After this many setbacks with no new record by any squad, a squad's gains no longer delay a stalemate.
const MAX_SETBACKS: u32 = 4;

#[derive(Clone, Copy, Debug, Default, Encode)]
pub(crate) struct Progress {
    /// How many members there were at the last count.
    pub members: u32,
    /// The distance to beat: the millimetres that its units had left to walk, in sum.
    mark: Option<u64>,
    /// The distance to beat in a chase: the mean millimetres from a unit to its target.
    chase_mark: Option<u64>,
    pub idle_seconds: u32,
    pub has_stalled: bool,

    pub has_arrived: bool,
    /// The shape of its crowd in a loose camp.
    pub shape: CrowdShape,
}

impl Progress {
    /// Forgets the measured distances, as the route has changed.
    pub fn restart(&mut self) {
        *self = Self { members: self.members, ..Self::default() };
    }

    /// Returns how far the squad has got since the last count.
    pub fn update(
        &mut self,
        count: &SquadSums,
        record: &mut BestDistances,
        is_unsettled: bool,
        patience: u32,
    ) -> Gain {
        let SquadSums { units, millimetres: left, .. } = *count;
        (self.members, self.shape) = (units as u32, count.shape);
        if count.pending > 0 {
            return Gain::None;
        }
        if self.mark.is_none() {
            *record = BestDistances::default();
        }
        let least = MIN_PROGRESS + MIN_PROGRESS_PER_UNIT * units;
        // It is no progress to close up behind those that can get no nearer.
        let has_gained =
            count.at_dead_end == 0 && self.mark.is_some_and(|mark| left + least <= mark);
        if has_gained || self.mark.is_none() || count.at_ordered_target > 0 {
            (self.mark, self.chase_mark, self.idle_seconds) = (Some(left), None, 0);
        } else {
            self.idle_seconds = self.idle_seconds.saturating_add(1);
        }
        // Units that have been pushed back from where they were get more time to return.
        let is_displaced =
            !self.has_stalled && self.mark.is_some_and(|mark| left > mark.saturating_add(least));
        self.has_stalled = self.idle_seconds >= if is_displaced { 3 * patience } else { patience };

        if is_unsettled || self.mark.is_some_and(|mark| left > mark.saturating_add(DETOUR * units))
        {
            (self.mark, self.chase_mark) = (self.mark.max(Some(left)), None);
        }
        let chase = count.to_targets.checked_div(count.chasers);
        let is_closing =
            |chase: &u64| self.chase_mark.is_none_or(|mark| chase + MIN_PROGRESS <= mark);
        let closer = chase.filter(is_closing);
        let closed_to = closer.filter(|_| self.chase_mark.is_some());
        self.chase_mark = closer.or(self.chase_mark);
        let on_the_way = has_gained.then(|| record.way.advance(left, least));
        let in_the_chase = closed_to.map(|chase| record.chase.advance(chase, MIN_PROGRESS));
        on_the_way.max(in_the_chase).unwrap_or(Gain::None)
    }
}

/// How near a squad has been to its goal, and to its targets. Units that circle each other gain ground and lose
/// it for ever, and that must not delay a stalemate.
#[derive(Clone, Copy, Debug, Default, Encode)]
pub(crate) struct BestDistances {
    way: Distances,
    chase: Distances,
}

impl BestDistances {
    pub fn forget_setbacks(&mut self) {
        self.way.setbacks = 0;
        self.chase.setbacks = 0;
    }
}

/// The distances to which a squad has advanced, in millimetres.
#[derive(Clone, Copy, Debug, Default, Encode)]
struct Distances {
    least: Option<u64>,
    latest: Option<u64>,
    setbacks: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gain {
    /// No gain, or only ground that the squad keeps losing again.
    None,
    Some,
    /// The squad is nearer than ever, which cannot go on without end.
    Record,
}

impl Distances {
    /// Notes an advance. Only a difference of `margin` or more counts.
    fn advance(&mut self, distance: u64, margin: u64) -> Gain {
        let beats = |mark: Option<u64>| mark.is_none_or(|mark| distance + margin <= mark);
        let is_record = beats(self.least);
        if is_record {
            self.least = Some(distance);
        }
        self.setbacks = self.setbacks.saturating_add((!beats(self.latest)).into());
        self.latest = Some(distance);
        match is_record {
            true => Gain::Record,
            false if self.setbacks <= MAX_SETBACKS => Gain::Some,
            false => Gain::None,
        }
    }
}

/// Sums over some members of one squad.
#[derive(Clone, Copy, Default)]
pub(crate) struct SquadSums {
    pub units: u64,
    /// The distance that they have left to walk, and how many still wait for their route.
    pub millimetres: u64,
    pub pending: u64,
    /// How many have arrived, are in the camp, and have no route to it.
    pub near: u64,
    pub camped: u64,
    pub lost: u64,
    /// The sum of the directions that their flow field gives.
    pub directions: Vec2,
    /// How many have a target, and the millimetres to those targets.
    pub chasers: u64,
    pub to_targets: u64,
    /// How many are in range of the enemy that they were told to attack.
    pub at_ordered_target: u64,
    /// How many have come to the end of their route to that enemy.
    pub at_dead_end: u64,
    pub census: Census,
    pub shape: CrowdShape,
}
