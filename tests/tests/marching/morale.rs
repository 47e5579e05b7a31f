//! Regiments that waver, rout and rally.

use throng_battle::orders::{Action, Selection};
use throng_battle::rules::{Damage, Formation};
use throng_battle::{Event, Hits, MoraleState, Outcome, Team};
use throng_math::Vec2;

use crate::plain::{FRAMES, Plain, each, mean};

const LEVY: &str = "units.levy = { extends = 'man', morale = {} }\nunits.chief = { extends = 'levy', morale.leader = true }\n";
const ALONE: &str = "{ unit = 'levy', team = 0, count = 100, area = <94, 94, 106, 106>, facing = <@1, 0>, regiment = 1 },";

fn states(plain: &Plain) -> Vec<MoraleState> {
    let state = |event: &Event| {
        if let Event::Morale { team: Team(0), state, .. } = *event { Some(state) } else { None }
    };
    plain.events.iter().filter_map(state).collect()
}

/// That of the first regiment.
fn morale(plain: &Plain) -> f32 {
    let mut all = Vec::new();
    plain.battle.for_each_regiment(|it| all.push(it.morale));
    all[0].unwrap()
}

fn kill(plain: &mut Plain, kind: &str, count: usize) {
    for unit in &plain.units(0, kind)[..count] {
        plain.battle.runner().world().resource_mut::<Hits>().strike(
            None,
            unit.id,
            Vec2::ZERO,
            Damage::normal(1e6),
        );
    }
}

fn with(more: &str) -> Plain {
    Plain::new(FRAMES[0], &format!("stalemate = 0\n{LEVY}armies = [{ALONE}{more}]"))
}

#[test]
fn morale_settles_at_its_nerve_less_its_losses_and_with_its_leader_and_neighbours() {
    let mut plain = with("");
    kill(plain.run(2), "levy", 20);
    assert!((morale(plain.run(60)) - (1.0 - 1.5 * 0.2)).abs() < 0.01, "{}", morale(&plain));

    let mut plain =
        with("{ unit = 'chief', team = 0, count = 1, area = <90, 100, 90, 100>, regiment = 1 }");
    assert!((morale(plain.run(30)) - 1.25).abs() < 0.01, "{}", morale(&plain));
    kill(&mut plain, "chief", 1);
    assert!(
        morale(plain.run(6)) < 0.85 && (morale(plain.run(60)) - 0.985).abs() < 0.01,
        "{}",
        morale(&plain)
    );

    let mut plain = with("{ unit = 'man', team = 0, count = 100, area = <94, 110, 106, 122> }");
    assert!((morale(plain.run(30)) - (1.0 + 0.25 * 0.6)).abs() < 0.01, "{}", morale(&plain));
}

#[test]
fn running_tires_a_regiment_and_rest_restores_it() {
    let mut plain = Plain::new(
        FRAMES[0],
        &format!("units.levy = {{ speed = 4, morale = {{}} }}\narmies = [{ALONE}]"),
    );
    plain.give(Selection::all(), Action::Patrol(Vec2::splat(10.0))).run(200);
    let tired = morale(&plain);
    assert!((0.69..0.8).contains(&tired), "{tired}");
    assert!(morale(plain.give(Selection::all(), Action::Hold).run(260)) > 0.99);
}

#[test]
fn sudden_losses_rout_a_regiment_which_takes_no_orders_and_then_rallies() {
    let mut plain = with("{ unit = 'porter', team = 0, count = 1, area = <10, 10, 10, 10> }");
    kill(plain.run(2), "levy", 40);
    plain.within(6, |it| it.units(0, "levy").iter().all(|unit| unit.is_routing));
    plain.give(Selection::all().only("levy"), Action::Hold).run(10);
    assert!(mean(&plain.places("levy")).x < 80.0, "it runs from where it faced");
    plain.within(60, |it| it.units(0, "levy").iter().all(|unit| !unit.is_routing));
    assert_eq!(states(&plain).last_chunk(), Some(&[MoraleState::Routing, MoraleState::Steady]));
    plain.give(Selection::all().only("levy"), Action::Move(Vec2::splat(100.0), Formation::Block));
    plain.within(60, |it| mean(&it.places("levy")).distance(Vec2::splat(100.0)) < 1.0);
}

#[test]
fn a_rout_keeps_to_one_way_and_breaks_out_of_a_corner() {
    let text = format!(
        "{LEVY}armies = [
            {{ unit = 'levy', team = 0, count = 200, area = <25, 20, 45, 50>, facing = <@-1, 0> }},
            {{ unit = 'man', team = 1, count = 400, area = <60, 20, 80, 55>, goal = 'enemy' }},
        ]"
    );
    each(&text, |plain| {
        plain.within(40, |it| states(it).contains(&MoraleState::Routing));
        let routers = plain.places("").len();
        let left = plain.run(70).places("").len();
        assert!(2 * left > routers, "{left} of {routers}");
    });
}

