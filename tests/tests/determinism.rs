//! What must not change a battle's hash, and what must.

use std::collections::BTreeSet;
use std::hint::black_box;

use throng_battle::{Battle, Health, Position, Scenario, Simd, Team};
use throng_ecs::state::{Image, ResourceImage};
use throng_ecs::{Entity, Fragment, Processor, Resource, Value};
use throng_math::{Purpose, Random, vec2};
use throng_sim::{FloatMode, StateHash};
use throng_tests::{always_parallel, built_in, on_threads, run};

#[derive(Fragment)]
#[channel(local)]
struct Label(#[expect(dead_code, reason = "only its size and its `Drop` matter")] String);

#[derive(Clone, Copy, Fragment)]
#[channel(net)]
struct Ping(u16);

#[derive(Resource)]
#[channel(local)]
struct Camera;

fn hashes(
    name: &str,
    units: u32,
    simd: Simd,
    mut meddle: impl FnMut(&mut Battle),
) -> Vec<StateHash> {
    let mut battle = built_in(name, units, simd);
    let step = |_| {
        meddle(&mut battle);
        battle.step(&mut ())
    };
    let hashes = (0..700).map(step).collect();
    assert!(battle.deaths() > 100, "the test must reach the fighting");
    hashes
}

#[test]
fn threads_and_simd_change_no_hash() {
    for (name, units) in [("skirmish", 2000), ("clash", 7000), ("horde", 3000)] {
        let expected = on_threads(1, || hashes(name, units, Simd::OFF, |_| {}));
        for threads in [1, 2, 7] {
            for simd in [Simd::OFF, Simd::detect()] {
                let found = on_threads(threads, || hashes(name, units, simd, always_parallel));
                assert!(found == expected, "{name} on {threads} threads, SIMD {}", simd.name());
            }
        }
    }
}

#[test]
fn local_entities_and_fragments_change_no_hash() {
    let (mut random, mut locals) = (Random::new(1, 0, 0, Purpose::new("test")), Vec::new());
    let meddled = hashes("clash", 3000, Simd::detect(), |battle| {
        if battle.runner().tick() == 0 {
            let corpses = Processor::local("corpses", |world, commands| {
                for (unit, &position, health) in &mut world.query::<(Entity, &Position, &Health)>()
                {
                    if health.0 <= 0.0 {
                        commands.spawn_local((position, Label("a corpse".into())));
                        commands.insert(unit, Ping(1));
                    }
                }
            });
            battle.runner_mut().schedule_mut().insert_after("apply_damage", corpses).unwrap();
        }
        let world = battle.runner_mut().world_mut();
        world.insert_resource(Camera);
        let units: Vec<Entity> = world.query::<Entity>().iter().collect();
        for _ in 0..20 {
            let unit = units[random.below(units.len() as u32) as usize];
            match random.below(6) {
                0 => world.insert(unit, Label("x".repeat(random.below(99) as usize))).unwrap(),
                1 => world.insert(unit, Ping(random.bits() as u16)).unwrap(),
                2 => _ = world.remove::<Label>(unit),
                3 => locals.push(world.spawn_local((
                    Position(vec2(30.0, 30.0)),
                    Health(1.0),
                    Team(5),
                ))),
                4 => locals.push(world.spawn_local((random.bits(), Ping(0)))),
                _ if locals.is_empty() => {}
                _ => world
                    .despawn(locals.swap_remove(random.below(locals.len() as u32) as usize))
                    .unwrap(),
            }
        }
    });
    assert!(meddled == hashes("clash", 3000, Simd::detect(), |_| {}));
}

#[test]
fn changing_any_one_field_of_a_unit_changes_the_hash() {
    let mut battle = built_in("clash", 2500, Simd::detect());
    run(&mut battle, 50);
    let runner = battle.runner_mut();
    let (before, mut fields) = (runner.hash().unwrap(), 0);
    let units: Vec<Entity> = runner.world().query::<Entity>().iter().collect();
    for unit in [units[0], units[1234], units[units.len() - 1]] {
        let world = runner.world();
        let schemas: Vec<_> = world
            .fragment_names(unit)
            .unwrap()
            .iter()
            .map(|name| world.schema(name).unwrap())
            .collect();
        for (schema, field) in
            schemas.iter().flat_map(|schema| schema.fields().iter().map(move |it| (schema, it)))
        {
            let old = runner.world().field(unit, schema.name(), field.name()).unwrap();
            let new = match old {
                Value::F32(number) => number.next_up().into(),
                Value::U8(number) => (number ^ 1).into(),
                Value::I16(number) => (number ^ 1).into(),
                Value::U16(number) => (number ^ 1).into(),
                Value::U32(number) => (number ^ 1).into(),
                Value::U64(number) => (number ^ 1).into(),
                Value::Entity(id) => Entity::from_bits(id.to_bits() ^ 1).into(),
                other => panic!("add a way to change {other:?}"),
            };
            for value in [new, old] {
                runner.world().set_field(unit, schema.name(), field.name(), value).unwrap();
                assert_eq!(
                    runner.hash().unwrap() == before,
                    value == old,
                    "{}.{}",
                    schema.name(),
                    field.name()
                );
            }
            fields += 1;
        }
    }
    assert_eq!(fields, 3 * 46);
}

/// Flips a bit in up to 500 bytes of each field in turn, where that leaves another valid value.
#[test]
fn changing_any_field_of_any_resource_changes_the_hash() {
    let mut battle = built_in("choke-point", 100, Simd::detect());
    while battle.deaths() == 0 {
        battle.step(&mut ());
    }
    let (runner, mut original, mut now) = (battle.runner_mut(), Image::default(), Image::default());
    let before = runner.hash().unwrap();
    original.capture(runner.world()).unwrap();
    let mut changed_resources = BTreeSet::new();
    for (number, resource) in original.data().resources.iter().enumerate() {
        let fields = resource.fields();
        for (field, length) in fields.iter().map(|it| it.bytes.len()).enumerate() {
            for at in (0..length).step_by(1 + length / 500) {
                let (mut data, mut flipped) = (original.data().clone(), fields.to_vec());
                flipped[field].bytes[at] ^= 1;
                let name = &resource.name;
                data.resources[number] =
                    ResourceImage::new(name.clone(), resource.channel, flipped);
                let is_valid =
                    Image::from_data(data).and_then(|it| it.restore(runner.world_mut())).is_ok();
                now.capture(runner.world()).unwrap();
                if is_valid && now.data().resources[number].fields() != fields {
                    assert_ne!(runner.hash().unwrap(), before, "{name}, field {field}, byte {at}");
                    changed_resources.insert(name);
                }
            }
        }
    }
    // The others are empty lists, and a flipped length is not valid.
    assert!(changed_resources.len() >= 10, "{changed_resources:?}");
    original.restore(runner.world_mut()).unwrap();
    assert_eq!(runner.hash().unwrap(), before);
}

#[test]
fn a_hosts_floating_point_mode_changes_no_hash_and_is_given_back() {
    let host = rayon::ThreadPoolBuilder::new().num_threads(3);
    let host = host.start_handler(|_| std::mem::forget(FloatMode::lossy())).build().unwrap();
    let is_lossy =
        |_: rayon::BroadcastContext<'_>| (black_box(f32::MIN_POSITIVE) / 2.0).to_bits() == 0;
    let before = host.broadcast(is_lossy);
    for (name, units, ticks) in
        [("combined-arms", 6000, 150), ("valley", 3000, 150), ("siege", 200, 720)]
    {
        let play = || {
            let mut battle = built_in(name, units, Simd::detect());
            always_parallel(&mut battle);
            (0..ticks).map(|_| battle.step(&mut ())).last()
        };
        assert_eq!(host.install(play), play(), "{name}");
    }
    assert_eq!([before, host.broadcast(is_lossy)], [[true; 3]; 2]);
}

#[test]
fn a_hosts_floating_point_mode_drops_no_tiny_number_from_the_rules() {
    let text = "map.size = [8, 8]\nunits.man.headway = 1e-40\narmies = [{ unit = 'man', team = 0, count = 1, area = [1, 1, 2, 2] }]";
    let scenario = Scenario::parse(text, "tiny").unwrap();
    let _lossy = FloatMode::lossy();
    assert!(scenario.rules().to_toml().contains("headway"));
}

#[test]
fn a_crowd_too_dense_for_the_simd_solver_has_one_hash_on_every_path() {
    let text = Scenario::source("siege").unwrap();
    let scenario = Scenario::parse(&format!("tick_rate = 1\n{text}"), "siege").unwrap();
    let [mut simd, mut scalar] =
        [Simd::detect(), Simd::OFF].map(|simd| Battle::new(&scenario, simd).unwrap());
    (0..60).for_each(|_| assert_eq!(simd.step(&mut ()), scalar.step(&mut ())));
}
