//! The entities that a query matched, for a bulk change.

use crate::store::Store;
use crate::{Entity, Mark};

/// The entities that a query matched, kept so that the world can change them a chunk at a time;
/// see [`World::insert_all`](crate::World::insert_all).
#[derive(Debug)]
pub struct Selection {
    pub(crate) mark: Mark,
    pub(crate) local: bool,
    /// The blocks in which every row matched, in iteration order.
    pub(crate) blocks: Vec<usize>,
    /// The entities that matched in other blocks.
    pub(crate) others: Vec<Entity>,
}

impl Selection {
    /// Takes some entities out.
    pub(crate) fn exclude(&mut self, entities: &[Entity], store: &Store) {
        let (mut excluded, mut cut) = (Vec::new(), Vec::new());
        for &entity in entities {
            excluded.push(entity.to_bits());
            cut.extend(store.ids.locate(entity).map(|at| at.block as u64));
        }
        excluded.sort_unstable();
        cut.sort_unstable();
        for block in self.blocks.extract_if(.., |block| cut.binary_search(&(*block as u64)).is_ok())
        {
            self.others.extend_from_slice(store.blocks[block].entities());
        }
        self.others.retain(|entity| excluded.binary_search(&entity.to_bits()).is_err());
    }
}
