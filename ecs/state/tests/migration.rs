//! Loading a snapshot that an earlier build wrote. The two modules stand for the two builds.

use throng_ecs::{Channel, Template, Value, World};
use throng_state::Snapshot;

mod before {
    use throng_ecs::{Encode, Fragment, Resource};

    #[derive(Clone, Copy, PartialEq, Fragment)]
    #[channel(sim)]
    #[repr(C)]
    pub struct Vitals {
        pub health: u16,
        pub luck: u16,
    }

    #[derive(Fragment)]
    #[channel(sim)]
    pub struct Trail(pub Vec<Vitals>);

    #[derive(Encode, Resource)]
    #[channel(sim)]
    pub struct Weather {
        pub rain: u8,
    }
}

mod after {
    use throng_ecs::{Encode, Fragment, Resource, Tag};

    #[derive(Clone, Copy, Debug, PartialEq, Fragment)]
    #[channel(sim)]
    #[repr(C)]
    pub struct Vitals {
        pub armour: u16,
        pub health: u16,
    }

    #[derive(Fragment)]
    #[channel(sim)]
    pub struct Trail(pub Vec<Vitals>);

    #[derive(Clone, Copy, Tag)]
    #[channel(sim)]
    pub struct Knight;

    #[derive(Encode, Resource)]
    #[channel(sim)]
    pub struct Weather {
        pub wind: f32,
        pub rain: u8,
    }
}

/// A world that has met the later types. A real program would have no others of their names.
fn later_world() -> World {
    let mut world = World::new();
    world.spawn((after::Vitals { armour: 0, health: 0 }, after::Trail(vec![])));
    world.insert_resource(after::Weather { wind: 2.5, rain: 0 });
    world
}

#[test]
fn a_new_field_takes_its_templates_default_and_the_load_says_so() {
    let (mut old, vitals) = (World::new(), |health| before::Vitals { health, luck: 1 });
    let [peasant, knight] = [
        old.spawn((vitals(3), before::Trail(vec![vitals(8)]))),
        old.spawn((vitals(4), after::Knight)),
    ];
    old.insert_resource(before::Weather { rain: 7 });
    let mut snapshot =
        Snapshot::from_bytes(&Snapshot::of(&old).unwrap().to_bytes().unwrap()).unwrap();

    let (mut world, [mut light, mut heavy]) = (later_world(), [Template::new(), Template::new()]);
    light.with(after::Vitals { armour: 1, health: 99 });
    heavy.with(after::Vitals { armour: 50, health: 99 }).with(after::Knight);
    assert!(snapshot.restore(&mut world).is_err(), "a plain restore changes no layout silently");
    let said = snapshot.migrate(&world, &[heavy, light]).unwrap();
    snapshot.restore(&mut world).unwrap();

    let vitals = |armour, health| after::Vitals { armour, health };
    let found = [peasant, knight].map(|id| *world.get::<after::Vitals>(id).unwrap());
    assert_eq!(found, [vitals(1, 3), vitals(50, 4)]);
    assert_eq!(world.get::<after::Trail>(peasant).unwrap().0, [vitals(0, 8)]);
    let weather = world.resource::<after::Weather>();
    assert_eq!((weather.wind, weather.rain), (2.5, 7));
    for line in [
        "`Vitals.armour` is new since the save, and took its template's default: 50",
        "`Vitals.luck` no longer exists, and its saved values were dropped",
        "`Trail.armour` is new since the save, and took zero, as no template has it: 0",
        "`Weather.wind` is new since the save, and took the value that a new game has",
    ] {
        assert!(said.iter().any(|it| it.to_string() == line), "{line} is not in {said:#?}");
    }
    assert_eq!(snapshot.migrate(&world, &[]).unwrap(), []);
}

