//! Each node of a trigger, and what is refused.

use throng_battle::{Battle, Event, InputError, Outcome, Scenario, Simd, Team};
use throng_physics::destruction::read_leaves;

use crate::arena::{Arena, Role};
use crate::field::start;
use crate::scripts::state;

const PAIR: &[Role] = &[("dummy", 0, 10.0, 10.0), ("dummy", 1, 50.0, 10.0)];
const BARE: &str = "map.size = [9, 9]\nunits.a = {}\narmies = [{ unit = 'a', team = 0, count = 1, area = [1, 1, 2, 2] }]\n";

/// Each part is the inside of a node, or of a list of them.
pub fn trigger(event: &str, conditions: &str, actions: &str) -> String {
    format!(
        "[[triggers]]\nevent = {{ node = {event} }}\nconditions = [{conditions}]\nactions = [{actions}]\n"
    )
}

pub fn tally(event: &str, conditions: &str, counter: &str) -> String {
    trigger(event, conditions, &format!("{{ node = 'add', counter = '{counter}' }}"))
}

fn checked(text: &str) -> Result<(), InputError> {
    let scenario = Scenario::parse(text, "t.toml")?;
    scenario.check_names(&Battle::new(&scenario, Simd::OFF)?)
}

fn said(arena: &Arena) -> Vec<(u64, &str)> {
    let all = arena.events.iter();
    all.filter_map(
        |(tick, it)| if let Event::Said { text, .. } = it { Some((*tick, &**text)) } else { None },
    )
    .collect()
}

#[test]
fn the_example_in_the_manual_does_what_it_says() {
    let page = include_str!("../../../docs/triggers.md");
    let mut battle = start(page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap());
    while battle.outcome().is_none() {
        battle.step(&mut ());
        assert_eq!(battle.spawned() == 15, battle.deaths() >= 3);
    }
    assert_eq!(battle.caption(), "11 caught");
}

#[test]
fn the_sample_of_the_format_still_plays_and_can_be_written_out() {
    let read = Scenario::parse(include_str!("../../formats/triggers-1.toml"), "t").unwrap();
    let again = Scenario::new(read.rules().clone()).unwrap();
    assert_eq!(again.rules(), read.rules());
    let mut battle = Battle::new(&again, Simd::OFF).unwrap();
    (0..40).for_each(|_| _ = battle.step(&mut ()));
    assert_eq!(battle.outcome(), Some(Outcome::Victory(Team(7))));
}

#[test]
fn timed_events_come_at_their_ticks_and_no_more_often_than_allowed() {
    let say = |text: &str| format!("{{ node = 'say', text = '{text}' }}");
    let text = [
        trigger("'start'", "", &say("start")),
        trigger("'time', at = 0.4", "", &say("once")),
        trigger("'time', at = 0.2, every = 0.3", "", &say("again")),
        trigger("'tick'", "{ node = 'script', text = 'tick() > 5 // late' }", &say("tick"))
            + "times = 2\n",
    ];
    let mut arena = Arena::new(&text.concat(), PAIR);
    let expected = [
        (0, "start"),
        (2, "again"),
        (4, "once"),
        (5, "again"),
        (6, "tick"),
        (7, "tick"),
        (8, "again"),
    ];
    assert_eq!(said(arena.run(10)), expected);
}

#[test]
fn the_events_of_units_are_counted_as_the_battle_reports_them() {
    let types = "
        [units.brute]
        tags = ['big']
        attack = { range = 3, damage = 40, cooldown = 0.3 }
        [units.imp]
        attack = { range = 3, damage = 1, cooldown = 0.2 }
        [[armies]]
        unit = 'imp'
        team = 1
        count = 2
        area = [11, 9, 13, 11]
        waves = { start = 0.5, every = 2, times = 3 }\n";
    let mut text = tally("'wave', army = 0", "", "wave") + &tally("'wave', army = 1", "", "never");
    for name in ["spawned", "attacked", "hit", "died"] {
        text += &tally(&format!("'{name}', team = 1"), "", name);
        text += &tally(&format!("'{name}', only = 'big'"), "", &format!("big {name}"));
        text +=
            &tally(&format!("'{name}'"), "{ node = 'has', name = 'big' }", &format!("has {name}"));
    }
    text += &tally("'collected'", "", "never");
    let mut arena = Arena::new(&(text + types), &[("brute", 0, 10.0, 10.0)]);
    arena.run(90);
    let count = |name: &str, team: u8| {
        let is_it = |(_, event): &&(u64, Event)| match (name, event) {
            ("spawned", Event::Spawned { unit, .. })
            | ("attacked", Event::Attacked { unit, .. })
            | ("hit", Event::Hit { unit, .. })
            | ("died", Event::Died { unit, .. }) => unit.team == Team(team),
            _ => false,
        };
        arena.events.iter().filter(is_it).count()
    };
    let counter = |name: &str| state(&arena.battle, name).parse().unwrap_or(0);
    for name in ["spawned", "attacked", "hit", "died"] {
        assert!(count(name, 1) >= 6);
        let counted = ["", "big ", "has "].map(|prefix| counter(&format!("{prefix}{name}")));
        assert_eq!(counted, [count(name, 1), count(name, 0), count(name, 0)], "{name}");
    }
    assert_eq!((counter("wave"), counter("never")), (3, 0));
}

