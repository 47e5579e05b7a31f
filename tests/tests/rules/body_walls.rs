//! How bodies meet the map's walls.

use throng_battle::rules::Area;
use throng_battle::{Battle, Obstacles, Simd, bodies};
use throng_math::{Vec3, max, vec2, vec3};
use throng_physics::destruction::read_leaves;
use throng_physics::{Body, BodySetup, Filter, Motion, Pose, Shape, Usage, Velocity, add_setup};
use throng_sim::Snapshot;

use crate::arena::{Arena, assert_near};
use crate::bodies::{BYSTANDER, loose};

/// The wall runs across the whole map, from x = 100 to 102.
const WALL: &str = "[[obstacles]]\narea = [100, 0, 102, 200]\n";

fn on_walls(height: f32, text: &str) -> Arena {
    Arena::on(&format!("size = [200, 200]\nwall_height = {height}"), text, &[BYSTANDER])
}

/// A ball of 1 m across that flies level, with its lowest point at `lift`.
fn ball(at: [f32; 2], lift: f32, velocity: [f32; 3]) -> String {
    format!("[[bodies]]\nradius = 0.5\nat = {at:?}\nlift = {lift}\nvelocity = {velocity:?}\n")
}

fn wall_bodies(arena: &Arena) -> usize {
    let mut all = arena.battle.runner().world().query::<&Body>();
    all.iter().filter(|body| body.usage == Usage::PHYSICS).count()
}

#[test]
fn a_wall_stops_a_body_from_either_side_at_any_speed() {
    for speed in [8.0, 40.0, 200.0] {
        for (start, sign, face) in [(70.0, 1.0, 99.5), (132.0, -1.0, 102.5)] {
            let ball = ball([start, 47.9], 2.0, [sign * speed, 0.0, 0.0]);
            let mut arena = on_walls(5.0, &format!("gravity = 0.1\n{WALL}{ball}"));
            let farthest = (0..45).map(|_| sign * loose(arena.run(1)).0.x).fold(f32::MIN, max);
            // A slow body is not swept, so it can sink in by one substep: 0.2 m at 8 m/s.
            assert_near(sign * farthest, face, 0.2);
            // It has no bounce, but the solver leaves it a little speed as it parts the two.
            assert_near(loose(&arena).1.x, 0.0, 0.02 * speed);
        }
    }
}

#[test]
fn a_body_flies_over_a_wall_that_is_lower() {
    let end = |height| {
        let text = format!("gravity = 0.1\n{WALL}{}", ball([90.0, 50.0], 3.0, [20.0, 0.0, 0.0]));
        loose(on_walls(height, &text).run(10)).0.x
    };
    assert_near(end(2.8), 110.0, 0.01);
    assert_near(end(4.0), 99.5, 0.1);
}

#[test]
fn a_body_rests_on_a_wall_until_the_wall_goes() {
    for state in ["lift = 5", "lift = 3\nstate = 'sleeping'"] {
        let text =
            format!("{WALL}until = 6\n[[bodies]]\nsize = [1, 1, 1]\nat = [101, 48]\n{state}");
        let mut arena = on_walls(3.0, &text);
        let (place, velocity) = loose(arena.run(60));
        assert_near(place.z, 3.5, 0.01);
        assert_eq!(velocity, Vec3::ZERO);
        // It falls from the very tick in which the wall goes: g t² / 2 in half a second.
        assert_near(place.z - loose(arena.run(5)).0.z, 0.5 * 9.81 * 0.25, 0.1);
        assert_near(loose(arena.run(30)).0.z, 0.5, 0.05);
    }
}

#[test]
fn a_wall_that_a_game_adds_stops_a_body_and_pushes_out_one_that_is_in_it() {
    let with_wall = |body: &str, area| {
        let mut arena = on_walls(5.0, body);
        arena.run(20).battle.runner().world().resource_mut::<Obstacles>().add(area, 255);
        loose(arena.run(40)).0
    };
    let flying = format!("gravity = 0.1\n{}", ball([50.0, 50.0], 3.0, [10.0, 0.0, 0.0]));
    assert_near(with_wall(&flying, Area::new(72.0, 40.0, 73.0, 60.0)).x, 71.5, 0.1);
    let resting = "[[bodies]]\nsize = [1, 1, 1]\nat = [50, 56]";
    let end = with_wall(resting, Area::new(50.0, 50.0, 54.0, 62.0));
    assert!(end.x < 49.55 && (end.z - 0.5).abs() < 0.05, "{end}");
}

#[test]
fn cleared_and_costly_ground_stop_no_body() {
    let ball = ball([90.0, 50.0], 1.0, [20.0, 0.0, 0.0]);
    let clearing = "[structures.post]\nsolids = [{ size = [1, 1, 1] }]\n\
        [[placements]]\nstructure = 'post'\nstate = 'static'\nat = [101, 55]\nclears = [-5, -9, 5, 9]";
    for text in [format!("{WALL}{clearing}"), format!("{WALL}cost = 254")] {
        let mut arena = on_walls(5.0, &format!("gravity = 0.1\n{ball}{text}"));
        assert_near(loose(arena.run(10)).0.x, 110.0, 0.01);
    }
}

