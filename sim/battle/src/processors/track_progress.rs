//! Notes, once a second, whether each squad is getting nearer to its goal.
//!
//! One that is not makes camp or goes on to its next task, and a battle in which nothing happens is
//! a stalemate.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use throng_ecs::{Commands, Encode, World};
use throng_math::{Vec2, min};
use throng_sim::Time;

use super::find_targets::Target;
use super::judge::Lull;
use super::march::Post;
use crate::calendar::{Calendar, Chore};
use crate::events::{Event, Events};
use crate::fog::FogOfWar;
use crate::ground::Ground;
use crate::guide::{Aim, Guide};
use crate::huddle::Huddle;
use crate::roster::Roster;
use crate::routes::Routes;
use crate::squads::{Member, Squad, Squads};
use crate::statistics::Statistics;
use crate::unit::Position;

/// A squad has stalled after so long with no progress, on top of the time that it takes to turn about.
const STALL_SECONDS: u32 = 3;
/// Fighting moves squads, and moves the enemies that they seek. Distances from before do not count
/// until it has been over for longer than the routes take to catch up.
const AFTERMATH_SECONDS: f32 = 5.0;
/// Progress is this many millimetres, summed over the squad, and so many more for each unit.
const LEAST_PROGRESS: (u64, u64) = (250, 20);
/// A way that has grown by this many millimetres for each unit is a new way, and is measured afresh.
const DETOUR: u64 = 3000;
/// After so many setbacks in which no squad has come nearer than ever, a squad's gains put off no stalemate.
const MAX_SETBACKS: u32 = 4;
/// A unit has arrived when it is this many metres from its post, or from the edge of a tight crowd.
const NEAR: f32 = 0.5;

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
    has_arrived: bool,
    /// The shape of the crowd that they make in a loose camp.
    pub huddle: Huddle,
}

impl Progress {
    /// Forgets the old measure, as the way that is left has changed.
    pub fn restart(&mut self) {
        *self = Self { members: self.members, ..Self::default() };
    }

