//! One row of the roster's table.

use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::sync::OnceLock;

use throng_crowd::{Gait, Turn};
use throng_math::{Vec3, cos, max};
use throng_schema::Table;

use super::{Matchups, Payload, Roster, Weapon};
use crate::rules::{Ability, UnitType};
use crate::state::{AbilityId, Capsule, EffectId, Kind};

/// The numbers of a unit type, under some effects or none. Lengths are in metres, and times in ticks.
#[derive(Debug)]
pub(crate) struct KindRules {
    pub kind: Kind,
    /// Its place in the table.
    pub row: u16,
    pub gait: Gait,
    pub turn: Turn,
    pub height: f32,
    /// How far it looks for targets, between the two surfaces. It is at least its longest range.
    pub sight: f32,
    /// How far from its surface it lifts fog.
    pub vision: f32,
    pub leash: f32,
    /// The ticks between two searches for a target, if its type sets them.
    pub search_period: Option<u32>,
    /// The cosine of half its angle of view; `None` if it looks all round.
    pub cosine: Option<f32>,
    pub weapons: Vec<Weapon>,
    /// Whether the distance to a target decides which weapon it uses, or whether it can use its only one.
    pub is_versatile: bool,
    /// In the order of their names.
    pub abilities: Vec<(AbilityId, Ability)>,
    /// What each weapon delivers, and then each ability.
    pub payloads: Vec<Payload>,
    /// The cosines of half the arcs of its shield and of its brace.
    pub shield_cosine: f32,
    pub brace_cosine: f32,

    /// Whether its first weapon is ranged.
    pub is_shooter: bool,
    /// The layer of costs for its way of moving.
    pub layer: usize,
    /// Its size class, as an index into [`Roster::classes`], for a type that follows flow fields.
    pub class: Option<u8>,
    pub name: String,
    /// The type with the effects' changes made. All its weapons are in `attacks`.
    pub spec: UnitType,
    pub(super) matchups: OnceLock<Matchups>,
}

impl KindRules {
    pub(super) fn new(
        kind: Kind,
        name: &str,
        base: &UnitType,
        effects: &[EffectId],
        roster: &Roster,
    ) -> Self {
        let mut spec =
            UnitType { attacks: base.weapons().cloned().collect(), attack: None, ..base.clone() };
        // The damage of a weapon's projectile counts as the weapon's, so that it changes with it.
        let mut direct = spec.clone();
        let own_damage =
            |name: &Option<String>| roster.rules.projectiles.get(name.as_ref()?)?.damage;
        direct
            .attacks
            .iter_mut()
            .for_each(|it| it.damage = own_damage(&it.projectile).or(it.damage));
        direct
            .abilities
            .values_mut()
            .for_each(|it| it.damage = own_damage(&it.projectile).or(it.damage));
        [&mut spec, &mut direct].into_iter().for_each(|spec| change(spec, effects, roster));

        let weapons = Weapon::all_of(&spec, roster);
        let of_weapons = (spec.attacks.iter().zip(&direct.attacks))
            .map(|(attack, direct)| Payload::of_attack(attack, direct.damage, roster));
        let of_abilities = (spec.abilities.values().zip(direct.abilities.values()))
            .map(|(ability, direct)| Payload::of_ability(ability, direct.damage, roster));
        let abilities = (spec.abilities.iter())
            .filter_map(|(name, ability)| Some((roster.ability(name)?, ability.clone())));
        let half_cosine = |degrees: f32| cos(0.5 * degrees.to_radians());
        let gait = gait(kind, &spec, base.speed > 0.0, roster.rate());
        Self {
            kind,
            row: kind.0,
            gait,
            turn: Turn::new(gait.turn),
            height: spec.body_height(),
            sight: weapons.iter().map(Weapon::longest_range).fold(spec.sight, max),
            vision: spec.vision.unwrap_or(spec.sight),
            leash: spec.leash_length(),
            search_period: spec
                .targeting
                .cooldown
                .map(|seconds| roster.rules.ticks(seconds).max(1)),
            cosine: (spec.targeting.angle < 360.0).then(|| half_cosine(spec.targeting.angle)),
            is_versatile: weapons.len() > 1 || weapons.iter().any(|it| it.least_range > 0.0),
            is_shooter: weapons.first().is_some_and(|it| it.is_ranged),
            layer: roster.layer_of(base),
            weapons,
            abilities: abilities.collect(),
            payloads: of_weapons.chain(of_abilities).collect(),
            shield_cosine: spec.shield.map_or(1.0, |shield| half_cosine(shield.angle)),
            brace_cosine: spec.brace.map_or(1.0, |brace| half_cosine(brace.angle)),

            class: None,
            name: name.to_owned(),
            spec,
            matchups: OnceLock::new(),
        }
    }

    #[inline]
    pub fn body_at(&self, foot: Vec3) -> Capsule {
        Capsule { foot, radius: self.gait.radius, height: self.height }
    }

    /// Whether this is its name or one of its tags.
    pub fn is(&self, label: &str) -> bool {
        has_label(&self.name, &self.spec, label)
    }

    /// Whether it can be the target of an ability that a unit of its own side, or else of another, uses.
    pub fn is_target_of(&self, ability: &Ability, is_ally: bool) -> bool {
        ability.target.is_friendly() == is_ally
            && (is_ally || self.spec.targetable)
            && self.is_any_of(&ability.only)
    }

    /// Whether it has one of these labels, or there are none.
    pub fn is_any_of(&self, labels: &[String]) -> bool {
        labels.is_empty() || labels.iter().any(|label| self.is(label))
    }
}

pub(super) fn has_label(name: &str, spec: &UnitType, label: &str) -> bool {
    name == label || spec.tags.contains(label)
}

/// Makes the changes of some effects. Their order changes nothing but the rounding.
fn change(spec: &mut UnitType, effects: &[EffectId], roster: &Roster) {
    let mut totals = BTreeMap::<&str, (f64, f64)>::new();
    for change in effects.iter().flat_map(|effect| &roster.effects[effect.index()].1.changes) {
        let (add, factor) = totals.entry(&change.key).or_insert((0.0, 1.0));
        *add += f64::from(change.add);
        *factor = (*factor * f64::from(change.factor)).clamp(0.0, 1e100);
    }
    for (key, (add, factor)) in totals {
        // These have a value even when they are left out.
        match key {
            "mass" => spec.mass = Some(spec.body_mass()),
            "vision" => spec.vision = Some(spec.vision.unwrap_or(spec.sight)),
            "leash" => spec.leash = Some(spec.leash_length()),
            _ => {}
        }
        let path =
            Vec::from_iter(key.split('.').map(|it| if it == "attack" { "attacks" } else { it }));
        spec.change(&path, &|old| (old + add) * factor);
    }
}

fn gait(kind: Kind, spec: &UnitType, moves: bool, rate: f32) -> Gait {
    let mut gait = Gait::new(spec.radius, if moves { spec.speed / rate } else { 0.0 });
    gait.inverse_mass = if moves { 1.0 / spec.body_mass() } else { 0.0 };
    gait.acceleration = spec.acceleration / (rate * rate);
    gait.braking = spec.braking / (rate * rate);
    gait.turn = spec.turn_rate.map_or(PI, |degrees| degrees.to_radians() / rate);
    (gait.flies, gait.avoids) = (spec.altitude.is_some(), spec.avoids);
    gait.headway = spec.headway * rate;
    gait.marks = 1 << (u32::from(kind.0) % u32::BITS);
    gait
}
