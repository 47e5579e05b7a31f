//! A builder keeps values of any size and alignment in one allocation. A world keeps how to spawn a template.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use throng_ecs::{Builder, Bundle, Template, World};

#[derive(Debug, PartialEq)]
#[repr(align(4096))]
struct Page(u8);

#[derive(Debug, PartialEq)]
#[repr(align(256))]
struct AlignedTag;

#[derive(Debug, PartialEq)]
struct Large([u16; 700]);

fn is_aligned<T>(value: &T) -> bool {
    // The compiler takes a reference's alignment for granted.
    std::hint::black_box(std::ptr::from_ref(value)).is_aligned()
}

#[test]
fn values_stay_whole_and_aligned_in_any_order() {
    let parts: [fn(&mut Builder) -> &mut Builder; 5] = [
        |it| it.with(7_u8),
        |it| it.with(AlignedTag),
        |it| it.with(Page(9)),
        |it| it.with_bundle(((), String::from("text"), 5_u128)),
        |it| it.with(Large([3; 700])),
    ];
    let (mut world, mut kept) = (World::with_chunk_rows(3), Builder::new());
    for (first, step) in (0..5).flat_map(|first| (1..5).map(move |step| (first, step))) {
        for builder in [&mut Builder::new(), &mut kept] {
            (0..5).for_each(|at| _ = parts[(first + at * step) % 5](builder));
            let entity = builder.spawn(&mut world);
            assert!(is_aligned(&*world.get::<Page>(entity).unwrap()));
            assert!(is_aligned(&*world.get::<AlignedTag>(entity).unwrap()));

            let mut taken = world.take(entity).unwrap();
            assert!(
                is_aligned(taken.get::<Page>().unwrap())
                    && is_aligned(taken.get::<u128>().unwrap())
            );
            assert!(is_aligned(taken.get::<AlignedTag>().unwrap()) && taken.has::<()>());
            assert_eq!(taken.remove(), Some(Page(9)));
            assert_eq!((taken.remove(), taken.remove()), (Some(7_u8), Some(5_u128)));
            assert_eq!(
                (taken.remove(), taken.remove()),
                (Some(Large([3; 700])), Some(String::from("text")))
            );
            taken.spawn(&mut world);
        }
    }
    assert_eq!(world.query::<(&AlignedTag, &())>().without::<Page>().count(), 40);
}

#[test]
fn a_tag_that_needs_dropping_is_dropped_once() {
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    struct Token;
    impl Drop for Token {
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
        }
    }
    let (mut world, mut builder) = (World::new(), Builder::new());
    let entity = builder.with(Token).with(Token).with_bundle((Token,)).spawn(&mut world);
    assert_eq!(DROPS.load(Relaxed), 2);
    builder.with(Token).insert(&mut world, entity).unwrap();
    let taken = world.take(entity).unwrap();
    assert_eq!(DROPS.load(Relaxed), 3);
    drop((taken, builder, world));
    assert_eq!(DROPS.load(Relaxed), 4);
}

#[test]
fn a_refused_insert_leaves_the_values_in_the_builder() {
    let (mut world, mut builder, count) = (World::new(), Builder::new(), Arc::new(()));
    let gone = world.spawn(());
    world.despawn(gone).unwrap();
    assert!(builder.with(Arc::clone(&count)).insert(&mut world, gone).is_err());
    assert_eq!((builder.names().len(), Arc::strong_count(&count)), (1, 2));
    builder.clear();
    assert_eq!((builder.names().len(), Arc::strong_count(&count)), (0, 1));
}

type Values = (Option<u8>, Option<u16>, Option<String>);

fn spawned(template: &Template, world: &mut World, overrides: impl Bundle) -> Values {
    let id = template.spawn(world, [overrides]).unwrap().next().unwrap();
    let text = world.get::<String>(id).ok().map(|it| it.clone());
    (world.get(id).ok().map(|it| *it), world.get(id).ok().map(|it| *it), text)
}

#[test]
fn each_template_override_and_world_gets_its_own_values() {
    let (mut first, text) = (Template::new(), || Some("oak".to_owned()));
    first.with(1_u8).with(2_u16).with("oak".to_owned());
    let mut second = first.clone();
    let mut worlds = [World::new(), World::new()];
    worlds[1].spawn((0.5_f32, 7_u16));
    for round in 0..3_u8 {
        for world in &mut worlds {
            second.with(round);
            for _ in 0..2 {
                assert_eq!(spawned(&first, world, ()), (Some(1), Some(2), text()));
                assert_eq!(spawned(&first, world, (9_u16,)), (Some(1), Some(9), text()));
                assert_eq!(
                    spawned(&first, world, (8_u8, 'x').and((9_u16,))),
                    (Some(8), Some(9), text())
                );
                assert_eq!(spawned(&second, world, ()), (Some(round), Some(2), text()));
                assert_eq!(spawned(&Template::new(), world, (4_u8,)), (Some(4), None, None));
            }
        }
    }
}

#[test]
fn a_clone_that_panics_in_a_later_spawn_leaves_nothing_behind() {
    /// Its `Clone` panics while there is a `Weak` of it.
    struct Shy(Arc<()>);

    impl Clone for Shy {
        fn clone(&self) -> Self {
            assert_eq!(Arc::weak_count(&self.0), 0);
            Self(Arc::clone(&self.0))
        }
    }

    let (counted, watched) = (Arc::new(()), Arc::new(()));
    let (mut template, mut world) = (Template::new(), World::new());
    template.with(Arc::clone(&counted)).with(Shy(Arc::clone(&watched)));
    spawned(&template, &mut world, (1_u8,));
    world.clear();

    let watcher = Arc::downgrade(&watched);
    assert!(catch_unwind(AssertUnwindSafe(|| spawned(&template, &mut world, (2_u8,)))).is_err());
    assert_eq!((Arc::strong_count(&counted), world.query::<&u8>().iter().count()), (2, 0));
    drop(watcher);
    assert_eq!(spawned(&template, &mut world, (3_u8,)), (Some(3), None, None));
}
