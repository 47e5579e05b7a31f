//! Damage, debuffs and knockback.

use throng_battle::orders::Action;
use throng_battle::rules::{Damage, Formation, Rules};
use throng_battle::{Activity, Cause, Event, Health, Hits, Identity, Scenario};
use throng_math::{Vec2, Vec3, vec2, vec3};

use crate::arena::{Arena, assert_near};

/// Damage as a scenario writes it.
fn damage(keys: &str) -> Damage {
    let army = "[[armies]]\nunit = 'a'\nteam = 0\ncount = 1\narea = [0, 0, 0, 0]";
    let text = format!(
        "map.size = [1, 1]\nunits.a.attack = {{ range = 0, cooldown = 0, damage = {{ {keys} }} }}\n{army}"
    );
    let rules: Rules = Scenario::parse(&text, "test").unwrap().rules().clone();
    rules.units["a"].attack.as_ref().unwrap().damage.unwrap()
}

impl Arena {
    pub fn strike(&mut self, role: usize, direction: Vec2, keys: &str) -> &mut Self {
        self.battle.runner().world().resource_mut::<Hits>().strike(
            None,
            self.ids[role],
            direction,
            damage(keys),
        );
        self
    }

    /// From role 0.
    fn blast(&mut self, at: Vec3, direction: Vec3, keys: &str) -> &mut Self {
        let world = self.battle.runner().world();
        world.resource_mut::<Hits>().blast(
            Identity::of(world, self.ids[0]),
            at,
            direction,
            damage(keys),
        );
        self.run(1)
    }
}

#[test]
fn each_type_of_damage_meets_its_own_resistance() {
    let troll = "[units.troll]\nhealth = 1000\nresist = { normal = 0.25, fire = -1, ice = 1, poison = 0.5, percent = 0.75 }";
    for (keys, expected) in [
        ("normal = 40", 30.0),
        ("fire = 40", 80.0),
        ("ice = 40", 0.0),
        ("poison = 40", 20.0),
        ("percent = 40", 100.0),
        ("normal = 4, fire = 10, ice = 7, poison = 100, percent = 2", 3.0 + 20.0 + 50.0 + 5.0),
    ] {
        let mut arena = Arena::new(troll, &[("troll", 0, 50.0, 50.0)]);
        // The second hit shows that a percent is of full health.
        arena.strike(0, Vec2::X, keys).run(1).strike(0, Vec2::X, keys).run(1);
        assert_eq!(arena.lost(0), 2.0 * expected, "{keys}");
    }
}

#[test]
fn criticals_come_at_their_chance_and_multiply() {
    let mut arena = Arena::new("[units.wall]\nhealth = 1e6", &[("wall", 0, 50.0, 50.0)]);
    for _ in 0..100 {
        let keys = "normal = 1, fire = 1, critical = { chance = 0.3, factor = 2.5 }";
        (0..20).for_each(|_| _ = arena.strike(0, Vec2::X, keys));
        arena.run(1);
    }
    let is_critical = |(_, event): &&(u64, Event)| {
        matches!(event, Event::Hit { critical: true, damage: 5.0, .. })
    };
    let criticals = arena.events.iter().filter(is_critical).count();
    // Three standard deviations of 2,000 rolls are 61.
    assert!((539..=661).contains(&criticals), "{criticals}");
    assert_eq!(arena.unit(0).health, 1e6 - 4000.0 - 3.0 * criticals as f32);
}

#[test]
fn a_blast_fades_with_the_gap_to_each_victim_and_spares_allies() {
    let roles =
        [(0, 50.0, 60.0), (1, 52.4, 50.0), (1, 50.0, 43.6), (1, 41.5, 50.0), (0, 50.0, 52.4)];
    let roles = roles.map(|(team, x, y)| ("dummy", team, x, y));
    for (falloff, at_2, at_6) in
        [("none", 100.0, 100.0), ("linear", 75.0, 25.0), ("squared", 56.25, 6.25)]
    {
        for friendly_fire in [false, true] {
            let mut arena = Arena::new("", &roles);
            let keys = format!(
                "normal = 100, radius = 8, falloff = '{falloff}', friendly_fire = {friendly_fire}"
            );
            arena.blast(vec3(50.0, 50.0, 1.0), Vec3::X, &keys);
            let expected = [0.0, at_2, at_6, 0.0, if friendly_fire { at_2 } else { 0.0 }];
            (0..5).for_each(|role| assert_near(arena.lost(role), expected[role], 1e-3));
        }
    }
}

#[test]
fn a_beam_fades_along_its_length_and_stops_at_a_wall() {
    let roles =
        [(0, 9.0, 50.0), (1, 15.9, 50.0), (1, 25.9, 50.0), (1, 20.0, 51.0), (1, 32.0, 50.0)];
    let wall = "[[obstacles]]\narea = [28, 0, 29, 99]";
    let mut arena = Arena::new(wall, &roles.map(|(team, x, y)| ("dummy", team, x, y)));
    arena.blast(
        vec3(10.0, 50.0, 1.0),
        Vec3::X,
        "ice = 100, beam = 25, radius = 0.5, falloff = 'linear'",
    );
    [0.0, 80.0, 40.0, 0.0, 0.0]
        .into_iter()
        .enumerate()
        .for_each(|(role, it)| assert_near(arena.lost(role), it, 1e-3));
}

