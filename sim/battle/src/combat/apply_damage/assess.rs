//! What a hit does to each of its victims. This needs no order, so it runs in parallel.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use throng_ecs::{Lookup, World};
use throng_math::{Purpose, Random, Vec2};
use throng_sim::Time;
use throng_tasks::{Scratch, ScratchVec};

use super::IncomingHit;
use super::strike::{Queue, Strike, VictimShare};
use crate::map::Battlefield;
use crate::rules::Damage;
use crate::state::{
    Conditions, EffectId, Elements, Facing, Identity, KindRules, Payload, UnitLookup,
    VelocityLookup,
};

/// A unit that is slower than this, in metres a second, stands and can brace.
const BRACING_SPEED: f32 = 0.5;

/// The damage that one victim will take, if it is still alive.
#[derive(Clone, Copy)]
pub(super) struct PendingDamage<'a> {
    pub hit: IncomingHit,
    pub elements: Elements,
    /// For a hit that does more than take health.
    pub more: Option<Aftermath<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Aftermath<'a> {
    pub damage: &'a Damage,
    pub effects: &'a [EffectId],
    pub victim: &'a KindRules,
    pub strength: f32,
    pub away: Vec2,
}

pub(super) struct Assessor<'a> {
    battlefield: &'a Battlefield<'a>,
    units: UnitLookup<'a>,
    facings: Lookup<'a, &'static Facing>,
    conditions: Lookup<'a, &'static Conditions>,
    velocities: VelocityLookup<'a>,
    tick: u64,
}

impl<'a> Assessor<'a> {
    pub fn new(world: &'a World, battlefield: &'a Battlefield<'a>) -> Self {
        Self {
            battlefield,
            units: UnitLookup::new(world, &battlefield.roster),
            facings: world.lookup(),
            conditions: world.lookup(),
            velocities: VelocityLookup::new(world, &battlefield.roster),
            tick: world.resource::<Time>().tick(),
        }
    }

    pub fn assess(
        &self,
        queue: &Queue<'a>,
        hits: Range<usize>,
        pending: &mut ScratchVec<'_, PendingDamage<'a>>,
    ) {
        let scratch = Scratch::new();
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let victims =
            scratch.slice(hits.clone().map(|number| self.units.identify(queue.victim(number))));
        pending.reserve(hits.len());
        for (number, &mut victim) in hits.zip(victims) {
            let Some(strike) = queue.get(number) else { continue };
            if let Some(at) = strike.at.filter(|_| strike.damage.has_area()) {
                strike.spread(at, self.battlefield, |share| {
                    // The grid may hold a unit that a game has despawned since.
                    if let Some((_, rules)) = self.units.identify(share.victim.entity) {
                        self.land(&strike, number, share, rules, pending);
                    }
                });
            } else if let Some((victim, rules)) = victim {
                let own_place = || self.units.find(victim.entity).map(|(_, body)| body.middle());
                let position = strike.at.or_else(own_place).unwrap_or_default();
                let away = strike.direction.truncate().normalize_or_zero();
                self.land(
                    &strike,
                    number,
                    VictimShare { victim, position, strength: 1.0, away },
                    rules,
                    pending,
                );
            }
        }
    }

    #[inline(always)]
    fn land(
        &self,
        strike: &Strike<'a>,
        number: usize,
        share: VictimShare,
        rules: &'a KindRules,
        pending: &mut ScratchVec<'_, PendingDamage<'a>>,
    ) {
        const CRITICAL: Purpose = Purpose::new("battle::critical");
        let (&Strike { damage, payload, by, weapon, .. }, spec) = (strike, &rules.spec);
        let VictimShare { victim, position, strength, away } = share;
        let key = (number as u64) << 32 | u64::from(victim.entity.index());
        let roll =
            || Random::new(self.battlefield.roster.rules.seed, self.tick, key, CRITICAL).fraction();
        let critical = damage.critical.filter(|critical| roll() < critical.chance);
        let mut scale =
            strength * (1.0 + strike.edge) * critical.map_or(1.0, |critical| critical.factor);
        let (mut charge, mut unblocked) =
            (if strike.victim == victim.entity { strike.charge } else { 0.0 }, 1.0);

        let has_sides =
            spec.shield.is_some() || charge > 0.0 || (payload.flank, payload.rear) != (1.0, 1.0);
        if let Some(facing) =
            (has_sides && away != Vec2::ZERO).then(|| self.facings.get(victim.entity)).flatten()
        {
            // The cosine of the angle between where the victim faces and where the hit comes from.
            let cosine = -facing.0.dot(away);
            if cosine < FRAC_1_SQRT_2 {
                scale *= if cosine < -FRAC_1_SQRT_2 { payload.rear } else { payload.flank };
            }
            let covers = |least: f32| cosine >= least || least == -1.0;
            if let Some(shield) = spec
                .shield
                .filter(|_| covers(rules.shield_cosine) && payload.is_stopped_by_shields())
            {
                unblocked -= shield.block;
            }
            if let Some(brace) = spec
                .brace
                .filter(|_| charge > 0.0 && covers(rules.brace_cosine) && self.stands(victim))
            {
                charge = 0.0;
                pending.extend(
                    by.and_then(|charger| self.counter_blow(victim, charger, brace.damage)),
                );
            }
        }

        let ground = &self.battlefield.ground;
        if ground.has_surfaces() && strike.is_shot && !rules.gait.flies {
            let place = self.units.positions.get(victim.entity);
            unblocked *= 1.0 - place.map_or(0.0, |place| ground.cover_at(place.0));
        }

        let effects = if strike.gives_effects { payload.effects_on(rules) } else { &[] };
        let has_more = damage.slow.is_some()
            || damage.over_time.is_some()
            || damage.knockback > 0.0
            || damage.launch > 0.0
            || !effects.is_empty();
        let amount = payload.harm(damage, charge, scale, rules) * unblocked;
        pending.push(PendingDamage {
            hit: IncomingHit {
                victim,
                by,
                weapon,
                position,
                is_critical: critical.is_some(),
                amount,
            },
            elements: Elements::of([damage.fire, damage.ice, damage.poison]),
            more: has_more.then_some(Aftermath { damage, effects, victim: rules, strength, away }),
        });
    }

    fn stands(&self, unit: Identity) -> bool {
        self.velocities.of(unit.entity).length() < BRACING_SPEED
            && self.conditions.get(unit.entity).is_some_and(|it| it.can_act())
    }

    fn counter_blow(
        &self,
        by: Identity,
        charger: Identity,
        damage: f32,
    ) -> Option<PendingDamage<'a>> {
        let victim = self.units.victim(charger.entity).filter(|_| damage > 0.0)?;
        let amount = Payload::PLAIN.harm(&Damage::normal(damage), 0.0, 1.0, victim.rules?);
        let position = victim.body.middle();
        let hit = IncomingHit {
            victim: charger,
            by: Some(by),
            weapon: None,
            position,
            is_critical: false,
            amount,
        };
        Some(PendingDamage { hit, elements: Elements::default(), more: None })
    }
}
