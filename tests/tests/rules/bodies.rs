//! How units, projectiles and the ground meet bodies.

use throng_battle::orders::Action;
use throng_battle::rules::Formation;
use throng_battle::{Battle, Scenario, Simd, bodies};
use throng_flow::Cell;
use throng_math::{Vec3, vec2, vec3};
use throng_physics::destruction::{PieceState, read_leaves};
use throng_physics::{Filter, PhysicsSettings, Pose, Quat, Velocity, Volume};
use throng_sim::{Snapshot, Stage};

use crate::arena::{Arena, assert_near};

pub const BYSTANDER: (&str, u8, f32, f32) = ("dummy", 0, 5.0, 5.0);
/// It runs from (49, 40) to (51, 60), is 3 m high, and has ten pieces.
pub const WALL: &str = "
    [structures.wall]
    solids = [{ size = [2, 20, 3], centre = [0, 0, 1.5], cuts = [{ slices = [1, 10, 1] }] }]
    anchors = [{ size = [9, 99, 0.1] }]
    thresholds = [1000]
    [[placements]]
    structure = 'wall'
    at = [50, 50]
";

fn closed(arena: &Arena) -> Vec<(u32, u32)> {
    let map = arena.battle.map();
    map.costs().cells().filter(|&cell| map.costs().is_wall(cell)).map(|it| (it.x, it.y)).collect()
}

fn block(xs: std::ops::Range<u32>, ys: std::ops::Range<u32>) -> Vec<(u32, u32)> {
    ys.flat_map(|y| xs.clone().map(move |x| (x, y))).collect()
}

/// Each piece's internal strain and state, from south to north.
pub fn pieces(arena: &Arena) -> Vec<(f32, PieceState)> {
    let mut all = Vec::new();
    read_leaves(arena.battle.runner().world(), |leaf| {
        all.push((leaf.piece().centroid().y, leaf.internal_strain(), leaf.state()));
    });
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.into_iter().map(|(_, strain, state)| (strain, state)).collect()
}

/// The place and the velocity of the only loose body.
pub fn loose(arena: &Arena) -> (Vec3, Vec3) {
    let mut all = arena.battle.runner().world().query::<(&bodies::Loose, &Pose, &Velocity)>();
    all.iter().map(|(_, pose, velocity)| (pose.position, velocity.linear)).next().unwrap()
}

fn gun(impact: &str) -> String {
    format!(
        "[units.gun]\nspeed = 0\ntargeting.line_of_sight = false\n\
         attack = {{ range = 99, projectile = 'shot', damage = 1, cooldown = 2 }}\n\
         [projectiles.shot]\nflight = 'curved'\nspeed = 200\n{impact}\n"
    )
}

#[test]
fn a_battle_with_no_bodies_has_no_physics() {
    let has_physics = |arena: Arena| {
        let (runner, text) = (arena.battle.runner(), arena.battle.rules().to_toml());
        let steps = runner.schedule().names(Stage::Move).any(|name| name == "step_bodies");
        let has_shapes = !arena.battle.collision_world().is_empty();
        [
            runner.world().has_resource::<PhysicsSettings>(),
            steps,
            has_shapes,
            text.contains("placements"),
        ]
    };
    assert_eq!(has_physics(Arena::new("", &[BYSTANDER])), [false; 4]);
    assert_eq!(has_physics(Arena::new(WALL, &[BYSTANDER])), [true; 4]);
}

#[test]
fn a_standing_structure_closes_just_the_cells_under_it_and_units_go_round() {
    let mut arena = Arena::new(WALL, &[("porter", 0, 45.0, 50.0)]);
    assert_eq!(closed(&arena), block(49..51, 40..60));
    assert!(!arena.battle.map().is_built(Cell::new(49, 50)));
    arena.tell(0, Action::Move(vec2(55.0, 50.0), Formation::Loose));
    arena.until(|it| it.at(0).x > 50.0);
    assert!((arena.at(0).y - 50.0).abs() > 10.0, "{}", arena.at(0));

    let turned = Arena::new(&format!("{WALL}facing = 90"), &[BYSTANDER]);
    assert_eq!(closed(&turned), block(40..60, 49..51));
    for lift in ["2.6", "-2.6"] {
        assert_eq!(closed(&Arena::new(&format!("{WALL}lift = {lift}"), &[BYSTANDER])), []);
    }
}