#[test]
fn slows_multiply_and_each_ends_on_time() {
    let walker = "[units.walker]\nspeed = 4\nacceleration = 1e6\nbraking = 1e6\n[units.stoic]\nextends = 'walker'\nresist.slow = 0.5";
    let mut arena = Arena::new(walker, &[("walker", 0, 10.0, 50.0), ("stoic", 0, 10.0, 90.0)]);
    (0..2).for_each(|role| {
        _ = arena.tell(role, Action::Move(arena.at(role) + Vec2::X * 150.0, Formation::Loose))
    });
    arena.run(10);
    for role in 0..2 {
        arena.strike(role, Vec2::X, "slow = { factor = 0.5, seconds = 1 }");
        arena.strike(role, Vec2::X, "slow = { factor = 0.25, seconds = 0.4 }");
    }
    for tick in 0..12 {
        arena.run(1);
        let expected = if tick < 4 {
            [0.5 * 0.25, 0.75 * 0.625]
        } else if tick < 10 {
            [0.5, 0.75]
        } else {
            [1.0; 2]
        };
        (0..2).for_each(|role| {
            assert_near(arena.unit(role).velocity.length(), 4.0 * expected[role], 1e-3)
        });
    }
}

#[test]
fn damage_over_time_stacks_is_resisted_and_can_kill() {
    let mut arena =
        Arena::new("[units.newt]\nhealth = 1000\nresist.fire = 0.5", &[("newt", 0, 50.0, 50.0)]);
    arena.strike(0, Vec2::X, "over_time = { fire = 20, poison = 10, seconds = 2 }").run(10);
    assert_eq!(arena.lost(0), 20.0);
    arena.strike(0, Vec2::X, "over_time = { normal = 5, seconds = 4 }").run(100);
    assert_eq!(arena.lost(0), 40.0 + 20.0);
    arena.strike(0, Vec2::X, "over_time = { ice = 940, seconds = 9 }");
    assert_eq!(arena.until(|it| it.is_dead(0)), 110 + 9);
    assert!(matches!(
        arena.events.last(),
        Some((_, Event::Died { cause: Cause::Damage(None), .. }))
    ));
}

#[test]
fn knockback_is_summed_resisted_capped_and_spent_in_the_same_tick() {
    let units = "[units.ox]\nresist.knockback = 0.75\n[units.post]\nmax_knockback = 1\n[units.leaf]\nmax_knockback = 9";
    for (unit, distance) in [("leaf", 5.0), ("ox", 1.25), ("post", 1.0)] {
        let mut arena = Arena::new(units, &[(unit, 0, 50.0, 50.0)]);
        arena.strike(0, Vec2::X, "knockback = 5").strike(0, -Vec2::X, "knockback = 2").strike(
            0,
            Vec2::Y,
            "knockback = 4",
        );
        for _ in 0..2 {
            assert_near(
                arena.run(1).at(0).distance(vec2(50.0, 50.0) + vec2(0.6, 0.8) * distance),
                0.0,
                1e-4,
            );
        }
    }
}

#[test]
fn the_strongest_knockback_takes_nobody_through_a_wall_one_cell_thick() {
    let text = "[units.leaf]\nmax_knockback = 100\n[[obstacles]]\narea = [60, 0, 61, 200]";
    let roles: Vec<_> =
        (0..40).map(|row| ("leaf", 0, 50.0 + 0.23 * row as f32, 20.0 + row as f32)).collect();
    let mut arena = Arena::new(text, &roles);
    for _ in 0..20 {
        (0..40).for_each(|role| {
            _ = arena.strike(role, vec2(1.0, 0.01 * role as f32), "knockback = 100, launch = 20")
        });
        arena.run(1);
        assert!((0..40).all(|role| (58.0..60.0).contains(&arena.at(role).x)));
    }
}

#[test]
fn a_launched_unit_follows_a_parabola_and_cannot_act_until_it_lands() {
    let mut arena =
        Arena::new("gravity = 10", &[("spearman", 0, 50.0, 50.0), ("dummy", 1, 51.5, 50.0)]);
    arena.run(1).strike(0, Vec2::X, "launch = 9.8");
    for tick in 1..20 {
        let (unit, seconds) = (arena.run(1).unit(0), 0.1 * tick as f32);
        assert_near(unit.z, 9.8 * seconds - 5.0 * seconds * seconds, 1e-3);
        assert_eq!((unit.activity, arena.hits(1).len()), (Activity::AIRBORNE, 1));
    }
    assert_eq!(arena.run(1).unit(0).z, 0.0);
    assert_eq!(arena.run(4).hits(1).len(), 2);
}

#[test]
fn only_the_latest_thirty_two_doses_count() {
    let mut arena = Arena::new("", &[("dummy", 0, 50.0, 50.0)]);
    for rate in [100, 100, 100].into_iter().chain([10; 32]) {
        arena.strike(0, Vec2::X, &format!("over_time = {{ fire = {rate}, seconds = 1 }}"));
    }
    assert_eq!(arena.run(20).lost(0), 320.0);
}

#[test]
fn a_unit_whose_health_a_game_takes_dies() {
    let mut arena = Arena::new("", &[("dummy", 0, 50.0, 50.0)]);
    arena.battle.runner_mut().world_mut().insert(arena.ids[0], Health(0.0)).unwrap();
    assert!(arena.run(1).is_dead(0) && arena.battle.deaths() == 1);
}
