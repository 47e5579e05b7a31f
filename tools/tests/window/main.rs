//! Plays in a real window, and reads what happened from quick saves.

mod editor;
#[path = "../support/letter_map.rs"]
mod letter_map;
mod lobby;
mod platforms;
mod timeline;
#[path = "../support/x_session.rs"]
mod x_session;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::Value;
use throng_battle::rules::Stance;
use throng_battle::{Activity, Battle, Simd, Team};
use throng_ecs::Entity;
use throng_state::Snapshot;
use x_session::{SCENARIO, XSession, wait_for};

const SIZE: [u32; 2] = [640, 400];
const SAVE: &str = "field.quick.save";

/// Level ground of 120 by 80 m. Nobody has a weapon, so nobody moves without an order.
const FIELD: &str = r#"
stalemate = 0
map = { size = [60, 40], cell = 2 }
units.walker = { speed = 12 }
units.post = { speed = 0 }
armies = [
    { unit = "walker", team = 0, count = 20, area = [30, 45, 40, 55] },
    { unit = "walker", team = 0, count = 20, area = [75, 45, 85, 55], group = 2 },
    { unit = "walker", team = 0, count = 1, area = [59, 49, 61, 51] },
    { unit = "post", team = 1, count = 3, area = [44, 46, 47, 54] },
]
"#;
/// A box around the first army and the enemy, and a box around the second army.
const WEST: [Vec2; 2] = [vec2(25.0, 41.0), vec2(52.0, 60.0)];
const EAST: [Vec2; 2] = [vec2(70.0, 60.0), vec2(90.0, 41.0)];

type Positions = BTreeMap<Entity, Vec2>;

fn open(scenario: &str, flags: &str) -> XSession {
    XSession::open(windowed(&format!("view {SCENARIO} {flags}")), scenario, SIZE)
}

fn windowed(arguments: &str) -> Command {
    let mut game = Command::new(env!("CARGO_BIN_EXE_throng"));
    game.args(arguments.split_whitespace());
    game.args("--size 640x400 --camera 60,40,130,0,60 --triangles 5000 --json".split(' '));
    game
}

