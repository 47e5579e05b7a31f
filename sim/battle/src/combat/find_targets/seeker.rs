//! Who searches in this tick, and what its orders, stance and ammunition let it look for.

use throng_ecs::{Entity, World};
use throng_math::{Vec2, Vec3, max, min};
use throng_tasks::{Scratch, ScratchVec};

use super::judge::Judge;
use super::{Change, GROUP_SQUARE, SEARCH_PERIOD, SMALL_BATTLE, SearchClock, retarget};
use crate::combat::chase::leash_length;
use crate::rules::Stance;
use crate::state::{
    AttackCycle, Conditions, Dormancy, Elevation, Facing, Grade, Kind, KindRules, Leash,
    Locomotion, Magazines, NextSearch, Position, Profile, RANGE_TOLERANCE, Squad, SquadMember,
    Squads, Target, Task, TaskOutputs, Team, Turrets, UnitStance, WeaponSet, rows_of,
};

/// The route of a walker that seeks leads to the nearest enemy, so it looks only this many metres beyond its range.
const SEEKING_SIGHT: f32 = 16.0;

/// An enemy takes two searches to cross this many metres toward a unit that is held up.
const WARNING_GAP: f32 = 8.0;
/// A unit is held up if the crowd restrains it this much.
const HELD_UP_RESTRAINT: f32 = 0.3;

/// One answer to whether an enemy is near serves the units within this many metres.
const QUIET_RADIUS: f32 = 16.0;
/// A pursuit's route ends in the enemy's cell, so a pursuer must see this many cells.
const ACROSS_A_CELL: f32 = 1.5;

/// A unit, or one of its turrets, that searches for a target.
#[derive(Clone, Copy)]
pub(super) struct Seeker {
    pub unit: Entity,
    pub turret: Option<u8>,
    /// Equal for all the members of a group, and seldom for others.
    pub group: u32,
    pub foot: Vec3,
    /// It is read only if the unit looks in a sector.
    pub facing: Vec2,
    /// Its row of the roster.
    pub row: u16,
    pub side: u8,
    pub weapons: WeaponSet,
    /// Whether it has a filter that its neighbours cannot share.
    pub is_alone: bool,
    /// How far it looks for an enemy to chase, between the two surfaces. It is negative if it may not chase.
    pub sight: f32,
    /// A chase may lead it `leash` from `anchor`.
    pub anchor: Vec2,
    pub leash: f32,
    pub old: Target,
    /// The best target so far.
    pub best: Target,
}

impl Seeker {
    #[inline]
    pub fn shares_a_search_with(&self, other: &Self) -> bool {
        (self.group, self.row, self.side, self.weapons)
            == (other.group, other.row, other.side, other.weapons)
            && !self.is_alone
            && self.foot.truncate().distance_squared(other.foot.truncate())
                < 4.0 * GROUP_SQUARE * GROUP_SQUARE
    }

    #[inline]
    pub fn offer(&mut self, target: Target) {
        if target.grade < self.best.grade {
            self.best = target;
        }
    }

    #[inline]
    pub fn change(&self) -> Option<Change> {
        let summary = |it: Target| (it.entity, it.weapon, it.reach, it.grade);
        (summary(self.best) != summary(self.old)).then_some(Change {
            unit: self.unit,
            turret: self.turret,
            new: self.best,
        })
    }
}

