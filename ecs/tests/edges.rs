//! Inputs that have broken other stores.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use throng_ecs::{AccessError, Commands, Entity, Observer, Template, World};

fn panics(work: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

#[test]
fn commands_on_an_entity_despawned_earlier_in_the_flush_are_skipped_and_counted() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let doomed = world.spawn((1_u8,));
    commands.despawn(doomed);
    commands.despawn(doomed);
    commands.insert(doomed, 2_u16);
    commands.despawn(doomed);
    let heir = commands.spawn((3_u8,));
    commands.insert(heir, 4_u16);
    assert_eq!(commands.apply(&mut world), 3);
    assert_eq!(world.query::<(&u8, &u16)>().iter().collect::<Vec<_>>(), [(&3, &4)]);
    assert!(panics(|| commands.despawn(heir)), "a pending entity ends with its flush");
}

#[test]
fn batches_get_the_right_ids_and_refuse_a_repeat() {
    let mut world = World::with_chunk_rows(4);
    assert_eq!(world.spawn_batch([(0_u32,); 0]).len(), 0);
    let singles = [world.spawn((0_u32,)), world.spawn((1_u32,)), world.spawn((2_u32,))];
    world.despawn(singles[1]).unwrap();
    let batch: Vec<_> = world.spawn_batch((10..20_u32).filter(|_| true).map(|n| (n,))).collect();
    assert!(batch.iter().map(|id| id.index()).eq([1, 3, 4, 5, 6, 7, 8, 9, 10, 11]));
    for (id, n) in batch.iter().zip(10..) {
        assert_eq!(*world.get::<u32>(Entity::from_bits(id.to_bits())).unwrap(), n);
    }

    let repeated = Err(AccessError::Repeated(batch[0]));
    assert_eq!(world.despawn_batch(&[batch[0], batch[1], batch[0]]), repeated);
    assert_eq!(world.insert_batch([(batch[0], 'a'), (batch[0], 'b')]), repeated);
    assert_eq!((world.len(), world.query::<&char>().count()), (12, 0));
}

#[test]
fn a_batch_ends_at_its_iterators_first_none() {
    let (mut world, mut items) = (World::new(), [Some((1_u8,)), None, Some((2,))].into_iter());
    assert_eq!(world.spawn_batch(std::iter::from_fn(|| items.next().flatten())).len(), 1);
}

#[test]
fn an_observer_can_spawn_during_a_batch_spawn() {
    let (mut world, batches) = (World::new(), Arc::new(Mutex::new(Vec::new())));
    let seen = batches.clone();
    world.on_add::<u32>(Observer::new(move |_, batch, commands| {
        seen.lock().unwrap().push(batch.len());
        batch.iter().for_each(|&owner| _ = commands.spawn((owner,)));
    }));
    let batch: Vec<_> = world.spawn_batch((0..3000_u32).map(|n| (n,))).collect();
    let mut shadows = world.query::<(Entity, &Entity)>();
    assert!(shadows.iter().map(|(_, &owner)| owner).eq(batch.iter().copied()));
    assert!(shadows.iter().all(|(id, _)| id.index() >= 3000));
    assert_eq!((world.len(), &*batches.lock().unwrap()), (6000, &vec![3000]));
}

#[test]
fn what_an_observer_records_at_a_spawn_boundary_moves_no_row_until_the_flush() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    world.on_add::<u8>(Observer::new(|_, batch, commands| commands.insert(batch[0], 'x')));
    commands.spawn((1_u8,));
    commands.apply_spawns(&mut world);
    assert_eq!((world.len(), world.query::<&char>().count()), (1, 0));
    commands.apply(&mut world);
    assert_eq!(world.query::<&char>().count(), 1);
}

/// Counts its living values, and panics when told to.
struct Fuse {
    lit: bool,
    living: Arc<()>,
}

impl Drop for Fuse {
    fn drop(&mut self) {
        assert!(!self.lit || std::thread::panicking());
    }
}

impl Clone for Fuse {
    fn clone(&self) -> Self {
        assert!(Arc::strong_count(&self.living) < 15);
        Self { lit: false, living: self.living.clone() }
    }
}