#[test]
fn a_fragment_defined_at_run_time_migrates_unless_a_field_changed_its_type() {
    let defining = |fields: &[(&str, Value)]| {
        let mut world = World::new();
        world.define("Mana", Channel::Sim, fields).unwrap();
        world
    };
    let mut old = defining(&[("points", Value::U8(5))]);
    let wizard = old.spawn(());
    old.insert_named(wizard, "Mana").unwrap();
    let mut snapshot = Snapshot::of(&old).unwrap();

    let error = snapshot.migrate(&defining(&[("points", Value::F32(5.0))]), &[]).unwrap_err();
    assert!(error.to_string().ends_with("`Mana.points` was saved as u8, and is now f32"));
    let mut world = defining(&[("school", Value::I64(-2)), ("points", Value::U8(0))]);
    assert_eq!(snapshot.migrate(&world, &[]).unwrap().len(), 1);
    snapshot.restore(&mut world).unwrap();
    assert_eq!(world.field(wizard, "Mana", "school"), Ok(Value::I64(-2)));
    assert_eq!(world.field(wizard, "Mana", "points"), Ok(Value::U8(5)));
}

#[test]
fn a_resource_that_is_new_since_the_save_keeps_the_loading_worlds_value() {
    let (mut snapshot, mut world) = (Snapshot::default(), later_world());
    let said = snapshot.migrate(&world, &[]).unwrap();
    snapshot.restore(&mut world).unwrap();
    assert_eq!(said.len(), 1);
    assert!(said[0].to_string().starts_with("`Weather.*` is new since the save"));
    assert_eq!(world.resource::<after::Weather>().wind, 2.5);
}

mod nested {
    use throng_ecs::{Encode, Resource};

    #[derive(Debug, PartialEq, Encode)]
    pub struct OldJob {
        pub load: u8,
        pub place: String,
    }

    #[derive(Encode, Resource)]
    #[channel(sim, name = "Board")]
    pub struct OldBoard(pub Vec<OldJob>);

    #[derive(Debug, PartialEq, Encode)]
    pub struct Job {
        pub wage: u16,
        pub load: u8,
    }

    #[derive(Encode, Resource)]
    #[channel(sim)]
    pub struct Board(pub Vec<Job>);
}

/// A snapshot that has been through a file of version 1.
fn old_board() -> Snapshot {
    let mut world = World::new();
    world.insert_resource(nested::OldBoard(vec![nested::OldJob { load: 7, place: "mill".into() }]));
    let bytes = Snapshot::of(&world).unwrap().to_bytes().unwrap();
    assert_eq!(bytes[8..12], [1, 0, 0, 0]);
    Snapshot::from_bytes(&bytes).unwrap()
}

#[test]
fn a_field_is_read_only_as_a_type_that_takes_all_its_bytes() {
    let snapshot = old_board();
    let job = nested::OldJob { load: 7, place: "mill".into() };
    assert_eq!(snapshot.field("Board", "0"), Some(vec![job]));
    assert_eq!(snapshot.field::<Vec<nested::Job>>("Board", "0"), None);
    assert_eq!(snapshot.field::<Vec<nested::OldJob>>("Board", "jobs"), None);
    assert_eq!(snapshot.field::<Vec<nested::OldJob>>("Bored", "0"), None);
}

#[test]
fn a_changed_type_within_a_version_1_file_migrates_once_it_is_described() {
    let (mut snapshot, mut world) = (old_board(), World::new());
    world.insert_resource(nested::Board(Vec::new()));
    assert_eq!(snapshot.migrate(&world, &[]).unwrap(), []);
    assert!(snapshot.restore(&mut world).is_err());

    let error = snapshot.describe::<Vec<nested::OldJob>>("Board", "jobs").unwrap_err();
    assert_eq!(error.to_string(), "the snapshot does not fit: it has no `Board.jobs`");
    assert!(snapshot.describe::<Vec<nested::Job>>("Board", "0").is_err());
    snapshot.describe::<Vec<nested::OldJob>>("Board", "0").unwrap();
    // The first description stands.
    snapshot.describe::<u8>("Board", "0").unwrap();
    assert_eq!(snapshot.migrate(&world, &[]).unwrap().len(), 2);
    snapshot.restore(&mut world).unwrap();
    assert_eq!(world.resource::<nested::Board>().0, [nested::Job { wage: 0, load: 7 }]);
}
