//! A restore that decodes values over the old ones.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::{Encode, Fragment, World};
use throng_state::Snapshot;

use crate::hash;

#[derive(Clone, Debug, PartialEq, Encode)]
enum Mood {
    Calm,
    Cross(String),
}

type Page = (String, Option<Vec<u16>>);

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim)]
struct Journal {
    title: String,
    pages: Vec<Page>,
    mood: Mood,
}

fn journal() -> impl Strategy<Value = Journal> {
    let numbers = prop::option::of(prop::collection::vec(any::<u16>(), 0..4));
    let pages = prop::collection::vec(("[aé]{0,3}", numbers), 0..4);
    let mood = prop::option::of("[aé]{0,3}").prop_map(|it| it.map_or(Mood::Calm, Mood::Cross));
    ("[aé]{0,3}", pages, mood).prop_map(|(title, pages, mood)| Journal { title, pages, mood })
}

#[test]
fn any_value_comes_back_over_any_other() {
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() };
    proptest!(config, |(pairs in prop::collection::vec((journal(), journal()), 1..4))| {
        let mut world = World::new();
        let ids = Vec::from_iter(pairs.iter().map(|(saved, _)| world.spawn((saved.clone(),))));
        let (snapshot, before) = (Snapshot::of(&world).unwrap(), hash(&world));
        for (&id, (_, later)) in ids.iter().zip(&pairs) {
            *world.get_mut(id).unwrap() = later.clone();
        }
        let mark = world.mark();
        snapshot.restore(&mut world).unwrap();
        for (&id, (saved, _)) in ids.iter().zip(&pairs) {
            assert_eq!(*world.get::<Journal>(id).unwrap(), *saved);
        }
        assert_eq!(hash(&world), before);
        assert_eq!(world.query::<&Journal>().changed_since::<Journal>(mark).iter().count(), ids.len());
    });
}

#[test]
fn text_keeps_its_memory() {
    let mut world = World::new();
    let id = world.spawn((Journal { title: "Day".into(), pages: Vec::new(), mood: Mood::Calm },));
    let snapshot = Snapshot::of(&world).unwrap();
    world.get_mut::<Journal>(id).unwrap().title = "Night".repeat(20);
    snapshot.restore(&mut world).unwrap();
    let title = &world.get::<Journal>(id).unwrap().title;
    assert_eq!((&**title, title.capacity()), ("Day", 100));
}

#[test]
fn an_old_value_that_has_a_drop_is_dropped() {
    thread_local!(static DROPPED: Cell<u8> = const { Cell::new(0) });

    #[derive(Encode)]
    struct Seal<T>(u8, T);

    impl<T> Drop for Seal<T> {
        fn drop(&mut self) {
            DROPPED.set(self.0);
        }
    }

    #[derive(Fragment)]
    #[channel(sim)]
    struct Letter(String, Option<Seal<bool>>);

    let mut world = World::new();
    let id = world.spawn((Letter("Dear".into(), Some(Seal(1, true))),));
    let snapshot = Snapshot::of(&world).unwrap();
    world.get_mut::<Letter>(id).unwrap().1.as_mut().unwrap().0 = 2;
    snapshot.restore(&mut world).unwrap();
    assert_eq!(DROPPED.get(), 2);
}