#[test]
fn conditions_follow_their_truth_tables() {
    let [yes, no] = ["{ node = 'chance', share = 1 }", "{ node = 'chance', share = 0 }"];
    let of =
        |node: &str, inner: &[&str]| format!("{{ node = '{node}', of = [{}] }}", inner.join(", "));
    let mut cases = vec![
        ("{ node = 'count', at_least = 2, at_most = 2 }".to_owned(), true),
        ("{ node = 'count', units = { team = 1 }, at_least = 2 }".to_owned(), false),
        ("{ node = 'count', units = { near = [9, 9], radius = 3 }, at_most = 1 }".to_owned(), true),
        ("{ node = 'count', units = { region = [0, 0, 99, 99] }, at_most = 1 }".to_owned(), false),
        ("{ node = 'counter', counter = 'debt', at_least = -4, at_most = -4 }".to_owned(), true),
        ("{ node = 'counter', counter = 'unset', at_least = 1 }".to_owned(), false),
        (of("all", &[yes; 64]), true),
        (vec![yes; 64].join(", "), true),
        (format!("{yes}, {no}"), false),
        ((1..8).fold(yes.to_owned(), |inner, _| of("none", &[&inner])), false),
    ];
    for inner in [&[][..], &[yes], &[no], &[yes, no], &[no, no, yes], &[yes, yes, yes]] {
        let any = inner.contains(&yes);
        let truths = [("all", !inner.contains(&no)), ("any", any), ("none", !any)];
        cases.extend(truths.map(|(node, holds)| (of(node, inner), holds)));
    }
    let mut text = trigger("'start'", "", "{ node = 'set', counter = 'debt', amount = -4 }");
    text += &tally("'tick'", "{ node = 'chance', share = 0.25 }", "lucky");
    text.extend(cases.iter().zip(0..).map(|((it, _), at)| tally("'start'", it, &format!("c{at}"))));
    let mut arena = Arena::new(&text, PAIR);
    arena.run(400);
    for (at, (condition, holds)) in cases.iter().enumerate() {
        assert_eq!(state(&arena.battle, &format!("c{at}")) == "1", *holds, "{condition}");
    }
    // Four standard deviations from 100.
    assert!((65..=135).contains(&state(&arena.battle, "lucky").parse().unwrap()));
}

