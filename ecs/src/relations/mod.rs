//! Typed links between entities.
//!
//! # Layout
//!
//! A link is stored at both ends, in ordinary fragments, so queries, hashes and snapshots need to know nothing of it.
//! The source's [`Targets`] has the link's data, and the target's [`Sources`] is the reverse look-up. A local source of
//! a simulation entity must leave no trace in the simulation, so it is listed in [`LocalSources`] instead.
//!
//! # Invariants
//!
//! - A target lists a source exactly when the source has a link to it, and both are alive.
//! - `Targets` is never empty: it goes with its last link. `Sources` stays, so that a target's row moves only once.
//!
//! Safe code can still swap these fragments between entities, and a file can say anything. So nothing here trusts a list
//! of sources without asking the source.

mod link;
mod local;
mod parent;
mod sources;
mod targets;
mod upkeep;

use std::any::TypeId;

pub(crate) use local::LocalSources;
pub use parent::{ChildOf, Children, Parent};
use sources::SourceList;
pub use sources::Sources;
use targets::TargetList;
pub use targets::Targets;
pub(crate) use upkeep::Links;

use crate::{Entity, World};

/// A kind of link from one entity, the *source*, to another, the *target*. The value is the link's data.
///
/// ```
/// use throng_ecs::{Encode, Relation, Targets, World};
///
/// /// A worker has at most one workplace.
/// #[derive(Encode, Relation)]
/// #[channel(sim)]
/// struct WorksAt { shift: u8 }
///
/// #[derive(Encode, Relation)]
/// #[channel(sim)]
/// #[relation(many)]
/// struct Likes(i8);
///
/// let mut world = World::new();
/// let [ada, bo, mill] = [(); 3].map(|()| world.spawn(()));
/// world.link(ada, mill, WorksAt { shift: 1 })?;
/// world.link(bo, mill, WorksAt { shift: 2 })?;
/// world.link(ada, bo, Likes(3))?;
/// assert_eq!(*world.sources::<WorksAt>(mill), [ada, bo]);
///
/// for likes in world.query_mut::<&mut Targets<Likes>>() {
///     likes.iter_mut().for_each(|(_friend, liking)| liking.0 += 1);
/// }
/// world.despawn(mill)?;
/// assert_eq!(world.target::<WorksAt>(ada), None);
/// # Ok::<(), throng_ecs::AccessError>(())
/// ```
///
/// In `#[relation(...)]`, `many` or `tree` sets the [`Shape`], and `despawn_sources` sets the [rule](OnDespawn) for a
/// target's despawn. With `#[channel(sim)]` and `Encode`, the links are hashed and saved.
///
/// A local entity can link to any entity, but only local ones can link to it.
#[diagnostic::on_unimplemented(note = "add `#[derive(Relation)]` to it")]
pub trait Relation: Sized + Send + Sync + 'static {
    /// How many targets a source can have.
    const SHAPE: Shape = Shape::One;
    /// What the despawn of a target does to its sources.
    const ON_DESPAWN: OnDespawn = OnDespawn::Unlink;

    /// The fragment that holds a source's links: `Targets<Self>`, for all but [`ChildOf`].
    type Targets: TargetList<Self>;
}

/// How many targets a source of a [`Relation`] can have. A target can always have many sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One: a new link takes the place of the old.
    One,
    /// One, and no chain of links may come back to where it began.
    Tree,
    /// Any number, with at most one link to each.
    Many,
}

/// What the despawn of a target does to its sources in a [`Relation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDespawn {
    /// They lose their links to it.
    Unlink,
    /// They are despawned too, as its *descendants*.
    DespawnSources,
}

/// A [`Relation`] with no type. The derive lists each one, so that a restored world knows it before any link is made.
#[derive(Debug)]
pub struct RelationType {
    data: TypeId,
    pub(crate) targets: TypeId,
    pub(crate) sources: TypeId,
    on_despawn: OnDespawn,
    visit_targets: fn(&mut World, Entity, &mut dyn FnMut(Entity)),
    is_linked: fn(&mut World, Entity, Entity) -> bool,
    source_list: fn(&mut World, Entity) -> Option<&mut SourceList>,
    /// Takes the link to a dead target from its source, and leaves the observers' commands to the caller.
    cut: fn(&mut World, Entity, Entity),
}

inventory::collect!(RelationType);

impl RelationType {
    /// That of `R`.
    pub const fn of<R: Relation>() -> Self {
        Self {
            data: TypeId::of::<R>(),
            targets: TypeId::of::<R::Targets>(),
            sources: TypeId::of::<Sources<R>>(),
            on_despawn: R::ON_DESPAWN,
            visit_targets: |world, source, visit| {
                world.peek::<R::Targets>(source).into_iter().for_each(|it| it.visit(visit));
            },
            is_linked: |world, source, target| {
                world.peek::<R::Targets>(source).is_some_and(|it| it.has(target))
            },
            source_list: |world, target| Some(&mut world.get_mut::<Sources<R>>(target).ok()?.list),
            cut: World::cut_dead_link::<R>,
        }
    }

    /// The relation of which this fragment type holds one end.
    pub(crate) fn holding(type_id: TypeId) -> Option<&'static Self> {
        Self::all().find(|it| it.targets == type_id || it.sources == type_id)
    }

    /// Whether the type is a relation, or looks like the fragment of one and is not.
    pub(crate) fn is_mistaken_for_fragment(type_id: TypeId) -> bool {
        type_id == TypeId::of::<Targets<ChildOf>>() || Self::all().any(|it| it.data == type_id)
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter().chain([const { &Self::of::<ChildOf>() }])
    }
}
