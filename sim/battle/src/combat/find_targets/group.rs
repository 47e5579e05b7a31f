//! One search of the grid for a group of seekers.
//!
//! For each grade of enemy, best first, the *near pass* lists the enemies that are nearest to the group, and each
//! member tries the few that are nearest to itself. A member that finds all of those hidden or doomed takes part in
//! the *wide pass*, which tries a sample of all that are in sight. The number of tries is bounded in both.

use throng_crowd::{Rival, RivalSearch, Shortlist};
use throng_math::{Vec2, max, min};

use super::judge::Judge;
use super::seeker::Seeker;
use crate::state::{Grade, KindRules, RANGE_TOLERANCE, Target, Victim};

/// A member tries this many enemies in each pass.
const TRIES: usize = 3;
/// The members in a wide pass share this many more tries.
const SHARED_TRIES: usize = 32;
/// The size of the sample in a wide pass.
const SAMPLE: usize = 48;
/// A near pass always lists the enemies that are at most this many metres farther from the group than the nearest.
const SLACK: f32 = 2.0;
/// These metres are added to the gap of an enemy that is too near for the weapons, and of one that is doomed.
const TOO_NEAR_PENALTY: f32 = 2_000.0;
const DOOMED_PENALTY: f32 = 10_000.0;

/// The searches of one task.
pub(super) struct GroupSearch<'a> {
    judge: &'a Judge<'a>,
    now: u32,
    memory: &'a mut SearchMemory,
}

/// The lists that a search fills. They are kept for their memory only.
#[derive(Default)]
pub(super) struct SearchMemory {
    search: RivalSearch,
    rivals: Vec<Rival>,
    shortlist: Shortlist,
    /// By rival: the health that is left once all shots have landed, with the first of each member that has picked
    /// it. It is NaN until it is needed.
    health_left: Vec<f32>,
    /// The members that the near pass has left without a good target.
    unserved: Vec<usize>,
}

/// What the members of a group have in common, in a search for one grade.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    rules: &'a KindRules,
    grade: Grade,
    /// From a member's centre to an enemy's edge: the least and the greatest distance at which it has a weapon.
    near: f32,
    reach: f32,
    avoids_overkill: bool,
}

impl Wanted<'_> {
    /// How far from its centre a member looks; `None` if it has a target that is as good as any of this grade.
    #[inline]
    fn far_for(&self, member: &Seeker) -> Option<f32> {
        let may_chase = member.best.grade > self.grade.with(Grade::OUT_OF_RANGE, true);
        let sight = if may_chase { member.sight + self.rules.gait.radius } else { 0.0 };
        (member.best.grade > self.grade).then(|| max(self.reach, sight))
    }
}

impl<'a> GroupSearch<'a> {
    pub fn new(judge: &'a Judge<'a>, now: u32, memory: &'a mut SearchMemory) -> Self {
        Self { judge, now, memory }
    }

    pub fn run(&mut self, members: &mut [Seeker]) {
        let (roster, Seeker { row, weapons, side, .. }) = (self.judge.aiming.roster, members[0]);
        let rules = roster.row(row);
        let least_range =
            rules.weapons_in(weapons).map(|(_, it)| it.least_range).fold(f32::INFINITY, min);
        let wanted = Wanted {
            rules,
            grade: Grade::NOTHING,
            near: if least_range > 0.0 {
                least_range + rules.gait.radius
            } else {
                f32::NEG_INFINITY
            },
            reach: rules.range_of(weapons) + rules.gait.radius + RANGE_TOLERANCE,
            avoids_overkill: rules.weapons_in(weapons).any(|(_, it)| it.avoids_overkill),
        };
        self.memory.search.side = side;
        for &(grade, marks) in &roster.matchups(rules).grades {
            self.memory.search.marks = marks;
            self.search_for(Wanted { grade, ..wanted }, members);
        }
        if !self.judge.structures.is_empty() && roster.matchups(rules).seeks_structures() {
            members.iter_mut().for_each(|member| self.try_structures(rules, member));
        }
    }

