//! What the effect of an event needs to know of its weapon, projectile or ability. Events name those by number.

use throng_battle::rules::{Ability, Attack, Damage, Rules, UnitType};
use throng_battle::{AbilityId, Battle, Kind};

use crate::appearance::{damage_of, glow_of};

const HEAL_COLOUR: [u8; 3] = [110, 255, 130];
const STUN_COLOUR: [u8; 3] = [255, 235, 110];
const ABILITY_COLOUR: [u8; 3] = [205, 160, 255];

#[derive(Debug)]
pub(crate) struct EventLooks {
    /// By unit type, and then by weapon.
    area_attacks: Vec<Vec<Option<AreaAttack>>>,
    /// By unit type.
    abilities: Vec<Vec<(AbilityId, AbilityLook)>>,
    /// By projectile type.
    blasts: Vec<Option<Damage>>,
}

/// A weapon that launches nothing, and hits an area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AreaAttack {
    pub damage: Damage,
    pub is_suicide: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AbilityLook {
    pub colour: [u8; 3],
    /// How far from its target it acts.
    pub radius: f32,
    /// Whether it launches a projectile.
    pub is_thrown: bool,
}

impl EventLooks {
    pub fn new(battle: &Battle) -> Self {
        let rules = battle.rules();
        let area_attacks = |unit: &UnitType| unit.weapons().map(AreaAttack::of).collect();
        let ability = |(name, ability): (&String, &Ability)| {
            Some((battle.ability(name)?, AbilityLook::of(ability, &rules)))
        };
        let abilities = |unit: &UnitType| unit.abilities.iter().filter_map(ability).collect();
        let blast = |name: &String| damage_of(name, &rules).filter(|damage| damage.radius > 0.0);
        Self {
            area_attacks: rules.units.values().map(area_attacks).collect(),
            abilities: rules.units.values().map(abilities).collect(),
            blasts: rules.projectiles.keys().map(blast).collect(),
        }
    }

    pub fn area_attack(&self, kind: Kind, weapon: u8) -> Option<AreaAttack> {
        *self.area_attacks.get(kind.index())?.get(usize::from(weapon))?
    }

    pub fn ability(&self, kind: Kind, ability: AbilityId) -> Option<AbilityLook> {
        let known = self.abilities.get(kind.index())?;
        known.iter().find(|(id, _)| *id == ability).map(|&(_, look)| look)
    }

    /// The damage of a type of projectile, if that has a radius.
    pub fn blast(&self, type_index: u16) -> Option<Damage> {
        *self.blasts.get(usize::from(type_index))?
    }
}

impl AreaAttack {
    fn of(weapon: &Attack) -> Option<Self> {
        let damage = weapon.damage.filter(|damage| damage.radius > 0.0 || damage.beam > 0.0)?;
        weapon.projectile.is_none().then_some(Self { damage, is_suicide: weapon.suicide })
    }
}

impl AbilityLook {
    fn of(ability: &Ability, rules: &Rules) -> Self {
        let effects = || ability.effects.iter().map(|name| &rules.effects[name]);
        let colour = match ability.damage.and_then(glow_of) {
            Some(element) => element,
            None if effects().any(|effect| effect.heal > 0.0) => HEAL_COLOUR,
            None if effects().any(|effect| effect.stun) => STUN_COLOUR,
            None => ABILITY_COLOUR,
        };
        let radius = ability.radius.max(ability.damage.map_or(0.0, |damage| damage.radius));
        Self { colour, radius, is_thrown: ability.projectile.is_some() }
    }
}
