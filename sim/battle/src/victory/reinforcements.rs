//! The units that are still to come, and for which a battle waits.

use throng_ecs::World;

use crate::rules::{ProjectileType, Verb};
use crate::state::{Projectile, Reinforcement, Roster, Team};

/// The reinforcements of this tick or a later one: waves, the scenario's spawn orders, and what the scripts are known to bring.
pub(super) fn due_from(tick: u64, world: &World) -> Vec<Reinforcement> {
    let roster = world.resource::<Roster>();
    let reinforcement = |team: u8, unit: &str, last: u64| {
        let kind = (last >= tick).then(|| roster.kind(unit))??;
        Some(Reinforcement { team: Team(team), kind, tick: last })
    };
    let armies = roster.rules.armies.iter().filter(|army| army.count > 0);
    let waves =
        armies.filter_map(|it| reinforcement(it.team, &it.unit, it.timetable(&roster.rules)?.last));
    let orders = roster.rules.orders.iter().filter(|it| it.action == Verb::Spawn && it.count > 0);
    let all =
        waves.chain(orders.filter_map(|it| reinforcement(it.team, it.unit.as_ref()?, it.tick)));
    #[cfg(feature = "script")]
    let all = all.chain(crate::scripting::forecast::arrivals(world, tick));
    all.collect()
}

/// The team of each projectile that may yet spawn a unit.
pub(super) fn teams_in_flight(world: &World, roster: &Roster) -> Vec<Team> {
    let spawns_units = |spec: &ProjectileType| {
        [&spec.on_birth, &spec.on_hit, &spec.on_removal]
            .into_iter()
            .flatten()
            .any(|spawn| spawn.unit.is_some())
    };
    let spawners: Vec<bool> =
        roster.projectiles.iter().map(|(_, spec)| spawns_units(spec)).collect();
    if !spawners.contains(&true) {
        return Vec::new();
    }
    world
        .query::<&Projectile>()
        .iter()
        .filter(|it| spawners[it.sort as usize])
        .map(|it| it.by.team)
        .collect()
}
