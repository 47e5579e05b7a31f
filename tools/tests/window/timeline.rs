//! Recordings and replays in real windows.

use throng_battle::{RULES_VERSION, Scenario};
use throng_sim::replay::Recorder;

use super::*;

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_recording_holds_the_players_orders_up_to_a_quick_load() {
    let (mut session, goal) = (open(FIELD, "--ticks 3 --record a.replay"), vec2(100.0, 20.0));
    let before = positions(&session.save(), 0);
    session.input("key 2 equal equal");
    session.right_click(goal);
    session.assert_march(&before, &within(&before, EAST), goal);
    session.input("key space");
    let mut last = session.save();
    session.input("key F9 space");
    wait_for("the recording to end", || {
        (session.json("check a.replay")["cut_short"] == false).then_some(())
    });
    session.until_tick(last.runner().tick() + 3);
    session.close();

    let played = session.json("replay a.replay");
    assert_eq!(played["hash"], last.runner_mut().hash().unwrap().to_string());
    assert_eq!((&played["first_tick"], &played["snapshots"]), (&0.into(), &vec![0].into()));
    assert_eq!((&played["hashes_checked"], &played["cut_short"]), (&true.into(), &false.into()));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn keys_and_the_timeline_seek_to_the_states_that_were_recorded() {
    let (folder, battle) = (tempfile::tempdir().unwrap(), "run skirmish --units 40 --ticks");
    json_in(folder.path(), &format!("{battle} 1200 --record a.replay"));
    let mut game = windowed("view --paused --tick 1000 --team 0");
    game.arg(folder.path().join("a.replay")).args(["--save", SAVE]);
    let mut session = XSession::open(game, "", SIZE);
    for (input, tick) in [
        ("key Tab g", 1000),
        ("key bracketleft bracketleft", 700),
        ("key comma", 699),
        ("key End bracketright", 1200),
        ("key Home bracketright", 150),
        ("mousemove 320 374 click 1", 600),
    ] {
        session.input(input);
        let (mut seen, run) = (session.save(), session.json(&format!("{battle} {tick}")));
        assert_eq!(seen.runner().tick(), tick, "{input}");
        assert_eq!(run["hash"], seen.runner_mut().hash().unwrap().to_string(), "{input}");
    }
    // A seek arrives with no save to hurry it, and the replay stops at its end.
    session.input("key End comma comma space");
    let is_gold = |&&[red, green, blue]: &&[u8; 3]| [red, green, blue] == [255, 214, 120];
    wait_for("the bar to fill", || {
        session.pixels()[374 * 640 + 390..][..5].iter().find(is_gold).map(drop)
    });
    session.until_tick(1200);
    assert_eq!(session.close()["tick"], 1200);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_replay_pauses_at_a_hash_that_differs_and_can_be_played_on() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut recorder = Recorder::new(file.reopen().unwrap(), RULES_VERSION).unwrap();
    let mut battle = Battle::new(&Scenario::parse(FIELD, SCENARIO).unwrap(), Simd::OFF).unwrap();
    let (first, runner) = (battle.runner_mut().hash().unwrap(), battle.runner_mut());
    for tick in 1..=9 {
        recorder.before_tick(runner).unwrap();
        let hash = runner.step(&mut ()).unwrap();
        recorder.after_tick(if tick == 4 { first } else { hash }).unwrap();
    }
    recorder.finish().unwrap();

    let mut game = windowed(&format!("view --save {SAVE}"));
    game.arg(file.path());
    let mut session = XSession::open(game, "", SIZE);
    let is_alarm = |&&[red, green, blue]: &&[u8; 3]| red > 220 && green < 140 && blue > 90;
    wait_for("red words", || (session.pixels().iter().filter(is_alarm).count() > 50).then_some(()));
    assert_eq!(session.save().runner().tick(), 4);
    session.input("key space");
    session.until_tick(9);
    session.input("key ctrl+q");
    session.output_with(1);
}
