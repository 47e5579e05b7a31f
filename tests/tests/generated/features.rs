//! Notes which features come into play in a battle. A key that is written, but never acts, tests only the reader.

use std::collections::{BTreeMap, BTreeSet};

use throng_battle::rules::{Rules, Stance};
use throng_battle::{ActiveEffects, Battle, Event, Identity, Kind};
use throng_ecs::Entity;

macro_rules! features {
    ($($name:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Feature { $($name),* }

        pub const ALL: [Feature; [$(Feature::$name),*].len()] = [$(Feature::$name),*];
    };
}

features! {
    SecondWeapon, Turret, Ammunition, DamageType, WeaponEffect, DefensiveAttack, AttackOnStructure,
    BlowOfCharger, HitOnShield, HitOnArmour, HitOnUpgraded, ReviewedHit, Ability, AuraEffect,
    TypeChange, Deployed, Ranks, Rout,
}

#[derive(Default)]
pub struct Features {
    pub seen: BTreeSet<Feature>,
    /// The type and the stance of each unit after the last tick.
    units: BTreeMap<Entity, (Kind, Stance)>,
}

impl Features {
    /// Looks at the tick that has just ended.
    pub fn watch(&mut self, battle: &Battle, rules: &Rules) {
        battle.events().all().iter().for_each(|event| self.watch_event(event, battle, rules));
        let (before, world) = (std::mem::take(&mut self.units), battle.runner().world());
        battle.for_each_regiment(|it| self.note(Feature::Ranks, it.width.is_some()));
        battle.for_each_unit(|unit| {
            let kind = battle.kind(unit.kind).unwrap();
            self.units.insert(unit.id, (kind, unit.stance));
            self.note(Feature::TypeChange, before.get(&unit.id).is_some_and(|it| it.0 != kind));
            if let Ok(active) = world.get::<ActiveEffects>(unit.id) {
                let mut auras = rules.units[unit.kind].auras.iter();
                let is_on =
                    auras.any(|aura| active.stacks(battle.effect(&aura.effect).unwrap()) > 0);
                self.note(Feature::AuraEffect, is_on);
            }
        });
    }

    fn watch_event(&mut self, event: &Event, battle: &Battle, rules: &Rules) {
        let type_of = |unit: Identity| &rules.units[&battle.name_of(unit.kind)];
        match *event {
            Event::Attacked { unit, target, weapon: number, .. } => {
                let weapon =
                    type_of(unit).weapons().nth(number.into()).expect("it has that weapon");
                let stance = self.units.get(&unit.entity).map(|it| it.1);
                let world = battle.runner().world();
                self.note(Feature::SecondWeapon, number > 0);
                self.note(Feature::Turret, weapon.turret.is_some());
                self.note(Feature::Ammunition, weapon.ammunition.is_some());
                self.note(Feature::DamageType, weapon.damage_type.is_some());
                self.note(Feature::WeaponEffect, !weapon.effects.is_empty());
                self.note(Feature::DefensiveAttack, stance == Some(Stance::Defensive));
                self.note(Feature::BlowOfCharger, type_of(unit).charge.is_some());
                let is_structure = world.contains(target) && !world.has::<Kind>(target);
                self.note(Feature::AttackOnStructure, is_structure);
            }
            Event::Hit { unit, .. } => {
                let team = rules.teams.iter().find(|it| it.team == unit.team.0);
                self.note(Feature::HitOnShield, type_of(unit).shield.is_some());
                self.note(Feature::HitOnArmour, type_of(unit).armour > 0.0);
                self.note(Feature::HitOnUpgraded, team.is_some_and(|it| !it.upgrades.is_empty()));
                let mut scripts = rules.scripts.iter().flat_map(|script| &script.text);
                self.note(Feature::ReviewedHit, scripts.any(|text| text.contains("on_hitting")));
            }
            Event::Morale { state, .. } => self.note(Feature::Rout, state.is_broken()),
            Event::Used { .. } => self.note(Feature::Ability, true),
            Event::Deployed { .. } => self.note(Feature::Deployed, true),
            _ => {}
        }
    }

    fn note(&mut self, feature: Feature, is_seen: bool) {
        self.seen.extend(is_seen.then_some(feature));
    }
}