#[test]
fn a_loose_body_blocks_only_if_it_is_heavy_and_at_rest() {
    let cube = |more| format!("[[bodies]]\nsize = [2, 2, 2]\nat = [50, 50]\n{more}");
    let after = |more| closed(Arena::new(&cube(more), &[BYSTANDER]).run(2));
    assert_eq!(after("material.density = 1300"), block(49..51, 49..51));
    assert_eq!(after("material.density = 1200"), []);
    assert_eq!(after("material.density = 1\nstate = 'static'"), block(49..51, 49..51));
    let mut sliding = Arena::new(&cube("velocity = [12, 0, 0]"), &[BYSTANDER]);
    assert_eq!(closed(sliding.run(2)), []);
    let end = loose(sliding.run(60)).0;
    assert!(end.x > 55.0 && closed(&sliding).contains(&(end.x as u32, 50)), "{end}");
}

#[test]
fn bodies_land_on_the_hills() {
    let map = "size = [200, 200]\nhills = { height = 6, size = 60 }";
    let mut arena =
        Arena::on(map, "[[bodies]]\nsize = [1, 1, 1]\nat = [70, 90]\nlift = 3", &[BYSTANDER]);
    let (place, velocity) = loose(arena.run(40));
    let ground = arena.battle.battlefield().height_at(place.truncate());
    assert!(ground > 0.5 && velocity == Vec3::ZERO, "{ground} {velocity}");
    assert_near(place.z, ground + 0.5, 0.05);
}

#[test]
fn a_moving_body_hurts_and_pushes_a_unit_by_the_momentum_that_it_gives() {
    for (density, speed) in [(160.0, 8.0), (2400.0, 8.0), (2400.0, 4.0_f32)] {
        let text = format!(
            "gravity = 0.1\n[[bodies]]\nsize = [1, 1, 1]\nat = [47, 50]\nlift = 0.4\n\
             velocity = [{speed}, 0, 0]\nmaterial.density = {density}"
        );
        let mut arena = Arena::new(&text, &[("dummy", 0, 50.0, 50.0), ("dummy", 0, 50.0, 51.2)]);
        arena.until(|it| !it.hits(0).is_empty());
        // A unit of 80 kg and the box would go on together at this speed.
        let shared = speed * density / (density + 80.0);
        assert_near(arena.hits(0)[0].1, 0.1 * 80.0 * shared, 0.1);
        assert_near(arena.at(0).x - 50.0, 0.3 * shared, 0.02);
        assert_near(loose(&arena).1.x, shared, 0.02);
        assert_eq!(arena.run(10).hits(1), []);
    }
}

#[test]
fn a_unit_that_cannot_move_is_hurt_by_its_own_mass() {
    let text = "gravity = 0.1\n[units.post]\nspeed = 0\nmass = 200\nhealth = 1000\n\
        [[bodies]]\nsize = [1, 1, 1]\nat = [47, 50]\nlift = 0.4\nvelocity = [8, 0, 0]";
    let mut arena = Arena::new(text, &[("post", 0, 50.0, 50.0)]);
    arena.until(|it| !it.hits(0).is_empty());
    assert_near(arena.hits(0)[0].1, 0.1 * 8.0 / (1.0 / 200.0 + 1.0 / 2400.0), 0.2);
}

#[test]
fn a_projectile_stops_at_a_piece_and_wears_it_until_it_breaks() {
    let roles = [("gun", 0, 30.0, 51.0), ("dummy", 1, 70.0, 51.0)];
    let impact = "impact = { impulse = 600, radius = 4, wear = 0.25 }";
    let mut arena = Arena::new(&format!("{}{WALL}", gun(impact)), &roles);
    arena.until(|it| pieces(it)[5].0 > 0.0);
    for ((strain, state), expected) in
        pieces(&arena)[3..8].iter().zip([0.0, 75.0, 150.0, 75.0, 0.0])
    {
        assert_near(*strain, expected, 0.01);
        assert_eq!(*state, PieceState::Static);
    }
    arena.until(|it| pieces(it)[5].1 != PieceState::Static);
    assert_near(pieces(&arena)[5].0, 450.0, 0.01);
    assert_eq!(pieces(&arena).iter().filter(|it| it.1 == PieceState::Static).count(), 9);
    assert_eq!(arena.hits(1), []);

    // It meets the pieces' own shapes, and not the cells that they close.
    let mut over = Arena::new(&format!("{}{WALL}lift = -2", gun(impact)), &roles);
    assert!(!closed(&over).is_empty() && !over.run(20).hits(1).is_empty());
}

