//! A battle that uses every rule of combat has the same hashes after a save, on any threads, and with no SIMD.

use throng_battle::{Battle, Event, Scenario, Simd};
use throng_sim::{Snapshot, StateHash};
use throng_tests::{always_parallel, on_threads};

const TICKS: u64 = 360;
const RULES: &str = "
    map = { size = [140, 90], hills = { height = 5, size = 24 }, boulders.cover = 0.02, wall_height = 3 }
    fog = {}
    damage_types.pierce = {}
    projectiles.arrow = { speed = 24, spread = 0.5 }
    teams = [{ team = 1, upgrades = [{ effect = 'fury', only = 'pike' }] }]
    orders = [
        { tick = 0, team = 1, action = 'stop' },
        { tick = 20, team = 0, only = 'priest', action = 'use', ability = 'meteor', to = [85, 45] },
        { tick = 90, team = 1, only = 'archer', action = 'stance', stance = 'defensive' },
        { tick = 120, team = 0, only = 'tank', action = 'move', to = [120, 10] },
    ]
    [effects]
    fury = { seconds = 2, stacks = 3, changes = [{ key = 'attack.damage', factor = 1.2 }, { key = 'health', add = 9 }] }
    mire = { seconds = 1.5, changes = [{ key = 'speed', factor = 0.6 }, { key = 'attack.range', factor = 0.8 }] }
    daze = { seconds = 0.7, stun = true }
    cure.heal = 15
    [units.pike]
    armour = 2
    shield.block = 0.4
    brace.damage = 30
    defences.pierce.armour = 4
    attack = { range = 2, damage = 9, wind_up = 0.23, cooldown = 0.9, bonus.horse = 2, flank = 1.3, rear = 2 }
    [units.archer]
    sight = 40
    attacks = [
        { range = 35, least_range = 4, damage = 12, damage_type = 'pierce', projectile = 'arrow', aim = 0.31, cooldown = 1.3, ammunition = 9, effects = ['mire'], high_ground.range = 1 },
        { range = 1, damage = 5, cooldown = 0.8 },
    ]
    [units.horse]
    radius = 0.7
    speed = 9
    health = 200
    charge.damage = 40
    targeting.prefer = ['archer']
    attack = { range = 1, damage = 12, cooldown = 1.1, effects = ['daze'] }
    [units.tank]
    radius = 1.5
    health = 900
    attacks = [
        { range = 25, cooldown = 2, damage = { normal = 20, radius = 2 }, turret.turn_rate = 60 },
        { range = 12, cooldown = 0.05, damage = 1, on_the_move = true },
    ]
    [units.priest]
    regeneration = 1
    energy = { most = 60, regeneration = 7 }
    auras = [{ effect = 'fury', radius = 8 }]
    abilities.mend = { target = 'ally', effects = ['cure'], cost = 10, cooldown = 0.77, automatic = true }
    abilities.meteor = { target = 'point', range = 20, damage = { fire = 9, radius = 5 }, cooldown = 3 }
";

fn begin(simd: Simd) -> Battle {
    let mut text = RULES.to_owned();
    for (team, x, goal) in [(0, 35.0, "[130, 45]"), (1, 80.0, "[80, 45]")] {
        for (unit, count) in
            [("pike", 300), ("archer", 220), ("horse", 30), ("tank", 4), ("priest", 12)]
        {
            text += &crate::field::army(unit, team, count, [x, 5.0, x + 25.0, 85.0], goal);
        }
    }
    Battle::new(&Scenario::parse(&text, "test").unwrap(), simd).unwrap()
}

fn hashes(battle: &mut Battle, ticks: u64) -> Vec<StateHash> {
    always_parallel(battle);
    (0..ticks).map(|_| battle.step(&mut ())).collect()
}

#[test]
fn a_save_and_a_restore_in_mid_battle_change_no_hash() {
    let (mut whole, mut resumed) = (begin(Simd::detect()), begin(Simd::detect()));
    let (mut uses, mut second_weapons) = (0, 0);
    for tick in 0..TICKS {
        if tick % 13 == 0 {
            let bytes = Snapshot::of(resumed.runner().world()).unwrap().to_bytes().unwrap();
            let snapshot = Snapshot::from_bytes(&bytes).unwrap();
            resumed = Battle::resume(snapshot, Simd::detect(), |_| {}).unwrap().0;
        }
        assert_eq!(resumed.step(&mut ()), whole.step(&mut ()), "tick {tick}");
        for event in whole.events().all() {
            uses += u32::from(matches!(event, Event::Used { .. }));
            second_weapons += u32::from(matches!(event, Event::Attacked { weapon: 1, .. }));
        }
    }
    assert!(
        uses > 50 && second_weapons > 50 && whole.deaths() > 50,
        "{uses}, {second_weapons}, {}",
        whole.deaths()
    );
}

#[test]
fn neither_threads_nor_simd_change_a_hash() {
    let run = |threads, simd| on_threads(threads, || hashes(&mut begin(simd), TICKS));
    let expected = run(1, Simd::detect());
    assert!(run(2, Simd::detect()) == expected);
    assert!(run(2, Simd::OFF) == expected);
}
