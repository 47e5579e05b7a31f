//! A unit and the weapon in its hands: the chase, the choice of weapon, and the attack up to its hit.

use throng_crowd::turn_toward;
use throng_ecs::{Entity, World};
use throng_math::{Vec2, max, min};
use throng_tasks::{Scratch, ScratchVec};

use super::release::{Release, Shooter};
use super::{AttackContext, FACING_COSINE};
use crate::combat::chase::leash_length;
use crate::state::{
    AttackCycle, Conditions, Dormancy, Elevation, Facing, Grade, Heading, Identity, Kind, Leash,
    Locomotion, Magazines, Movement, NextSearch, NextTurn, Notes, Phase, Position, Profile,
    RANGE_TOLERANCE, Ranks, Squad, SquadMember, Target, Task, TaskOutputs, Team, Turrets,
    UnitStance, Weapon, rows_of,
};

/// The ticks between two checks of a unit that waits for its weapon, or is next in a queue.
const CHECK_PERIOD: u32 = 4;
/// The same for a unit that is farther back in a queue.
const QUEUE_PERIOD: u32 = 8;
/// A free chaser's next check comes before it and its target can have closed this share of their gap.
const CLOSING_SHARE: f32 = 0.25;
/// A unit is next in a queue if its target is at most this many metres out of its reach.
const NEXT_IN_QUEUE: f32 = 0.5;
/// A chaser that the crowd restrains this much is in a queue, and gets nowhere in a tick or two.
const QUEUING_RESTRAINT: f32 = 0.45;
/// A target flees if it moves away at this many metres a second.
const FLEEING_SPEED: f32 = 0.5;
/// A unit keeps a fleeing target this many metres inside its range, or half its range if that is less.
const FOLLOWING_MARGIN: f32 = 0.5;
/// A unit that is nearer than that drops back over this time.
const DROPPING_BACK_SECONDS: f32 = 3.0;
/// A leash is kept after a chase for the time that the walk back takes, and this many seconds more.
const LEASH_SECONDS: f32 = 2.0;

/// One unit's fragments.
struct Attacker<'a> {
    shooter: Shooter<'a>,
    member: SquadMember,
    stance: UnitStance,
    conditions: Conditions,
    turrets: Option<&'a Turrets>,
    movement: &'a mut Movement,
    target: &'a mut Target,
    cycle: &'a mut AttackCycle,
    next_search: &'a mut NextSearch,
    facing: &'a mut Facing,
    heading: Option<&'a mut Heading>,
    leash: Option<&'a mut Leash>,
    magazines: Option<&'a mut Magazines>,
}