#[test]
fn a_projectile_grinds_rubble_and_not_what_stands() {
    let roles = [("gun", 0, 30.0, 51.0), ("dummy", 1, 70.0, 51.0)];
    let impact = "impact = { impulse = 600, radius = 1, wear = 0.25, grind = 0.5 }";
    let mut arena = Arena::new(&format!("{}{WALL}", gun(impact)), &roles);
    arena.until(|it| pieces(it).iter().any(|it| it.1 != PieceState::Static));
    assert_eq!(pieces(&arena).len(), 10);
    arena.until(|it| pieces(it).len() < 10);
    assert_eq!(Vec::from_iter(pieces(&arena).iter().map(|it| it.1)), [PieceState::Static; 9]);
    arena.until(|it| !it.hits(1).is_empty());
}

#[test]
fn a_projectile_pushes_a_loose_body() {
    let ball = "[[bodies]]\nradius = 1\nat = [50, 50]\nlift = 0.2\nmaterial.density = 100";
    let text = format!("gravity = 0.1\n{}{ball}", gun("impact.impulse = 1000"));
    let mut arena = Arena::new(&text, &[("gun", 0, 30.0, 50.0), ("dummy", 1, 70.0, 50.0)]);
    arena.until(|it| loose(it).1.x > 0.0);
    assert_near(loose(&arena).1.x, 1000.0 / (100.0 * 4.0 / 3.0 * std::f32::consts::PI), 0.01);
}

#[test]
fn fields_act_at_construction_once_or_for_a_time() {
    let text = format!(
        "{WALL}fields = [{{ target = 'internal_strain', field = 7 }}]
        [[fields]]
        target = 'internal_strain'
        field = 1
        from = 1
        until = 1.5
        persistent = true
        [[fields]]
        target = 'kill'
        at = [50, 45]
        from = 2
        field = {{ node = 'radial_falloff', centre = [0, 0, 1.5], radius = 1 }}"
    );
    let mut arena = Arena::new(&text, &[BYSTANDER]);
    assert_eq!(pieces(arena.run(10)), [(7.0, PieceState::Static); 10]);
    assert_eq!(pieces(arena.run(2)), [(9.0, PieceState::Static); 10]);

    // A save holds the field that is under way.
    let snapshot = Snapshot::of(arena.battle.runner().world()).unwrap();
    let (mut resumed, _) = Battle::resume(snapshot, Simd::detect(), |_| {}).unwrap();
    assert_eq!(pieces(arena.run(8)), [(12.0, PieceState::Static); 10]);
    assert_eq!(pieces(arena.run(2)).len(), 9);
    assert_eq!(closed(&arena), [block(49..51, 40..44), block(49..51, 46..60)].concat());
    throng_tests::run(&mut resumed, 10);
    assert_eq!(resumed.step(&mut ()), arena.battle.step(&mut ()));
}

#[test]
fn queries_see_units_and_bodies_alike() {
    let mut arena =
        Arena::new(WALL, &[("dummy", 0, 45.0, 51.0), ("dummy", 0, 55.0, 51.0), BYSTANDER]);
    let (shapes, field) = (arena.battle.collision_world(), arena.battle.battlefield());
    let filter = Filter::objects([bodies::UNITS, bodies::PIECES]).including(&field);
    let (from, to) = (vec3(40.0, 51.0, 1.0), vec3(60.0, 51.0, 1.0));
    for (hits, radius) in [
        (shapes.trace_all(from, to, &filter).unwrap(), 0.0),
        (shapes.sweep_all(Volume::Sphere(0.3), Pose::at(from), to, &filter).unwrap(), 0.3),
    ] {
        assert_eq!(hits.len(), 3);
        assert_eq!([hits[0].entity, hits[2].entity], arena.ids[..2]);
        for (hit, expected) in hits.iter().zip([4.6, 9.0, 14.6]) {
            assert_near(hit.distance, expected - radius, 0.01);
        }
    }
    let found = shapes.overlap_all(
        Volume::Cuboid(vec3(2.5, 0.2, 0.2)),
        Pose::at(vec3(47.0, 51.0, 1.0)),
        &filter,
    );
    let is_unit: Vec<bool> = found.unwrap().iter().map(|it| it.entity == arena.ids[0]).collect();
    assert!(is_unit.len() == 2 && is_unit[0] != is_unit[1]);
    let down = shapes.trace(from, from.with_z(-1.0), &Filter::objects([bodies::GROUND]));
    assert_near(down.unwrap().unwrap().distance, 1.0, 0.001);
}