/// Lists the seekers of this tick, and sets the time of their next search. A unit that can attack the target that an
/// order names takes it here, and does not search.
pub(super) fn gather<'o>(
    world: &World,
    judge: &Judge<'_>,
    clock: SearchClock,
    outputs: &'o TaskOutputs,
) -> &'o [&'o [Seeker]] {
    let (roster, squads) = (judge.aiming.roster, world.resource::<Squads>());
    let is_large = judge.battlefield.grid.units.len() > SMALL_BATTLE;
    let mut units = world
        .query::<(
            (Entity, &Kind, &Team, &Profile, &SquadMember, &UnitStance),
            (&Position, &Elevation, &Facing, &Conditions, Option<&Locomotion>),
            (Option<&Leash>, Option<&Magazines>, Option<&mut Turrets>),
            (&mut Target, &mut AttackCycle, &mut NextSearch),
        )>()
        .awake();
    outputs.of_chunks(&mut units, |chunk, seekers| {
        let (
            (entities, kinds, teams, profiles, members, stances),
            (positions, elevations, facings, conditions, locomotions),
            (leashes, magazines, mut turrets),
            (targets, cycles, next_searches),
        ) = chunk.slices();
        let is_due = next_searches
            .iter()
            .zip(conditions)
            .map(|(next, it)| (next.0 <= clock.now) & it.can_act());
        let mut quiet = QuietGround::default();
        for &mut row in rows_of(&Scratch::new(), is_due) {
            let (rules, position) =
                (roster.of(kinds[row], teams[row], profiles[row]), positions[row].0);
            if is_large && next_searches[row] == NextSearch::default() {
                next_searches[row] = clock.next_turn(SEARCH_PERIOD, position);
                continue;
            }
            let (turrets, squad) =
                (turrets.as_mut().map(|all| &mut all[row]), squads.get(members[row]));
            let orders = Orders { rules, squad, stance: stances[row].get() };
            let is_held_up = orders.may_wait(targets[row])
                && locomotions.is_some_and(|all| all[row].restraint > HELD_UP_RESTRAINT);
            next_searches[row] = clock.next(rules, position, is_held_up);

            let side = roster.side(teams[row]);
            let has_no_enemy = targets[row].is_none() && quiet.holds(position, side, rules, judge);
            if turrets.is_none()
                && (has_no_enemy || orders.is_settled(targets[row], cycles[row], judge))
            {
                continue;
            }
            let [x, y] = clock.square(position, GROUP_SQUARE);
            let loaded = rules.loaded(magazines.map(|all| &all[row]), turrets.as_deref());
            let class = u32::from(rules.row) * 7 + u32::from(side) * 3;
            let seeker = Seeker {
                unit: entities[row],
                turret: None,
                group: (y % 2048) << 21 | (x % 2048) << 10 | (class % 1024),
                foot: position.extend(elevations[row].z),
                facing: if rules.cosine.is_some() { facings[row].0 } else { Vec2::X },
                row: rules.row,
                side,
                weapons: loaded,
                is_alone: rules.cosine.is_some() || rules.spec.targeting.height.is_some(),
                sight: -1.0,
                anchor: leashes
                    .filter(|_| !orders.seeks_freely())
                    .map_or(position, |all| all[row].anchor_for(position, clock.now)),
                leash: 0.0,
                old: Target::NONE,
                best: Target::NONE,
            };
            orders.enlist(seeker, &mut targets[row], &mut cycles[row], judge, clock, seekers);
            for (state, slot) in turrets.into_iter().flat_map(|it| &mut it.0).zip(0..) {
                let weapons = loaded.and(WeaponSet::only(state.cycle.weapon));
                let group = seeker.group ^ (u32::from(slot) + 1) << 6;
                let turret = Seeker { turret: Some(slot), weapons, group, ..seeker };
                orders.enlist(turret, &mut state.target, &mut state.cycle, judge, clock, seekers);
            }
        }
    })
}

/// The last answer to whether any enemy is near. It serves the next few rows, which are neighbours.
#[derive(Default)]
struct QuietGround {
    /// Where it was asked, for which side and which row of the roster.
    last: Option<(Vec2, u8, u16)>,
    is_quiet: bool,
}

impl QuietGround {
    /// True only if a unit here can find nothing.
    #[inline]
    fn holds(&mut self, position: Vec2, side: u8, rules: &KindRules, judge: &Judge<'_>) -> bool {
        let serves = |(centre, of_side, row): (Vec2, u8, u16)| {
            (of_side, row) == (side, rules.row)
                && centre.distance_squared(position) < QUIET_RADIUS * QUIET_RADIUS
        };
        if !self.last.is_some_and(serves) {
            let sight = max(rules.sight, ACROSS_A_CELL * judge.aiming.ground.cell);
            let gap = sight + rules.gait.radius + RANGE_TOLERANCE + QUIET_RADIUS;
            self.last = Some((position, side, rules.row));
            self.is_quiet = judge.structures.is_empty()
                && !judge.battlefield.space().may_have_rival_near(position, gap, side);
        }
        self.is_quiet
    }
}

struct Orders<'a> {
    rules: &'a KindRules,
    squad: Option<&'a Squad>,
    stance: Stance,
}

