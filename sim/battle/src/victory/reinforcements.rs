//! The units that are still to come, and for which a battle waits.

use throng_ecs::World;

use crate::rules::{ProjectileType, Verb};
use crate::state::{Arrival, Projectile, Roster, Team};

/// Those of this tick or a later one: waves, the scenario's spawn orders, and what the scripts are known to bring.
pub(super) fn due_from(tick: u64, world: &World) -> Vec<Arrival> {
    let roster = world.resource::<Roster>();
    let arrival = |team: u8, unit: &str, last: u64| {
        let kind = (last >= tick).then(|| roster.kind(unit))??;
        Some(Arrival { team: Team(team), kind, tick: last })
    };
    let armies = roster.rules.armies.iter().filter(|army| army.count > 0);
    let waves =
        armies.filter_map(|it| arrival(it.team, &it.unit, it.timetable(&roster.rules)?.last));
    let orders = roster.rules.orders.iter().filter(|it| it.action == Verb::Spawn && it.count > 0);
    let all = waves.chain(orders.filter_map(|it| arrival(it.team, it.unit.as_ref()?, it.tick)));
    #[cfg(feature = "script")]
    let all = all.chain(crate::scripting::forecast::arrivals(world, tick));
    all.collect()
}

/// The team of each projectile that may yet spawn a unit.
pub(super) fn teams_in_flight(world: &World, roster: &Roster) -> Vec<Team> {
    let lays = |spec: &ProjectileType| {
        [&spec.on_birth, &spec.on_hit, &spec.on_removal]
            .into_iter()
            .flatten()
            .any(|spawn| spawn.unit.is_some())
    };
    let eggs: Vec<bool> = roster.projectiles.iter().map(|(_, spec)| lays(spec)).collect();
    if !eggs.contains(&true) {
        return Vec::new();
    }
    world
        .query::<&Projectile>()
        .iter()
        .filter(|it| eggs[it.sort as usize])
        .map(|it| it.by.team)
        .collect()
}
