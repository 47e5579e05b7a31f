//! Network matches in real windows.

use tempfile::NamedTempFile;

use super::*;

/// A game in a match, and its output on standard error.
struct Machine {
    session: XSession,
    notes: NamedTempFile,
}

impl Machine {
    fn open(arguments: &str) -> Self {
        let (mut game, notes) = (windowed(arguments), NamedTempFile::new().unwrap());
        game.args(["--key", "k", "--timeout", "60"]).stderr(notes.reopen().unwrap());
        Self { session: XSession::open(game, FIELD, SIZE), notes }
    }

    /// Waits for some words, and gives the one after them.
    fn wait_for_note(&self, words: &str) -> String {
        wait_for(words, || {
            let notes = fs::read_to_string(&self.notes).unwrap();
            Some(notes.split_once(words)?.1.split([' ', '\n']).next()?.to_owned())
        })
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn two_windows_pass_through_the_lobby_and_end_on_one_hash_with_an_order_carried_out() {
    let mut host = Machine::open(&format!("host {SCENARIO} --port 0 --name Ann"));
    let address = host.wait_for_note("listening on ");
    let mut guest = Machine::open(&format!("join {address} --name Bob --corrupt-at 5"));
    // They change places, so the guest has an army that it did not start with.
    host.session.input("key v");
    guest.wait_for_note("slot 0, team 0: free");
    guest.session.input("key 0 Return");
    host.wait_for_note("slot 0, team 0: Bob, ready");
    host.session.input("key 1");
    guest.wait_for_note("slot 1, team 1: Ann");
    assert_eq!(host.session.save().runner().tick(), 0);
    host.session.input("key Return");
    guest.wait_for_note("back in step");

    let (before, goal) = (positions(&host.session.save(), 0), vec2(20.0, 10.0));
    host.session.drag(EAST);
    host.session.right_click(vec2(100.0, 20.0));
    guest.session.drag(WEST);
    guest.session.right_click(goal);
    host.session.assert_march(&before, &within(&before, WEST), goal);
    guest.session.input("key space");
    host.wait_for_note("Bob has paused");
    guest.session.until_tick(host.session.save().runner().tick());

    let hosted = host.session.close();
    // The guest's window is still open.
    guest.wait_for_note("To carry on");
    let mut kept = guest.session.saved("throng-match-1.save");
    assert_eq!(hosted["hash"], kept.runner_mut().hash().unwrap().to_string());
    assert_eq!(hosted["hash"], guest.session.json("replay throng-match-1.replay")["hash"]);
    assert_eq!(hosted["tick"], guest.session.save().runner().tick());
    guest.session.input("key ctrl+q");
    let joined: Value = serde_json::from_str(&guest.session.output_with(1)).unwrap();
    assert_eq!((&joined["hash"], &joined["resyncs"]), (&hosted["hash"], &1.into()));
    assert_eq!((&joined["ending"], &joined["slot"]), (&"host_gone".into(), &0.into()));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_host_begins_without_the_rest_and_its_window_outlasts_the_match() {
    let mut host = Machine::open(&format!("host {SCENARIO} --port 0 --ticks 9"));
    host.session.input("key b");
    host.wait_for_note("Resyncs: 0");
    host.session.input("key period F9");
    assert_eq!(host.session.save().runner().tick(), 9);
    assert_eq!(host.session.close()["ending"], "finished");
}
