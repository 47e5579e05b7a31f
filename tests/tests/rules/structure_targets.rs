//! How units target a structure.

use throng_battle::bodies::Building;
use throng_battle::orders::{Action, Refusal};
use throng_battle::{Battle, Event, Kind, Outcome, Position, Simd};
use throng_ecs::Entity;
use throng_math::{Vec2, Vec3, min, vec2, vec3};
use throng_physics::Pose;
use throng_physics::destruction::{DestructionQueue, Effect, PieceState};
use throng_physics::fields::Field;
use throng_sim::Snapshot;

use crate::arena::{Arena, assert_near};
use crate::bodies::{BYSTANDER, WALL, pieces};

/// Each blow leaves 150 of strain, and a piece of `WALL` breaks at 1,000. So the third blow breaks it: 450 + 600.
const RAM: &str = "
    [units.ram]
    sight = 30
    attack = { range = 0.3, cooldown = 1, damage = 10, impact = { impulse = 600, radius = 1, wear = 0.25 } }
";
const DEFENDER: (&str, u8, f32, f32) = ("dummy", 1, 190.0, 190.0);

/// Sorted by id.
fn proxies(arena: &Arena) -> Vec<(Entity, Vec2)> {
    let mut all = arena.battle.runner().world().query::<(Entity, &Position)>().without::<Kind>();
    let mut proxies = Vec::from_iter(all.iter().map(|(entity, position)| (entity, position.0)));
    proxies.sort_by_key(|&(entity, _)| entity);
    proxies
}

fn structure(arena: &Arena) -> Entity {
    arena.battle.runner().world().query::<(Entity, &Building)>().iter().next().unwrap().0
}

fn remove_pieces(arena: &mut Arena, centre: Vec3, radius: f32) {
    let kill = Effect::Kill(Field::uniform(1.0).within(centre, radius));
    arena.battle.runner().world().resource_mut::<DestructionQueue>().apply(kill).unwrap();
    arena.run(6);
}

/// The tick and the target of each attack.
fn attacks(arena: &Arena) -> Vec<(u64, Entity)> {
    let attack = |(tick, event): &(u64, Event)| match *event {
        Event::Attacked { target, .. } => Some((*tick, target)),
        _ => None,
    };
    arena.events.iter().filter_map(attack).collect()
}

/// A structure of team 1 at (100, 100), which is one anchored box.
fn block(size: [f32; 3], slices: [u32; 3]) -> String {
    format!(
        "[structures.block]\nanchors = [{{ size = [999, 999, 0.1] }}]\nthresholds = [1000]\n\
         solids = [{{ size = {size:?}, centre = [0, 0, {}], cuts = [{{ slices = {slices:?} }}] }}]\n\
         [[placements]]\nstructure = 'block'\nat = [100, 100]\nteam = 1\n",
        0.5 * size[2]
    )
}

#[test]
fn only_a_structure_with_a_team_has_proxies_and_none_is_a_unit() {
    assert_eq!(proxies(&Arena::new(WALL, &[BYSTANDER])), []);
    let mut arena = Arena::new(&format!("{WALL}team = 1"), &[BYSTANDER]);
    let mut places = Vec::from_iter(proxies(arena.run(20)).into_iter().map(|(_, at)| at));
    places.sort_by(|a, b| a.y.total_cmp(&b.y));
    assert_eq!((places.len(), arena.battle.alive()), (10, 1));
    for (place, y) in places.into_iter().zip((41..60).step_by(2)) {
        assert!(place.abs_diff_eq(vec2(50.0, y as f32), 1e-3), "{place}");
    }
}

#[test]
fn sixteen_proxies_are_spread_round_the_foot_of_a_large_keep() {
    let mut arena = Arena::new(&block([40.0, 40.0, 12.0], [10, 10, 3]), &[BYSTANDER]);
    let before = proxies(&arena);
    assert_eq!(before.len(), 16);
    for &(entity, place) in &before {
        assert_near((place - 100.0).abs().max_element(), 18.0, 1e-3);
        // The ring is 144 m long, so an even spread has gaps of 9 m. Steps of one piece are 4 m.
        let others = before.iter().filter(|other| other.0 != entity);
        assert!(others.map(|other| other.1.distance(place)).fold(f32::MAX, min) > 7.9);
    }
    // No proxy is on the two upper layers, so none moves when those go.
    remove_pieces(&mut arena, vec3(100.0, 100.0, 1004.0), 1000.0);
    assert_eq!((pieces(&arena).len(), proxies(&arena)), (100, before));
}