    fn search_for(&mut self, wanted: Wanted<'_>, members: &mut [Seeker]) {
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        let mut most_far = -1.0;
        for (member, far) in members.iter().filter_map(|it| Some((it, wanted.far_for(it)?))) {
            let Vec2 { x, y } = member.foot.truncate();
            (low, high) = (
                Vec2::new(min(low.x, x), min(low.y, y)),
                Vec2::new(max(high.x, x), max(high.y, y)),
            );
            most_far = max(most_far, far);
        }
        if most_far < 0.0 {
            return;
        }
        // Every member is within `spread` of the centre.
        let (judge, spread) = (self.judge, 0.5 * low.distance(high));
        (self.memory.search.centre, self.memory.search.gap) =
            (0.5 * (low + high), most_far + spread);
        let (first, space) = (members[0], judge.battlefield.space());
        let matchups = judge.aiming.roster.matchups(wanted.rules);
        let accept = |rival: &Rival| {
            let (usable, grade) = matchups.against_row(rival.gait);
            let foot =
                || rival.position.extend(judge.battlefield.grid.units[rival.index as usize].z);
            grade == wanted.grade
                && !usable.and(first.weapons).is_empty()
                && judge.fog.shows(first.side, rival.position, rival.radius)
                && (!first.is_alone || Judge::is_in_sector(&first, wanted.rules, foot()))
        };
        // A member's own nearest enemy is within `nearest + 2 * spread`. The list goes that far only where that may
        // decide whether a member has an enemy in range or in sight, or when the enemy is among the group.
        let limit = |nearest: f32| {
            let exact = nearest + 2.0 * spread;
            let needed = match nearest + spread {
                farthest if farthest > most_far => exact,
                farthest if farthest > wanted.reach => min(exact, wanted.reach + spread + 1.0),
                _ => min(exact, min(3.0 * spread, wanted.reach + spread + 1.0)),
            };
            max(needed, nearest + SLACK)
        };
        space.nearest_rivals(&mut self.memory.search, limit, accept, &mut self.memory.rivals);
        if self.memory.rivals.is_empty() {
            return;
        }
        self.memory.shortlist.fill(&self.memory.rivals);
        self.forget_healths();
        self.memory.unserved.clear();
        for (place, member) in members.iter_mut().enumerate() {
            if wanted.far_for(member).is_some_and(|far| !self.try_nearest(wanted, far, member)) {
                self.memory.unserved.push(place);
            }
        }
        if self.memory.unserved.is_empty() {
            return;
        }

        let turn = self.now as usize / 4;
        space.sample_rivals(
            &mut self.memory.search,
            (SAMPLE, turn),
            accept,
            &mut self.memory.rivals,
        );
        self.memory.rivals.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        self.forget_healths();
        let tries = TRIES + SHARED_TRIES / self.memory.unserved.len();
        for at in 0..self.memory.unserved.len() {
            self.try_sample(wanted, (tries, turn + at), &mut members[self.memory.unserved[at]]);
        }
    }

    fn forget_healths(&mut self) {
        self.memory.health_left.clear();
        self.memory.health_left.resize(self.memory.rivals.len(), f32::NAN);
    }

    /// Returns false if there were enemies within `far`, and the member has not got a good one.
    #[inline]
    fn try_nearest(&mut self, wanted: Wanted<'_>, far: f32, member: &mut Seeker) -> bool {
        let (simd, position) = (self.judge.battlefield.space().simd(), member.foot.truncate());
        let (mut tried, mut count, mut is_served) = ([(0, 0.0); TRIES], 0, false);
        while count < TRIES && !is_served {
            let Some(place) =
                self.memory.shortlist.best(simd, position, [wanted.near, far], TOO_NEAR_PENALTY)
            else {
                is_served = count == 0;
                break;
            };
            let victim = self.victim(place);
            let is_doomed = wanted.avoids_overkill && self.is_doomed(place, &victim);
            let penalty = self.memory.shortlist.penalty(place);
            if is_doomed && *penalty == 0.0 {
                *penalty = DOOMED_PENALTY;
                continue;
            }
            tried[count] = (place, std::mem::replace(penalty, f32::INFINITY));
            count += 1;
            is_served = self.try_one(wanted, place, &victim, is_doomed, member);
            // All that are left are doomed too.
            if member.best.grade.has(Grade::DOOMED) && !member.best.is_none() {
                break;
            }
        }
        tried[..count]
            .iter()
            .for_each(|&(place, penalty)| *self.memory.shortlist.penalty(place) = penalty);
        is_served
    }

