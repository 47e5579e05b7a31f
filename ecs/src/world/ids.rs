//! Entities whose ids are known before they exist.

use super::World;
use crate::channel::Scope;
use crate::{AccessError, Bundle, Entity};

/// Chosen and reserved ids.
impl World {
    /// Makes an entity with a given id, such as one from a server or a file. A local id makes a local entity.
    ///
    /// ```
    /// # use throng_ecs::{AccessError, World};
    /// let (mut server, mut client) = (World::new(), World::new());
    /// let [_, ship] = [server.spawn(("secret",)), server.spawn(("ship",))];
    /// client.spawn_at(ship, ("ship",))?;
    /// assert_eq!(*client.get::<&str>(ship)?, "ship");
    /// assert_eq!(client.spawn_at(ship, ()), Err(AccessError::IndexInUse(ship, ship)));
    /// # Ok::<(), AccessError>(())
    /// ```
    ///
    /// The indices that it skips become free, and later spawns use them. The id may be that of a despawned entity. The
    /// index then counts its generations from there, so its later ids come round again too. Reserved ids are spawned
    /// first.
    ///
    /// # Errors
    /// - A living entity has the index.
    /// - The generation is not from 1 to 2³² − 2²⁸.
    /// - The index is new to the world, and is 2²⁴ or more past the number of living entities. Each skipped index
    ///   takes 16 bytes.
    pub fn spawn_at(&mut self, entity: Entity, bundle: impl Bundle) -> Result<(), AccessError> {
        self.choose_next_id(entity)?;
        let spawned = if entity.is_local() { self.spawn_local(bundle) } else { self.spawn(bundle) };
        debug_assert_eq!(spawned, entity);
        Ok(())
    }

    /// The id of a simulation entity that does not exist yet. It is for a processor that must store or send the id at
    /// once.
    ///
    /// The entity is spawned, with no fragments, when [`Commands`](crate::Commands) are next applied, when it is given
    /// a fragment, or when [`spawn_reserved`](Self::spawn_reserved) is called. No other spawn can take its id. Like a
    /// waiting command, a reservation is in no snapshot, and a restore cancels it. If another entity has since been
    /// spawned or despawned, a capture gives [`StateError::Reserved`](crate::StateError::Reserved).
    ///
    /// ```
    /// # let mut world = throng_ecs::World::new();
    /// let arrow = world.reserve_entity();
    /// assert_ne!(world.spawn(("archer",)), arrow);
    /// world.insert(arrow, "arrow")?;
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    ///
    /// Ids are given in the order of the calls. So if you call it from threads of your own, the ids are distinct but
    /// not repeatable.
    ///
    /// # Panics
    /// In a parallel walk, in a processor that may run beside others, or in a local processor.
    #[track_caller]
    pub fn reserve_entity(&self) -> Entity {
        self.scope.check("`reserve_entity`", false, true);
        self.stores[0].ids.reserve_next()
    }

    /// Spawns an entity with no fragments for each id from [`reserve_entity`](Self::reserve_entity) that still waits.
    #[inline]
    pub fn spawn_reserved(&mut self) {
        // A local processor's commands must not decide when the simulation's entities appear.
        while self.stores[0].ids.has_reserved() && self.scope != Scope::Local {
            self.spawn_each_reserved();
        }
    }

    #[cold]
    fn spawn_each_reserved(&mut self) {
        let count = self.stores[0].ids.unreserve();
        self.spawn_batch(std::iter::repeat_n((), count));
    }

    fn choose_next_id(&mut self, entity: Entity) -> Result<(), AccessError> {
        self.check_change::<Entity>(entity);
        if !entity.is_local() {
            self.spawn_reserved();
        }
        self.stores[usize::from(entity.is_local())].ids.choose_next(entity)
    }
}