#[test]
fn steep_slopes_and_the_cells_under_bodies_are_no_walls() {
    let map = "size = [200, 200]\nhills = { height = 20, size = 30 }\nmax_slope = 1";
    let text = "[units.bird]\naltitude = 5\n[[bodies]]\nsize = [4, 4, 4]\nat = [70, 90]\nstate = 'static'\n\
        [[bodies]]\nsize = [1, 1, 1]\nat = [70, 90]\nlift = 9\n\
        [[obstacles]]\narea = [190, 190, 191, 191]";
    let mut arena = Arena::on(map, text, &[("bird", 0, 5.0, 5.0)]);
    assert!(arena.run(30).battle.map().costs().is_wall(throng_flow::Cell::new(70, 90)));
    assert_eq!(wall_bodies(&arena), 0);
}

#[test]
fn a_wall_on_a_hill_rises_above_the_ground_there() {
    let map = "size = [200, 200]\ncell = 4\nhills = { height = 30, size = 60 }\nwall_height = 6";
    for at in [vec2(102.0, 302.0), vec2(410.0, 250.0), vec2(650.0, 702.0)] {
        let text = format!(
            "[[obstacles]]\narea = [60, 200, 700, 750]\n[[bodies]]\nsize = [1, 1, 1]\nat = {at}\nlift = 8"
        );
        let mut arena = Arena::on(map, &text, &[BYSTANDER]);
        let z = loose(arena.run(30)).0.z;
        assert_near(z, arena.battle.battlefield().height_at(at) + 6.5, 0.1);
    }
}

#[test]
fn a_piece_is_stopped_in_the_tick_in_which_it_is_thrown() {
    let text = format!(
        "gravity = 0.1\n{WALL}
        [structures.post]
        solids = [{{ size = [1, 1, 2], centre = [0, 0, 1], cuts = [{{ slices = [1, 1, 2] }}] }}]
        anchors = [{{ size = [2, 2, 0.1] }}]
        [[placements]]
        structure = 'post'
        at = [88, 50]
        [[fields]]
        target = 'external_strain'
        field = 1e6
        from = 1.2
        [[fields]]
        target = 'linear_velocity'
        field = [190, 0, 0]
        from = 1.2"
    );
    let (mut arena, mut farthest) = (on_walls(9.0, &text), 0.0);
    for _ in 0..20 {
        let world = arena.run(1).battle.runner().world();
        read_leaves(world, |leaf| farthest = max(farthest, leaf.position().x));
    }
    assert_near(farthest, 99.5, 0.5);
}

#[test]
fn a_games_own_body_meets_walls_and_no_query_finds_them() {
    let mut arena = on_walls(5.0, &format!("gravity = 0.1\nphysics = {{}}\n{WALL}"));
    let world = arena.battle.runner_mut().world_mut();
    let beam = add_setup(world, &BodySetup::new([Shape::cuboid(vec3(30.0, 0.5, 0.5))])).unwrap();
    let start = Pose::at(vec3(40.0, 50.0, 2.0));
    let beam = world
        .spawn(Body::new(beam, Motion::DYNAMIC).moving(start, Velocity::linear(Vec3::X * 20.0)));
    assert_near(
        arena.run(20).battle.runner().world().get::<Pose>(beam).unwrap().position.x,
        70.0,
        0.1,
    );
    let (from, to) = (vec3(95.0, 52.0, 2.0), vec3(105.0, 52.0, 2.0));
    assert_eq!(
        arena.battle.collision_world().trace(from, to, &Filter::objects([bodies::GROUND])),
        Ok(None)
    );
}

#[test]
fn only_the_walls_near_a_body_cost_anything() {
    let map = "size = [1024, 1024]\nboulders = { cover = 0.1, size = 2 }\nwall_height = 2";
    let text = format!("gravity = 0.1\n{}", ball([20.0, 500.0], 9.0, [100.0, 0.0, 0.0]));
    let mut arena = Arena::on(map, &text, &[BYSTANDER]);
    // The map has 26,000 boulders. In the 0.5 s between two surveys the ball is near at most 6 by 3 tiles of 256 m²,
    // which hold 115 of them. Some are cut in two by the edge of a tile.
    for _ in 0..95 {
        assert!((5..200).contains(&wall_bodies(arena.run(1))), "{}", wall_bodies(&arena));
    }
    assert_eq!(wall_bodies(arena.run(15)), 0, "it has left the map");
}

#[test]
fn a_restore_at_any_tick_meets_the_walls_to_the_same_bits() {
    let text = format!(
        "{WALL}from = 0.7\nuntil = 3\n{}{}",
        ball([80.0, 50.0], 1.0, [18.0, 3.0, 0.0]),
        ball([101.0, 63.0], 12.0, [0.0, 0.0, 0.0])
    );
    let mut arena = on_walls(3.0, &text);
    let (mut saves, mut hashes, mut most) = (Vec::new(), Vec::new(), 0);
    for _ in 0..45 {
        saves.push(Snapshot::of(arena.battle.runner().world()).unwrap());
        hashes.push(arena.battle.step(&mut ()));
        most = most.max(wall_bodies(&arena));
    }
    assert!(most > 0 && wall_bodies(&arena) == 0);
    for (tick, save) in saves.iter().enumerate().step_by(3) {
        let file = Snapshot::from_bytes(&save.to_bytes().unwrap()).unwrap();
        let (mut resumed, _) = Battle::resume(file, Simd::detect(), |_| {}).unwrap();
        arena.battle.runner_mut().restore(save).unwrap();
        for &hash in &hashes[tick..] {
            assert_eq!([resumed.step(&mut ()), arena.battle.step(&mut ())], [hash; 2], "{tick}");
        }
    }
}
