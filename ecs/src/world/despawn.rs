//! Takes entities out of the world, with all that their relations take along.

use smallvec::SmallVec;

use super::{Watch, World};
use crate::unwind::{finally, visit_all};
use crate::{AccessError, Builder, Entity};

/// Despawns. Each also despawns the entity's descendants; see [`OnDespawn`](crate::OnDespawn).
impl World {
    /// Destroys an entity, and drops its fragments.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), AccessError> {
        if self.is_despawn_watched(entity) {
            self.despawn_watched(&[entity], &mut |world| {
                _ = world.store_mut(entity).0.despawn(entity)
            });
            self.apply_reactions();
        } else if self.store_mut(entity).0.despawn(entity).is_err() {
            // It may be reserved.
            return self.despawn_batch(&[entity]);
        }
        Ok(())
    }

    /// Despawns all of these or, if one is dead or is there twice, none.
    pub fn despawn_batch(&mut self, entities: &[Entity]) -> Result<(), AccessError> {
        self.check_batch(entities)?;
        self.despawn_each(entities);
        self.apply_reactions();
        Ok(())
    }

    /// Despawns an entity, and returns its own fragments and tags, which can be spawned in any world.
    ///
    /// Its links, flags, and shared and chunk fragments belong to this world, and are not among them.
    ///
    /// ```
    /// # use throng_ecs::World;
    /// let (mut surface, mut cave) = (World::new(), World::new());
    /// let miner = surface.spawn(("Ragna", 7_u32));
    /// let miner = surface.take(miner)?.spawn(&mut cave);
    /// assert_eq!((surface.len(), *cave.get::<u32>(miner)?), (0, 7));
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    pub fn take(&mut self, entity: Entity) -> Result<Builder, AccessError> {
        self.locate_to_change(entity)?;
        let mut builder = Builder::new();
        let mut take = |world: &mut Self| {
            let (store, fragments) = world.store_mut(entity);
            store.despawn_into(entity, &mut builder.0, fragments);
        };
        if self.is_despawn_watched(entity) {
            self.despawn_watched(&[entity], &mut take);
            self.fragments.link_types().for_each(|type_id| builder.0.discard(type_id));
            self.apply_reactions();
        } else {
            take(self);
        }
        Ok(builder)
    }

    /// Despawns every entity, local and disabled ones too. Resources and observers stay, and old ids stay dead.
    pub fn clear(&mut self) {
        self.despawn_all(self.query::<()>().including_disabled().select());
        self.despawn_all(self.query_local::<()>().including_disabled().select());
    }

    /// Returns how many were dead, or were there twice.
    pub(crate) fn despawn_each(&mut self, entities: &[Entity]) -> usize {
        entities.iter().for_each(|&entity| self.check_change::<Entity>(entity));
        if !entities.iter().any(|&entity| self.is_despawn_watched(entity)) {
            return self.despawn_rows(entities);
        }
        let roots = self.distinct_living(entities);
        self.despawn_watched(&roots, &mut |world| _ = world.despawn_rows(&roots));
        entities.len() - roots.len()
    }

    /// Whether a despawn of the entity concerns an observer or a relation.
    #[inline(always)]
    pub(super) fn is_despawn_watched(&self, entity: Entity) -> bool {
        self.fragments.watch.meets(Watch::DESPAWN) && self.is_watched(entity, Watch::DESPAWN)
    }

    /// Notifies the observers, lets `despawn` take these distinct living entities out of their stores, despawns their
    /// descendants, and mends the links of all others. It does all but the first even if a `Drop` panics.
    pub(crate) fn despawn_watched(&mut self, roots: &[Entity], despawn: &mut dyn FnMut(&mut Self)) {
        if !roots.iter().any(|&entity| {
            self.fragments.watch.meets(Watch::LINK) && self.is_watched(entity, Watch::LINK)
        }) {
            self.notify(Watch::REMOVE, roots, None);
            return despawn(self);
        }
        let mut dying = SmallVec::<[Entity; 8]>::from_slice(roots);
        let broken = self.follow_links(&mut dying);
        self.notify(Watch::REMOVE, &dying, None);
        let despawn_rest = |world: &mut Self| _ = world.despawn_rows(&dying[roots.len()..]);
        finally(
            self,
            |world| finally(world, despawn, despawn_rest),
            |world| world.mend_links(broken),
        );
    }

    /// Takes entities out of their stores, and returns how many were dead. It takes out all even if
    /// a `Drop` panics, so that no child outlives its parent.
    pub(crate) fn despawn_rows(&mut self, entities: &[Entity]) -> usize {
        let mut dead = 0;
        visit_all(entities, |&entity| {
            dead += usize::from(self.store_mut(entity).0.despawn(entity).is_err());
        });
        dead
    }

    /// Each living entity of a list, once.
    pub(super) fn distinct_living(&mut self, entities: &[Entity]) -> SmallVec<[Entity; 8]> {
        let mut distinct = SmallVec::new();
        for &entity in entities {
            if self.store(entity).locate(entity).is_ok() && self.seen.insert(entity) {
                distinct.push(entity);
            }
        }
        self.seen.remove_all(&distinct);
        distinct
    }

    pub(super) fn check_batch(&mut self, entities: &[Entity]) -> Result<(), AccessError> {
        entities.iter().try_for_each(|&entity| self.locate_to_change(entity).map(drop))?;
        let repeated = entities.iter().position(|&entity| !self.seen.insert(entity));
        self.seen.remove_all(&entities[..repeated.unwrap_or(entities.len())]);
        repeated.map_or(Ok(()), |at| Err(AccessError::Repeated(entities[at])))
    }
}

/// A set of living entities, for one operation at a time. That empties it again before any of the caller's code runs.
#[derive(Default)]
pub(crate) struct Seen([Vec<u64>; 2]);

impl Seen {
    /// Says whether it is new.
    #[inline]
    pub fn insert(&mut self, entity: Entity) -> bool {
        let ((word, bit), words) =
            (crate::store::bit_of(entity.index()), &mut self.0[usize::from(entity.is_local())]);
        if words.len() <= word {
            words.resize(word + 1, 0);
        }
        let is_new = words[word] & bit == 0;
        words[word] |= bit;
        is_new
    }

    /// Empties the set, which has just these.
    pub fn remove_all(&mut self, entities: &[Entity]) {
        for entity in entities {
            self.0[usize::from(entity.is_local())][entity.index() as usize / 64] = 0;
        }
    }
}