#[test]
fn actions_reach_the_battle_and_their_text_stays_text() {
    let odd = r#"\"); win(3); // { = } \\ ` é"#;
    let first = format!(
        "{{ node = 'script', text = 'let a = 6; state.n = a * 7;' }},
         {{ node = 'say', text = \"{{n}} and {{none}}: {{\" }},
         {{ node = 'deploy', unit = \"{odd}\", team = 1, count = 1, area = [90, 90, 90, 90] }},
         {{ node = 'order', team = 0, action = 'move', to = [10, 16] }},
         {{ node = 'blast', at = [50, 10], damage = {{ normal = 5, radius = 2 }} }},
         {{ node = 'fire', target = 'kill', at = [150, 150], field = {{ node = 'radial_falloff', centre = [0, 0, 0], radius = 9 }} }}"
    );
    let text = [
        format!("[units.\"{odd}\"]\n[structures.hut]\nsolids = [{{ size = [2, 2, 2] }}]\n"),
        "[[placements]]\nstructure = 'hut'\nat = [150, 150]\n".to_owned(),
        trigger("'time', at = 0.2", "", &first),
        trigger("'hit'", "", "{ node = 'hurt', damage = 30 }") + "times = 1\n",
        trigger("'hit'", "", "{ node = 'blast', damage = { ice = 200, radius = 1 } }")
            + "times = 1\n",
        trigger("'time', at = 6", "", "{ node = 'draw' }"),
    ];
    let mut arena = Arena::new(&text.concat(), PAIR);
    let leaves = |arena: &Arena| {
        let mut count = 0;
        read_leaves(arena.battle.runner().world(), |_| count += 1);
        count
    };
    assert!(leaves(arena.run(2)) > 0);
    assert_eq!(arena.until(|it| it.battle.outcome().is_some()), 60);
    assert_eq!(arena.battle.outcome(), Some(Outcome::Draw));
    assert_eq!(said(&arena), [(2, "42 and 0: {")]);
    assert_eq!((arena.battle.alive(), arena.unit(1).health, leaves(&arena)), (3, 765.0, 0));
    assert!(arena.at(0).y > 14.0);
}

#[test]
fn has_takes_any_name_that_a_script_can_use() {
    let declared = "units.b.tags = ['big']\nflags.seen = {}\ntags.shown.channel = 'local'\n";
    let asking = |name: &str| {
        let has = format!("{{ node = 'has', name = '{name}' }}");
        checked(&format!("{BARE}{declared}{}", trigger("'hit'", &has, "")))
    };
    for name in ["big", "seen", "battle::Health"] {
        asking(name).unwrap();
    }
    assert!(asking("shown").unwrap_err().cause().contains("`sim` channel"));
}

#[test]
fn a_bad_trigger_is_refused_at_its_line() {
    let deep = (0..9).fold(String::new(), |inner, _| format!("{{ node = 'any', of = [{inner}] }}"));
    for (event, conditions, actions, line, words) in [
        ("'dead'", "", "", 5, "died"),
        ("'died', only = 'b'", "", "", 5, "unknown unit or tag `b`"),
        ("'tick', at = 1", "", "", 5, "`triggers.event.at`"),
        ("'time'", "", "", 5, "at`"),
        ("'tick'", "3", "", 6, "a table with the name of a `node`"),
        ("'tick'", "{ node = 'count' }", "", 6, "needs `at_least`, `at_most` or both"),
        ("'tick'", "{ node = 'count', at_least = 2, at_most = 1 }", "", 6, "must not be below"),
        (
            "'tick'",
            "{ node = 'any', of = [{ node = 'has', name = 'x' }] }",
            "",
            6,
            "this event has none",
        ),
        ("'tick'", &deep, "", 6, "too many other conditions"),
        ("'tick'", "", "{ node = 'hurt', damage = 1 }", 7, "this event has none"),
        ("'hit'", "{ node = 'none', of = [{ node = 'has', name = 'x' }] }", "", 4, "is named `x`"),
        ("'tick'", "", "{ node = 'fire', target = 'kill', field = 1 }", 7, "no [[placements]]"),
        ("'hit'", "", "{ node = 'change_hit', factor = 2 }", 7, "must be `hitting`"),
        ("'tick'", "", "{ node = 'change_type', into = 'a' }", 7, "this event has none"),
        ("'hit'", "", "{ node = 'change_type', into = 'b' }", 7, "unknown unit `b`"),
        ("'hit'", "", "{ node = 'apply_effect', effect = 'x' }", 7, "unknown effect `x`"),
        ("'hit'", "{ node = 'effect', effect = 'x' }", "", 6, "unknown effect `x`"),
        ("'used', ability = 'x'", "", "", 5, "unknown ability `x`"),
        ("'died', by = 'x'", "", "", 5, "unknown unit or tag `x`"),
        ("'tick'", "", "{ node = 'add_obstacle', area = [0, 0, 1, 1] }", 7, "name`"),
        ("'hit'", "", "{ node = 'blast', damage = 1 }", 7, "needs a `radius`"),
        (
            "'hit'",
            "",
            "{ node = 'order', tick = 1, team = 0, action = 'stop' }",
            7,
            "`triggers.actions.tick`",
        ),
        ("'hit'", "", "{ node = 'order', team = 0, action = 'move' }", 7, "to`"),
        ("'hit'", "", "{ node = 'script', text = \"\\n\\nnope()\" }", 4, "unknown function `nope`"),
    ] {
        let text = BARE.to_owned() + &trigger(event, conditions, actions);
        let error = checked(&text).err().unwrap_or_else(|| panic!("{text}"));
        assert!(error.line() == Some(line) && error.cause().contains(words), "{error}\n{text}");
    }

    let endless = trigger("'start'", "", "{ node = 'script', text = 'loop {}' }");
    let mut battle =
        start(&format!("script_steps = 1000\n{BARE}{}{endless}", trigger("'tick'", "", "")));
    battle.step(&mut ());
    assert_eq!(battle.script_failure().unwrap().line(), Some(9));
}
