//! Who is in a frame, and where.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use throng_battle::Team;
use throng_render::Up;
use throng_state::Snapshot;

use crate::harness::{Harness, built_in};

#[test]
fn a_frame_has_every_unit_projectile_and_heap_as_the_battle_reports_it() {
    let (mut shots, mut heaps) = (0, 0);
    for name in ["combined-arms", "horde"] {
        let (mut harness, mut last) = (Harness::new(&built_in(name, 200)), BTreeMap::new());
        for _ in 0..600 {
            harness.step();
            let Harness { battle, scene, frame } = &harness;
            let living = frame.plain(Up::Z).filter(|it| !it.id.is_local());
            let mut drawn: BTreeMap<_, _> = living.map(|it| (it.id, it)).collect();
            assert_eq!(frame.tick(), battle.runner().tick());
            battle.for_each_unit(|unit| {
                let (seen, place) = (drawn.remove(&unit.id).unwrap(), unit.position.extend(unit.z));
                assert_eq!(Some(seen.batch), scene.batch_of(battle.kind(unit.kind).unwrap()));
                assert_eq!(Vec3::from(seen.current.position), place);
                if let Some(before) = last.insert(unit.id, place) {
                    assert_eq!(Vec3::from(seen.previous.position), before);
                }
                assert!(seen.instance.pose.forward().distance(unit.facing.extend(0.0)) < 0.01);
                assert_eq!(seen.instance.marks.team(), u16::from(unit.team.0));
                let share = unit.health / unit.full_health;
                assert!((seen.instance.health - share).abs() < 1e-5);
            });
            battle.for_each_projectile(|shot| {
                let pose = drawn.remove(&shot.id).unwrap().instance.pose;
                assert_eq!(pose.position(), shot.position);
                let heading = shot.velocity.try_normalize();
                assert!(heading.is_none_or(|it| it.dot(pose.forward()) > 0.99));
                shots += 1;
            });
            battle.for_each_loot(|heap| {
                let seen = drawn.remove(&heap.id).unwrap();
                assert_eq!(seen.current.position[..2], heap.position.to_array());
                heaps += 1;
            });
            assert!(drawn.is_empty(), "{name}: {drawn:?}");
        }
    }
    assert!(shots > 0 && heaps > 0, "{shots} {heaps}");
}

#[test]
fn fog_hides_exactly_what_the_team_does_not_see() {
    let (mut harness, mut hidden, mut enemies) =
        (Harness::new(&built_in("choke-point", 400)), 0, 0);
    for tick in 0..600 {
        let team = Team((tick / 128 % 2) as u8);
        if tick % 128 == 0 {
            harness.scene.set_viewer(Some(team));
        }
        harness.step();
        let (mut known, battle) = (BTreeSet::new(), &harness.battle);
        battle.view(team, |view| {
            view.for_each_unit(|unit| {
                known.insert(unit.id);
                enemies += usize::from(unit.team != team);
            });
            hidden += battle.alive() as usize - known.len();
            battle.for_each_projectile(|it| {
                known.extend(view.is_visible(it.position.truncate()).then_some(it.id))
            });
        });
        let drawn = harness.frame.plain(Up::Z).map(|it| it.id).filter(|id| !id.is_local());
        assert_eq!(drawn.collect::<BTreeSet<_>>(), known, "tick {tick}");
    }
    assert!(hidden > 0 && enemies > 0);
    harness.scene.set_viewer(None);
    harness.step();
    harness.battle.for_each_unit(|unit| _ = harness.seen(unit.id));
    assert_eq!(harness.scene.backdrop().fog, None);
}

#[test]
fn a_wide_unit_comes_out_of_the_fog_before_its_centre_does() {
    let (mut harness, _, dummy) = Harness::duel("vision = 6", 30.0, "radius = 6\n[fog]\ncell = 1");
    let centre = Vec3::from(harness.seen(dummy).current.position).truncate();
    harness.scene.set_viewer(Some(Team(0)));
    let mut states = Vec::new();
    for _ in 0..150 {
        harness.step();
        let is_drawn = harness.frame.plain(Up::Z).any(|it| it.id == dummy);
        states.push((is_drawn, harness.battle.view(Team(0), |view| view.is_visible(centre))));
    }
    states.dedup();
    assert_eq!(states[..2], [(false, false), (true, false)]);
}

#[test]
fn after_a_restore_or_a_gap_everything_appears_in_place_with_no_corpse_or_effect() {
    let mut harness = Harness::new(&built_in("skirmish", 100));
    (0..20).for_each(|_| _ = harness.step());
    let saved = Snapshot::of(harness.battle.runner().world()).unwrap();
    for restores in [true, false] {
        assert!((0..2000).any(|_| !harness.step().is_empty() && harness.battle.deaths() > 3));
        assert!(harness.frame.plain(Up::Z).any(|it| it.id.is_local()));
        harness.scene.effects().take();
        if restores {
            harness.battle.runner_mut().restore(&saved).unwrap();
        } else {
            (0..5).for_each(|_| _ = harness.battle.step(&mut ()));
        }
        let frame = harness.scene.update(&harness.battle);
        assert!(frame.plain(Up::Z).all(|it| it.previous == it.current && !it.id.is_local()));
        assert_eq!(frame.spawns().len(), frame.plain(Up::Z).count());
        assert_eq!(frame.deaths().len(), harness.frame.plain(Up::Z).count());
        assert_eq!(harness.scene.effects().take(), []);
        harness.step();
        assert!(harness.frame.plain(Up::Z).any(|it| it.previous != it.current));
    }
}

#[test]
fn types_that_look_the_same_are_told_apart_by_their_batches() {
    let text = "map.size = [9, 9]\nunits = { a = {}, b = {} }\n\
        armies = [{ unit = 'a', team = 0, count = 1, area = [1, 1, 5, 5] }]";
    let scenario = throng_battle::Scenario::parse(text, "twins").unwrap();
    let battle = throng_battle::Battle::new(&scenario, throng_battle::Simd::OFF).unwrap();
    let scene = throng_scene::Scene::new(&battle, &Default::default());
    let [a, b] = ["a", "b"].map(|name| scene.batch_of(battle.kind(name).unwrap()).unwrap());
    assert_ne!(a, b);
}
