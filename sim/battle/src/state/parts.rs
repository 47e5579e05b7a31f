//! The *parts* of a unit: groups of fragments, of which a unit has only those that its type needs.
//!
//! | Part | A type has it if | Fragments |
//! |---|---|---|
//! | Body | Always | See [`body`] |
//! | Moves | Its speed is not 0 | `Heading`, `Locomotion`, `SpeedFactor`, `Footing` |
//! | Armed | It has a weapon | `Target`, `NextSearch`, `AttackCycle`; and `Leash` if it moves |
//! | Magazines | It can change or empty a weapon | `Magazines` |
//! | Turrets, abilities, auras | It has any | `Turrets`, `Caster`, `HasAura` |
//! | Effects | The battle has any that last | `ActiveEffects`, `EffectsEnd` |

use throng_ecs::{Entity, Template, World};
use throng_math::Vec2;

use crate::rules::{EffectType, Rules, UnitType};
use crate::state::{
    ActiveEffects, Activity, AttackCycle, Born, Caster, Conditions, EffectsEnd, Elevation, Facing,
    Footing, FormationSlot, Group, HasAura, Heading, Health, Kind, Leash, Locomotion, Magazines,
    Movement, NextSearch, Phase, Position, Profile, SpeedFactor, SquadMember, Target, Team,
    TurretState, Turrets, UnitStance,
};

/// The fragments that every unit has, with the values of an idle unit.
pub(crate) fn body() -> Template {
    let mut unit = Template::new();
    unit.with(Position(Vec2::ZERO)).with(Elevation::resting(0.0)).with(Facing(Vec2::X));
    unit.with(Health(1.0)).with(Team(0)).with(Kind(0)).with(Profile(0)).with(Born(0));
    unit.with(SquadMember::default()).with(Group(0)).with(FormationSlot(Vec2::ZERO));
    unit.with(Conditions::NONE).with(Movement::IDLE).with(Activity::IDLE);
    unit.with(UnitStance::default());
    unit
}

/// All the fragments of the engine that a new unit of this type has.
pub(crate) fn template(spec: &UnitType, kind: Kind, rules: &Rules) -> Template {
    let mut unit = body();
    unit.with(Health(spec.health)).with(kind).with(UnitStance::new(spec.stance));
    list_parts(spec, rules, &mut unit);
    unit
}

/// Gives a unit the parts of a type, and takes away all others. Its weapons and abilities are then as new.
pub(crate) fn refit(world: &mut World, unit: Entity, spec: &UnitType, rules: &Rules) {
    list_parts(spec, rules, &mut (world, unit));
}

/// What takes the fragments of the parts. Each is `None` if the type lacks it.
trait PartSink {
    /// A fragment that a unit keeps when its type changes.
    fn kept<T: Clone + Send + Sync + 'static>(&mut self, value: Option<T>);

    /// A fragment whose value has a meaning only for one type.
    fn renewed<T: Clone + Send + Sync + 'static>(&mut self, value: Option<T>) {
        self.kept(value);
    }
}

fn list_parts(spec: &UnitType, rules: &Rules, unit: &mut impl PartSink) {
    let moves = spec.speed > 0.0;
    unit.kept(moves.then_some(Heading::STAND));
    unit.kept(moves.then(Locomotion::default));
    unit.kept(moves.then_some(SpeedFactor::FULL));
    unit.kept(moves.then_some(Footing::LEVEL));

    let is_armed = spec.weapons().next().is_some();
    unit.renewed(is_armed.then_some(Target::NONE));
    unit.renewed(is_armed.then(NextSearch::default));
    unit.renewed(is_armed.then(AttackCycle::default));
    unit.kept((is_armed && moves).then(Leash::default));

    let on_body = spec.weapons().filter(|weapon| weapon.turret.is_none());
    let can_run_out = on_body.clone().any(|weapon| weapon.ammunition.is_some());
    unit.renewed((can_run_out || on_body.count() > 1).then(Magazines::default));
    let on_turrets = spec.weapons().zip(0..).filter(|(weapon, _)| weapon.turret.is_some());
    let turrets = Vec::from_iter(on_turrets.map(|(_, number)| TurretState {
        target: Target::NONE,
        cycle: AttackCycle::new(number, Phase::COOLING, 0),
        facing: Vec2::X,
        spent: 0,
    }));
    unit.renewed((!turrets.is_empty()).then_some(Turrets(turrets)));

    let energy = spec.energy.map_or(0.0, |energy| energy.start * energy.most);
    unit.renewed((!spec.abilities.is_empty()).then_some(Caster { energy, ..Caster::default() }));
    unit.kept((!spec.auras.is_empty()).then_some(HasAura));
    let has_effects = rules.effects.values().any(EffectType::lasts);
    unit.kept(has_effects.then(ActiveEffects::default));
    unit.kept(has_effects.then_some(EffectsEnd::NEVER));
}

impl PartSink for Template {
    fn kept<T: Clone + Send + Sync + 'static>(&mut self, value: Option<T>) {
        if let Some(value) = value {
            self.with(value);
        }
    }
}

impl PartSink for (&mut World, Entity) {
    fn kept<T: Clone + Send + Sync + 'static>(&mut self, value: Option<T>) {
        if value.is_none() || !self.0.has::<T>(self.1) {
            self.renewed(value);
        }
    }

    fn renewed<T: Clone + Send + Sync + 'static>(&mut self, value: Option<T>) {
        match value {
            Some(value) => _ = self.0.insert(self.1, value),
            None => _ = self.0.remove::<T>(self.1),
        }
    }
}