#[test]
fn a_panic_in_a_walk_a_drop_a_clone_or_an_iterator_leaves_the_world_usable() {
    type Mishap = fn(&mut World, Entity, &dyn Fn(bool) -> Fuse);
    let mishaps: [(Mishap, usize); 9] = [
        (|world, _, _| world.query::<&mut Fuse>().par_for_each(|_| panic!()), 9),
        (|world, _, _| world.sort_rows(|_: &Fuse| -> u8 { panic!() }), 9),
        (|world, lit, _| _ = world.despawn(lit), 8),
        (|world, lit, fuse| _ = world.insert(lit, fuse(false)), 9),
        (|world, _, _| world.despawn_all(world.query::<&Fuse>().select()), 0),
        (|world, _, _| world.remove_all::<Fuse>(world.query::<&Fuse>().select()), 9),
        (
            |world, _, fuse| {
                _ = world.spawn_batch((0..9).map(|n| if n < 6 { (fuse(false),) } else { panic!() }))
            },
            15,
        ),
        (|world, _, fuse| _ = Template::new().with(fuse(false)).spawn(world, [(); 9]), 13),
        (|world, _, fuse| world.insert_all(world.query::<&Fuse>().select(), Some(fuse(false))), 9),
    ];
    for (number, (mishap, left)) in mishaps.into_iter().enumerate() {
        let (mut world, living) = (World::with_chunk_rows(4), Arc::new(()));
        let fuse = |lit| Fuse { lit, living: living.clone() };
        let lit = world.spawn_batch((0..9).map(|n| (fuse(n == 2),))).nth(2).unwrap();
        assert!(panics(|| mishap(&mut world, lit, &fuse)), "{number}");
        world.check_invariants();
        assert_eq!(world.len(), left, "{number}");
        world.query::<&mut Fuse>().iter().for_each(|it| it.lit = false);
        world.spawn((fuse(false),));
        drop(world);
        assert_eq!(Arc::strong_count(&living), 1, "{number}: each value is dropped once");
    }
}

#[test]
fn zero_sized_over_aligned_and_huge_fragments_work() {
    #[repr(align(4096))]
    struct Page(u8);
    #[repr(align(512))]
    struct Nothing;
    struct Huge([u8; 200_000]);

    let mut world = World::with_chunk_rows(2);
    let spawn = || world.spawn_batch((0..5).map(|n| (Page(n), Nothing, Huge([n; 200_000]))));
    // Unoptimised code keeps a copy of the bundle on the stack for each move, and a test has only 2 MiB.
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    let batch = std::thread::scope(|scope| thread.spawn_scoped(scope, spawn).unwrap().join());
    let ids: Vec<_> = batch.unwrap().collect();
    world.despawn(ids[0]).unwrap();
    world.insert(ids[1], ()).unwrap();
    world.sort_rows(|page: &Page| 9 - page.0);
    let mut seen = Vec::new();
    for (page, nothing, huge) in &mut world.query::<(&Page, &Nothing, &Huge)>() {
        assert!(std::ptr::from_ref(page).is_aligned() && std::ptr::from_ref(nothing).is_aligned());
        seen.push((page.0, huge.0[199_999]));
    }
    assert_eq!(seen, [(4, 4), (3, 3), (2, 2), (1, 1)]);
}

#[test]
fn a_long_line_of_descendants_is_despawned_without_recursion() {
    let mut world = World::new();
    let line: Vec<_> = world.spawn_batch(vec![(); 50_000]).collect();
    line.windows(2).for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
    let [first, last] = [line[0], line[49_999]];
    assert_eq!(world.set_parent(first, last), Err(AccessError::BadParent(first, last)));
    world.despawn(line[1]).unwrap();
    assert_eq!(world.len(), 1);
}

#[test]
fn a_selection_that_is_out_of_date_is_refused() {
    let mut world = World::new();
    world.spawn((1_u8,));
    let (stale, foreign) = (world.query::<&u8>().select(), World::new().query::<&u8>().select());
    world.spawn((2_u8,));
    assert!(panics(|| world.despawn_all(stale)) && panics(|| world.despawn_all(foreign)));
    assert_eq!(world.len(), 2);
}

#[test]
fn a_whole_number_becomes_each_integer_type_that_can_hold_it() {
    use throng_ecs::{Scalar, Value};
    let near_limits =
        [7, 8, 15, 16, 31, 32].into_iter().flat_map(|bits| [1_i64 << bits, -1 << bits]);
    for number in near_limits.flat_map(|it| [it - 1, it]).chain([0, -1, i64::MIN, i64::MAX]) {
        macro_rules! check {
            ($($variant:ident $type:ty),*) => {$(
                assert_eq!(Scalar::$variant.whole(number), <$type>::try_from(i128::from(number)).ok().map(Value::$variant));
            )*};
        }
        check!(U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, I8 i8, I16 i16, I32 i32, I64 i64);
        assert_eq!(Scalar::I128.whole(number), Some(Value::I128(number.into())));
        assert_eq!([Scalar::F32.whole(number), Scalar::Entity.whole(number)], [None; 2]);
    }
}
