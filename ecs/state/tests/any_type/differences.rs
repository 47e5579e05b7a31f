//! What `diff` says of encoded values, from files alone.

use throng_ecs::{Entity, World};

use crate::colony::*;
use crate::forms::{Even, Pairs};
use crate::saved;

fn differences(change: impl FnOnce(&mut World, &[Entity])) -> Vec<String> {
    let (mut world, ids) = world();
    world.insert(ids[0], Pairs(vec![Even(2)], 1)).unwrap();
    let before = saved(&world);
    change(&mut world, &ids);
    before.diff(&saved(&world)).iter().map(ToString::to_string).collect()
}

#[test]
fn each_differing_leaf_has_its_path() {
    let said = differences(|world, ids| {
        let mut changed = inventory(4);
        changed.items.insert("iron".into(), 2);
        changed.tools.remove(&Tool::Saw);
        world.insert(ids[0], changed).unwrap();
        world.insert(ids[0], Name("Eve".into())).unwrap();
        world.insert(ids[0], Pairs(vec![Even(4)], 1)).unwrap();
        world.get_mut::<Diary>(ids[1]).unwrap().pages.pop_back();
        let haul = Job::Haul { load: 8, to: None };
        world.insert(ids[1], Job::Then(haul.into(), Job::Idle.into())).unwrap();
        world.resource_mut::<Stores>().cells.insert((-1, 2), Tool::Axe);
    });
    let expected = [
        r#"entity 1v1: Inventory.items["wood"]: 3 != 4"#,
        r#"entity 1v1: Inventory.items["iron"]: absent != 2"#,
        "entity 1v1: Inventory.tools[Saw]: present != absent",
        r#"entity 1v1: Name.value: "Ada" != "Eve""#,
        "entity 1v1: Pairs.value: [02, 01] at byte 8 of 10 != [04, 01] at byte 8 of 10",
        r#"entity 2v1: Diary.pages.1: (18446744073709551615, "rain") != absent"#,
        "entity 2v1: Job.Then.0.Haul.load: 7 != 8",
        "entity 2v1: Job.Then.0.Haul.to: Some(1v1) != None",
        "entity 2v1: Job.Then.1: Use(Saw) != Idle",
        "Stores.cells[(-1, 2)]: Saw != Axe",
    ];
    assert_eq!(said, expected);
    assert_eq!(differences(|_, _| ()), [""; 0]);
}

#[test]
fn long_texts_that_start_alike_are_still_told_apart() {
    let [a, b] = ['a', 'b'].map(|last| {
        let mut world = World::new();
        world.spawn((Name(format!("{}{last}", "é".repeat(500))),));
        saved(&world)
    });
    assert_eq!(a.diff(&b)[0].values[1], "[62] at byte 1008 of 1009");
}
