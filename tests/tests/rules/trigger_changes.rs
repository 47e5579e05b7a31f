//! The nodes of triggers that change hits, effects, types and obstacles.

use throng_battle::{Event, Scenario};
use throng_sim::Time;

use crate::arena::Arena;
use crate::field::start;
use crate::scripts::{PAIR, assert_saves_change_nothing, state};
use crate::triggers::{tally, trigger};

const TYPES: &str = "
    [effects.plated]
    changes = [{ key = 'armour', add = 10 }]
    stacks = 3
    [units.ogre]
    health = 4000
    tags = ['big']
    attack = { range = 2, damage = 70, cooldown = 99 }
    [units.bomb]
    tags = ['cheap']
    attack = { range = 30, projectile = 'shell', damage = 20, cooldown = 99, suicide = true }
    [projectiles.shell]
    [units.mage.abilities]
    bolt = { range = 60, damage = 1, cooldown = 1, automatic = true }
    hex = { range = 60, damage = 1, cooldown = 99, automatic = true }\n";

fn blast_at(seconds: f32) -> String {
    let blast = "{ node = 'blast', at = [50, 50], damage = { normal = 50, radius = 200 } }";
    trigger(&format!("'time', at = {seconds}"), "", blast)
}

fn damages(arena: &Arena, role: usize) -> Vec<f32> {
    arena.hits(role).into_iter().map(|(_, damage)| damage).collect()
}

#[test]
fn the_second_example_in_the_manual_does_what_it_says() {
    let page = include_str!("../../../docs/triggers.md");
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("toml"));
    let (mut battle, mut hits) = (start(&blocks.collect::<String>()), Vec::new());
    while battle.outcome().is_none() {
        battle.step(&mut ());
        for event in battle.events().all() {
            if let Event::Hit { unit, damage, .. } = *event {
                hits.push((battle.runner().tick(), unit.entity, damage));
            }
        }
    }
    assert_eq!(battle.caption(), "11 caught");
    assert!(hits[0].0 > u64::from(10 * Time::DEFAULT_RATE));
    // A thief has 100 health, so a doubled blow takes the 60 that the first blow leaves.
    assert!(hits[0].2 == 40.0 && hits.iter().any(|hit| hit.2 == 60.0), "{hits:?}");
}

#[test]
fn changes_to_a_hit_apply_in_order_within_a_trigger_and_between_triggers() {
    let text = [
        blast_at(0.0),
        trigger(
            "'hitting'",
            "",
            "{ node = 'change_hit', add = 10, factor = 2 }, { node = 'change_hit', add = -20 }",
        ),
        trigger("'hitting', team = 1", "", "{ node = 'change_hit', factor = 0.25 }"),
        trigger(
            "'hitting', only = 'big'",
            "",
            "{ node = 'change_hit', add = -500 }, { node = 'change_hit', add = 3 }",
        ),
    ];
    let roles = [PAIR, &[("ogre", 2, 90.0, 90.0)]].concat();
    let mut arena = Arena::new(&(text.concat() + TYPES), &roles);
    arena.run(1);
    assert_eq!([0, 1, 2].map(|role| damages(&arena, role)), [[100.0], [25.0], [3.0]]);
}

#[test]
fn by_picks_hits_by_the_attacker_even_when_that_is_dead() {
    let text = [
        blast_at(0.0),
        trigger("'hitting', by = 'cheap'", "", "{ node = 'change_hit', factor = 100 }"),
        tally("'hit', by = 'bomb'", "", "bombed"),
        tally("'hit', by = 'ogre'", "", "clubbed"),
        tally("'died', by = 'cheap'", "", "killed"),
    ];
    let roles = [("bomb", 0, 10.0, 10.0), ("dummy", 1, 30.0, 10.0), ("dummy", 0, 150.0, 150.0)];
    let mut arena = Arena::new(&(text.concat() + TYPES), &roles);
    arena.until(|it| it.is_dead(0));
    assert_eq!(arena.unit(1).health, 950.0);
    assert_eq!(damages(arena.run(60), 1), [50.0, 950.0]);
    assert_eq!(["bombed", "clubbed", "killed"].map(|it| state(&arena.battle, it)), ["1", "", "1"]);
}

