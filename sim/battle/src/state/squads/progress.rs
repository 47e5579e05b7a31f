//! Whether a squad is getting nearer to its goal. `track_progress` measures that once a second.

use throng_ecs::Encode;

use crate::state::Huddle;

/// Progress is this many millimetres, summed over the squad, and so many more for each unit.
const LEAST_PROGRESS: (u64, u64) = (250, 20);

/// A way that has grown by this many millimetres for each unit is a new way, and is measured afresh.
const DETOUR: u64 = 3000;

/// After so many setbacks in which no squad has come nearer than ever, a squad's gains put off no stalemate.
const MAX_SETBACKS: u32 = 4;

#[derive(Clone, Copy, Debug, Default, Encode)]
pub(crate) struct Progress {
    /// How many members there were at the last count.
    pub members: u32,
    /// The mark to beat: the millimetres that they had left to walk.
    mark: Option<u64>,
    /// The same for the chase: the mean millimetres to the targets of those who had one.
    chase_mark: Option<u64>,
    idle_seconds: u32,
    pub has_stalled: bool,
    /// Whether any have come near to their posts, and they have not yet settled.
    pub is_forming: bool,
    pub has_arrived: bool,
    /// The shape of the crowd that they make in a loose camp.
    pub huddle: Huddle,
}

impl Progress {
    /// Forgets the old measure, as the way that is left has changed.
    pub fn restart(&mut self) {
        *self = Self { members: self.members, ..Self::default() };
    }

    /// Returns how far the squad has got since the last count.
    pub fn update(
        &mut self,
        count: &Count,
        record: &mut Record,
        is_unsettled: bool,
        patience: u32,
    ) -> Gain {
        let Count { units, millimetres: left, .. } = *count;
        (self.members, self.huddle) = (units as u32, count.huddle);
        if count.pending > 0 {
            return Gain::None;
        }
        if self.mark.is_none() {
            *record = Record::default();
        }
        let least = LEAST_PROGRESS.0 + LEAST_PROGRESS.1 * units;
        let has_gained = self.mark.is_some_and(|mark| left + least <= mark);
        if has_gained || self.mark.is_none() {
            (self.mark, self.chase_mark, self.idle_seconds) = (Some(left), None, 0);
        } else {
            self.idle_seconds = self.idle_seconds.saturating_add(1);
        }
        self.has_stalled = self.idle_seconds >= patience;
        self.is_forming = count.posted > 0 && !self.has_stalled;
        if is_unsettled || self.mark.is_some_and(|mark| left > mark.saturating_add(DETOUR * units))
        {
            (self.mark, self.chase_mark) = (self.mark.max(Some(left)), None);
        }
        let chase = count.to_targets.checked_div(count.chasers);
        let is_closing =
            |chase: &u64| self.chase_mark.is_none_or(|mark| chase + LEAST_PROGRESS.0 <= mark);
        let closer = chase.filter(is_closing);
        let closed_to = closer.filter(|_| self.chase_mark.is_some());
        self.chase_mark = closer.or(self.chase_mark);
        let on_the_way = has_gained.then(|| record.way.advance(left, least));
        let in_the_chase = closed_to.map(|chase| record.chase.advance(chase, LEAST_PROGRESS.0));
        on_the_way.max(in_the_chase).unwrap_or(Gain::None)
    }
}

/// How near a squad has been to its goal, and to its targets. Units that circle each other gain ground and lose
/// it for ever, and that must not put off a stalemate.
#[derive(Clone, Copy, Debug, Default, Encode)]
pub(crate) struct Record {
    way: Approach,
    chase: Approach,
}

impl Record {
    pub fn forget_setbacks(&mut self) {
        self.way.setbacks = 0;
        self.chase.setbacks = 0;
    }
}

/// The distances to which a squad has advanced, in millimetres.
#[derive(Clone, Copy, Debug, Default, Encode)]
struct Approach {
    least: Option<u64>,
    latest: Option<u64>,
    setbacks: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gain {
    /// None, or only what the squad keeps losing again.
    None,
    Some,
    /// It is nearer than ever. That can happen only so often.
    Record,
}

impl Approach {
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
pub(crate) struct Count {
    pub units: u64,
    /// What they have left to walk, and how many do not know that yet.
    pub millimetres: u64,
    pub pending: u64,
    /// Those who are there, those who are in the camp, and those who have no way to it.
    pub near: u64,
    pub camped: u64,
    pub lost: u64,
    /// Those who are making straight for their posts.
    pub posted: u64,
    /// Those with a target, and the millimetres to those targets.
    pub chasers: u64,
    pub to_targets: u64,
    pub huddle: Huddle,
}