#[test]
fn colours_change_no_hash() {
    let hash = |colour: Option<[u8; 3]>| {
        let mut rules = Scenario::load("siege").unwrap().rules().clone();
        rules.structures.values_mut().for_each(|it| it.colour = colour);
        Battle::new(&Scenario::new(rules).unwrap(), Simd::detect()).unwrap().step(&mut ())
    };
    assert_eq!(hash(None), hash(Some([1, 2, 3])));
}

#[test]
fn a_body_that_turns_on_the_spot_closes_other_cells() {
    let gate = "[[bodies]]\nsize = [2, 8, 2]\nat = [50, 50]\nstate = 'kinematic'";
    let mut arena = Arena::new(gate, &[BYSTANDER]);
    assert_eq!(closed(arena.run(10)), block(49..51, 46..54));
    for (_, pose) in &mut arena.battle.runner().world().query::<(&bodies::Loose, &mut Pose)>() {
        pose.rotation = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    }
    assert_eq!(closed(arena.run(10)), block(46..54, 49..51));
}

#[test]
fn a_spinning_hull_strikes_as_hard_wherever_its_origin_is() {
    let blow = |offset: f32| {
        let corner = |at: u32| [at & 1, at >> 1 & 1, at >> 2].map(|bit| bit as f32 - 0.5);
        let points = Vec::from_iter((0..8).map(corner).map(|[x, y, z]| [x, y + offset, z]));
        let text = format!(
            "gravity = 0.1\n[[bodies]]\npoints = {points:?}\nat = [47, {}]\nlift = 0.4\n\
             velocity = [8, 0, 0]",
            50.0 - offset
        );
        let mut arena = Arena::new(&text, &[("dummy", 0, 50.0, 50.0)]);
        let world = arena.battle.runner().world();
        for (_, velocity) in &mut world.query::<(&bodies::Loose, &mut Velocity)>() {
            velocity.angular.z = 0.5;
        }
        arena.until(|it| !it.hits(0).is_empty());
        arena.hits(0)[0].1
    };
    assert_near(blow(4.0), blow(0.0), 0.2);
}

#[test]
fn hundreds_of_bodies_within_each_other_are_refused_and_as_many_that_touch_are_not() {
    let start = |step: f32, item: &str| {
        let at = |number: u16| {
            [10.0 + step * f32::from(number % 20), 10.0 + step * f32::from(number / 20)]
        };
        let items: String = (0..400).map(|it| format!("{item}\nat = {:?}\n", at(it))).collect();
        let text = format!(
            "map.size = [64, 64]\nunits.a = {{}}\nstructures.hut.solids = [{{ size = [2, 2, 2] }}]
            armies = [{{ unit = 'a', team = 0, count = 1, area = [1, 1, 2, 2] }}]\n{items}"
        );
        Battle::new(&Scenario::parse(&text, "t.toml").unwrap(), Simd::OFF).map(drop)
    };
    for (key, item) in [("bodies", "size = [2, 2, 2]"), ("placements", "structure = 'hut'")] {
        let item = format!("[[{key}]]\n{item}");
        assert_eq!(start(2.0, &item), Ok(()));
        let error = start(0.01, &item).unwrap_err();
        let cause =
            format!("`{key}`: pieces and bodies start within each other more than 11600 times");
        assert!(error.cause().starts_with(&cause) && error.line() > Some(4), "{error}");
    }
}