#[test]
fn effects_and_upgrades_reach_the_events_unit_a_filter_or_a_team() {
    let text = [
        trigger("'hit', team = 0", "", "{ node = 'apply_effect', effect = 'plated' }"),
        tally("'hit'", "{ node = 'effect', effect = 'plated' }", "under one"),
        tally("'hit'", "{ node = 'effect', effect = 'plated', stacks = 2 }", "under two"),
        trigger(
            "'time', at = 0.1",
            "",
            "{ node = 'apply_effect', effect = 'plated', units = { team = 1 } }",
        ),
        trigger(
            "'time', at = 0.2",
            "",
            "{ node = 'upgrade', team = 2, effect = 'plated', only = 'big' }",
        ),
        trigger(
            "'time', at = 0.3",
            "",
            "{ node = 'remove_effect', effect = 'plated', units = {} }",
        ),
        [0.0, 0.1, 0.2, 0.3].map(blast_at).concat(),
    ];
    let roles = [PAIR, &[("ogre", 2, 90.0, 90.0)]].concat();
    let mut arena = Arena::new(&(text.concat() + TYPES), &roles);
    arena.run(4);
    assert_eq!(damages(&arena, 0), [50.0, 40.0, 30.0, 50.0]);
    assert_eq!(damages(&arena, 1), [50.0, 40.0, 40.0, 50.0]);
    assert_eq!(damages(&arena, 2), [50.0, 50.0, 40.0, 40.0]);
    assert_eq!(["under one", "under two"].map(|it| state(&arena.battle, it)), ["4", "1"]);
}

#[test]
fn deployed_units_can_be_given_another_type_and_waves_do_not_count_as_deployed() {
    let wave = "[[armies]]\nunit = 'dummy'\nteam = 1\ncount = 5\narea = [150, 150, 160, 160]\nwaves = { start = 0.1 }\n";
    let text = [
        trigger(
            "'time', at = 0.1",
            "",
            "{ node = 'deploy', unit = 'porter', team = 1, count = 3, area = [90, 90, 95, 95] }",
        ),
        trigger("'deployed', team = 1", "", "{ node = 'change_type', into = 'ogre' }"),
        trigger(
            "'time', at = 0.3",
            "",
            "{ node = 'change_type', into = 'porter', units = { team = 0 } }",
        ),
    ];
    let mut arena = Arena::new(&(text.concat() + TYPES + wave), PAIR);
    assert_saves_change_nothing(&mut arena.battle, 5);
    let mut units = Vec::new();
    arena.battle.for_each_unit(|unit| units.push((unit.team.0, unit.kind.to_owned(), unit.health)));
    let count = |team, kind: &str, health| {
        units.iter().filter(|&unit| *unit == (team, kind.to_owned(), health)).count()
    };
    assert_eq!(
        [count(0, "porter", 100.0), count(1, "ogre", 4000.0), count(1, "dummy", 1000.0)],
        [1, 3, 6]
    );
}

#[test]
fn used_counts_one_ability_or_all() {
    let text = [
        tally("'used'", "", "all"),
        tally("'used', ability = 'hex', only = 'mage'", "", "hexes"),
        tally("'used', team = 1", "", "never"),
    ];
    let roles = [("mage", 0, 10.0, 10.0), ("dummy", 1, 20.0, 10.0)];
    let mut arena = Arena::new(&(text.concat() + TYPES), &roles);
    let uses = 1000.0 - arena.run(50).unit(1).health;
    assert!(uses >= 4.0);
    let counts = ["all", "hexes", "never"].map(|it| state(&arena.battle, it));
    assert_eq!(counts, [&uses.to_string(), "1", ""]);
}

#[test]
fn a_named_obstacle_is_replaced_and_removed_by_its_name() {
    let at = |seconds: f32, action: &str| trigger(&format!("'time', at = {seconds}"), "", action);
    let look = "{ node = 'script', text = '''state.solid = `${state.solid ?? \"\"}${[is_solid([31, 31]), is_solid([41, 41])]}`''' }";
    let text = [
        at(0.0, "{ node = 'add_obstacle', name = 'a \"gate\"', area = [30, 30, 32, 32] }"),
        at(0.1, "{ node = 'remove_obstacle', name = 'another' }"),
        at(0.2, "{ node = 'add_obstacle', name = 'a \"gate\"', area = [40, 40, 42, 42] }"),
        at(0.3, "{ node = 'remove_obstacle', name = 'a \"gate\"' }"),
        trigger("'tick'", "", look),
    ];
    let mut arena = Arena::new(&text.concat(), PAIR);
    assert_eq!(
        state(&arena.run(5).battle, "solid"),
        "[false, false][true, false][true, false][false, true][false, false]"
    );
}

#[test]
fn the_nodes_are_written_out_as_they_were_read() {
    let actions = "{ node = 'change_hit', add = -1e-7, factor = 0.1 }, { node = 'change_type', into = 'mage' },
        { node = 'apply_effect', effect = 'plated', units = { only = 'big' } },
        { node = 'upgrade', team = 3, effect = 'plated' },
        { node = 'add_obstacle', name = 'mud', area = [1, 2, 3, 4], cost = 7 },
        { node = 'order', team = 0, action = 'use', ability = 'hex', to = [1, 1] }";
    let text = format!(
        "map.size = [9, 9]\narmies = [{{ unit = 'ogre', team = 0, count = 1, area = [1, 1, 2, 2] }}]\n{}{TYPES}",
        trigger("'hitting', by = 'big'", "{ node = 'effect', effect = 'plated' }", actions)
    );
    let read = Scenario::parse(&text, "t").unwrap();
    assert_eq!(Scenario::new(read.rules().clone()).unwrap().rules(), read.rules());
}
