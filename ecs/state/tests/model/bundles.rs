//! Every pair of a few bundles, exchanged at once, through commands, and through a builder.

use std::fmt::Debug;

use throng_ecs::{And, Builder, Bundle, Commands, Entity, World};

use crate::naive::{Model, Record};
use crate::types::*;

pub const COUNT: u8 = 10;

/// A fragment or a bundle, as the model has it.
pub trait Modelled: Debug + PartialEq + Sized {
    fn new(n: u8) -> Self;
    fn put(self, record: &mut Record);
    /// It may leave the record changed in part.
    fn take(record: &mut Record) -> Option<Self>;
}

macro_rules! fragments {
    ($($name:ident $field:ident $new:expr;)*) => {$(
        impl Modelled for $name {
            fn new(n: u8) -> Self {
                Self($new(n))
            }

            fn put(self, record: &mut Record) {
                record.$field = Some(self.0);
            }

            fn take(record: &mut Record) -> Option<Self> {
                record.$field.take().map(Self)
            }
        }
    )*};
}
fragments! {
    Small small u8::from;
    Ping ping u8::reverse_bits;
    List list |n| vec![u16::from(n); usize::from(n % 3)];
    Name name text;
    Memo memo |n: u8| text(!n);
}

#[derive(Debug, PartialEq, Bundle)]
pub struct Papers(Memo, Name);

#[derive(Debug, PartialEq, Bundle)]
pub struct Kit {
    small: Small,
    #[bundle]
    papers: Papers,
    list: List,
}

/// Each bundle is written once, as both a pattern and an expression.
macro_rules! bundles {
    ($($type:ty, $($member:ident)* => [$($shape:tt)*];)*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "one bundle is empty")]
        impl Modelled for $type {
            fn new(n: u8) -> Self {
                $(let $member = Modelled::new(n);)*
                $($shape)*
            }

            fn put(self, record: &mut Record) {
                let $($shape)* = self;
                $($member.put(record);)*
            }

            fn take(record: &mut Record) -> Option<Self> {
                $(let $member = Modelled::take(record)?;)*
                Some($($shape)*)
            }
        }
    )*};
}

/// A column that needs no dropping.
type Plain = (Small,);
/// Columns that need dropping.
type Owning = (Name, List);
/// Side tables only.
type Sides = (Ping, Memo);
type Nested = And<And<(Name,), ()>, (Ping, Small)>;

bundles! {
    (), => [()];
    Plain, a => [(a,)];
    Owning, a b => [(a, b)];
    Sides, a b => [(a, b)];
    Nested, a b c => [And(And((a,), ()), (b, c))];
    Kit, a b c d => [Kit { small: a, papers: Papers(b, c), list: d }];
}

/// Calls a function with one of the bundles as its type parameter, after `$first`.
macro_rules! with_bundle {
    ($which:expr, $function:ident $arguments:tt $(, $first:ty)?) => {
        match $which % 6 {
            0 => $function::<$($first,)? ()> $arguments,
            1 => $function::<$($first,)? Plain> $arguments,
            2 => $function::<$($first,)? Owning> $arguments,
            3 => $function::<$($first,)? Sides> $arguments,
            4 => $function::<$($first,)? Nested> $arguments,
            _ => $function::<$($first,)? Kit> $arguments,
        }
    };
}

impl Model {
    fn exchange<Old: Modelled, New: Modelled>(&mut self, entity: Entity, n: u8) -> Option<Old> {
        let mut record = self.records.get(&entity)?.clone();
        let old = Old::take(&mut record)?;
        New::new(n).put(&mut record);
        self.records.insert(entity, record);
        Some(old)
    }
}

pub fn apply(world: &mut World, model: &mut Model, operation: u8, [a, b]: [Entity; 2], n: u8) {
    // A buffer has several entities, and one of them twice.
    let deferred = if a.is_local() { vec![a, a] } else { vec![a, b, a] };
    match operation {
        0..=2 => with_bundle!(n / 6, exchange_any(world, model, &[a], n)),
        3 | 4 => with_bundle!(n / 6, exchange_any(world, model, &deferred, n)),
        5 | 6 => with_bundle!(n, insert(world, model, a, n)),
        7 => with_bundle!(n, remove(world, model, a, n)),
        _ => with_bundle!(n, spawn(world, model, a.is_local(), n)),
    }
}

