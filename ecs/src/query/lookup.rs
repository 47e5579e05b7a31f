//! Fragments by entity id.
#![expect(unsafe_code, reason = "lends out single rows of locked columns")]

use std::sync::atomic::Ordering::Relaxed;

use super::fetch::Columns;
use super::plan::ColumnFinder;
use super::{Fetch, Query};
use crate::Entity;

/// Access by id to the fragments that `Q` asks for; see [`World::lookup`](crate::World::lookup).
///
/// ```
/// # use throng_ecs::{Entity, World};
/// struct Position(f32);
/// struct Follows { leader: Entity, seen_at: f32 }
///
/// let mut world = World::new();
/// let leader = world.spawn((Position(5.0),));
/// let follower = world.spawn((Follows { leader, seen_at: 0.0 },));
///
/// let positions = world.lookup::<&Position>();
/// for follows in &mut world.query::<&mut Follows>() {
///     follows.seen_at = positions.get(follows.leader).map_or(0.0, |position| position.0);
/// }
/// assert_eq!(world.get::<Follows>(follower).unwrap().seen_at, 5.0);
/// ```
pub struct Lookup<'w, Q: Fetch> {
    /// Indexed by block; `None` for a block that does not match.
    pointers: Vec<Option<Q::Pointers>>,
    query: Query<'w, Q>,
}

// SAFETY: it stands for references to fragments, and those are all `Send + Sync`. Through a shared
// `Lookup`, only shared references can be had.
unsafe impl<Q: Fetch> Sync for Lookup<'_, Q> {}

impl<'w, Q: Fetch> Lookup<'w, Q> {
    pub(crate) fn new(query: Query<'w, Q>) -> Self {
        let store = query.raw.store;
        let mut pointers = vec![None; store.blocks.len()];
        for span in query.raw.spans() {
            pointers[span.number] = Q::pointers(&mut ColumnFinder::new(store, &span));
        }
        Self { pointers, query }
    }

    /// The entity's fragments; `None` if it is dead or does not match.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        let (pointers, row) = self.find(entity)?;
        // SAFETY: the row exists, the query holds the locks, and `self` is borrowed exclusively.
        unsafe {
            Q::touch(pointers, self.query.raw.store.clock.load(Relaxed));
            Some(Q::item(pointers, row))
        }
    }

    #[inline]
    fn find(&self, entity: Entity) -> Option<(Q::Pointers, usize)> {
        let location = self.query.raw.store.ids.locate(entity)?;
        Some((self.pointers[location.block]?, location.row))
    }
}

impl<T: Send + Sync + 'static> Lookup<'_, &'static T> {
    /// The entity's fragment; `None` if it is dead or has none.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        let (pointers, row) = self.find(entity)?;
        // SAFETY: the row exists, and the query holds a read lock on `T`.
        Some(unsafe { <&T>::item(pointers, row) })
    }
}
