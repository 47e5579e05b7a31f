//! The function `order`.

use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_script::{Call, Library, Value};

use super::{Answer, QUEUED_STEPS, charge_search};
use crate::command::give_timed_orders::order_of;
use crate::rules::ScriptedOrder;
use crate::scripting::tables::{self, Entries};
use crate::scripting::{PlayerOrder, ScriptOutput};
use crate::state::Roster;
use crate::state::orders::{Action, MAX_IDS, Scope};

pub(super) fn add(library: &mut Library) {
    library.function("order", 1, order);
}

fn order(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let mut entries = tables::entries(call, 0, &["tick"])?;
    let ids = entries.remove("units").as_ref().map(ids).transpose()?;
    let target = take_target(&mut entries)?;
    entries.insert("tick".to_owned(), Value::Whole(0));
    let scripted: ScriptedOrder =
        tables::read("order", &entries, &world.resource::<Roster>().rules, call)?;
    let (player, mut order) = order_of(&scripted, world);
    if ids.is_none() || matches!(order.action, Action::Attack(_) | Action::UseOn(..)) {
        charge_search(world, call)?;
    }
    if let Some(ids) = ids {
        if order.units.scope != Scope::All {
            return Err("`order.units` cannot go with `group` or `region`".to_owned());
        }
        order.units.scope = Scope::Ids(ids);
    }
    if let Some(target) = target {
        let ability = scripted.ability.and_then(|name| world.resource::<Roster>().ability(&name));
        order.action = ability.map_or(Action::Attack(target), |it| Action::UseOn(it, target));
    }
    call.spend(QUEUED_STEPS)?;
    world.resource_mut::<ScriptOutput>().orders.push(PlayerOrder { player, order });
    Ok(Value::Nothing)
}

fn ids(units: &Value) -> Result<Vec<Entity>, String> {
    let id = |unit: &Value| if let Value::Entity(id) = unit { Some(*id) } else { None };
    let ids = match units {
        Value::List(units) if units.len() <= MAX_IDS => units.iter().map(id).collect(),
        _ => None,
    };
    ids.ok_or_else(|| format!("`order.units` must be a list of at most {MAX_IDS} units"))
}

/// Takes out the key `target`, which a scenario's own orders lack.
fn take_target(entries: &mut Entries) -> Result<Option<Entity>, String> {
    let target = match entries.remove("target") {
        None | Some(Value::Nothing) => return Ok(None),
        Some(Value::Entity(target)) if !target.is_local() => target,
        Some(other) => return Err(format!("`order.target` must be a unit, not {other}")),
    };
    let is_action = |name: &str| entries.get("action") == Some(&name.into());
    if !is_action("attack") && !is_action("use") {
        return Err("`order.target` has no meaning for this action".to_owned());
    } else if entries.get("to").is_some_and(|to| *to != Value::Nothing) {
        return Err("`order.target` cannot go with `to`".to_owned());
    } else if is_action("attack") {
        // The table of an attack needs a place. The target replaces the enemy that is found there.
        entries.insert("to".to_owned(), Vec2::ZERO.into());
    }
    Ok(Some(target))
}
