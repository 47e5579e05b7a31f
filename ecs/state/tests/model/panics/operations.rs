//! Every operation that calls the user's code.

use throng_ecs::{
    Builder, Bundle, ChangeTracker, Children, Commands, Entity, Observer, Parent, Targets,
    Template, World,
};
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
    InsertBundle,
    RemoveBundle,
    Exchange,
    InsertBuilt,
    Take,
    Clear,
    SpawnAt,
    Reserve,
    Link,
    Unlink,
    RemoveTargets,
    RecordBundles,
    Track,
}

use Operation::*;

/// Links and restores come more often, as they need others before them to matter.
#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    Spawn, SpawnBatch, SpawnBatchWithSides, SpawnLocal, Build, SpawnTemplate, SpawnPlainTemplate,
    Despawn, DespawnBatch, DespawnAll, Insert, InsertSide, InsertBatch, InsertAll, InsertNamed,
    SetField, Remove, RemoveAll, RemoveNamed, Share, AddPerChunk, RemovePerChunk, SetParent,
    SetParent, SetParent, RemoveParent, Sort, Walk, Record, InsertResource, Capture, Capture,
    Restore, Restore, HashAnotherWorld, InsertBundle, InsertBundle, RemoveBundle, Exchange,
    Exchange, InsertBuilt, Take, Clear, SpawnAt, Reserve, Link, Link, Link, Link, Unlink,
    RemoveTargets, RecordBundles, Track,
];

/// A world, and what is kept beside it from one operation to the next.
pub struct Subject {
    pub world: World,
    pub hasher: Hasher,
    pub commands: Commands,
    snapshot: Snapshot,
    tracker: ChangeTracker<FirstRow>,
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
        world.on_replace::<Tale>(observer());
        world.on_insert::<Tale>(observer());
        world.on_replace::<Targets<Owes>>(observer());
        world.on_insert::<Targets<Owes>>(observer());
        world.on_remove::<Targets<Owes>>(observer());
        let snapshot = Snapshot::of(&world).unwrap();
        let mut subject = Self {
            world,
            hasher: Hasher::new(),
            commands: Commands::new(),
            snapshot,
            tracker: ChangeTracker::new(),
        };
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
        let Self { world, hasher, commands, snapshot, tracker } = self;
        let value = || Counted::new(vec![n % 3]);
        let hint = [0, 3, 1 << 40, usize::MAX][usize::from(n % 4)];
        let numbers = || Unreliable(0..n % 7, hint);
        let select = |world: &World| match n % 3 {
            0 => world.query::<&Small>().select(),
            1 => world.query::<&FirstRow>().select(),
            _ => world.query::<&Small>().flagged::<Alert>().select(),
        };
        // The first entity from `a` on that passes a test.
        let next = |world: &World, test: fn(&World, Entity) -> bool| {
            let later = all.iter().cycle().skip_while(|&&it| it != a).take(all.len());
            later.copied().find(|&it| test(world, it)).unwrap_or(a)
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
            RemoveParent => _ = world.remove_parent(next(world, World::has::<Parent>)),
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
            InsertBundle if n < 85 => {
                _ = world.insert_bundle(a, (FirstRow(value()), SecondRow(value())))
            }
            InsertBundle => {
                let sides = (NetSide(value()), LocalSide(value()));
                _ = world.insert_bundle(a, (FirstRow(value()), Tale(value(), true)).and(sides));
            }
            RemoveBundle if n < 128 => _ = world.remove_bundle::<(FirstRow, SecondRow)>(a),
            RemoveBundle => _ = world.remove_bundle::<(LocalSide, FirstRow)>(a),
            Exchange if n < 85 => _ = world.exchange::<(Small,), _>(a, (Tale(value(), false),)),
            Exchange if n < 170 => {
                _ = world.exchange::<(SecondRow,), _>(a, (SecondRow(value()), NetSide(value())))
            }
            Exchange => {
                _ = world.exchange::<(LocalSide, FirstRow), _>(
                    a,
                    (LocalSide(value()), SecondRow(value())),
                )
            }
            InsertBuilt => {
                let mut builder = Builder::new();
                builder.with(FirstRow(value())).with(FirstRow(value())).with(NetSide(value()));
                builder.with_bundle((Tale(value(), true), FirstRow(value()), SecondRow(value())));
                drop(builder.remove::<SecondRow>());
                _ = builder.insert(world, a);
                builder.with(LocalSide(value())).with(NetSide(value())).clear();
            }
            Take => {
                _ = world.take(a).map(|mut taken| (n < 128).then(|| taken.spawn(&mut World::new())))
            }
            Clear => world.clear(),
            SpawnAt => {
                let id = Entity::from_bits(3 << 32 | u64::from(n % 16));
                _ = world.spawn_at(id, (Small(n), Tale(value(), true), NetSide(value())));
            }
            Reserve => {
                let bundle = (Tale(value(), true), LocalSide(value()));
                world.insert_bundle(world.reserve_entity(), bundle).unwrap();
            }
            Link if n < 85 => _ = world.link(a, b, Serves(value())),
            Link if n < 170 => _ = world.link(a, b, Owes(value())),
            Link => _ = world.link(next(world, World::has::<Targets<Owes>>), b, Owes(value())),
            Unlink => {
                let debtor = next(world, World::has::<Targets<Owes>>);
                _ = world.unlink::<Owes>(debtor, world.target::<Owes>(debtor).unwrap_or(b));
            }
            RemoveTargets if n < 85 => world.remove_all::<Targets<Owes>>(select(world)),
            RemoveTargets => {
                _ = world.remove::<Targets<Owes>>(next(world, World::has::<Targets<Owes>>))
            }
            RecordBundles => {
                let mut builder = Builder::new();
                builder.with(Tale(value(), true)).with(LocalSide(value()));
                commands.spawn_built(builder);
                for entity in [a, b] {
                    commands.exchange::<(FirstRow,), _>(
                        entity,
                        (Tale(value(), true), NetSide(value())),
                    );
                }
                commands.link(a, b, Owes(value()));
                commands.apply(world);
            }
            Track => _ = tracker.update(world),
        }
    }
}
