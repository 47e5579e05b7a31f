//! The numbers in encoded fragments, by path.

use throng_ecs::{Template, Value, World};

use crate::colony::*;
use crate::forms::{Even, Pairs};

#[test]
fn numbers_are_read_and_written_by_path() {
    let (world, ids) = world();
    assert_eq!(world.field(ids[0], "Inventory", r#"items["st.one"]"#), Ok(Value::U32(1)));
    assert_eq!(world.field(ids[1], "Job", "Then.0.Haul.to"), Ok(Value::Entity(ids[0])));
    assert_eq!(world.field(ids[1], "Diary", "pages.1.0"), Ok(Value::U64(u64::MAX)));
    assert_eq!(world.field(ids[1], "Diary", "bodies.0.place.0"), Ok(Value::F32(1.5)));
    world.set_field(ids[0], "Inventory", r#"items["wood"]"#, 4_u32).unwrap();
    assert_eq!(*world.get::<Inventory>(ids[0]).unwrap(), inventory(4));
}

#[test]
fn anything_else_is_refused_with_its_reason() {
    let (mut world, ids) = world();
    world.insert(ids[0], Pairs(vec![Even(2)], 1)).unwrap();
    for (fragment, field, reason) in [
        ("Name", "value", "`Name.value` is not a number or an id"),
        ("Inventory", "is_locked", "`Inventory.is_locked` is not a number or an id"),
        ("Inventory", r#"items["iron"]"#, "has no field"),
        ("Inventory", r#"items["wood"]"#, "is u32, not u8"),
        ("Pairs", "1", "`describe_encoding`"),
    ] {
        let error = world.set_field(ids[0], fragment, field, 1_u8).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    let error = world.insert_named(ids[1], "Pairs").unwrap_err().to_string();
    assert!(error.starts_with("`Pairs` has no first value"), "{error}");
}

#[test]
fn a_fragment_that_is_added_by_name_starts_empty() {
    let (mut world, mut template) = (World::new(), Template::new());
    template.with_named("Inventory").with_named("Job");
    let id = template.spawn(&mut world, [()]).unwrap().next().unwrap();
    assert_eq!(*world.get::<Inventory>(id).unwrap(), Inventory::default());
    assert_eq!(*world.get::<Job>(id).unwrap(), Job::Idle);
}