#[test]
fn a_proxy_moves_to_the_nearest_piece_when_its_own_falls_and_goes_with_the_last() {
    let mut arena = Arena::new(&block([2.0, 120.0, 2.0], [1, 60, 1]), &[BYSTANDER]);
    let before = proxies(&arena);
    let (moved, place) = before[5];
    remove_pieces(&mut arena, place.extend(1.0), 0.5);
    let after = proxies(&arena);
    assert_eq!((after.len(), after[5].0), (16, moved));
    assert_near(after[5].1.distance(place), 2.0, 1e-3);
    assert_eq!([&before[..5], &before[6..]], [&after[..5], &after[6..]]);

    // The three pieces from y = 154 on are left.
    remove_pieces(&mut arena, vec3(100.0, 0.0, 1.0), 154.0);
    let last = proxies(&arena);
    assert!(last.len() == 3 && last.iter().all(|it| it.1.y > 154.0), "{last:?}");
    assert!(last.iter().all(|it| before.iter().any(|old| old.0 == it.0)));
    remove_pieces(&mut arena, vec3(100.0, 100.0, 1.0), 99.0);
    assert_eq!(proxies(&arena), []);
}

#[test]
fn proxies_follow_a_kinematic_structure_and_go_when_it_is_despawned() {
    let mut arena = Arena::new(&format!("{WALL}team = 1\nstate = 'kinematic'"), &[BYSTANDER]);
    let wall = structure(&arena);
    arena.battle.runner_mut().world_mut().get_mut::<Pose>(wall).unwrap().position.x += 3.0;
    let moved = proxies(arena.run(6));
    assert!(moved.len() == 10 && moved.iter().all(|it| (it.1.x - 53.0).abs() < 1e-3), "{moved:?}");
    arena.battle.runner_mut().world_mut().despawn(wall).unwrap();
    assert_eq!(proxies(arena.run(6)), []);
}

#[test]
fn a_structure_that_nothing_holds_stands_until_it_falls() {
    let hut = |lift| {
        let text = format!(
            "[structures.hut]\nthresholds = [1e9]\nsolids = [{{ size = [2, 2, 2], centre = [0, 0, 1] }}]\n\
             [[placements]]\nstructure = 'hut'\nat = [50, 50]\nteam = 1\nlift = {lift}"
        );
        let mut arena = Arena::new(&text, &[BYSTANDER]);
        [proxies(&arena).len(), proxies(arena.run(30)).len()]
    };
    assert_eq!([hut(0), hut(3)], [[1, 1], [1, 0]]);
}

#[test]
fn a_ram_walks_up_to_either_face_and_breaks_a_piece_with_its_third_blow() {
    // Off the grid, the wall closes cells that reach 0.8 m past its west face.
    for (wall_x, ram_x) in [(50.0, 40.0), (50.0, 60.0), (49.8, 40.0), (49.8, 60.0)] {
        let wall = WALL.replace("at = [50, 50]", &format!("at = [{wall_x}, 50]"));
        let mut arena =
            Arena::new(&format!("{RAM}{wall}team = 1"), &[("ram", 0, ram_x, 51.0), DEFENDER]);
        arena.tell(0, Action::Stop);
        for blow in 1..=2 {
            arena.until(|it| attacks(it).len() == blow);
            let strains = Vec::from_iter(pieces(&arena).into_iter().map(|it| it.0));
            assert_near(strains[5], 150.0 * blow as f32, 0.01);
            assert_near(strains.iter().sum(), strains[5], 0.0);
        }
        let broke = arena.until(|it| pieces(it)[5].1 != PieceState::Static);
        assert_eq!((attacks(&arena).len(), attacks(&arena)[2].0), (3, broke));
        assert_eq!(proxies(&arena).len(), 9);
    }
}

#[test]
fn a_ram_comes_up_to_a_wall_of_one_piece_that_lies_at_a_slant() {
    let wall = format!("{RAM}{}facing = 45", block([2.0, 30.0, 3.0], [1, 1, 1]));
    let mut arena = Arena::new(&wall, &[("ram", 0, 85.0, 85.0), DEFENDER]);
    arena.tell(0, Action::Stop).until(|it| !attacks(it).is_empty());
    // The wall's bounds reach 11 m from its middle. Its closed cells reach at most 2 √2 m along an axis.
    let distance = arena.at(0).distance(vec2(100.0, 100.0));
    assert!((1.4..2.83 + 1.7).contains(&distance), "{distance}");
}

#[test]
fn seekers_march_on_a_long_wall_from_afar_and_breach_it() {
    let roles = [("ram", 0, 10.0, 10.0), ("ram", 0, 20.0, 150.0), ("dummy", 1, 190.0, 100.0)];

    let wall = block([2.0, 200.0, 3.0], [1, 50, 1]);
    let mut arena = Arena::new(&format!("{RAM}{wall}[physics]\nblocking_mass = 1e6"), &roles);
    arena.tell(0, Action::Seek).tell(1, Action::Seek);
    arena.run(600);
    for &ram in &arena.ids[..2] {
        let is_blow =
            |event: &Event| matches!(event, Event::Attacked { unit, .. } if unit.entity == ram);
        assert!(arena.events.iter().filter(|it| is_blow(&it.1)).count() >= 3);
    }
    assert!(pieces(&arena).iter().filter(|it| it.1 == PieceState::Static).count() <= 48);
}

