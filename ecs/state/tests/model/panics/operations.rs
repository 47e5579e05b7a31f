//! Every operation that calls the user's code.

use throng_ecs::{Builder, Children, Commands, Entity, Observer, Parent, Template, World};
use throng_state::{Hasher, Snapshot, clone_world};

use super::types::*;
use crate::types::{Alert, Small};

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Spawn,
    SpawnBatch,
    SpawnBatchWithSides,
    SpawnLocal,
    Build,
    SpawnTemplate,
    SpawnPlainTemplate,
    Despawn,
    DespawnBatch,
    DespawnAll,
    Insert,
    InsertSide,
    InsertBatch,
    InsertAll,
    InsertNamed,
    SetField,
    Remove,
    RemoveAll,
    RemoveNamed,
    Share,
    AddPerChunk,
    RemovePerChunk,
    SetParent,
    RemoveParent,
    Sort,
    Walk,
    Record,
    InsertResource,
    Capture,
    Restore,
    HashAnotherWorld,
}

use Operation::*;

/// Links and restores come more often, as they need others before them to matter.
#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    Spawn, SpawnBatch, SpawnBatchWithSides, SpawnLocal, Build, SpawnTemplate, SpawnPlainTemplate,
    Despawn, DespawnBatch, DespawnAll, Insert, InsertSide, InsertBatch, InsertAll, InsertNamed,
    SetField, Remove, RemoveAll, RemoveNamed, Share, AddPerChunk, RemovePerChunk, SetParent,
    SetParent, SetParent, RemoveParent, Sort, Walk, Record, InsertResource, Capture, Capture,
    Restore, Restore, HashAnotherWorld,
];

/// A world, and what is kept beside it from one operation to the next.
pub struct Subject {
    pub world: World,
    pub hasher: Hasher,
    pub commands: Commands,
    snapshot: Snapshot,
}

impl Subject {
    pub fn new(chunk_rows: usize) -> Self {
        let mut world = World::with_chunk_rows(chunk_rows);
        world.insert_resource(Saved(Counted::new(vec![0])));
        world.add_flag_named("Alert").unwrap();
        let observer = || Observer::new(|_, _, _| may_panic());
        world.on_add::<Small>(observer());
        world.on_remove::<FirstRow>(observer());
        world.on_add::<Children>(observer());
        world.on_add::<Parent>(observer());
        world.on_remove::<Parent>(observer());
        let snapshot = Snapshot::of(&world).unwrap();
        let mut subject =
            Self { world, hasher: Hasher::new(), commands: Commands::new(), snapshot };
        // So every restore meets both the blocks that it reuses and those that it makes anew.
        for operation in [SpawnPlainTemplate, SpawnTemplate, Capture] {
            subject.apply(operation, [0, 0], 2);
        }
        subject
    }

    /// The living entities, simulation ones first.
    pub fn entities(&self) -> Vec<Entity> {
        let mut all = Vec::from_iter(self.world.query::<Entity>().iter());
        all.extend(self.world.query_local::<Entity>().iter());
        all
    }

    pub fn apply(&mut self, operation: Operation, picks: [usize; 2], n: u8) {
        let all = self.entities();
        let [a, b] = picks.map(|it| *all.get(it % all.len().max(1)).unwrap_or(&Entity::NONE));
        let Self { world, hasher, commands, snapshot } = self;
        let value = || Counted::new(vec![n % 3]);
        let hint = [0, 3, 1 << 40, usize::MAX][usize::from(n % 4)];
        let numbers = || Unreliable(0..n % 7, hint);
        let select = |world: &World| match n % 3 {
            0 => world.query::<&Small>().select(),
            1 => world.query::<&FirstRow>().select(),
            _ => world.query::<&Small>().flagged::<Alert>().select(),
        };
        match operation {
            Spawn => _ = world.spawn((FirstRow(value()), SecondRow(value()), NetSide(value()))),
            SpawnBatch => {
                world.spawn_batch(numbers().map(|it| (Small(it), FirstRow(value()))));
            }
            SpawnBatchWithSides => {
                world.spawn_batch(numbers().map(|it| (Small(it), LocalSide(value()))));
            }
            SpawnLocal => _ = world.spawn_local((FirstRow(value()), LocalSide(value()))),
            Build => {
                _ = Builder::new().with(SecondRow(value())).with(NetSide(value())).spawn(world)
            }
            SpawnTemplate | SpawnPlainTemplate => {
                let mut template = Template::new();
                template.per_chunk(OfChunk(value())).with_flag("Alert").with(LocalSide(value()));
                if let SpawnTemplate = operation {
                    template.with(FirstRow(value())).with_named("SecondRow");
                    template.shared(OfGroup(value()));
                }
                template.spawn(world, numbers().map(|it| (Small(it),))).unwrap();
            }
            Despawn => _ = world.despawn(a),
            DespawnBatch => _ = world.despawn_batch(&[a, b]),
            DespawnAll => world.despawn_all(select(world)),
            Insert => _ = world.insert(a, FirstRow(value())),
            InsertSide => _ = world.insert(a, LocalSide(value())),
            InsertBatch => {
                let values =
                    Unreliable([a, b].into_iter(), hint).map(|it| (it, SecondRow(value())));
                _ = world.insert_batch(values);
            }
            InsertAll if n < 170 => world.insert_all(select(world), SecondRow(value())),
            InsertAll => world.insert_all(select(world), LocalSide(value())),
            InsertNamed => _ = world.insert_named(a, "SecondRow"),
            SetField => _ = world.set_field(a, "FirstRow", "0", n),
            Remove => _ = world.remove::<FirstRow>(a),
            RemoveAll => world.remove_all::<FirstRow>(select(world)),
            RemoveNamed => _ = world.remove_named(a, "SecondRow"),
            Share if n < 170 => _ = world.share(a, OfGroup(value())),
            Share => _ = world.unshare::<OfGroup>(a),
            AddPerChunk if a.is_local() => _ = world.add_per_chunk(a, LocalSide(value())),
            AddPerChunk => _ = world.add_per_chunk(a, OfChunk(value())),
            RemovePerChunk => _ = world.remove_per_chunk::<OfChunk>(a),
            SetParent => _ = world.set_parent(a, b),
            RemoveParent => {
                let child = all.iter().cycle().skip_while(|&&it| it != a).take(all.len());
                let child = child.copied().find(|&it| world.has::<Parent>(it));
                _ = world.remove_parent(child.unwrap_or(a));
            }
            Sort => world.sort_rows(|small: &Small| {
                may_panic();
                small.0 ^ n
            }),
            Walk => world.query::<&mut Small>().iter().for_each(|small| {
                may_panic();
                small.0 ^= n;
            }),
            Record => {
                let first = commands.spawn((Small(n), FirstRow(value())));
                commands.spawn_with(first, move |_| (SecondRow(Counted::new(vec![n])),));
                commands.spawn_from(Template::new().with(SecondRow(value())), (Small(n),));
                commands.insert(a, SecondRow(value()));
                commands.remove::<FirstRow>(b);
                commands.apply(world);
            }
            InsertResource => world.insert_resource(Saved(value())),
            Capture => {
                // A snapshot that a panic has emptied would take the resource and the flag away.
                let mut taken = snapshot.clone();
                taken.capture(world).unwrap();
                *snapshot = taken;
            }
            Restore => snapshot.restore(world).unwrap(),
            HashAnotherWorld => {
                let other = clone_world(world).unwrap();
                other.query::<&mut Small>().iter().for_each(|small| small.0 ^= 1);
                hasher.hash(&other).unwrap();
            }
        }
    }
}