pub(super) fn advance_all<'o>(
    world: &World,
    context: &AttackContext<'_>,
    outputs: &'o TaskOutputs,
) -> &'o [&'o [Release]] {
    let (roster, now) = (context.aiming.roster, context.clock.now);

    let any_falls_back = context.squads.0.iter().any(|squad| falls_back(squad.as_ref()));
    let mut units = world
        .query::<(
            (Entity, &Kind, &Team, &Profile, &Position, &Elevation),
            (&SquadMember, &UnitStance, &Conditions, Option<&Locomotion>, Option<&Turrets>),
            (&mut Movement, &mut Target, &mut AttackCycle, &mut NextSearch, &mut Facing),
            (Option<&mut Heading>, Option<&mut Leash>, Option<&mut Magazines>),
        )>()
        .awake();
    outputs.of_chunks(&mut units, |chunk, releases| {
        let (
            (entities, kinds, teams, profiles, positions, elevations),
            (members, stances, conditions, locomotions, turrets),
            (movements, targets, cycles, next_searches, facings),
            (mut headings, mut leashes, mut magazines),
        ) = chunk.slices();
        let states = targets.iter().zip(&*movements).zip(conditions);
        let scratch = Scratch::new();
        let rows = rows_of(
            &scratch,
            states.map(|((target, movement), conditions)| {
                (!target.is_none() | !movement.is_free())
                    & (target.next_check.is_due(now) | !conditions.can_act())
            }),
        );
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let offset = |&row: &usize| {
            Some(context.units.positions.get(targets[row].entity)?.0 - positions[row].0)
        };
        let offsets = scratch.slice(rows.iter().map(offset));
        for (&row, &offset) in rows.iter().zip(&*offsets) {
            // Most units only go on as they were, and that needs few of their fragments.
            if let Some(offset) = offset.filter(|_| conditions[row].can_act()) {
                let (target, cycle, distance) = (&mut targets[row], cycles[row], offset.length());
                if distance <= target.reach {
                    if (movements[row] == Movement::ENGAGED)
                        & (facings[row].0.dot(offset) >= FACING_COSINE * distance)
                        && !(any_falls_back && falls_back(context.squads.get(members[row])))
                        && target.wait(cycle, now)
                    {
                        continue;
                    }
                } else if (movements[row] == Movement::CHASING)
                    & target.has_weapon()
                    & (distance > target.reach + RANGE_TOLERANCE)
                    && let Some(((headings, locomotions), leashes)) =
                        headings.as_mut().zip(locomotions).zip(leashes.as_ref())
                    && let rules = roster.of(kinds[row], teams[row], profiles[row])
                    && let squad = context.squads.get(members[row])
                    && let Some(length) =
                        leash_length(rules, squad, stances[row].get(), target.entity)
                    && (length == f32::INFINITY
                        || leashes[row].allows(positions[row].0 + offset, length + target.reach))
                {
                    let (motion, gap) = (&locomotions[row], distance - target.reach);
                    let ticks = match (motion.restraint > QUEUING_RESTRAINT, gap > NEXT_IN_QUEUE) {
                        (true, true) => QUEUE_PERIOD,
                        (true, false) => CHECK_PERIOD,
                        (false, _) => {
                            let closing = rules.gait.speed + context.greatest_speed;
                            ((CLOSING_SHARE * gap / closing) as u32).clamp(1, CHECK_PERIOD)
                        }
                    };
                    let pace =
                        context.chasing_pace(rules, motion, target.entity, offset / distance, gap);
                    target.next_check = NextTurn::at(now.wrapping_add(ticks));
                    headings[row] = Heading(offset * (pace / distance));
                    continue;
                }
            }
            targets[row].next_check = NextTurn::NOW;
            let (kind, team, profile) = (kinds[row], teams[row], profiles[row]);
            let rules = roster.of(kind, team, profile);
            let mut attacker = Attacker {
                shooter: Shooter {
                    unit: Identity::new(entities[row], kind, team),
                    profile,
                    rules,
                    foot: positions[row].0.extend(elevations[row].z),
                },
                member: members[row],
                stance: stances[row],
                conditions: conditions[row],
                turrets: turrets.map(|all| &all[row]),
                movement: &mut movements[row],
                target: &mut targets[row],
                cycle: &mut cycles[row],
                next_search: &mut next_searches[row],
                facing: &mut facings[row],
                heading: headings.as_mut().map(|all| &mut all[row]),
                leash: leashes.as_mut().map(|all| &mut all[row]),
                magazines: magazines.as_mut().map(|all| &mut all[row]),
            };
            if attacker.advance(offset, context, releases).is_none() {
                attacker.disengage(context);
            }
        }
    })
}

/// Such units stop only to shoot.
#[inline]
fn falls_back(squad: Option<&Squad>) -> bool {
    squad.is_some_and(|it| it.ranks == Ranks::FallingBack)
}

impl Leash {
    #[inline(always)]
    fn allows(&self, target: Vec2, farthest: f32) -> bool {
        target.distance_squared(self.anchor) <= farthest * farthest
    }
}

impl Target {
    /// For a unit that stands in range and faces this target: puts off its next check, unless it must act now.
    #[inline(always)]
    fn wait(&mut self, cycle: AttackCycle, now: u32) -> bool {
        let waits = (cycle.end() > now)
            & (cycle.weapon == self.weapon)
            & !self.grade.has(Grade::OUT_OF_RANGE)
            & !self.notes.has(Notes::FLEEING);
        if waits {
            // One check falls on the end of the phase.
            self.next_check = NextTurn::at(now + 1 + (cycle.end() - now - 1) % CHECK_PERIOD);
        }
        waits
    }
}

