//! A battle waits for the armies that its triggers and scripts will deploy, and for no others.

use throng_battle::{Battle, Event, Outcome, Simd, Team};
use throng_sim::Snapshot;

use crate::arena::Arena;
use crate::scripts::state;

/// Team 1's only unit dies in tick 9.
const TYPES: &str = "[units.mayfly]\nlifespan = 1\ntags = ['brief']
    [flags.Seen]\n[units.clerk]\nfragments = { Mark = { n = 0 } }\n";
const DEPLOY: &str =
    "{ node = 'deploy', unit = 'mayfly', team = 1, count = 3, area = [90, 90, 99, 99] }";
const CALL: &str = "deploy(#{ unit: `mayfly`, team: 1, count: 3, area: [90, 90, 99, 99] })";
const COUNT_IN_FIELD: &str =
    "let unit = query(`Mark`)[0]; unit.set(`Mark.n`, unit.get(`Mark.n`) + 1);";
const WON: Outcome = Outcome::Victory(Team(0));

fn arena(text: &str) -> Arena {
    Arena::new(&format!("{text}\n{TYPES}"), &[("clerk", 0, 9.0, 9.0), ("mayfly", 1, 50.0, 50.0)])
}

fn trigger(event: &str, more: &str, action: &str) -> String {
    format!("[[triggers]]\nevent = {{ node = {event} }}\nactions = [{action}]\n{more}\n")
}

fn script(body: &str) -> String {
    format!("[[scripts]]\ntext = 'fn on_tick() {{ {body} }}'\n")
}

/// The outcome, the last tick, and the units that came late.
fn end(text: &str) -> (Outcome, u64, u64) {
    let mut arena = arena(text);
    let tick = arena.until(|it| it.battle.outcome().is_some());
    (arena.battle.outcome().unwrap(), tick, arena.battle.spawned() - 2)
}

#[test]
fn a_team_with_an_army_to_come_has_not_lost() {
    let (_, lifespan, _) = end("");
    let spawn =
        "{ node = 'order', team = 1, action = 'spawn', unit = 'mayfly', count = 3, to = [90, 90] }";
    let wave = "[[armies]]\nunit = 'porter'\nteam = 0\ncount = 0\narea = [0, 0, 9, 9]\nwaves = { start = 200 }\n";
    let alarm = trigger("'time', at = 200", "", "{ node = 'set', counter = 'alarm' }");
    let answer = "conditions = [{ node = 'counter', counter = 'alarm', at_least = 1 }]\ntimes = 1";
    // Each is past the time of a stalemate too.
    for (text, delay) in [
        (trigger("'time', at = 200", "", DEPLOY), 0),
        (trigger("'time', at = 200, every = 1", "times = 1", DEPLOY), 0),
        (trigger("'time', at = 200", "[[teams]]\nteam = 1\nmay_spawn = 3", spawn), 0),
        (trigger("'wave'", wave, DEPLOY), 1),
        (alarm + &trigger("'tick'", answer, DEPLOY), 0),
        (script(&format!("if tick() == ticks(200) {{ {CALL} }}")), 0),
        (
            script(&format!(
                "state.left = (state.left ?? 2001) - 1; if state.left == 0 {{ {CALL} }}"
            )),
            0,
        ),
        (script(&format!("{COUNT_IN_FIELD} if unit.get(`Mark.n`) == 2001.0 {{ {CALL} }}")), 0),
    ] {
        assert_eq!(end(&text), (WON, 2000 + delay + lifespan, 3), "{text}");
    }
    let twice = trigger("'time', at = 30, every = 100", "times = 2", DEPLOY);
    assert_eq!(end(&twice), (WON, 1300 + lifespan, 6));
}

#[test]
fn an_army_that_will_never_come_or_is_the_winners_own_puts_nothing_off() {
    let never = "conditions = [{ node = 'count', units = { team = 0 }, at_least = 2 }]";
    for text in [
        trigger("'time', at = 30", never, DEPLOY),
        trigger("'time', at = 30", "", &DEPLOY.replace("team = 1", "team = 0")),
        trigger("'time', at = 30", "", &DEPLOY.replace("count = 3", "count = 0")),
        format!("time_limit = 30\n{}", trigger("'time', at = 30", "", DEPLOY)),
        script(&format!("if tick() == 99 {{ draw() }} else if tick() == 100 {{ {CALL} }}")),
        script(&format!("if tick() == 99 {{ throw 1 }} else if tick() == 100 {{ {CALL} }}")),
        script(&format!("if tick() < 0 {{ {CALL} }}")),
    ] {
        assert_eq!(end(&text), end(""), "{text}");
    }
}

#[test]
fn an_army_that_is_always_foreseen_and_always_refused_is_given_up() {
    let spawn =
        "{ node = 'order', team = 1, action = 'spawn', unit = 'mayfly', count = 3, to = [90, 90] }";
    let (outcome, tick, late) =
        end(&trigger("'time', at = 2, every = 2", "[[teams]]\nteam = 1\nmay_spawn = 1", spawn));
    assert_eq!((outcome, tick, late), (WON, 16 * 20, 0));
}

#[test]
fn a_victory_by_destruction_and_a_stalemate_wait_too() {
    let (_, lifespan, _) = end("");
    let destroy = "last_standing = false\n[[victories]]\nteam = 0\ndestroy = 'brief'\n";
    let order = "[[teams]]\nteam = 1\nmay_spawn = 3
        [[orders]]\ntick = 300\nteam = 1\naction = 'spawn'\nunit = 'mayfly'\ncount = 3\nto = [90, 90]";
    for late in [&trigger("'time', at = 30", "", DEPLOY), order] {
        assert_eq!(end(&format!("{destroy}{late}")), (WON, 300 + lifespan, 3), "{late}");
    }
    let win = trigger("'time', at = 300", "", "{ node = 'win', team = 0 }");
    assert_eq!(end(&format!("last_standing = false\n{win}")), (WON, 3000, 0));
}

#[test]
fn looking_ahead_leaves_no_trace_and_outlasts_a_save() {
    let body = format!(
        "state.n = tick(); caption(tick()); say(tick()); for unit in find(#{{ team: 0 }}) {{ \
        unit.hurt(1); if tick() > 30 {{ unit.set(`battle::Health`, 2); unit.set(`battle::Health.value`, 1); \
        unit.set_flag(`Seen`, true) }} }} if tick() == 40 {{ {CALL} }}"
    );
    let mut arena = arena(&script(&body));
    arena.run(20);
    let said = arena.events.iter().filter(|it| matches!(it.1, Event::Said { .. })).count();
    assert_eq!((said, arena.unit(0).health, arena.battle.spawned()), (20, 80.0, 2));
    assert_eq!([state(&arena.battle, "n"), arena.battle.caption()], ["19", "19"]);
    assert_eq!(arena.battle.runner().world().flag_named(arena.ids[0], "Seen"), Ok(false));

    let save = Snapshot::of(arena.battle.runner().world()).unwrap();
    let (mut resumed, _) = Battle::resume(save, Simd::OFF, |_| {}).unwrap();
    assert_eq!((resumed.outcome(), resumed.deaths()), (None, 1));
    (0..30).for_each(|_| assert_eq!(resumed.step(&mut ()), arena.battle.step(&mut ())));
}