impl Orders<'_> {
    #[inline]
    fn task(&self) -> Option<&Task> {
        self.squad?.tasks.first()
    }

    /// Whether it seeks, and has no slot to keep.
    #[inline]
    fn seeks_freely(&self) -> bool {
        self.squad
            .is_some_and(|it| matches!(it.tasks.first(), Some(Task::Seek)) && !it.ranks.are_kept())
    }

    /// Whether a target stays unless there is one of a better grade. A unit with a choice of weapons looks again
    /// between its attacks, as an enemy may have come near.
    #[inline]
    fn keeps(&self, target: Target, cycle: AttackCycle) -> bool {
        !target.grade.has(Grade::OUT_OF_RANGE)
            && (cycle.is_committed()
                || !(self.rules.is_versatile || target.grade.has(Grade::DOOMED)))
    }

    /// Whether a unit is chasing, or would begin to well before an enemy came into its range.
    #[inline]
    fn may_wait(&self, target: Target) -> bool {
        match target.is_none() {
            true => {
                self.seeks_freely()
                    && self.rules.sight >= self.rules.range_of(WeaponSet(u8::MAX)) + WARNING_GAP
            }
            false => target.grade.has(Grade::OUT_OF_RANGE),
        }
    }

    /// Whether no search could change a unit's target.
    #[inline]
    fn is_settled(&self, target: Target, cycle: AttackCycle, judge: &Judge<'_>) -> bool {
        self.keeps(target, cycle)
            && match self.task() {
                Some(&Task::Attack(ordered)) => ordered == target.entity,
                _ => {
                    let grades = &judge.aiming.roster.matchups(self.rules).grades;
                    grades.first().is_none_or(|&(best, _)| target.grade <= best)
                }
            }
    }

    /// Adds a seeker to the list, unless its orders decide its target.
    #[inline]
    fn enlist(
        &self,
        mut seeker: Seeker,
        target: &mut Target,
        cycle: &mut AttackCycle,
        judge: &Judge<'_>,
        clock: SearchClock,
        seekers: &mut ScratchVec<'_, Seeker>,
    ) {
        let mut may_choose = self.stance != Stance::HoldFire;
        match self.task() {
            Some(&Task::Attack(ordered)) => {
                if ordered == target.entity && self.keeps(*target, *cycle) {
                    return;
                }
                let pursuer = self.with_sight(seeker, ordered, judge);
                if let Some(new) = judge.consider_by_id(&pursuer, self.rules, ordered) {
                    return retarget(target, cycle, new, clock.now);
                }
                // Those that get no nearer to their target defend themselves.
                may_choose &=
                    self.squad.is_some_and(|it| it.is_cut_off || it.progress.idle_seconds > 0);
            }
            Some(task) if task.is_plain_move() && seeker.turret.is_none() => {
                let usable = self.rules.weapons_where(|it| it.on_the_move && it.turret.is_none());
                seeker.weapons = seeker.weapons.and(usable);
            }
            _ => {}
        }
        if may_choose && !seeker.weapons.is_empty() {
            let best = if self.keeps(*target, *cycle) { *target } else { Target::NONE };
            let seeker = self.with_sight(seeker, Entity::NONE, judge);
            if !target.is_none() || judge.may_find_any(&seeker, self.rules) {
                seekers.push(Seeker { old: *target, best, ..seeker });
            }
        } else if !target.is_none() {
            retarget(target, cycle, Target::NONE, clock.now);
        }
    }

    #[inline]
    fn with_sight(&self, seeker: Seeker, target: Entity, judge: &Judge<'_>) -> Seeker {
        let (rules, task) = (self.rules, self.task());
        let Some(leash) = leash_length(rules, self.squad, self.stance, target)
            .filter(|_| seeker.turret.is_none())
        else {
            return seeker;
        };
        let across_a_cell = ACROSS_A_CELL * judge.aiming.ground.cell;
        let range = rules.range_of(seeker.weapons);
        let sight = match task
            .filter(|_| leash == f32::INFINITY || !matches!(task, Some(Task::Seek)))
        {
            Some(Task::Seek) if !rules.gait.flies && rules.spec.targeting.prefer.is_empty() => {
                max(min(rules.sight, range + SEEKING_SIGHT), across_a_cell)
            }
            Some(Task::Seek | Task::Attack(_)) => max(rules.sight, across_a_cell),
            _ => min(rules.sight, range + leash + seeker.anchor.distance(seeker.foot.truncate())),
        };
        Seeker { sight, leash, ..seeker }
    }
}
