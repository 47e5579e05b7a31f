//! The orders that are kept in each unit, and not in its squad: a stance, and the use of an ability.

use throng_ecs::World;

use crate::map::FogOfWar;
use crate::rules::{AbilityTarget, Area, Stance};
use crate::state::orders::{Action, Refusal};
use crate::state::{
    AbilityId, AbilityOrder, Caster, Conditions, Identity, NextSearch, Roster, Target, UnitLookup,
    UnitStance, now,
};

pub(super) fn set_stance(world: &World, units: &[Identity], stance: Stance) {
    let mut own = world.lookup::<(&mut UnitStance, Option<(&mut Target, &mut NextSearch)>)>();
    for unit in units {
        let Some((old, arms)) = own.get_mut(unit.entity).filter(|(old, _)| old.get() != stance)
        else {
            continue;
        };
        *old = UnitStance::new(stance);
        // A search in this tick finds a target again, if the stance allows one.
        if let Some((target, next_search)) = arms {
            (*target, *next_search) = (Target::NONE, NextSearch::default());
        }
    }
}

/// Tells each of the units that can use an ability now to use it.
pub(super) fn order_ability(
    world: &World,
    units: &[Identity],
    id: AbilityId,
    action: Action,
) -> Result<(), Refusal> {
    let (roster, fog, now) = (world.resource::<Roster>(), world.resource::<FogOfWar>(), now(world));
    let (lookup, mut casters) =
        (UnitLookup::new(world, &roster), world.lookup::<(&mut Caster, &mut Conditions)>());
    let mut orders = Vec::new();
    for (unit, rules) in units.iter().filter_map(|unit| lookup.identify(unit.entity)) {
        let Some(number) = rules.abilities.iter().position(|&(own, _)| own == id) else { continue };
        let (ability, side) = (&rules.abilities[number].1, roster.side(unit.team));
        let mut order = AbilityOrder { number: number as u16 + 1, ..AbilityOrder::default() };
        match (action, ability.target) {
            (Action::Use(_), AbilityTarget::Itself) => {}
            (Action::UseAt(_, point), AbilityTarget::Point) => {
                order.point =
                    Area::at(point).is_valid().then_some(point).ok_or(Refusal::Malformed)?;
            }
            (
                Action::UseOn(_, target),
                AbilityTarget::Ally | AbilityTarget::Enemy | AbilityTarget::Point,
            ) => {
                let victim = lookup.victim(target).ok_or(Refusal::NoTarget)?;
                let is_ally = roster.side(victim.team) == side;
                let is_fit = victim.rules.is_some_and(|it| it.is_target_of(ability, is_ally))
                    && (is_ally || fog.shows(side, victim.body.position(), victim.body.radius));
                order.target = is_fit.then_some(target).ok_or(Refusal::NoTarget)?;
            }
            _ => return Err(Refusal::NoTarget),
        }
        if casters
            .get_mut(unit.entity)
            .is_some_and(|(caster, _)| caster.can_use(number, ability, now))
        {
            orders.push((unit.entity, order));
        }
    }
    for &(unit, order) in &orders {
        if let Some((caster, conditions)) = casters.get_mut(unit) {
            caster.order = AbilityOrder { walks: caster.order.walks, ..order };
            conditions.set(Conditions::ASLEEP, false);
        }
    }
    if orders.is_empty() { Err(Refusal::NotReady) } else { Ok(()) }
}
