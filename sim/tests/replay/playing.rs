//! Stepping and seeking.

use throng_sim::Runner;
use throng_sim::replay::{Playback, ReplayError};

use crate::game::{Pot, RULES, game, game_with, submit};
use crate::layout::{file, sample, states};
use crate::open;

#[test]
fn a_seek_from_any_tick_to_any_other_gives_the_state_of_a_plain_run() {
    let (file, states) = (file(&sample()), states(12));
    let (mut runner, mut playback) = (game(), Playback::new(open(&file).unwrap(), RULES));
    let landings = [0, 1, 2, 3, 4, 5, 6, 9, 9, 9, 10, 11, 12, 12];
    for from in 0..14 {
        // The next tick is left alone, readied, or partly run.
        for (to, stages) in (0..14).flat_map(|to| [(to, None), (to, Some(0)), (to, Some(8))]) {
            playback.seek(&mut runner, from, &mut ()).unwrap();
            if let Some(stages) = stages
                && playback.before_tick(&mut runner).unwrap()
            {
                (0..stages).for_each(|_| assert_eq!(runner.step_stage(&mut ()).unwrap(), None));
            }
            let reached = playback.seek(&mut runner, to, &mut ()).unwrap();
            assert_eq!(reached, landings[to as usize]);
            assert_eq!(runner.hash().unwrap(), states[reached as usize].0, "{from} to {to}");
        }
    }
}

#[test]
fn a_differing_hash_names_its_tick_and_a_seek_recovers() {
    let (file, states) = (file(&sample()), states(12));
    let (mut runner, mut playback) = (game(), Playback::new(open(&file).unwrap(), RULES));
    playback.seek(&mut runner, 1, &mut ()).unwrap();
    runner.world_mut().resource_mut::<Pot>().0 += 1;
    let error = playback.step(&mut runner, &mut ()).unwrap_err();
    assert!(
        matches!(error, ReplayError::Differs { tick: 2, recorded, .. } if recorded == states[2].0)
    );
    playback.seek(&mut runner, 3, &mut ()).unwrap();
    assert_eq!(runner.hash().unwrap(), states[3].0);
}

#[test]
fn under_other_rules_the_game_goes_on_from_each_snapshot() {
    let (file, states) = (file(&sample()), states(12));
    let mut playback = Playback::new(open(&file).unwrap(), RULES + 1);
    assert!(!playback.checks_hashes());
    let expected = |tick: u64| {
        let start = [9, 4, 0].into_iter().find(|&start| start <= tick).unwrap();
        let mut runner: Runner = game_with(33);
        runner.restore(&states[start as usize].1).unwrap();
        for _ in start..tick {
            submit(&mut runner);
            runner.step(&mut ()).unwrap();
        }
        runner.hash().unwrap()
    };
    let mut runner = game_with(33);
    while playback.step(&mut runner, &mut ()).unwrap() {
        assert_eq!(runner.hash().unwrap(), expected(runner.tick()));
    }
    assert_eq!(runner.tick(), 12);
    assert_ne!(runner.hash().unwrap(), states[12].0);
}
