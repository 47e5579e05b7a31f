//! Pages of a battle to which a game has added its own types.

use throng_battle::{Battle, Scenario, Simd};
use throng_ecs::{Entity, Fragment, Processor, Tag};
use throng_sim::Stage;

use super::{Focus, Page};

#[derive(Clone, Copy, Fragment)]
#[channel(sim, name = "game::Wand")]
#[repr(C)]
struct Wand {
    owner: Entity,
    charges: [u32; 2],
}

#[derive(Clone, Fragment)]
#[channel(sim, name = "game::Spells")]
struct Spells(Vec<u16>);

#[derive(Clone, Copy, PartialEq, Fragment)]
#[channel(sim, name = "game::School")]
struct School(u8);

#[derive(Clone, Copy, PartialEq, Fragment)]
#[channel(sim, name = "game::Aura")]
struct Aura(f32);

#[derive(Clone, Copy, Tag)]
#[channel(sim, name = "game::Lit")]
struct Lit;

#[derive(Fragment)]
#[channel(local, name = "game::Glint")]
struct Glint;

const FIELD: &str = r#"
map.size = [30, 30]
units.mage = { attack = { range = 9, damage = 60, cooldown = 0.2 }, fragments.Mana.points = 6.5 }
armies = [
    { unit = "mage", team = 0, count = 30, area = [2, 2, 12, 28], goal = "enemy" },
    { unit = "mage", team = 1, count = 10, area = [18, 2, 28, 28] },
]
"#;

/// A battle, and in it a unit, the second of two wands, and a local entity.
fn game() -> (Battle, [Entity; 3]) {
    let mut battle = Battle::new(&Scenario::parse(FIELD, "").unwrap(), Simd::OFF).unwrap();
    let mut owner = Entity::NONE;
    battle.for_each_unit(|unit| owner = unit.id);
    let weather = Processor::new("weather", |_, _| {});
    battle.runner_mut().schedule_mut().push(Stage::Move, weather).unwrap();
    let world = battle.runner_mut().world_mut();
    let [_, wand] = [1, 2].map(|school| {
        let wand = world.spawn((Wand { owner, charges: [3, 4] }, Spells(vec![11, 12]), Glint));
        world.share(wand, School(school)).unwrap();
        world.add_per_chunk(wand, Aura(0.5)).unwrap();
        wand
    });
    world.set_flag::<Lit>(wand, true).unwrap();
    let spark = world.spawn_local((School(9), Glint));
    (battle, [owner, wand, spark])
}

fn lines(battle: &Battle, focus: &Focus) -> String {
    let page = Page::read(battle, focus, &[]);
    let rows = page.sections.iter().flat_map(|(_, rows)| rows);
    let rows =
        rows.map(|row| Vec::from_iter(row.iter().map(|it| &*it.text)).join(" ").trim().to_owned());
    [page.title.clone()].into_iter().chain(rows).map(|line| line + "\n").collect()
}

/// Every page that can be reached through links from the two top pages.
fn crawl(battle: &Battle) -> Vec<Focus> {
    let (mut found, mut next) = (vec![Focus::Archetypes, Focus::Processors], 0);
    while let Some(focus) = found.get(next) {
        let rows = Page::read(battle, focus, &[]).sections.into_iter().flat_map(|(_, rows)| rows);
        for link in rows.flatten().filter_map(|entry| entry.link) {
            // Skip links to a row in the middle of a page, which would repeat that page many times.
            if !found.contains(&link)
                && !matches!(link, Focus::Chunk { first, .. } if first % 32 > 0)
            {
                found.push(link);
            }
        }
        next += 1;
    }
    found
}

#[test]
fn a_games_own_types_are_shown_wherever_they_are_kept() {
    let (battle, [owner, wand, spark]) = game();
    let expected = format!(
        "game::Glint\ngame::Spells 0.value 11\n1.value 12\ngame::Wand owner {owner:?}\ncharges.0 3\n\
        charges.1 4\ngame::Lit\ngame::School value 2\ngame::Aura value 0.5\n"
    );
    let [wand, owner, spark] = [wand, owner, spark].map(|it| lines(&battle, &Focus::Entity(it)));
    assert!(wand.ends_with(&expected), "{wand}");
    assert!(owner.contains(": mage\n") && owner.contains("Mana points 6.5\n"), "{owner}");
    assert!(!owner.contains("Lit"), "{owner}");
    assert!(spark.contains("Local archetype 0"), "{spark}");
    assert!(spark.contains("game::School value 9\n"), "{spark}");
    let weather = lines(&battle, &Focus::Processor("weather"));
    assert!(weather.contains("stage Move\n") && weather.contains("runs after fall\n"), "{weather}");
    assert_eq!(lines(&battle, &Focus::Entity(Entity::NONE)), "It is no longer there\n");
}

#[test]
fn links_lead_to_every_entity_and_processor_and_reading_them_changes_no_hash() {
    let ((mut watched, _), (mut alone, _)) = (game(), game());
    for tick in 0..24 {
        if tick % 8 == 0 {
            let (found, world) = (crawl(&watched), watched.runner().world());
            let mut entities = Vec::from_iter(world.query::<Entity>().iter());
            entities.extend(world.query_local::<Entity>().iter());
            assert!(entities.iter().all(|&it| found.contains(&Focus::Entity(it))));
            let mut names = Stage::ALL.iter().flat_map(|&it| watched.runner().schedule().names(it));
            assert!(names.all(|name| found.contains(&Focus::Processor(name))));
        }
        assert_eq!(watched.step(&mut ()), alone.step(&mut ()));
    }
    assert!(watched.deaths() > 0);
}
