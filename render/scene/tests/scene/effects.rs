//! The effects of events.

use glam::Vec3;
use throng_battle::{Event, Team};
use throng_render::{Effect, Shape};

use crate::harness::Harness;

/// The effects of the first hit, and where the hero and the dummy were.
fn first_hit(attack: &str, more: &str) -> (Vec<Effect>, [Vec3; 2]) {
    let keys = format!("attack = {{ range = 12, cooldown = 99, {attack} }}");
    let (mut harness, hero, dummy) = Harness::duel(&keys, 8.0, more);
    let places = [hero, dummy].map(|id| Vec3::from(harness.seen(id).current.position));
    harness.until(|it| matches!(it, Event::Hit { .. }));
    let (effects, tick) =
        (harness.scene.effects().take(), harness.frame.seconds(0.0)..=harness.frame.seconds(1.0));
    assert!(effects.iter().all(|it| tick.contains(&it.seconds)), "{effects:?}");
    harness.step();
    assert_eq!(harness.scene.effects().take(), []);
    (effects, places)
}

fn is_over(effect: &Effect, place: Vec3) -> bool {
    effect.position.truncate().distance(place.truncate()) < 1.0
}

#[test]
fn a_hit_gives_sparks_and_its_damage_as_a_number_even_if_it_kills() {
    for (damage, number) in [(36.8, 37), (1000.0, 1000)] {
        let (effects, [_, dummy]) = first_hit(&format!("damage = {damage}"), "");
        assert!(effects.iter().map(|it| it.shape).eq([Shape::Sparks, Shape::Number(number)]));
        assert!(effects.iter().all(|it| is_over(it, dummy) && it.position.z > 0.5));
    }
}

#[test]
fn damage_to_an_area_shows_where_it_lands_and_how_wide_it_is() {
    let cases = [
        ("projectile = 'stone', damage = { normal = 5, radius = 9 }", Shape::Blast, 1),
        ("suicide = true, damage = { normal = 5, radius = 9 }", Shape::Blast, 0),
        ("damage = { normal = 5, radius = 9 }", Shape::Dust, 1),
    ];
    for (attack, shape, at) in cases {
        let (effects, places) = first_hit(attack, "[projectiles.stone]");
        let own: Vec<_> = effects.iter().filter(|it| it.shape == shape).collect();
        assert!(
            matches!(own[..], [it] if it.size == 9.0 && is_over(it, places[at])),
            "{effects:?}"
        );
    }
}

#[test]
fn a_beam_runs_its_length_from_the_attacker_through_the_target() {
    let (effects, [hero, dummy]) = first_hit("damage = { fire = 5, beam = 20 }", "");
    let Effect { shape: Shape::Beam(end), position, .. } = effects[0] else {
        panic!("{effects:?}")
    };
    assert!(is_over(&effects[0], hero));
    assert!((end - position).distance(20.0 * (dummy - hero).normalize()) < 0.5);
}

#[test]
fn what_happens_in_fog_leaves_no_effect_and_no_corpse() {
    let keys = "vision = 40\nattack = { range = 40, cooldown = 99, projectile = 'stone', damage = { normal = 5000, radius = 3 } }";
    for (team, is_seen) in [(0, true), (2, false)] {
        let (mut harness, ..) = Harness::duel(keys, 30.0, "[projectiles.stone]\n[fog]");
        harness.scene.set_viewer(Some(Team(team)));
        harness.until(|it| matches!(it, Event::Died { .. }));
        assert_eq!(harness.scene.effects().take().len(), if is_seen { 3 } else { 0 });
        assert_eq!(harness.frame.spawns().len(), usize::from(is_seen));
    }
}

#[test]
fn an_ability_flashes_as_wide_as_it_acts_with_a_ray_from_its_user() {
    let keys = "abilities.daze = { range = 12, radius = 4, effects = ['dazed'], cooldown = 99, automatic = true }";
    let (mut harness, hero, dummy) = Harness::duel(keys, 8.0, "[effects.dazed]\nstun = true");
    harness.until(|it| matches!(it, Event::Used { .. }));
    let [hero, dummy] = [hero, dummy].map(|id| Vec3::from(harness.seen(id).current.position));
    let effects = harness.scene.effects().take();
    let [flash, ray @ Effect { shape: Shape::Beam(end), .. }] = effects[..] else {
        panic!("{effects:?}")
    };
    assert!(flash.shape == Shape::Flash && flash.size == 4.0 && is_over(&flash, dummy));
    assert!(is_over(&ray, hero) && end.truncate().distance(dummy.truncate()) < 0.1);
}

#[test]
fn the_area_of_a_blow_is_that_of_the_weapon_that_struck_it() {
    let keys = "attacks = [
        { range = 1, ammunition = 1, damage = { normal = 5, radius = 2 }, cooldown = 1 },
        { range = 2, damage = { normal = 5, radius = 6 }, cooldown = 1 },
    ]";
    let (mut harness, ..) = Harness::duel(keys, 1.5, "");
    let mut weapons = [(); 3].map(|()| {
        let blow = harness.until(|it| matches!(it, Event::Attacked { .. }));
        let Event::Attacked { weapon, .. } = blow else { panic!("{blow:?}") };
        let dust = harness.scene.effects().take().into_iter().find(|it| it.shape == Shape::Dust);
        assert_eq!(dust.map(|it| it.size), Some([2.0, 6.0][usize::from(weapon)]));
        weapon
    });
    weapons.sort();
    assert_eq!(weapons, [0, 1, 1]);
}
