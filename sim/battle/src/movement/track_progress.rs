//! Notes, once a second, whether each squad is getting nearer to its goal.
//!
//! One that is not makes camp or goes on to its next task, and a battle in which nothing happens is
//! a stalemate.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use throng_ecs::{Commands, World};
use throng_math::{Vec2, min};
use throng_sim::Time;

use crate::map::{FogOfWar, Ground, Routes};
use crate::movement::path_following::{Aim, Guide};
use crate::state::{
    Calendar, Chore, Count, Event, Events, Gain, Lull, Member, Position, Post, Record, Roster,
    Squad, Squads, Statistics, Target,
};

/// A squad has stalled after so long with no progress, on top of the time that it takes to turn about.
const STALL_SECONDS: u32 = 3;
/// Fighting moves squads, and moves the enemies that they seek. Distances from before do not count
/// until it has been over for longer than the routes take to catch up.
const AFTERMATH_SECONDS: f32 = 5.0;
/// A unit has arrived when it is this many metres from its post, or from the edge of a tight crowd.
const NEAR: f32 = 0.5;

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
        records.iter_mut().for_each(Record::forget_setbacks);
    }
    squads.truncate(squads.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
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