fn exchange_any<Old: Modelled + Bundle>(
    world: &mut World,
    model: &mut Model,
    entities: &[Entity],
    n: u8,
) {
    with_bundle!(n, exchange(world, model, entities, n), Old);
}

/// One entity is changed at once, and several through commands.
fn exchange<Old: Modelled + Bundle, New: Modelled + Bundle>(
    world: &mut World,
    model: &mut Model,
    entities: &[Entity],
    n: u8,
) {
    if let &[entity] = entities {
        let old = world.exchange::<Old, _>(entity, New::new(n)).ok();
        return assert_eq!(old, model.exchange::<Old, New>(entity, n));
    }
    let (mut commands, mut skipped) = (Commands::new(), 0);
    for (&entity, n) in entities.iter().zip([n, n / 2, n / 3]) {
        commands.exchange::<Old, _>(entity, New::new(n));
        skipped += usize::from(model.exchange::<Old, New>(entity, n).is_none());
    }
    assert_eq!(commands.apply(world), skipped);
}

/// It has the bundle's members, each of which has taken the place of an earlier value.
fn builder<B: Modelled + Bundle>(n: u8) -> Builder {
    let mut builder = Builder::new();
    builder.with(Group(n)).with_bundle(B::new(!n)).with_bundle(B::new(n));
    assert_eq!([builder.remove(), builder.remove()], [Some(Group(n)), None]);
    let mut record = Record::default();
    B::new(n).put(&mut record);
    assert_eq!(builder.get::<Name>().map(|it| &it.0), record.name.as_ref());
    assert_eq!(builder.get_mut::<Small>().map(|it| it.0), record.small);
    assert_eq!(builder.has::<Memo>(), record.memo.is_some());
    builder
}

fn insert<B: Modelled + Bundle>(world: &mut World, model: &mut Model, entity: Entity, n: u8) {
    let (mut commands, mut is_done) = (Commands::new(), true);
    match n / 6 % 4 {
        0 => is_done = world.insert_bundle(entity, B::new(n)).is_ok(),
        1 => is_done = builder::<B>(n).insert(world, entity).is_ok(),
        2 => commands.insert_bundle(entity, B::new(n)),
        _ => commands.insert_built(entity, builder::<B>(n)),
    }
    assert_eq!(is_done && commands.apply(world) == 0, model.exchange::<(), B>(entity, n).is_some());
}

fn remove<B: Modelled + Bundle>(world: &mut World, model: &mut Model, entity: Entity, n: u8) {
    let expected = model.exchange::<B, ()>(entity, n);
    if n < 128 {
        return assert_eq!(world.remove_bundle::<B>(entity).ok(), expected);
    }
    let mut commands = Commands::new();
    commands.remove_bundle::<B>(entity);
    assert_eq!(commands.apply(world) == 0, expected.is_some());
}

fn spawn<B: Modelled + Bundle>(world: &mut World, model: &mut Model, local: bool, n: u8) {
    let (mut commands, mut record) = (Commands::new(), Record::default());
    B::new(n).put(&mut record);
    if local {
        return model.born(world.spawn_local(B::new(n)), record);
    }
    let way = n / 6 % 5;
    match way {
        0 => _ = world.spawn(B::new(n)),
        1 => _ = builder::<B>(n).spawn(world),
        2 => _ = commands.spawn_built(builder::<B>(n)),
        3 => _ = world.spawn_batch([n; 3].map(B::new)),
        _ => _ = [n; 3].map(|n| commands.spawn(B::new(n))),
    }
    commands.apply(world);
    let spawned = model.newcomers(world);
    assert_eq!(spawned.len(), if way < 3 { 1 } else { 3 });
    spawned.into_iter().for_each(|entity| model.born(entity, record.clone()));
}