/// Runs a command that opens no window, and must succeed.
fn json_in(folder: &Path, arguments: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
    let output =
        command.current_dir(folder).args(arguments.split(' ')).arg("--json").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The command that points at a place, worked out from `--camera` without the viewer's code.
fn point_at(place: Vec3) -> String {
    const TAN_OF_HALF_THE_VIEW: f32 = 0.363_97;
    let (sin, cos, middle) = (0.75_f32.sqrt(), 0.5, Vec2::from(SIZE.map(|it| it as f32 / 2.0)));
    let (ahead, up) = (vec3(0.0, -cos, -sin), vec3(0.0, -sin, cos));
    let offset = place - (vec3(60.0, 40.0, 0.0) - 130.0 * ahead);
    let scale = middle.y / TAN_OF_HALF_THE_VIEW / offset.dot(ahead);
    let pixel = (middle + vec2(offset.x, -offset.dot(up)) * scale).round();
    format!("mousemove {} {}", pixel.x, pixel.y)
}

fn positions(battle: &Battle, team: u8) -> Positions {
    let mut positions = Positions::new();
    battle.for_each_unit(|it| {
        positions.extend((it.team == Team(team)).then_some((it.id, it.position)))
    });
    positions
}

fn within(positions: &Positions, [a, b]: [Vec2; 2]) -> BTreeSet<Entity> {
    let is_inside = |place: Vec2| place.clamp(a.min(b), a.max(b)) == place;
    positions.keys().copied().filter(|id| is_inside(positions[id])).collect()
}

fn middle(positions: &Positions, units: &BTreeSet<Entity>) -> Vec2 {
    units.iter().map(|id| positions[id]).sum::<Vec2>() / units.len() as f32
}

impl XSession {
    /// The battle after all the input so far.
    fn save(&self) -> Battle {
        let names = [SAVE, "valley.quick.save", "match.quick.save"];
        names.iter().for_each(|name| _ = fs::remove_file(self.path(name)));
        self.input("key F5");
        self.saved(wait_for("a quick save", || names.into_iter().find(|it| self.path(it).exists())))
    }

    fn saved(&self, name: &str) -> Battle {
        Battle::resume(Snapshot::load(self.path(name)).unwrap(), Simd::OFF, |_| {}).unwrap().0
    }

    fn until(&self, what: &str, test: impl Fn(&Battle) -> bool) -> Battle {
        wait_for(what, || Some(self.save()).filter(&test))
    }

    fn until_tick(&self, tick: u64) -> u64 {
        self.until("a tick", |battle| battle.runner().tick() >= tick).runner().tick()
    }

    fn drag(&self, corners: [Vec2; 2]) {
        let [from, to] = corners.map(|corner| point_at(corner.extend(0.0)));
        self.input(&format!("{from} mousedown 1 {to} mouseup 1"));
    }

    fn right_click(&self, place: Vec2) {
        self.input(&format!("{} click 3", point_at(place.extend(0.0))));
    }

    /// Waits for units to gather round a place, and checks that no others have left `before`.
    fn assert_march(&self, before: &Positions, units: &BTreeSet<Entity>, goal: Vec2) -> Positions {
        let has_arrived = |now: &Positions| {
            middle(now, units).distance(goal) < 1.0
                && units.iter().all(|id| now[id].distance(goal) < 6.0)
        };
        let now = positions(&self.until("the march", |it| has_arrived(&positions(it, 0))), 0);
        let moved = now.keys().copied().filter(|id| now[id].distance(before[id]) > 4.0);
        assert_eq!(&moved.collect::<BTreeSet<_>>(), units);
        now
    }

    fn json(&self, arguments: &str) -> Value {
        json_in(&self.path(""), arguments)
    }

    fn close(&mut self) -> Value {
        self.input("key ctrl+q");
        serde_json::from_str(&self.output()).unwrap()
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn with_no_arguments_a_window_opens_and_the_battle_advances() {
    let mut session = XSession::open(Command::new(env!("CARGO_BIN_EXE_throng")), "", [1280, 720]);
    session.until_tick(session.save().runner().tick() + 5);
    let blue = |&&[red, green, blue]: &&[u8; 3]| blue / 2 > red && blue > green;
    assert!(session.pixels().iter().filter(blue).count() > 500);
    session.input("key ctrl+q");
    assert!(session.output().starts_with("Closed at tick "));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_box_selects_the_players_units_in_it_and_a_right_click_marches_them() {
    let session = open(FIELD, "");
    let battle = session.save();
    let (before, goal) = (positions(&battle, 0), vec2(20.0, 10.0));
    assert_eq!((within(&before, WEST).len(), within(&positions(&battle, 1), WEST).len()), (20, 3));
    session.drag(WEST);
    session.right_click(goal);
    let before = session.assert_march(&before, &within(&before, WEST), goal);

    // Had the box taken any enemy, this order would be for somebody.
    let (enemy, goal) = ([vec2(42.0, 58.0), vec2(52.0, 42.0)], vec2(100.0, 20.0));
    session.drag(enemy);
    session.right_click(vec2(60.0, 70.0));
    session.input("keydown shift");
    session.drag(EAST);
    session.input("keyup shift");
    session.right_click(goal);
    session.assert_march(&before, &within(&before, EAST), goal);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_click_selects_one_unit() {
    let session = open(FIELD, "");
    let (before, goal) = (positions(&session.save(), 0), vec2(90.0, 20.0));
    let single = within(&before, [vec2(55.0, 45.0), vec2(65.0, 55.0)]);
    assert_eq!(single.len(), 1);
    session.input(&format!("key Tab {} click 1", point_at(middle(&before, &single).extend(0.9))));
    session.right_click(goal);
    session.assert_march(&before, &single, goal);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn keys_set_the_stance_of_the_selection_and_use_its_abilities() {
    let abilities = "abilities = { \
        bind = { range = 90, effects = ['bound'], cooldown = 1 }, \
        kneel = { target = 'self', effects = ['bound'], cooldown = 1 } }";
    let field = FIELD.replace("speed = 12", &format!("speed = 12, {abilities}"));
    let session = open(&format!("{field}effects.bound.stun = true"), "");
    let battle = session.save();
    let (east, enemies) = (within(&positions(&battle, 0), EAST), positions(&battle, 1));
    let wait_for_units = |what: &str,
                          expected: &BTreeSet<Entity>,
                          test: &dyn Fn(Stance, Activity) -> bool| {
        session.until(what, |battle| {
            let mut found = BTreeSet::new();
            battle.for_each_unit(|it| found.extend(test(it.stance, it.activity).then_some(it.id)));
            found == *expected
        });
    };
    session.input("key 2 l");
    wait_for_units("hold fire", &east, &|stance, _| stance == Stance::HoldFire);
    session.input("key k");
    wait_for_units("defensive", &east, &|stance, _| stance == Stance::Defensive);
    session.input("key j");
    wait_for_units("aggressive", &BTreeSet::new(), &|stance, _| stance != Stance::Aggressive);

    let (&enemy, place) = enemies.first_key_value().unwrap();
    let mut bound = BTreeSet::from([enemy]);
    session.input(&format!("{} key r", point_at(place.extend(0.9))));
    wait_for_units("a bound enemy", &bound, &|_, activity| activity == Activity::STUNNED);
    session.input("key t r");
    bound.extend(east);
    wait_for_units("a kneeling army", &bound, &|_, activity| activity == Activity::STUNNED);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn more_units_than_fit_in_one_order_arrive_in_one_formation() {
    let crowd = r#"
        stalemate = 0
        map = { size = [60, 40], cell = 2 }
        units.walker = { speed = 8 }
        armies = [{ unit = "walker", team = 0, count = 1600, area = [2, 10, 42, 70] }]
    "#;
    let outline = |session: XSession| {
        session.input("key equal equal equal");
        let battle = session.until("all to stand still", |battle| {
            let mut is_still = true;
            battle
                .for_each_unit(|it| is_still &= it.position.x > 50.0 && it.velocity.length() < 0.5);
            is_still
        });
        let (positions, diagonal) = (positions(&battle, 0), Vec2::ONE.normalize());
        [Vec2::X, Vec2::Y, diagonal, diagonal.perp()].map(|way| {
            let mut along: Vec<f32> = positions.values().map(|place| place.dot(way)).collect();
            along.sort_by(f32::total_cmp);
            vec2(along[16], along[along.len() - 17])
        })
    };
    let session = open(crowd, "");
    // The third formation is a block.
    session.input("key Tab f f");
    session.right_click(vec2(85.0, 40.0));
    let played = outline(session);
    let order =
        r#"{ tick = 0, team = 0, action = "attack-move", to = [85, 40], formation = "block" }"#;
    let scripted = outline(open(&format!("{crowd}orders = [{order}]"), "--spectate --ticks 200"));
    let is_alike = played.iter().zip(scripted).all(|(a, b)| a.abs_diff_eq(b, 1.0));
    assert!(is_alike, "{played:?} and {scripted:?}");
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_digit_selects_a_group_that_the_player_or_the_scenario_made() {
    let session = open(FIELD, "");
    let before = positions(&session.save(), 0);
    session.drag(WEST);
    session.input("key ctrl+1 Escape 2");
    session.right_click(vec2(100.0, 70.0));
    let before = session.assert_march(&before, &within(&before, EAST), vec2(100.0, 70.0));
    session.input("key 1");
    session.right_click(vec2(20.0, 10.0));
    session.assert_march(&before, &within(&before, WEST), vec2(20.0, 10.0));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn the_minimap_takes_orders_and_moves_the_camera() {
    // It is 192 pixels wide, and 12 from the bottom left corner. Its top is y = 0.
    let on_minimap = |it: Vec2| format!("mousemove {} {}", 12.0 + 1.6 * it.x, 260.0 + 1.6 * it.y);
    let (session, goal, focus) = (open(FIELD, ""), vec2(100.0, 20.0), vec2(100.0, 65.0));
    let before = positions(&session.save(), 0);
    let east = within(&before, EAST);
    session.input(&format!("key 2 {} click 3", on_minimap(goal)));
    session.assert_march(&before, &east, goal);

    // The camera glides, so the middle of the window reaches that position only after a while.
    session.input(&format!("{} click 1 mousemove 320 200", on_minimap(focus)));
    wait_for("the camera", || {
        session.input("click 3");
        (middle(&positions(&session.save(), 0), &east).distance(focus) < 2.0).then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn keys_pause_step_and_change_the_speed() {
    let mut session = open(FIELD, "--paused --ticks 7");
    assert_eq!(session.save().runner().tick(), 7);
    session.input("key period period period");
    assert_eq!(session.until_tick(10), 10);
    session.input("key equal equal equal minus space");
    session.until_tick(30);
    session.input("key space");
    let mut paused = session.save();
    session.save();
    let closed = session.close();
    assert_eq!(closed["tick"], paused.runner().tick());
    assert_eq!(closed["hash"], paused.runner_mut().hash().unwrap().to_string());
    assert_eq!((&closed["speed"], &closed["paused"]), (&4.0.into(), &true.into()));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_quick_load_goes_back_and_the_game_goes_on() {
    let (session, goal) = (open(FIELD, "--paused --ticks 3"), vec2(100.0, 20.0));
    let mut first = session.save();
    let (before, bytes) = (positions(&first, 0), fs::read(session.path(SAVE)).unwrap());
    session.input("key 2 space");
    session.right_click(goal);
    session.assert_march(&before, &within(&before, EAST), goal);

    fs::write(session.path(SAVE), &bytes).unwrap();
    let written = fs::metadata(session.path(SAVE)).unwrap().modified().unwrap();
    session.input("key space F9 F5");
    wait_for("a new save", || {
        (fs::metadata(session.path(SAVE)).ok()?.modified().ok()? != written).then_some(())
    });
    assert_eq!(
        session.saved(SAVE).runner_mut().hash().unwrap(),
        first.runner_mut().hash().unwrap()
    );

    session.input("key space");
    session.right_click(vec2(100.0, 70.0));
    session.assert_march(&before, &within(&before, EAST), vec2(100.0, 70.0));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_quick_save_just_before_closing_is_kept() {
    let mut session = open(FIELD, "--paused --ticks 5 --save last.save");
    session.input("key --delay 0 F5 ctrl+q");
    session.output();
    assert_eq!(session.saved("last.save").runner().tick(), 5);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn the_computer_leads_an_idle_enemy_unless_the_player_only_watches() {
    let standoff = r#"
        map = { size = [60, 40], cell = 2 }
        units.soldier = { speed = 8, attack = { range = 1, damage = 50, cooldown = 1 } }
        armies = [
            { unit = "soldier", team = 0, count = 10, area = [10, 35, 20, 45] },
            { unit = "soldier", team = 1, count = 40, area = [100, 30, 110, 50] },
        ]
    "#;
    let session = open(standoff, "");
    session.input("key equal equal equal");
    session.until("the enemy's attack", |battle| battle.deaths() > 0);
    let watched = open(standoff, "--spectate --ticks 600").save();
    assert!(watched.deaths() == 0 && positions(&watched, 1).values().all(|place| place.x > 95.0));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn an_order_that_is_given_in_a_pause_is_in_the_quick_save() {
    let (session, goal) = (open(FIELD, "--paused"), vec2(100.0, 20.0));
    let before = positions(&session.save(), 0);
    session.input("key 2");
    session.right_click(goal);
    let mut saved = session.save();
    (0..150).for_each(|_| _ = saved.step(&mut ()));
    assert!(middle(&positions(&saved, 0), &within(&before, EAST)).distance(goal) < 2.0);
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_quick_load_refuses_another_battle_and_a_played_save_opens_with_its_own_flags() {
    let session = open(FIELD, "--paused --seed 4");
    session.save();
    let throng = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        let output =
            command.current_dir(session.path("")).args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(
        throng("run field.toml --seed 4 --load field.quick.save --ticks 1"),
        "note: team 1 has the controller `commander` in the save, and no controller in the scenario; \
         the save keeps its own\n"
    );
    assert_eq!(throng("run skirmish --ticks 0 --save field.quick.save"), "");
    let foreign = fs::read(session.path(SAVE)).unwrap();
    session.input("key F9 F5");
    wait_for("a new save", || (fs::read(session.path(SAVE)).ok()? != foreign).then_some(()));
    assert_eq!(session.saved(SAVE).alive(), 44);
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs Xvfb, xdotool and a GPU adapter"]
fn balls_fall_in_a_window_until_it_is_closed() {
    let mut game = Command::new(env!("CARGO_BIN_EXE_throng"));
    game.args("balls --count 200 --size 320x200 --json".split(' '));
    let mut session = XSession::open(game, "", [320, 200]);
    // The red ones start at the top.
    let is_red = |&[red, green, blue]: &[u8; 3]| red / 2 > green.max(blue);
    wait_for("red balls on the floor", || {
        session.pixels()[320 * 120..].iter().any(is_red).then_some(())
    });
    session.input("key Escape");
    let json: Value = serde_json::from_str(&session.output()).unwrap();
    assert!(json["balls"] == 200 && json["tick"].as_u64().unwrap() > 10, "{json}");
}
