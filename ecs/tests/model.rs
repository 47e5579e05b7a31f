//! The store against a naive model, with types that need dropping or a large alignment.
//!
//! `throng-state` has the model test of every operation, on types that can be saved.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::{Commands, Entity, Fragment, Tag, World};

/// A fragment type that stands for a number.
trait Numbered: Send + Sync + 'static {
    const KIND: usize;
    fn new(number: u8, owners: &Arc<()>) -> Self;
    fn number(&self) -> u8;
}

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Small(u8);
#[derive(Clone, Copy, Tag)]
#[channel(sim)]
struct Marked;
#[repr(align(256))]
struct Aligned([u8; 300]);
struct Owning(Box<u8>, #[expect(dead_code, reason = "counts the living values")] Arc<()>);
#[derive(Fragment)]
#[channel(local)]
struct Beside(Owning);

macro_rules! numbered {
    ($($type:ty, $kind:literal, $new:expr, $number:expr;)*) => {$(
        impl Numbered for $type {
            const KIND: usize = $kind;
            fn new(number: u8, owners: &Arc<()>) -> Self {
                ($new as fn(u8, &Arc<()>) -> Self)(number, owners)
            }
            fn number(&self) -> u8 {
                ($number as fn(&Self) -> u8)(self)
            }
        }
    )*};
}
numbered! {
    Small, 0, |n, _| Small(n), |it| it.0;
    Marked, 1, |_, _| Marked, |_| 0;
    Aligned, 2, |n, _| Aligned([n; 300]), |it| it.0[299] + (std::ptr::from_ref(it).addr() % 256) as u8;
    Owning, 3, |n, owners| Owning(Box::new(n), owners.clone()), |it| *it.0;
    Beside, 4, |n, owners| Beside(Owning::new(n, owners)), |it| it.0.number();
}

macro_rules! by_kind {
    ($kind:expr, $this:ident.$method:ident$arguments:tt) => {
        match $kind {
            0 => $this.$method::<Small>$arguments,
            1 => $this.$method::<Marked>$arguments,
            2 => $this.$method::<Aligned>$arguments,
            3 => $this.$method::<Owning>$arguments,
            _ => $this.$method::<Beside>$arguments,
        }
    };
}

type Numbers = [Option<u8>; 5];

#[derive(Default)]
struct Pair {
    world: World,
    model: BTreeMap<Entity, Numbers>,
    /// Every id ever seen, so that dead ones are used too.
    ids: Vec<Entity>,
    owners: Arc<()>,
}

impl Pair {
    fn born(&mut self, entity: Entity, numbers: Numbers) {
        assert!(!self.ids.contains(&entity), "an id is never used twice");
        self.ids.push(entity);
        self.model.insert(entity, numbers);
    }

    fn insert<T: Numbered>(&mut self, entity: Entity, number: u8) {
        let value = T::new(number, &self.owners);
        let known = self.model.get_mut(&entity).map(|it| it[T::KIND] = Some(value.number()));
        assert_eq!(self.world.insert(entity, value).ok(), known);
    }

    fn remove<T: Numbered>(&mut self, entity: Entity) {
        let expected = self.model.get_mut(&entity).and_then(|it| it[T::KIND].take());
        assert_eq!(self.world.remove::<T>(entity).ok().map(|it| it.number()), expected);
    }

    fn read<T: Numbered>(&self, entity: Entity) -> Option<u8> {
        self.world.get::<T>(entity).ok().map(|it| it.number())
    }

    fn apply(&mut self, (operation, pick, kind, n): (u8, usize, usize, u8)) {
        let entity = self.ids.get(pick % (self.ids.len() + 1)).copied().unwrap_or(Entity::NONE);
        let owners = &self.owners.clone();
        match operation {
            0 => {
                let entity =
                    self.world.spawn((Beside::new(n, owners), Owning::new(n, owners), Marked));
                self.born(entity, [None, Some(0), None, Some(n), Some(n)]);
            }
            1 => {
                let entity = self.world.spawn_local((Small(n), Beside::new(n, owners)));
                self.born(entity, [Some(n), None, None, None, Some(n)]);
            }
            2 => {
                let numbers = (0..n % 12).map(|at| at.wrapping_mul(n));
                let batch = numbers.clone().map(|n| (Owning::new(n, owners), Small(n)));
                for (entity, n) in self.world.spawn_batch(batch).zip(numbers) {
                    self.born(entity, [Some(n), None, None, Some(n), None]);
                }
            }
            3 | 4 => {
                assert_eq!(self.world.despawn(entity).is_ok(), self.model.remove(&entity).is_some())
            }
            5..=7 => by_kind!(kind, self.insert(entity, n)),
            8 | 9 => by_kind!(kind, self.remove(entity)),
            10 => self.sort(),
            _ => self.walk_in_parallel(n),
        }
    }

    fn sort(&mut self) {
        // Which of the other columns an entity has tells its archetype.
        let rows = |world: &World| -> Vec<_> {
            let row = |(id, small): (Entity, &Small)| {
                let has = [World::has::<Marked>, World::has::<Aligned>, World::has::<Owning>];
                (has.map(|has| has(world, id)), small.0 / 16, id)
            };
            world.query::<(Entity, &Small)>().iter().map(row).collect()
        };
        let mut expected = rows(&self.world);
        for archetype in expected.chunk_by_mut(|a, b| a.0 == b.0) {
            archetype.sort_by_key(|row| row.1);
        }
        self.world.sort_rows(|small: &Small| small.0 / 16);
        assert_eq!(rows(&self.world), expected);
    }

    /// Adds to every `Small`, then despawns the multiples of 7 and marks the multiples of 3.
    fn walk_in_parallel(&mut self, more: u8) {
        let mut commands = Commands::new();
        self.world.query::<(Entity, &mut Small)>().par_emit(&mut commands, |chunk, commands| {
            for (entity, small) in chunk {
                small.0 = small.0.wrapping_add(more);
                if small.0.is_multiple_of(7) {
                    commands.despawn(entity);
                }
                if small.0.is_multiple_of(3) {
                    commands.insert(entity, Marked);
                }
            }
        });
        let mut skipped = 0;
        self.model.retain(|entity, numbers| {
            let Some(small) = numbers[0].filter(|_| !entity.is_local()) else { return true };
            let small = small.wrapping_add(more);
            numbers[0] = Some(small);
            numbers[1] = numbers[1].or(small.is_multiple_of(3).then_some(0));
            skipped += usize::from(small.is_multiple_of(21));
            !small.is_multiple_of(7)
        });
        assert_eq!(commands.apply(&mut self.world), skipped);
    }

    fn check(&self) {
        self.world.check_invariants();
        let lookup = self.world.lookup::<&Small>();
        for &entity in &self.ids {
            let numbers: Numbers = std::array::from_fn(|kind| by_kind!(kind, self.read(entity)));
            assert_eq!(self.world.contains(entity), self.model.contains_key(&entity));
            assert_eq!(numbers, self.model.get(&entity).copied().unwrap_or_default());
            let small = lookup.get(entity).map(|it| it.0);
            assert_eq!(small, numbers[0].filter(|_| !entity.is_local()));
        }
        type Asked = (Entity, &'static Small, Option<&'static Owning>);
        for (query, local) in
            [(self.world.query::<Asked>(), false), (self.world.query_local(), true)]
        {
            let mut query = query.without::<Marked>();
            let rows =
                query.iter().map(|(id, small, more)| (id, small.0, more.map(Owning::number)));
            let mut found: Vec<_> = rows.collect();
            found.sort();
            let unmarked =
                self.model.iter().filter(|(id, it)| id.is_local() == local && it[1].is_none());
            let expected = unmarked.filter_map(|(&id, it)| Some((id, it[0]?, it[3])));
            assert_eq!(found, Vec::from_iter(expected));
        }
        assert_eq!(self.world.len(), self.model.keys().filter(|id| !id.is_local()).count());
        let owned = self.model.values().flat_map(|it| &it[3..]).flatten().count();
        assert_eq!(Arc::strong_count(&self.owners), 1 + owned, "each value is dropped once");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn the_store_matches_the_model(
        chunk_rows in 1..10_usize,
        operations in prop::collection::vec((0..12_u8, any::<usize>(), 0..5_usize, any::<u8>()), 0..150),
    ) {
        let mut pair = Pair { world: World::with_chunk_rows(chunk_rows), ..Pair::default() };
        for operation in operations {
            pair.apply(operation);
            pair.check();
        }
        drop(pair.world);
        prop_assert_eq!(Arc::strong_count(&pair.owners), 1);
    }
}
