//! What a weapon or an ability delivers, and the health that this takes from a victim.

use throng_math::max;

use super::{KindRules, Roster, has_label, number};
use crate::rules::{Ability, Attack, Damage, DamageType, Impact};
use crate::state::{EffectId, Identity, Source};

/// At least this share of a hit's normal damage gets through any armour.
const LEAST_THROUGH_ARMOUR: f32 = 0.1;

#[derive(Debug)]
pub(crate) struct Payload {
    /// The damage of its blow, or of its own projectile.
    pub damage: Option<Damage>,
    /// The damage of any other projectile that comes of it, and has none of its own.
    inherited: Option<Damage>,
    pub projectile: Option<u16>,
    damage_type: Option<(String, DamageType)>,
    /// By kind. It is empty if there is no bonus.
    bonuses: Vec<f32>,
    pub flank: f32,
    pub rear: f32,
    pub effects: Vec<EffectId>,
    /// By kind: whether it gets the effects. It is empty if all do.
    recipients: Vec<bool>,
    #[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "only bodies take an impact"))]
    pub impact: Option<Impact>,
}

impl Payload {
    /// What a hit with no weapon has.
    pub const PLAIN: &Self = &Self::EMPTY;

    const EMPTY: Self = Self {
        damage: None,
        inherited: None,
        projectile: None,
        damage_type: None,
        bonuses: Vec::new(),
        flank: 1.0,
        rear: 1.0,
        effects: Vec::new(),
        recipients: Vec::new(),
        impact: None,
    };

    pub(super) fn of_attack(attack: &Attack, damage: Option<Damage>, roster: &Roster) -> Self {
        let bonuses = roster.rules.units.iter().map(|(name, spec)| {
            let own = attack.bonus.iter().filter(|(label, _)| has_label(name, spec, label));
            own.fold(1.0, |product, (_, factor)| throng_math::min(product * factor, 1e9))
        });
        let damage_type =
            |name: &String| Some((name.clone(), *roster.rules.damage_types.get(name)?));
        Self {
            damage_type: attack.damage_type.as_ref().and_then(damage_type),
            bonuses: if attack.bonus.is_empty() { Vec::new() } else { bonuses.collect() },
            flank: attack.flank,
            rear: attack.rear,
            impact: attack.impact,
            ..Self::new(
                [damage, attack.damage],
                attack.projectile.as_deref(),
                &attack.effects,
                roster,
            )
        }
    }

    pub(super) fn of_ability(ability: &Ability, damage: Option<Damage>, roster: &Roster) -> Self {
        let units = roster.rules.units.iter().filter(|_| !ability.only.is_empty());
        let recipients =
            units.map(|(name, spec)| ability.only.iter().any(|label| has_label(name, spec, label)));
        Self {
            recipients: recipients.collect(),
            ..Self::new(
                [damage, ability.damage],
                ability.projectile.as_deref(),
                &ability.effects,
                roster,
            )
        }
    }

    fn new(
        [damage, inherited]: [Option<Damage>; 2],
        projectile: Option<&str>,
        effects: &[String],
        roster: &Roster,
    ) -> Self {
        let effects = Vec::from_iter(effects.iter().filter_map(|name| roster.effect(name)));
        Self {
            // A projectile that only gives effects must still hit.
            damage: damage.or((projectile.is_some() && !effects.is_empty()).then(Damage::default)),
            inherited,
            projectile: projectile.and_then(|name| number(&roster.projectiles, name)),
            effects,
            ..Self::EMPTY
        }
    }

    /// The effects that it gives a victim.
    #[inline]
    pub fn effects_on(&self, victim: &KindRules) -> &[EffectId] {
        if self.recipients.get(victim.kind.index()) == Some(&false) { &[] } else { &self.effects }
    }

    #[inline]
    pub fn is_stopped_by_shields(&self) -> bool {
        self.damage_type.as_ref().is_none_or(|(_, rules)| rules.shields)
    }

    /// The health that some damage takes, after the bonuses, armour and resistances. `charge` is added to its normal
    /// damage, and `scale` multiplies all of it before the armour.
    #[inline]
    pub fn harm(&self, damage: &Damage, charge: f32, scale: f32, victim: &KindRules) -> f32 {
        let spec = &victim.spec;
        let (armour, resist) = match &self.damage_type {
            None => (spec.armour, spec.resist.normal),
            Some((name, rules)) => {
                let own = spec.defences.get(name).copied().unwrap_or_default();
                let usual = if rules.armour { spec.armour } else { 0.0 };
                (own.armour.unwrap_or(usual), own.resist.unwrap_or(spec.resist.normal))
            }
        };
        let scale = scale * self.bonuses.get(victim.kind.index()).unwrap_or(&1.0);
        let normal = (damage.normal + charge) * scale;
        let others = spec.resist.reduce([0.0, damage.fire, damage.ice, damage.poison])
            + damage.percent * spec.health / 100.0 * (1.0 - spec.resist.percent);
        max(normal - armour, LEAST_THROUGH_ARMOUR * normal) * (1.0 - resist) + others * scale
    }

    /// Whether it is made to harm, and all of that harm is lost on this victim.
    pub(super) fn is_wasted_on(&self, victim: &KindRules, roster: &Roster) -> bool {
        let shot = self.projectile.map(|sort| &roster.projectiles[usize::from(sort)].1);
        let spawns = shot.is_some_and(|it| !it.on_hit.is_empty() || !it.on_removal.is_empty());
        let Some(damage) = self.damage.filter(|_| self.effects.is_empty() && !spawns) else {
            return false;
        };
        let resist = &victim.spec.resist;
        let rates = damage.over_time.map_or([0.0; 4], |it| [it.normal, it.fire, it.ice, it.poison]);
        let amounts = [damage.normal, damage.fire, damage.ice, damage.poison, damage.percent];
        let pushes = damage.knockback > 0.0 || damage.launch > 0.0;
        let is_harmful = amounts.iter().chain(&rates).any(|&amount| amount > 0.0);
        let takes_health = self.harm(&damage, 0.0, 1.0, victim) > 0.0 || resist.reduce(rates) > 0.0;
        // A push or a slow alone is a weapon's whole purpose. Beside damage, it is no reason to attack.
        match is_harmful {
            true => !takes_health,
            false if pushes || damage.slow.is_some() => {
                (!pushes || resist.knockback == 1.0)
                    && (damage.slow.is_none() || resist.slow == 1.0)
            }
            false => false,
        }
    }
}

impl Roster {
    /// The payload of a blow or a projectile, and its damage. `projectile` is the type that carries it.
    #[inline]
    pub fn payload(
        &self,
        by: Identity,
        source: Source,
        projectile: Option<u16>,
    ) -> (&Payload, Option<&Damage>) {
        let payloads = &self.of(by.kind, by.team, source.profile).payloads;
        let payload = payloads.get(usize::from(source.payload)).unwrap_or(Payload::PLAIN);
        let damage = match projectile.filter(|_| projectile != payload.projectile) {
            None => payload.damage.as_ref(),
            Some(sort) => {
                let own =
                    self.projectiles.get(usize::from(sort)).and_then(|it| it.1.damage.as_ref());
                own.or(payload.inherited.as_ref())
            }
        };
        (payload, damage)
    }
}
