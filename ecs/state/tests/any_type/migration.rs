//! Loading a save whose nested types have changed. The two modules stand for two builds.

use throng_ecs::{Template, World};

use crate::saved;

mod before {
    use std::collections::BTreeMap;

    use throng_ecs::{Encode, Fragment, Resource};

    #[derive(PartialEq, Eq, PartialOrd, Ord, Encode)]
    pub enum Good {
        Wood,
        Iron,
        Silk,
    }

    #[derive(Encode)]
    pub struct Stack {
        pub count: u16,
        pub age: u8,
    }

    #[derive(Fragment)]
    #[channel(sim)]
    pub struct Cart {
        pub goods: BTreeMap<Good, Stack>,
        pub driver: Option<String>,
    }

    #[derive(Clone, Copy, Fragment)]
    #[channel(sim)]
    pub struct Mood(pub i8);

    #[derive(Fragment)]
    #[channel(sim)]
    pub struct Stops(pub Vec<u8>);

    #[derive(Fragment)]
    #[channel(sim)]
    pub struct Motto(pub Option<u8>);

    #[derive(Encode, Resource)]
    #[channel(sim)]
    pub struct Market {
        pub stacks: Vec<Stack>,
    }
}

mod after {
    use std::collections::BTreeMap;

    use throng_ecs::{Encode, Fragment, Resource};

    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode)]
    pub enum Good {
        Salt,
        Iron,
        Wood,
    }

    #[derive(Clone, Debug, PartialEq, Encode)]
    pub struct Stack {
        pub label: String,
        pub count: u16,
    }

    #[derive(Clone, Debug, Default, PartialEq, Fragment)]
    #[channel(sim)]
    pub struct Cart {
        pub driver: Option<Box<str>>,
        pub wheels: (u8, bool),
        pub goods: BTreeMap<Good, Stack>,
    }

    #[derive(Debug, PartialEq, Fragment)]
    #[channel(sim)]
    pub struct Mood(pub i8, pub String);

    #[derive(Debug, PartialEq, Encode)]
    pub struct Stop(pub u8);

    #[derive(Debug, PartialEq, Fragment)]
    #[channel(sim)]
    pub struct Stops(pub Vec<Stop>);

    #[derive(Fragment)]
    #[channel(sim)]
    pub struct Motto(pub Option<String>);

    #[derive(Encode, Resource)]
    #[channel(sim)]
    pub struct Market {
        pub stacks: Vec<Stack>,
    }
}

/// A world that has met the later types. A real program would have no others of their names.
fn later_world() -> World {
    use after::*;
    let mut world = World::new();
    world.spawn((Cart::default(), Mood(0, String::new()), Stops(vec![]), Motto(None)));
    world.insert_resource(Market { stacks: vec![Stack { label: "new".into(), count: 0 }] });
    world
}

#[test]
fn fields_and_variants_are_matched_by_name_at_any_depth() {
    let (mut old, stack) = (World::new(), |count| before::Stack { count, age: 1 });
    let goods = [(before::Good::Wood, stack(3)), (before::Good::Iron, stack(5))].into();
    let cart = before::Cart { goods, driver: Some("Ada".into()) };
    let id = old.spawn((cart, before::Mood(-2), before::Stops(vec![4, 6])));
    old.insert_resource(before::Market { stacks: vec![stack(8), stack(9)] });

    let (mut snapshot, mut world, mut template) = (saved(&old), later_world(), Template::new());
    template.with(after::Cart { wheels: (4, true), ..after::Cart::default() });
    assert!(snapshot.restore(&mut world).is_err());
    let said = snapshot.migrate(&world, &[template]).unwrap();
    snapshot.restore(&mut world).unwrap();

    let stack = |label: &str, count| after::Stack { label: label.into(), count };
    let goods = [(after::Good::Wood, stack("", 3)), (after::Good::Iron, stack("", 5))].into();
    let cart = after::Cart { driver: Some("Ada".into()), wheels: (4, true), goods };
    assert_eq!(*world.get::<after::Cart>(id).unwrap(), cart);
    assert_eq!(*world.get::<after::Mood>(id).unwrap(), after::Mood(-2, String::new()));
    assert_eq!(world.get::<after::Stops>(id).unwrap().0, [after::Stop(4), after::Stop(6)]);
    assert_eq!(world.resource::<after::Market>().stacks, [stack("new", 8), stack("new", 9)]);
    let said: Vec<_> = said.iter().map(ToString::to_string).collect();
    let expected = [
        "`Cart.goods.age` no longer exists, and its saved values were dropped",
        "`Cart.goods.label` is new since the save, and took the empty value of its type: \"\"",
        "`Cart.wheels` is new since the save, and took its template's default: (4, true)",
        "`Market.stacks.age` no longer exists, and its saved values were dropped",
        "`Market.stacks.label` is new since the save, and took the value that a new game has: \"new\"",
        "`Mood.1` is new since the save, and took the empty value of its type: \"\"",
        "`Stops.*` is described differently now; every value was kept",
    ];
    assert_eq!(said, expected);
    assert_eq!(snapshot.migrate(&world, &[]).unwrap(), []);
}

#[test]
fn a_value_that_the_new_type_cannot_hold_is_an_error_that_names_it() {
    let refusal = |old: &World| saved(old).migrate(&later_world(), &[]).unwrap_err().to_string();
    let [mut silk, mut motto] = [World::new(), World::new()];
    let goods = [(before::Good::Silk, before::Stack { count: 1, age: 1 })].into();
    silk.spawn((before::Cart { goods, driver: None },));
    motto.spawn((before::Motto(Some(1)),));
    assert!(
        refusal(&silk).ends_with("`Cart.goods` was saved as the variant \"Silk\", which is gone")
    );
    assert!(refusal(&motto).ends_with("`Motto` was saved as u8, and is now a string"));
}
