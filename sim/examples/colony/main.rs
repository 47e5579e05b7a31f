//! A small colony game, with a JSON save and a rollback.
//!
//! `cargo run -p throng-sim --example colony` tells its story. With a path after it, it also writes the save there.
//! `state.rs` has the game's types, `orders.rs` what the player can do, and `day.rs` the rules.

mod day;
mod orders;
mod state;

use std::error::Error;
use std::ops::Range;
use std::sync::mpsc::Receiver;

use orders::{Assign, Settle};
use state::{Inventory, Item, Likes, Name, News, OwnedBy, Workplace, WorksAt};
use throng_ecs::{Entity, World};
use throng_sim::{EventStatus, Notice, Player, Runner, Snapshot, StateHash};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PLAYER: Player = Player(0);
const SAVE_DAY: u64 = 3;
const CHOICE_DAY: u64 = 4;
const LAST_DAY: u64 = 7;

fn find(world: &World, wanted: &str) -> Result<Entity> {
    let mut names = world.query::<(Entity, &Name)>();
    let (entity, _) = names.iter().find(|(_, name)| name.0 == wanted).ok_or("no such name")?;
    Ok(entity)
}

fn new_colony() -> Result<Runner> {
    let mut runner = day::new_runner()?;
    let places = [("farm", Item::Bread), ("forest", Item::Wood), ("quarry", Item::Stone)];
    runner.world_mut().spawn_batch(places.map(|(name, item)| (Name(name.into()), Workplace(item))));
    Ok(runner)
}

/// Sends a colonist to a workplace on a given day.
fn assign(runner: &mut Runner, day: u64, colonist: &str, workplace: &str) -> Result<()> {
    let (colonist, workplace) = (find(runner.world(), colonist)?, find(runner.world(), workplace)?);
    Ok(runner.submit(day, PLAYER, &Assign { colonist, workplace })?)
}

/// Plays some days as the player does, and returns their hashes. The player's `choice` is a colonist and a workplace.
fn play(runner: &mut Runner, days: Range<u64>, choice: (&str, &str)) -> Result<Vec<StateHash>> {
    let mut hashes = Vec::new();
    for day in days {
        if day == 0 {
            for (name, tool) in [("Ada", Some("scythe")), ("Bo", None), ("Cy", Some("axe"))] {
                let order = Settle { name: name.into(), tool: tool.map(String::from) };
                runner.submit(day, PLAYER, &order)?;
            }
        } else if day == 1 {
            for (colonist, workplace) in [("Ada", "farm"), ("Bo", "farm"), ("Cy", "forest")] {
                assign(runner, day, colonist, workplace)?;
            }
        } else if day == CHOICE_DAY {
            assign(runner, day, choice.0, choice.1)?;
        }
        hashes.push(runner.step(&mut ())?);
    }
    Ok(hashes)
}

fn tell(notices: &Receiver<Notice<News>>) -> Vec<String> {
    let line = |Notice { tick, status, event }| {
        let text = match event {
            News::Arrived(name) => format!("{name} arrives"),
            News::NewJob(name, item) => format!("{name} starts to make {item:?}"),
            News::Befriended(one, other) => format!("{one} and {other} become friends"),
            News::Fed { giver, taker } => format!("{giver} gives {taker} a loaf"),
            News::Starved(name) => format!("{name} starves"),
        };
        let undone = if status == EventStatus::Cancelled { "undone: " } else { "" };
        format!("day {tick}: {undone}{text}")
    };
    notices.try_iter().map(line).inspect(|line| println!("  {line}")).collect()
}

fn load(json: &str) -> Result<Runner> {
    let mut runner = day::new_runner()?;
    let mut save: Snapshot = serde_json::from_str(json)?;
    // This adapts a save from before the game's types last changed.
    save.migrate(runner.world(), &[])?;
    runner.restore(&save)?;
    Ok(runner)
}

/// Plays the story, checks it, and returns the save.
fn story() -> Result<String> {
    let (mistake, correction) = (("Bo", "quarry"), ("Cy", "farm"));
    let mut runner = new_colony()?;
    runner.set_rollback_depth(8);
    let notices = runner.subscribe(News::clone);

    println!("A colony is founded.");
    play(&mut runner, 0..SAVE_DAY, mistake)?;
    tell(&notices);
    let id = |name| find(runner.world(), name);
    let (ada, bo, cy, axe, farm) = (id("Ada")?, id("Bo")?, id("Cy")?, id("axe")?, id("farm")?);
    assert_eq!(*runner.world().sources::<WorksAt>(farm), [ada, bo]);
    assert_eq!(runner.world().target::<Likes>(ada), Some(bo));

    let json = serde_json::to_string_pretty(&Snapshot::of(runner.world())?)?;
    let mut loaded = load(&json)?;
    assert_eq!((find(loaded.world(), "Cy")?, loaded.hash()?), (cy, runner.hash()?));
    println!("It is saved as JSON, and loads with the same ids and hash.");

    let hashes = play(&mut runner, SAVE_DAY..LAST_DAY, mistake)?;
    let lines = tell(&notices);
    assert!(lines.contains(&"day 6: Cy starves".into()));
    assert!(!runner.world().contains(cy) && !runner.world().contains(axe));
    assert_eq!(play(&mut loaded, SAVE_DAY..LAST_DAY, mistake)?, hashes);
    println!("Cy is buried with the axe, in the loaded game too.");

    println!("The order of day {CHOICE_DAY} is corrected.");
    runner.roll_back(CHOICE_DAY)?;
    runner.withdraw(CHOICE_DAY, PLAYER);
    assign(&mut runner, CHOICE_DAY, correction.0, correction.1)?;
    runner.catch_up(&mut ())?;
    assert!(tell(&notices).contains(&"day 6: undone: Cy starves".into()));
    assert_eq!(runner.world().target::<OwnedBy>(axe), Some(cy));
    let straight = play(&mut new_colony()?, 0..LAST_DAY, correction)?;
    assert_eq!(straight.last(), Some(&runner.hash()?));

    println!("All live, just as if the order had been right at once.");
    for (name, inventory) in &mut runner.world().query::<(&Name, &Inventory)>() {
        println!("  {} has {:?}", name.0, inventory.0);
    }
    Ok(json)
}

fn main() -> Result<()> {
    let json = story()?;
    if let Some(path) = std::env::args_os().nth(1) {
        std::fs::write(path, json)?;
    }
    Ok(())
}

#[test]
fn the_story_holds_and_an_edited_save_plays_on() -> Result<()> {
    let mut save: serde_json::Value = serde_json::from_str(&story()?)?;
    let mut entities = save["entities"].as_object_mut().ok_or("no entities")?.values_mut();
    entities.find(|entity| entity["Name"] == "Cy").ok_or("no Cy")?["Inventory"]["Bread"] = 9.into();

    let mut runner = load(&save.to_string())?;
    play(&mut runner, SAVE_DAY..LAST_DAY, ("Bo", "quarry"))?;
    let cy = find(runner.world(), "Cy")?;
    assert_eq!(runner.world().get::<Inventory>(cy)?.count(Item::Bread), 5);
    Ok(())
}
