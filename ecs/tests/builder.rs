//! A builder keeps values of any size and alignment in one allocation.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use throng_ecs::{Builder, World};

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