    /// Tries evenly spaced enemies of the sample, nearest first. Another `turn` tries others.
    fn try_sample(
        &mut self,
        wanted: Wanted<'_>,
        (tries, turn): (usize, usize),
        member: &mut Seeker,
    ) {
        // The sample changes from one search to the next, and a chaser must not swing from one enemy to another.
        let old = member
            .old
            .get()
            .filter(|&old| !wanted.avoids_overkill || self.judge.health_left(old) > 0.0);
        if let Some(target) =
            old.and_then(|old| self.judge.consider_by_id(member, wanted.rules, old))
        {
            member.offer(target);
        }
        let Some(far) = wanted.far_for(member) else { return };
        let (count, mut tries_left) = (self.memory.rivals.len(), tries);
        let stride = count.div_ceil(tries).max(1);
        for place in (0..stride).flat_map(|round| ((turn + round) % stride..count).step_by(stride))
        {
            let rival = self.memory.rivals[place];
            let gap = rival.position.distance(member.foot.truncate()) - rival.radius;
            if !(wanted.near..=far).contains(&gap) {
                continue;
            }
            let victim = self.victim(place);
            if wanted.avoids_overkill && self.is_doomed(place, &victim) {
                continue;
            }
            tries_left -= 1;
            if self.try_one(wanted, place, &victim, false, member) || tries_left == 0 {
                return;
            }
        }
    }

    /// Offers the member one enemy, and returns whether it need look no further.
    #[inline]
    fn try_one(
        &mut self,
        wanted: Wanted<'_>,
        place: usize,
        victim: &Victim<'_>,
        is_doomed: bool,
        member: &mut Seeker,
    ) -> bool {
        let Some(found) = self.judge.consider(member, wanted.rules, victim) else { return false };
        let Target { weapon, grade, .. } = found.target;
        let is_doomed = is_doomed && wanted.rules.weapons[usize::from(weapon)].avoids_overkill;
        member.offer(Target { grade: grade.with(Grade::DOOMED, is_doomed), ..found.target });
        if wanted.avoids_overkill && !grade.has(Grade::OUT_OF_RANGE) {
            self.memory.health_left[place] -= self.judge.aiming.claim(wanted.rules, weapon, victim);
        }
        !is_doomed && !found.is_awkward
    }

    #[inline]
    fn victim(&self, place: usize) -> Victim<'a> {
        let Rival { index, position, gait, .. } = self.memory.rivals[place];
        self.judge.battlefield.victim_at(index as usize, position, gait)
    }

    #[inline]
    fn is_doomed(&mut self, place: usize, victim: &Victim<'_>) -> bool {
        let left = &mut self.memory.health_left[place];
        if left.is_nan() {
            *left = self.judge.health_left(victim.entity);
        }
        *left <= 0.0
    }

    fn try_structures(&self, rules: &KindRules, member: &mut Seeker) {
        let judge = self.judge;
        if member.best.grade <= judge.aiming.roster.matchups(rules).against(&judge.structures[0]).1
        {
            return;
        }
        let is_seen = |it: &&Victim<'_>| {
            judge.is_in_view(member, rules, it) && Judge::is_in_sector(member, rules, it.body.foot)
        };
        let mut seen = Vec::from_iter(judge.structures.iter().filter(is_seen));
        let distance = |it: &Victim<'_>| it.body.middle().distance_squared(member.foot);
        seen.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(found) =
            seen.iter().take(SHARED_TRIES).find_map(|it| judge.consider(member, rules, it))
        {
            member.offer(found.target);
        }
    }
}
