//! Turrets, banners and the stars of a stun.

use glam::Vec3;
use throng_battle::{Activity, Event, Team};
use throng_render::{Plain, Up};

use crate::harness::{Harness, RATE};

fn locals(harness: &Harness) -> Vec<Plain<'_>> {
    harness.frame.plain(Up::Z).filter(|it| it.id.is_local()).collect()
}

#[test]
fn a_turret_rides_on_its_unit_and_follows_its_own_target() {
    let keys = "attack = { range = 12, damage = 1, wind_up = 0.4, cooldown = 0.6, turret = { turn_rate = 360 } }";
    let drive_past = "[[orders]]\ntick = 0\nteam = 0\naction = 'move'\nto = [40, 32]";
    let (mut harness, hero, dummy) = Harness::duel(keys, 15.0, drive_past);
    let (first, mut widest, mut blows) = (locals(&harness)[0].id, 1.0, 0);
    for _ in 0..9 * RATE {
        let strikes = harness.step().iter().any(|it| matches!(it, Event::Attacked { .. }));
        let ([turret], body) = (<[_; 1]>::try_from(locals(&harness)).unwrap(), harness.seen(hero));
        let [own, below, target] =
            [turret, body, harness.seen(dummy)].map(|it| Vec3::from(it.current.position));
        assert!(turret.id == first && own.truncate() == below.truncate() && own.z > below.z);
        assert_ne!(body.clip, "attack");
        if strikes {
            let forward = turret.instance.pose.forward();
            assert_eq!((turret.clip, turret.phase), ("attack", 0.5));
            assert!(forward.truncate().dot((target - own).truncate().normalize()) > 0.98);
            (widest, blows) = (forward.dot(body.instance.pose.forward()).min(widest), blows + 1);
        }
    }
    assert!(blows >= 4 && widest < 0.0, "{blows} blows, at a cosine of {widest}");
}

#[test]
fn stars_circle_a_unit_for_just_as_long_as_it_is_stunned() {
    let keys = "attack = { range = 1, damage = 1, effects = ['dazed'], cooldown = 99 }";
    let (mut harness, _, dummy) =
        Harness::duel(keys, 4.0, "[effects.dazed]\nseconds = 2\nstun = true");
    let mut ticks = 0;
    for _ in 0..6 * RATE {
        harness.step();
        let (stars, feet) = (locals(&harness), Vec3::from(harness.seen(dummy).current.position));
        assert_eq!(stars.len(), usize::from(harness.activity(dummy) == Activity::STUNNED));
        for mark in stars {
            let offset = Vec3::from(mark.current.position) - feet;
            assert!(offset.truncate().length() < 0.01 && offset.z > 1.8);
            ticks += 1;
        }
    }
    assert_eq!(ticks, 2 * RATE);
}

#[test]
fn the_banner_of_an_aura_has_its_teams_colour_hides_in_fog_and_goes_with_its_bearer() {
    let keys = "vision = 6\nattack = { range = 1, damage = 5000, wind_up = 0.5, cooldown = 99 }";
    let bearer =
        "auras = [{ effect = 'calm', radius = 3 }]\n[effects.calm]\nheal = 1\n[fog]\ncell = 1";
    let (mut harness, _, dummy) = Harness::duel(keys, 20.0, bearer);
    harness.scene.set_viewer(Some(Team(0)));
    let (body, mut states) = (harness.seen(dummy).batch, Vec::new());
    for _ in 0..10 * RATE {
        harness.step();
        let is_drawn = harness.frame.plain(Up::Z).any(|it| it.id == dummy);
        let banners = locals(&harness).into_iter().filter(|it| it.batch != body);
        let teams = Vec::from_iter(banners.map(|it| it.instance.marks.team()));
        assert_eq!(teams, Vec::from_iter(is_drawn.then_some(1)));
        states.push(is_drawn);
    }
    states.dedup();
    assert_eq!(states, [false, true, false]);
}
