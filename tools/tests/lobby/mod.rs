//! Network matches in real windows.

use tempfile::NamedTempFile;

use super::*;

/// A game in a match, and what it has said on standard error.
struct Machine {
    desk: Desk,
    notes: NamedTempFile,
}

impl Machine {
    fn open(arguments: &str) -> Self {
        let (mut game, notes) = (windowed(arguments), NamedTempFile::new().unwrap());
        game.args(["--key", "k", "--timeout", "60"]).stderr(notes.reopen().unwrap());
        Self { desk: Desk::open(game, FIELD, SIZE), notes }
    }

    /// Waits for some words, and gives the one after them.
    fn hear(&self, words: &str) -> String {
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
    let address = host.hear("listening on ");
    let mut guest = Machine::open(&format!("join {address} --name Bob --corrupt-at 5"));
    // They change places, so the guest has an army that it did not start with.
    host.desk.input("key v");
    guest.hear("slot 0, team 0: free");
    guest.desk.input("key 0 Return");
    host.hear("slot 0, team 0: Bob, ready");
    host.desk.input("key 1");
    guest.hear("slot 1, team 1: Ann");
    assert_eq!(host.desk.save().runner().tick(), 0);
    host.desk.input("key Return");
    guest.hear("back in step");

    let (before, goal) = (places(&host.desk.save(), 0), vec2(20.0, 10.0));
    host.desk.drag(EAST);
    host.desk.right_click(vec2(100.0, 20.0));
    guest.desk.drag(WEST);
    guest.desk.right_click(goal);
    host.desk.see_march(&before, &within(&before, WEST), goal);
    guest.desk.input("key space");
    host.hear("Bob has paused");
    guest.desk.until_tick(host.desk.save().runner().tick());

    let hosted = host.desk.close();
    // The guest's window is still open.
    guest.hear("To carry on");
    let mut kept = guest.desk.saved("throng-match-1.save");
    assert_eq!(hosted["hash"], kept.runner_mut().hash().unwrap().to_string());
    assert_eq!(hosted["hash"], guest.desk.json("replay throng-match-1.replay")["hash"]);
    assert_eq!(hosted["tick"], guest.desk.save().runner().tick());
    guest.desk.input("key ctrl+q");
    let joined: Value = serde_json::from_str(&guest.desk.output_with(1)).unwrap();
    assert_eq!((&joined["hash"], &joined["resyncs"]), (&hosted["hash"], &1.into()));
    assert_eq!((&joined["ending"], &joined["slot"]), (&"host_gone".into(), &0.into()));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_host_begins_without_the_rest_and_its_window_outlasts_the_match() {
    let mut host = Machine::open(&format!("host {SCENARIO} --port 0 --ticks 9"));
    host.desk.input("key b");
    host.hear("Resyncs: 0");
    host.desk.input("key period F9");
    assert_eq!(host.desk.save().runner().tick(), 9);
    assert_eq!(host.desk.close()["ending"], "finished");
}
