//! Network matches between real processes, over loopback.

#[path = "../fight/mod.rs"]
mod fight;
#[path = "../support/program.rs"]
mod program;
mod scripts;

use std::io::{BufRead, BufReader, Read};
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::process::{Child, ChildStderr, Stdio};
use std::time::Duration;

use fight::LockstepBattle;
use program::Folder;
use serde_json::{Value, json};
use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::rules::Formation;
use throng_battle::{Battle, Scenario, Simd, Team};
use throng_math::vec2;
use throng_net::{Ending, Event, Game, GuestSocket, Key, Session, Settings};
use throng_physics::destruction::read_leaves;
use throng_sim::{Order, Player};

/// A `host` or a `join` that is under way.
struct Process {
    child: Child,
    errors: BufReader<ChildStderr>,
    stderr: String,
}

impl Process {
    fn start(folder: &Folder, arguments: &str) -> Self {
        Self::start_with(&[], folder, arguments)
    }

    /// As `start`, with these environment variables set.
    fn start_with(set: &[(&str, &str)], folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("{arguments} --key sesame --headless --json"));
        // Seeds of names stay out of the home folder.
        command.env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR")).envs(set.iter().copied());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { errors: BufReader::new(child.stderr.take().unwrap()), child, stderr: String::new() }
    }

    /// A host on any free port, and its address.
    fn host(folder: &Folder, arguments: &str) -> (Self, SocketAddr) {
        let mut host = Self::start(folder, &format!("host {arguments} --port 0"));
        let address = host.until("listening on ").split(' ').next().unwrap().parse().unwrap();
        (host, address)
    }

    /// Waits for a line with these words, and gives what follows them.
    fn until(&mut self, words: &str) -> String {
        loop {
            let start = self.stderr.len();
            assert!(
                self.errors.read_line(&mut self.stderr).unwrap() > 0,
                "no `{words}`: {}",
                self.stderr
            );
            if let Some((_, rest)) = self.stderr[start..].split_once(words) {
                return rest.trim_end().to_owned();
            }
        }
    }

    /// Checks the exit status, and gives the JSON.
    fn finish(&mut self, status: i32) -> Value {
        let mut text = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut text).unwrap();
        self.errors.read_to_string(&mut self.stderr).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{}", self.stderr);
        serde_json::from_str(&text).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
#[ignore = "takes a while"]
fn a_match_of_100_000_survives_a_corruption_a_kill_and_a_taken_port() {
    let (folder, port_holder) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = port_holder.local_addr().unwrap().port();
    let (battle, join) = ("clash --units 100000 --ticks 200", format!("join 127.0.0.1:{port}"));
    let mut host =
        Process::start(&folder, &format!("host {battle} --port {port} --players 3 --timeout 4"));
    assert!(host.until("snapshots go by TCP port ").ends_with("as the usual one is taken"));
    let mut desynced =
        Process::start(&folder, &format!("{join} --name ann --corrupt-at 20 --record ann.replay"));
    let mut victim = Process::start(&folder, &format!("{join} --name bob"));
    let slot = victim.until("playing in slot ");
    let moved = desynced.until("tick 20: moved entity ");
    desynced.until("back in step: the first bad tick was 20, in battle::Position;");
    drop(victim);
    let mut rejoined = Process::start(&folder, &format!("{join} --name bob"));

    let [of_host, of_desynced, of_rejoined] =
        [&mut host, &mut desynced, &mut rejoined].map(|it| it.finish(0));
    let alone = folder.json(&format!("run {battle} --json"));
    assert_eq!(alone["spawned"], 100_000);
    for (json, resyncs) in [(&of_host, 1), (&of_desynced, 1), (&of_rejoined, 0)] {
        assert_eq!([&json["tick"], &json["hash"]], [&json!(200), &alone["hash"]]);
        assert_eq!([&json["resyncs"], &json["ending"]], [&json!(resyncs), &json!("finished")]);
    }
    assert!(slot.starts_with(&format!("{},", of_rejoined["slot"])), "{}", rejoined.stderr);
    assert!(host.stderr.contains("bob is gone: it fell silent"), "{}", host.stderr);
    assert!([&of_desynced, &of_rejoined].iter().all(|json| json["snapshot"]["over_tcp"] == true));

    let report = &of_desynced["reports"][0];
    assert_eq!([&report["tick"], &report["fragments"]], [&json!(20), &json!(["battle::Position"])]);
    let (index, _) = moved.split_once('v').unwrap();
    let is_the_one = |it: &Value| {
        let id = it["entity"].as_u64().unwrap() as u32;
        id.to_string() == index && it["fragment"] == "battle::Position" && it["field"] == "x"
    };
    assert!(report["differences"].as_array().unwrap().iter().any(is_the_one), "{report}");
    // The desynced guest's replay has the host's states, and not its own.
    assert_eq!(folder.json("replay ann.replay --from 150 --json")["hash"], alone["hash"]);
}