#[test]
fn the_first_men_of_a_large_rout_do_not_stop_in_the_way_of_the_rest() {
    let text = format!(
        "map = {{ size = [300, 200], cell = 2.0 }}\n{LEVY}armies = [
            {{ unit = 'levy', team = 0, count = 4000, area = [400, 160, 480, 240], facing = 0, regiment = 1 }},
            {{ unit = 'porter', team = 0, count = 1, area = [10, 10, 10, 10] }},
        ]"
    );
    let mut plain = Plain::new(FRAMES[0], &text);
    kill(plain.run(2), "levy", 2100);
    plain.within(6, |it| states(it).contains(&MoraleState::Routing));
    let (before, after) = (mean(&plain.places("levy")), mean(&plain.run(40).places("levy")));
    assert!(before.distance(after) > 0.7 * 3.0 * 40.0, "from {before} to {after}");
    // With a refuge as near as a small regiment's, it would stand after 90 m.
    let end = mean(&plain.run(30).places("levy"));
    assert!(before.distance(end) > 115.0, "from {before} to {end}");
}

#[test]
fn a_rout_shakes_its_neighbours() {
    let mut plain = with("{ unit = 'chief', team = 0, count = 100, area = <94, 110, 106, 122> }");
    let before = morale(plain.run(20));
    kill(&mut plain, "chief", 65);
    assert!(morale(plain.run(7)) < before - 0.35, "{before} and {}", morale(&plain));
}

#[test]
fn a_regiment_breaks_soonest_from_the_rear_then_from_the_flank_and_a_ring_has_neither() {
    // With no enemy before it, it would turn to face the others.
    const PINNING: &str =
        "{ unit = 'man', team = 1, count = 40, area = <112, 94, 117, 106>, goal = 'enemy' },";
    let dead_in = |seed, frame, formation: &str, from: &str| {
        let own = ALONE.replace("regiment = 1", formation);
        let text = format!(
            "seed = {seed}\n{LEVY}armies = [{own} {PINNING} {{ unit = 'man', team = 1, count = 100, area = <{from}>, goal = 'enemy' }}]"
        );
        let mut plain = Plain::new(frame, &text);
        plain.within(90, |it| states(it).contains(&MoraleState::Routing));
        100 - plain.places("").len()
    };
    // The dead vary from seed to seed by about as much as the rear differs from the flank.
    let dead_at_rout = |frame, formation: &str, from: &str| -> usize {
        (0..6).map(|seed| dead_in(seed, frame, formation, from)).sum()
    };
    for frame in FRAMES {
        let [front, flank, rear] = ["140, 95, 154, 105", "95, 140, 105, 154", "46, 95, 60, 105"]
            .map(|from| dead_at_rout(frame, "goal = <100, 100>, formation = 'block'", from));
        let ring = dead_at_rout(frame, "goal = <100, 100>, formation = 'ring'", "46, 95, 60, 105");
        assert!(rear < flank && flank < front && ring > flank, "{front} {flank} {rear} {ring}");
    }
}

#[test]
fn a_charge_costs_morale_beyond_its_damage() {
    let after = |charge: &str| {
        let horse = format!(
            "units.horse = {{ extends = 'tough', radius = 0.6, speed = 8, attack.damage = 0.1, {charge} }}"
        );
        let armies = format!(
            "armies = [{ALONE} {{ unit = 'horse', team = 1, count = 8, area = <150, 94, 152, 106>, goal = 'enemy' }}]"
        );
        morale(Plain::new(FRAMES[2], &format!("{LEVY}{horse}\n{armies}")).run(10))
    };
    let (charged, walked) = (after("charge = { damage = 0.1 }"), after("sight = 10"));
    assert!(charged < walked - 0.08, "{charged} and {walked}");
}

#[test]
fn an_army_that_all_runs_has_lost_and_most_of_it_lives() {
    let text = format!(
        "{LEVY}armies = [{ALONE} {{ unit = 'man', team = 1, count = 200, area = <50, 90, 65, 110>, goal = 'enemy' }}]"
    );
    each(&text, |plain| {
        plain.within(60, |it| it.battle.outcome().is_some());
        assert_eq!(plain.battle.outcome(), Some(Outcome::Victory(Team(1))));
        assert!(plain.places("").len() > 50 && mean(&plain.places("")).x > 130.0);
        assert_eq!(states(plain).last(), Some(&MoraleState::Shattered));
    });
}

#[test]
fn a_script_and_a_trigger_hear_of_a_rout() {
    let logic = "scripts = [{ text = 'fn on_morale(event) { say(event.state); }' }]
        triggers = [{ event = { node = 'routed', team = 0 }, actions = [{ node = 'say', text = 'run' }] }]";
    let mut plain = Plain::new(FRAMES[0], &format!("{LEVY}{logic}\narmies = [{ALONE}]"));
    kill(plain.run(2), "levy", 45);
    let said = |event: &Event| {
        if let Event::Said { text, .. } = event { Some(text.clone()) } else { None }
    };
    let said = Vec::from_iter(plain.run(6).events.iter().filter_map(said));
    assert_eq!(said[said.len() - 2..], ["routing", "run"]);
}