    /// Returns how far the squad has got since the last count.
    fn update(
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

/// The distances to which a squad has advanced, in millimetres.
#[derive(Clone, Copy, Debug, Default, Encode)]
struct Approach {
    least: Option<u64>,
    latest: Option<u64>,
    setbacks: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gain {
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

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    if !Calendar::of(world).is_due(Chore::CountSquads) {
        return;
    }
    let counts = count(world, &roster);
    let (mut lull, mut events) = (world.resource_mut::<Lull>(), world.resource_mut::<Events>());
    let fighting = lull
        .last_damage
        .is_some_and(|then| tick.saturating_sub(then) <= roster.ticks(AFTERMATH_SECONDS));
    let squads = &mut world.resource_mut::<Squads>().0;
    let changes =
        world.resource::<Statistics>().total(|it| it.spawned.saturating_add(it.deaths), |_| true);
    let changes = changes.saturating_add(world.resource::<FogOfWar>().explored_cells());
    let Lull { last_progress, records, changes: changes_before, .. } = &mut *lull;
    if std::mem::replace(changes_before, changes) != changes || fighting {
        records.clear();
    }
    records.resize(squads.len(), Record::default());
    let mut best = Gain::None;
    for ((place, record), number) in squads.iter_mut().zip(&mut *records).zip(0..) {
        let (Some(squad), Some(count)) = (place.as_mut(), counts.get(&Member(number))) else {
            *place = None;
            continue;
        };
        let patience = STALL_SECONDS + (PI / (roster[squad.kind].gait.turn * roster.rate())) as u32;
        // A patrol or an aimless search would keep a battle going for ever.
        let is_endless = squad.is_aimless || squad.march().is_some_and(|march| march.repeats);
        let gain = squad.progress.update(count, record, fighting, patience);
        best = if is_endless { best } else { best.max(gain) };
        squad.is_cut_off |= 2 * count.lost > count.units;
        if let Some(march) =
            squad.march().filter(|_| count.has_arrived(squad) && !squad.progress.has_arrived)
        {
            events.0.push(Event::Arrived { team: squad.team, kind: squad.kind, to: march.to });
            squad.progress.has_arrived = true;
            squad.finish_task();
        }
    }
    if best > Gain::None {
        *last_progress = tick.max(*last_progress);
    }
    // One squad's march sets back those that hunt it.
    if best == Gain::Record {
        records.iter_mut().for_each(|it| (it.way.setbacks, it.chase.setbacks) = (0, 0));
    }
    squads.truncate(squads.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
}

/// Sums over some members of one squad.
#[derive(Clone, Copy, Default)]
struct Count {
    units: u64,
    /// What they have left to walk, and how many do not know that yet.
    millimetres: u64,
    pending: u64,
    /// Those who are there, those who are in the camp, and those who have no way to it.
    near: u64,
    camped: u64,
    lost: u64,
    /// Those who are making straight for their posts.
    posted: u64,
    /// Those with a target, and the millimetres to those targets.
    chasers: u64,
    to_targets: u64,
    huddle: Huddle,
}

impl Count {
    fn has_arrived(&self, squad: &Squad) -> bool {
        let has_settled = squad.progress.has_stalled
            && self.chasers == 0
            && 2 * (self.camped + self.lost) >= self.units;
        has_settled || 10 * self.near >= 9 * self.units
    }

    #[inline]
    fn add(&mut self, squad: &Squad, position: Vec2, post: Vec2, guide: &Guide<'_>) {
        let Some(leg) = guide.leg(squad, position, post) else { return };
        let left = leg.left.unwrap_or(0.0);
        self.millimetres += millimetres(left);
        self.pending += u64::from(leg.left.is_none());
        self.camped += u64::from(leg.in_camp);
        match leg.aim {
            Aim::Nowhere => self.lost += 1,
            Aim::Post(_) => {
                self.posted += 1;
                self.near += u64::from(left <= NEAR);
            }
            Aim::Huddle(camp, _) => {
                self.near += u64::from(left <= NEAR + (camp.room / PI).sqrt());
                self.huddle.add((camp.centre - position) / (camp.radius * guide.ground.cell));
            }
            _ => {}
        }
    }

    fn merge(&mut self, other: &Self) {
        self.units += other.units;
        self.millimetres += other.millimetres;
        self.pending += other.pending;
        self.near += other.near;
        self.camped += other.camped;
        self.lost += other.lost;
        self.posted += other.posted;
        self.chasers += other.chasers;
        self.to_targets += other.to_targets;
        self.huddle.merge(&other.huddle);
    }
}

/// The sums for each squad that has members.
fn count(world: &World, roster: &Roster) -> BTreeMap<Member, Count> {
    let (ground, routes, squads) =
        (world.resource::<Ground>(), world.resource::<Routes>(), world.resource::<Squads>());
    let guide = Guide { roster, ground: &ground, routes: &routes };
    let (positions, mut parts) = (world.lookup::<&Position>(), Vec::<(Member, Count)>::new());
    let mut units = world.query::<(&Position, &Member, &Post, &Target)>().including_disabled();
    units.par_emit(&mut parts, |chunk, parts| {
        let (own, members, posts, targets) = chunk.slices();
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let quarries: Vec<Option<Vec2>> =
            targets.iter().map(|target| Some(positions.get(target.entity)?.0)).collect();
        let (mut places, mut recent) = (BTreeMap::<Member, usize>::new(), [0; 16]);
        for (((&Position(position), &member), post), quarry) in
            own.iter().zip(members).zip(posts).zip(quarries)
        {
            let Some(squad) = squads.get(member) else { continue };
            // Neighbours are mostly of a few squads.
            let place = &mut recent[member.0 as usize % 16];
            if parts.get(*place).is_none_or(|part| part.0 != member) {
                *place = *places.entry(member).or_insert_with(|| {
                    parts.push((member, Count::default()));
                    parts.len() - 1
                });
            }
            let count = &mut parts[*place].1;
            count.units += 1;
            count.add(squad, position, post.0, &guide);
            count.chasers += u64::from(quarry.is_some());
            count.to_targets += millimetres(position.distance(quarry.unwrap_or(position)));
        }
    });
    let mut totals = BTreeMap::<Member, Count>::new();
    parts.iter().for_each(|(member, part)| totals.entry(*member).or_default().merge(part));
    totals
}

/// Bounded, so that no sum of them overflows.
#[inline]
fn millimetres(metres: f32) -> u64 {
    (min(metres * 1000.0, 1e12) as i64).max(0) as u64
}