#[test]
fn a_guest_that_desyncs_as_the_tower_falls_is_resynced() {
    let mut scenario = Scenario::load("siege").unwrap();
    scenario.scale_to(1000).unwrap();
    let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
    let is_falling = |battle: &Battle| {
        let mut fast = 0;
        read_leaves(battle.runner().world(), |leaf| {
            fast += u32::from(leaf.position().z > 10.0 && leaf.velocity().linear.z < -1.0);
        });
        fast > 10
    };
    let tick = (1..1400).find(|_| (battle.step(&mut ()), is_falling(&battle)).1).expect("it stood");
    // The match goes on until the tower has landed, so the guest has to play the crash itself.
    let (folder, siege) = (Folder::new(), format!("siege --units 1000 --ticks {}", tick + 120));
    let (mut host, address) = Process::host(&folder, &format!("{siege} --speed 8"));
    let mut guest = Process::start(&folder, &format!("join {address} --corrupt-at {tick}"));
    guest.until(&format!("back in step: the first bad tick was {tick},"));

    (0..120).for_each(|_| _ = battle.step(&mut ()));
    let hash = battle.runner_mut().hash().unwrap().to_string();
    for json in [guest.finish(0), host.finish(0)] {
        assert_eq!([&json["hash"], &json["resyncs"]], [&json!(hash), &json!(1)]);
    }
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs a GPU adapter"]
fn a_guest_on_a_gpu_keeps_in_step_with_a_host_on_the_cpu_and_keeps_it_after_a_resync() {
    let folder = Folder::new();
    let (mut host, address) = Process::host(&folder, "clash --units 1000 --ticks 200 --speed 4");
    let mut guest =
        Process::start(&folder, &format!("join {address} --contacts gpu --corrupt-at 60"));
    guest.until("back in step: the first bad tick was 60,");
    let [guest, host] = [guest.finish(0), host.finish(0)];
    assert_eq!([&guest["hash"], &guest["resyncs"]], [&host["hash"], &json!(1)]);
    assert_eq!([&guest["contacts"]["solver"], &host["contacts"]["solver"]], ["gpu", "cpu"]);
}

#[test]
fn a_guest_gets_the_map_from_the_host_and_strangers_are_refused() {
    let (here, there) = (Folder::new(), Folder::new());
    let scenario = "[map]\nfile = 'maps/yard.map'\ncell = 4\n[units.a]\nattack = { range = 1, damage = 30, cooldown = 1 }\n\
        [[armies]]\nunit = 'a'\nteam = 0\ncount = 9\narea = [0, 0, 4, 4]\ngoal = [14, 2]\n\
        [[armies]]\nunit = 'a'\nteam = 3\ncount = 5\narea = [12, 0, 16, 4]\n";
    let map = |walls| format!("type octile\nheight 3\nwidth 4\nmap\n{walls}\n....\n....\n");
    for (folder, walls) in [(&here, ".@.."), (&there, "..@.")] {
        folder.write("yard.toml", scenario);
        folder.write("maps/yard.map", map(walls));
    }
    let (mut host, address) = Process::host(&here, "yard.toml --speed 16");
    assert!(address.ip().is_loopback());
    for (flags, error) in [
        ("--key wrong", "error: the host refused: the key is wrong\n"),
        ("--key sesame --scenario yard.toml", "the content `map` is not the same on both\n"),
    ] {
        let (json, errors) =
            there.run(2, &format!("join {address} --name ann --json --record r {flags}"));
        assert!(json.is_empty() && errors.ends_with(error), "{errors}");
    }
    let guest = Process::start(&there, &format!("join localhost:{}", address.port())).finish(0);
    let alone = here.json("run yard.toml --json");
    for json in [&host.finish(0), &guest] {
        for key in ["tick", "hash", "spawned", "alive", "deaths", "winner"] {
            assert_eq!(json[key], alone[key], "{key}");
        }
        assert!(json["resyncs"] == 0 && json["ns_per_unit_tick"].as_f64() > Some(0.0));
    }
    assert_eq!([files(&here), files(&there)], [["maps", "yard.toml"]; 2]);
}

#[test]
fn when_the_host_is_killed_each_player_keeps_a_save_and_a_replay() {
    let (folder, there) = (Folder::new(), Folder::new());
    let (host, address) = Process::host(&there, "skirmish --units 200 --dedicated");
    let join = |name| {
        Process::start(&folder, &format!("join {address} --timeout 2 --corrupt-at 9 --name {name}"))
    };
    let mut guests = ["ann", "bob"].map(join);
    guests.iter_mut().for_each(|guest| _ = guest.until("back in step"));
    drop(host);
    let [ann, bob] = guests.each_mut().map(|guest| guest.finish(1));
    assert!(guests[0].stderr.ends_with("error: the host is gone\n"), "{}", guests[0].stderr);
    assert!(guests[0].stderr.contains("no word from the host"));
    let names = ["1.replay", "1.save", "2.replay", "2.save"].map(|it| format!("throng-match-{it}"));
    assert_eq!(files(&folder), names);

    let alone =
        |tick: &Value| folder.json(&format!("run skirmish --units 200 --ticks {tick} --json"));
    for json in [&ann, &bob] {
        assert_eq!(
            [&json["ending"], &json["hash"]],
            [&json!("host_gone"), &alone(&json["tick"])["hash"]]
        );
        let played = folder.json(&format!("replay {} --json", json["replay"].as_str().unwrap()));
        assert_eq!([&played["tick"], &played["hash"]], [&json["tick"], &json["hash"]]);
    }
    let save = bob["save"].as_str().unwrap();
    let (mut host, address) = Process::host(&folder, &format!("{save} --ticks 50 --speed 16"));
    let guest = Process::start(&folder, &format!("join {address}")).finish(0);
    let expected = alone(&json!(bob["tick"].as_u64().unwrap() + 50));
    assert_eq!([&host.finish(0)["hash"], &guest["hash"]], [&expected["hash"]; 2]);
}

#[test]
fn players_with_no_name_show_no_login_and_get_their_own_slots_back() {
    let (folder, homes) = (Folder::new(), ["ann", "bob"]);
    let start = |home: &str, arguments: &str| {
        let state = folder.path(home);
        let login = [("USER", "the-login"), ("USERNAME", "the-login")];
        let set = [login[0], login[1], ("XDG_STATE_HOME", state.to_str().unwrap())];
        Process::start_with(&set, &folder, arguments)
    };
    let mut host =
        start("host", "host skirmish --units 20 --ticks 100000 --players 3 --timeout 2 --port 0");
    let join = format!("join {}", host.until("listening on ").split(' ').next().unwrap());
    let mut guests = homes.map(|home| start(home, &join));
    let slots = guests.each_mut().map(|guest| guest.until("playing in slot "));
    drop(guests);
    homes.iter().for_each(|_| _ = host.until(" has left slot "));

    // The one with the higher slot comes first, so the first free slot is not its own.
    let mut returning = [0, 1];
    returning.sort_by_key(|&guest| std::cmp::Reverse(&slots[guest]));
    let _back = returning.map(|guest| {
        let mut process = start(homes[guest], &join);
        assert_eq!(process.until("playing in slot "), slots[guest]);
        process
    });
    assert!(host.stderr.contains("slot 0, team 0: host (you)"), "{}", host.stderr);
    assert!(
        host.stderr.contains("player-") && !host.stderr.contains("the-login"),
        "{}",
        host.stderr
    );
}

#[test]
fn a_guest_commands_its_own_units_and_no_others() {
    let folder = Folder::new();
    let army = |team, x| {
        format!("[[armies]]\nunit = 'a'\nteam = {team}\ncount = 4\narea = [{x}, 0, {x}, 4]\n")
    };
    folder.write(
        "two.toml",
        format!("map.size = [200, 60]\n[units.a]\n{}{}", army(0, 5), army(1, 190)),
    );
    let flags = "--speed 4 --ticks 150 --record two.replay --dump units.csv";
    let (mut host, address) = Process::host(&folder, &format!("two.toml {flags}"));
    let socket = GuestSocket::connect(address, &Key::new("sesame")).unwrap();
    let (mut session, mut now) =
        (Session::join(LockstepBattle(None), socket, Settings::new("eve")), Duration::ZERO);
    session.set_ready(true);
    while session.ending().is_none() {
        if session.update(now).iter().any(|it| matches!(it, Event::Turn(turn) if turn.tick() == 0))
        {
            let (battle, mut theirs) = (session.game().0.as_ref().unwrap(), Vec::new());
            battle.for_each_unit(|unit| theirs.extend((unit.team == Team(0)).then_some(unit.id)));
            let mut selections = battle.select(Player(0), &theirs);
            selections.extend([
                Selection::ids(theirs),
                Selection::all().of(Team(0)),
                Selection::all(),
            ]);
            for selection in selections {
                let order =
                    UnitOrder::new(selection, Action::Move(vec2(190.0, 50.0), Formation::Loose));
                session.give(order.seal()).unwrap();
            }
            session.give(b"battle::UnitOrder\xff\xff\xff".to_vec()).unwrap();
        }
        now += Duration::from_millis(1);
        std::thread::sleep(session.idle(now));
    }
    assert_eq!(session.ending(), Some(&Ending::Finished));
    let hash = session.game_mut().hash().unwrap().to_string();
    assert_eq!(
        [&host.finish(0)["hash"], &folder.json("replay two.replay --json")["hash"]],
        [&hash; 2]
    );
    assert_eq!(
        host.stderr.matches("player 1 was refused: those are another player's units").count(),
        2
    );
    for row in csv::Reader::from_path(folder.path("units.csv")).unwrap().records().flatten() {
        assert_eq!(row[4].parse::<f32>().unwrap() > 10.0, &row[1] == "1", "{row:?}");
    }
}

#[test]
fn mistakes_are_named_before_anyone_joins() {
    let (folder, taken) = (Folder::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let port = format!("--port {}", taken.local_addr().unwrap().port());
    for (flags, error) in [
        (&*port, "cannot listen on 127.0.0.1:"),
        ("--players 9", "9 is not in 1..=8"),
        ("--teams 0,7", "there is no team 7 to play, only 0, 1"),
        ("--teams 0,1 --players 3", "--teams must give a team for each of --players"),
        ("--teams 0,0 --team 1", "no slot has team 1"),
        ("--slot 2", "there are 2 slots"),
        ("--wait-for 3", "more than the 2 slots"),
        ("--record no/such/folder", "no/such/folder: cannot be written"),
    ] {
        let (_, errors) = folder.run(2, &format!("host skirmish --units 10 --key k {flags}"));
        assert!(errors.contains(error), "{flags}: {errors}");
    }
    let (_, errors) = folder.run(2, "join 127.0.0.1:x --key k");
    assert!(errors.contains("cannot call `127.0.0.1:x`: its port must be a number"), "{errors}");
    let silent = format!("join {} --key k --name ann --timeout 1", taken.local_addr().unwrap());
    assert!(folder.run(2, &silent).1.contains("no host answers at that address"));
    assert_eq!(files(&folder), [""; 0]);
}

#[cfg(unix)]
impl Process {
    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

#[test]
#[cfg(unix)]
fn a_guest_that_is_desynced_when_the_host_goes_saves_what_the_host_confirmed() {
    let (folder, battle) = (Folder::new(), "skirmish --units 200");
    let there = Folder::new();
    let (mut host, address) = Process::host(&there, &format!("{battle} --timeout 60"));
    let mut guest = Process::start(&folder, &format!("join {address} --corrupt-at 12 --timeout 2"));
    guest.until("playing in slot");
    // The host runs a second ahead of it, and dies before it wakes.
    guest.signal("STOP");
    host.until("waiting for ");
    drop(host);
    guest.signal("CONT");
    let json = guest.finish(1);
    assert!(
        guest.stderr.contains("tick 12: the hash of") && json["resyncs"] == 0,
        "{}",
        guest.stderr
    );
    let alone = folder.json(&format!("run {battle} --ticks {} --json", json["tick"]));
    let saved = folder.json(&format!("run {} --ticks 0 --json", json["save"].as_str().unwrap()));
    assert_eq!([&json["hash"], &saved["hash"]], [&alone["hash"]; 2]);
}

#[test]
#[cfg(unix)]
fn an_interrupted_host_says_goodbye_and_people_take_over_from_the_computer_in_a_save() {
    let folder = Folder::new();
    folder.run(0, "run valley --units 200 --ticks 0 --save valley.save");
    let endings = ["valley.save", "valley --units 200"].map(|battle| {
        let (mut host, address) =
            Process::host(&folder, &format!("{battle} --dedicated --wait-for 1"));
        let mut guest = Process::start(&folder, &format!("join {address} --timeout 3600"));
        guest.until("playing in slot");
        host.signal("INT");
        let [host, guest] = [host.finish(0), guest.finish(1)];
        assert_eq!([&host["ending"], &guest["ending"]], ["left", "host_gone"]);
        assert_eq!(host["hash"], guest["hash"]);
        let rest = 100 - host["tick"].as_u64().unwrap();
        folder.json(&format!("run {} --ticks {rest} --json", host["save"].as_str().unwrap()))
    });
    assert_eq!(endings[0]["hash"], endings[1]["hash"]);
    assert_ne!(endings[0]["hash"], folder.json("run valley.save --ticks 100 --json")["hash"]);
}
