//! Every hashed resource is hashed whole.

use throng_crowd::Simd;
use throng_ecs::state::State;

use crate::command::carry_out_orders::OrderedSpawns;
use crate::command::controller::ControllerStates;
use crate::host::Battle;
use crate::map::{FogOfWar, Obstacles, OpenRoutes};
use crate::rules::RulesInForce;
use crate::scenario::Scenario;
use crate::state::{
    Afflictions, Casualties, Events, Hits, Knockbacks, Spawns, Squads, StalemateClock, Statistics,
    Terrain, Verdict,
};
use throng_ecs::{Encode, Signals};
use throng_sim::Time;

/// Changes up to 500 bytes of a resource in turn, where that leaves another valid value.
fn each_field_counts<T: Encode + Send + Sync + 'static>(battle: &mut Battle) {
    let encode = |value: &T| {
        let mut bytes = Vec::new();
        value.encode(&mut bytes);
        bytes
    };
    let (runner, name) = (battle.runner_mut(), std::any::type_name::<T>());
    let (before, bytes) = (runner.hash().unwrap(), encode(&runner.world().resource()));
    for at in (0..bytes.len()).step_by(bytes.len().div_ceil(500)) {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        if let Some(value) = T::decode(&mut &changed[..]).filter(|value| encode(value) != bytes) {
            runner.world_mut().insert_resource(value);
            assert_ne!(runner.hash().unwrap(), before, "{name} byte {at}");
        }
    }
    runner.world_mut().insert_resource(T::decode(&mut &bytes[..]).unwrap());
    assert_eq!(runner.hash().unwrap(), before, "{name}");
}

#[test]
fn changing_any_field_of_any_resource_changes_the_hash() {
    let mut scenario = Scenario::load("choke-point").unwrap();
    scenario.scale_to(100).unwrap();
    let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
    while battle.deaths() == 0 {
        battle.step(&mut ());
    }
    macro_rules! check {
            ($($resource:ty),*) => { [$(each_field_counts::<$resource>(&mut battle)),*].len() };
        }
    let checked = check!(
        Afflictions,
        Casualties,
        Events,
        OpenRoutes,
        FogOfWar,
        Hits,
        OrderedSpawns,
        StalemateClock,
        ControllerStates,
        Obstacles,
        RulesInForce,
        Knockbacks,
        Signals,
        Spawns,
        Squads,
        Statistics,
        Terrain,
        Time,
        Verdict
    );
    assert_eq!(State::new(battle.runner().world(), false).unwrap().resources().len(), checked);
}
