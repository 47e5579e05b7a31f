//! Whole battles against Lanchester's laws. Team 0 is the stronger, and its survivors are counted.
//!
//! On a fixed front both sides lose units at a steady rate, so `A - B / k` survive of `A` that are each `k` times as
//! deadly as `B` enemies. When every unit can shoot, each side's losses follow the other's numbers, and
//! `sqrt(A² - B² / k)` survive.

use throng_battle::{Outcome, Team};
use throng_tests::finish;

use crate::field::{army, start};

/// The numbers of the two teams, and how many times as deadly a unit of team 0 is.
const BATTLES: [([u32; 2], f32); 5] =
    [([120, 40], 1.0), ([120, 60], 1.0), ([120, 90], 1.0), ([100, 100], 2.0), ([80, 100], 3.0)];
/// How far the survivors may be from a law, as a share of team 0. The laws are over twice that far apart.
const BOUND: f32 = 0.06;

fn linear_law([own, other]: [u32; 2], edge: f32) -> f32 {
    own as f32 - other as f32 / edge
}

fn square_law([own, other]: [u32; 2], edge: f32) -> f32 {
    ((own * own) as f32 - (other * other) as f32 / edge).sqrt()
}

/// The mean of three battles.
fn survivors(text: &str) -> f32 {
    let fight = |seed: u64| {
        let mut battle = start(&format!("seed = {seed}\ntick_rate = 10\n{text}"));
        finish(&mut battle);
        assert_eq!(battle.outcome(), Some(Outcome::Victory(Team(0))));
        battle.alive()
    };
    (0..3).map(fight).sum::<u64>() as f32 / 3.0
}

/// `scenario` makes the text of a battle.
fn check(law: fn([u32; 2], f32) -> f32, scenario: impl Fn([u32; 2], f32) -> String) {
    let results = BATTLES.map(|(counts, edge)| {
        let (found, expected) = (survivors(&scenario(counts, edge)), law(counts, edge));
        println!("{counts:?} at {edge}: {found:.1} survive, and the law gives {expected:.1}");
        (found - expected).abs() <= BOUND * counts[0] as f32
    });
    assert_eq!(results, [true; 5]);
}

#[test]
fn melee_on_a_fixed_front_follows_the_linear_law() {
    check(linear_law, |[own, other], edge| {
        let weapon =
            |damage: f32| format!("attack = {{ range = 0.3, damage = {damage}, cooldown = 0.3 }}");
        [
            format!(
                "[map]\nsize = [100, 6]\n[units.red]\n{}\n[units.blue]\n{}\n",
                weapon(5.0 * edge),
                weapon(5.0)
            ),
            army("red", 0, own, [20.0, 0.0, 48.0, 6.0], "'enemy'"),
            army("blue", 1, other, [52.0, 0.0, 80.0, 6.0], "'enemy'"),
        ]
        .concat()
    });
}

#[test]
fn massed_fire_follows_the_square_law() {
    check(square_law, |[own, other], edge| {
        let weapon = |damage: f32| {
            format!(
                "attack = {{ range = 80, damage = {damage}, cooldown = 1, projectile = 'arrow' }}"
            )
        };
        [
            "projectiles.arrow.speed = 60\n[map]\nsize = [70, 30]\n".to_owned(),
            format!("[units.red]\n{}\n[units.blue]\n{}\n", weapon(2.5 * edge), weapon(2.5)),
            army("red", 0, own, [5.0, 7.0, 20.0, 23.0], ""),
            army("blue", 1, other, [45.0, 7.0, 60.0, 23.0], ""),
        ]
        .concat()
    });
}