#[test]
fn a_ram_that_grinds_clears_the_rubble_in_its_way() {
    let broken = |grind: &str| {
        let ram = RAM.replace("wear = 0.25", &format!("wear = 0.25{grind}")).replace("0.3", "4");
        // A light block lies between the ram and the wall.
        let rubble = "[structures.rubble]\nsolids = [{ size = [1, 1, 2], centre = [0, 0, 1] }]\n\
            thresholds = [1e9]\n[[placements]]\nstructure = 'rubble'\nat = [47, 51]";
        let roles = [("ram", 0, 45.0, 51.0), DEFENDER];
        let mut arena = Arena::new(&format!("{ram}{WALL}team = 1\n{rubble}"), &roles);
        arena.until(|it| attacks(it).len() == 2);
        let pieces = pieces(&arena);
        (pieces.len(), pieces.iter().map(|it| it.0).sum::<f32>().round())
    };
    assert_eq!([broken(""), broken(", grind = 0.2")], [(11, 300.0), (10, 150.0)]);
}

#[test]
fn a_gun_shoots_a_structure_down_to_its_last_piece() {
    let gun = "[units.gun]\nspeed = 0\nattack = { range = 60, projectile = 'shot', cooldown = 0.5 }\n\
        [projectiles.shot]\nflight = 'curved'\nspeed = 200\n\
        impact = { impulse = 1100, radius = 0.5, grind = 0.5 }";
    let mut arena =
        Arena::new(&format!("{gun}{WALL}team = 1"), &[("gun", 0, 10.0, 50.0), DEFENDER]);
    arena.until(|it| proxies(it).is_empty());
    assert!(pieces(&arena).iter().all(|it| it.1 != PieceState::Static));
    let shots = attacks(arena.run(5)).len();
    assert!(shots >= 10 && attacks(arena.run(30)).len() == shots, "{shots}");
}

#[test]
fn a_structure_is_spared_by_allies_and_by_weapons_with_no_impact_and_comes_after_a_unit() {
    let wall = format!("{RAM}{WALL}team = 1");
    for attacker in [("ram", 1, 47.0, 51.0), ("spearman", 0, 47.0, 51.0)] {
        assert_eq!(attacks(Arena::new(&wall, &[attacker, BYSTANDER, DEFENDER]).run(60)), []);
    }
    let mut arena = Arena::new(&wall, &[("ram", 0, 48.4, 51.0), ("dummy", 1, 47.4, 51.0)]);
    let targets = Vec::from_iter(attacks(arena.run(60)).into_iter().map(|it| it.1));
    assert!(targets.len() >= 5 && targets.iter().all(|&it| it == arena.ids[1]), "{targets:?}");
}

#[test]
fn an_attack_order_names_a_structure_or_a_proxy() {
    let new = |team| {
        let roles = [("ram", 0, 5.0, 120.0), DEFENDER];
        Arena::new(&format!("{RAM}stance = 'hold-fire'\n{WALL}team = {team}"), &roles)
    };
    // A unit that holds its fire attacks only by order, so the order must outlast each proxy.
    let mut arena = new(1);
    arena.tell(0, Action::Attack(structure(&arena))).until(|it| proxies(it).is_empty());
    assert!(pieces(&arena).iter().all(|it| it.1 != PieceState::Static));

    let mut arena = new(1);
    let (proxy, place) = *proxies(&arena).iter().find(|it| it.1.y < 42.0).unwrap();
    arena.tell(0, Action::Attack(proxy)).until(|it| !attacks(it).is_empty());
    assert_eq!(attacks(&arena)[0].1, proxy);
    // Its radius and range, a cell, and half the piece.
    assert!(arena.at(0).distance(place) < 0.4 + 0.3 + 1.0 + 1.0 + 0.01);

    let mut arena = new(0);
    assert_eq!(
        arena.tell(0, Action::Attack(structure(&arena))).run(2).refusals(),
        [Refusal::NoTarget]
    );
}

#[test]
fn slow_wear_is_no_stalemate_and_blows_that_leave_no_mark_are() {
    let outcome = |wear: &str| {
        let ram = RAM.replace("0.25", wear);
        let text = format!("stalemate = 5\n{ram}{WALL}team = 1");
        let mut arena = Arena::new(&text, &[("ram", 0, 48.4, 51.0), DEFENDER]);
        arena.run(300).battle.outcome()
    };
    assert_eq!([outcome("0.001"), outcome("0")], [None, Some(Outcome::Stalemate)]);
}

#[test]
fn a_save_in_mid_siege_goes_on_to_the_same_bits() {
    let roles = [("ram", 0, 46.0, 51.0), ("ram", 0, 56.0, 44.0), DEFENDER];
    let mut arena = Arena::new(&format!("{RAM}{WALL}team = 1"), &roles);
    arena.tell(0, Action::Seek).tell(1, Action::Seek).until(|it| proxies(it).len() < 10);
    let bytes = Snapshot::of(arena.battle.runner().world()).unwrap().to_bytes().unwrap();
    let (mut resumed, _) =
        Battle::resume(Snapshot::from_bytes(&bytes).unwrap(), Simd::OFF, |_| {}).unwrap();
    (0..120).for_each(|_| assert_eq!(resumed.step(&mut ()), arena.battle.step(&mut ())));
    assert!(proxies(&arena).len() < 7);
}