impl Attacker<'_> {
    /// Advances the attack by a tick. `offset` leads to the target, if it is alive. `None` if the target is lost.
    #[inline(always)]
    fn advance(
        &mut self,
        offset: Option<Vec2>,
        context: &AttackContext<'_>,
        releases: &mut ScratchVec<'_, Release>,
    ) -> Option<()> {
        let (rules, now) = (self.shooter.rules, context.clock.now);
        self.conditions.can_act().then_some(())?;
        if self.cycle.phase() == Phase::RECOVERING {
            self.cycle.recover(now, &rules.weapons.get(self.cycle.weapon())?.times);
            if self.cycle.phase() == Phase::RECOVERING {
                return Some(());
            }
        }
        let offset = offset?;
        let must_choose =
            !self.target.has_weapon() || (rules.is_versatile && !self.cycle.is_committed());
        let is_too_near = must_choose && self.choose_weapon(context)?;
        let weapon = rules.weapons.get(usize::from(self.target.weapon))?;
        if self.target.weapon != self.cycle.weapon && weapon.turret.is_none() {
            self.take_up(weapon, now);
        }

        let distance = offset.length();
        let leeway = match self.cycle.phase() {
            Phase::WINDING_UP if weapon.suicide => f32::INFINITY,
            _ if self.cycle.is_committed() => weapon.leeway,
            _ => 0.0,
        };
        let is_in_range = distance <= self.target.reach + leeway + RANGE_TOLERANCE && !is_too_near;
        let falls_back = weapon.is_ranged && falls_back(context.squads.get(self.member));
        let is_reloading = self.cycle.phase() == Phase::COOLING && self.cycle.end() > now;
        if falls_back && (weapon.on_the_move || is_reloading) && !self.movement.is_free() {
            *self.movement = Movement::IDLE;
        }
        let is_on_the_move = self.movement.is_free()
            && match weapon.on_the_move {
                true => {
                    falls_back || context.squads.task(self.member).is_some_and(Task::is_plain_move)
                }
                false => falls_back && is_reloading,
            };
        if !is_in_range {
            self.cycle.cancel(now);
            let way =
                if is_too_near { -offset.normalize_or(self.facing.0) } else { offset / distance };
            return self.chase(offset, way, context);
        }
        self.target.grade = self.target.grade.with(Grade::OUT_OF_RANGE, false);
        let is_facing = is_on_the_move || self.stand(weapon, offset, distance, context);
        if weapon.turret.is_some() {
            return Some(());
        }
        let spent = self.magazines.as_mut().map(|it| &mut it.spent[weapon.slot]);
        self.shooter.attack(
            (self.target, self.cycle, spent),
            is_facing,
            self.next_search,
            context,
            releases,
        )?;
        if !is_on_the_move
            && self.cycle.phase() != Phase::RECOVERING
            && (self.target.notes.has(Notes::FLEEING)
                || (self.cycle.is_committed() && distance > self.target.reach))
        {
            self.follow(weapon, offset.normalize_or_zero(), distance, context);
        } else if is_facing && !is_on_the_move && !falls_back {
            self.target.wait(*self.cycle, now);
        }
        Some(())
    }

    /// Picks the weapon for the target's distance. Returns whether the target is too near for all.
    fn choose_weapon(&mut self, context: &AttackContext<'_>) -> Option<bool> {
        let (rules, victim) = (self.shooter.rules, context.units.victim(self.target.entity)?);
        let (mut usable, grade) = context.aiming.roster.matchups(rules).against(&victim);
        usable = usable.and(rules.loaded(self.magazines.as_deref(), self.turrets));
        if self.movement.is_free()
            && context.squads.task(self.member).is_some_and(Task::is_plain_move)
        {
            usable = usable.and(rules.weapons_where(|it| it.on_the_move && it.turret.is_none()));
        }
        let choice = rules.choose_weapon(usable, &self.shooter.body(), &victim)?;
        // The reach that a search has set may be shorter than the weapon's, so it stays.
        if !self.target.has_weapon() || choice.weapon != self.target.weapon {
            self.cycle.cancel(context.clock.now);
            let grade = grade.with(Grade::OUT_OF_RANGE, true);
            *self.target = Target::with(victim.entity, choice.weapon, choice.reach, grade);
        }
        Some(choice.is_too_near)
    }

    /// Changes weapons. Each cools down on its own.
    #[cold]
    fn take_up(&mut self, weapon: &Weapon, now: u32) {
        let mut ready = self.cycle.end();
        if let Some(magazines) = &mut self.magazines {
            let held = self
                .shooter
                .rules
                .weapons
                .get(self.cycle.weapon())
                .filter(|it| it.turret.is_none());
            held.into_iter().for_each(|held| magazines.ready[held.slot] = ready);
            ready = magazines.ready[weapon.slot];
        }
        *self.cycle = AttackCycle::new(self.target.weapon, Phase::COOLING, ready.max(now));
    }

    /// `None` if its orders or its leash do not let it.
    #[inline(always)]
    fn chase(&mut self, offset: Vec2, way: Vec2, context: &AttackContext<'_>) -> Option<()> {
        let (position, length) = (self.shooter.foot.truncate(), self.leash_length(context)?);
        let leash = self.leash.as_mut()?;
        **leash =
            Leash { anchor: leash.anchor_for(position, context.clock.now), kept_until: u32::MAX };
        leash.allows(position + offset, length + self.target.reach).then_some(())?;
        **self.heading.as_mut()? = Heading(way);
        *self.movement = Movement::CHASING;
        self.target.grade = self.target.grade.with(Grade::OUT_OF_RANGE, true);
        self.target.notes.set(Notes::CHARGING, false);
        Some(())
    }

    #[inline(always)]
    fn leash_length(&self, context: &AttackContext<'_>) -> Option<f32> {
        leash_length(
            self.shooter.rules,
            context.squads.get(self.member),
            self.stance.get(),
            self.target.entity,
        )
    }

    /// Stops, and turns to a target that is in range. Returns whether the unit faces it.
    #[inline(always)]
    fn stand(
        &mut self,
        weapon: &Weapon,
        offset: Vec2,
        distance: f32,
        context: &AttackContext<'_>,
    ) -> bool {
        let rules = self.shooter.rules;
        if std::mem::replace(self.movement, Movement::ENGAGED) != Movement::ENGAGED
            && self.heading.is_some()
        {
            let (way, velocities) = (offset.normalize_or_zero(), &context.aiming.velocities);
            let flight = velocities.of(self.target.entity).dot(way);
            self.target.notes.set(Notes::FLEEING, flight > FLEEING_SPEED);
            if let Some(charge) = rules.spec.charge.filter(|_| !weapon.is_ranged) {
                let closing = velocities.of(self.shooter.unit.entity).dot(way) - max(0.0, flight);
                let is_charging = closing * (1.0 + 1e-4) >= charge.speed;
                self.target.notes.set(Notes::CHARGING, is_charging);
                // The run was its wind-up.
                if is_charging && self.cycle.end() <= context.clock.now && weapon.turret.is_none() {
                    *self.cycle =
                        AttackCycle::new(self.target.weapon, Phase::WINDING_UP, context.clock.now);
                }
            }
        }
        self.heading.iter_mut().for_each(|heading| **heading = Heading::STAND);
        // Most units in a fight are waiting, and face their target well enough.
        let is_facing = |facing: &Facing| facing.0.dot(offset) >= FACING_COSINE * distance;
        if weapon.turret.is_none()
            && (!is_facing(self.facing) || self.cycle.end() <= context.clock.now)
        {
            self.facing.0 = turn_toward(self.facing.0, offset, rules.turn);
        }
        is_facing(self.facing)
    }

    /// Keeps up with a target that moves away.
    fn follow(&mut self, weapon: &Weapon, way: Vec2, distance: f32, context: &AttackContext<'_>) {
        let rate = context.aiming.roster.rate();
        let flight = context.aiming.velocities.of(self.target.entity).dot(way);
        self.target.notes.set(Notes::FLEEING, flight > FLEEING_SPEED);
        if flight > FLEEING_SPEED && self.leash_length(context).is_some_and(|length| length > 0.0) {
            let lag = distance - self.target.reach + min(FOLLOWING_MARGIN, 0.5 * weapon.range);
            // A unit that dropped back at once would, if it is slow to gain speed, then fall out of range.
            let closing = if lag > 0.0 { lag } else { lag / (DROPPING_BACK_SECONDS * rate) };
            let share = (flight / rate + closing) / self.shooter.rules.gait.speed;
            self.heading
                .iter_mut()
                .for_each(|heading| **heading = Heading(way * min(max(0.0, share), 1.0)));
        }
    }

    fn disengage(&mut self, context: &AttackContext<'_>) {
        let (Shooter { rules, foot, .. }, now) = (self.shooter, context.clock.now);
        self.cycle.cancel(now);
        if !std::mem::replace(self.target, Target::NONE).is_none() {
            context.clock.hasten(self.next_search, rules, foot.truncate());
        }
        if !self.movement.is_free() {
            *self.movement = Movement::IDLE;
            self.heading.iter_mut().for_each(|heading| **heading = Heading::STAND);
        }
        if let Some(leash) = self.leash.as_mut().filter(|leash| leash.kept_until == u32::MAX) {
            let ticks = leash.anchor.distance(foot.truncate()) / max(rules.gait.speed, 1e-3);
            let ticks = ticks + LEASH_SECONDS * context.aiming.roster.rate();
            leash.kept_until = now.saturating_add(ticks as u32).min(u32::MAX - 1);
        }
        if *self.movement == Movement::IDLE
            && self.leash.as_ref().is_some_and(|leash| now < leash.kept_until)
        {
            *self.movement = Movement::RETURNING;
        }
    }
}
