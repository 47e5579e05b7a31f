//! Changes whole chunks at once. Adding or removing a column moves no row and no id.

use super::{Block, Change, Store, Transition, Values};
use crate::Entity;
use crate::fragment::{FragmentId, Fragments};

impl Store {
    /// Gives every row of some blocks a clone of `value`. Returns the entities that the caller must move one by one.
    pub fn insert_in_blocks<T: Clone + Send + Sync + 'static>(
        &mut self,
        blocks: &[usize],
        value: &T,
        fragments: &mut Fragments,
    ) -> Vec<Entity> {
        let (fragment, now, mut left) = (fragments.register::<T>(), self.now(), Vec::new());
        for group in self.by_archetype(blocks) {
            let from = self.blocks[group[0]].archetype;
            let transition = self.transition(
                Some(from),
                Change { added: &[fragment], ..Change::default() },
                fragments,
            );
            let Transition { to, ref added, .. } = self.transitions.all[transition];
            let position = added[0].to as usize;
            if to == from {
                for &block in group {
                    self.index.stamp(fragment, block, now);
                    self.blocks[block].values_mut(position).fill(value.clone());
                }
                continue;
            }
            let moving = self.blocks_to_move(group, to, &mut left);
            // All the clones are made before anything moves.
            let column = |&block: &usize| {
                let Block { capacity, entities, .. } = &self.blocks[block];
                Values::filled(&fragments[fragment].element, *capacity, entities.len(), value)
            };
            let columns: Vec<_> = moving.iter().map(column).collect();
            for (&block, values) in moving.iter().zip(columns) {
                self.blocks[block].attach(position, values);
            }
            self.move_blocks(&moving, to);
        }
        left
    }

    /// Drops a fragment from every row of some blocks. Returns as `insert_in_blocks` does.
    pub fn remove_in_blocks(
        &mut self,
        blocks: &[usize],
        fragment: FragmentId,
        fragments: &Fragments,
    ) -> Vec<Entity> {
        let mut left = Vec::new();
        for group in self.by_archetype(blocks) {
            let from = self.blocks[group[0]].archetype;
            let transition = self.transition(
                Some(from),
                Change { removed: &[fragment], ..Change::default() },
                fragments,
            );
            let Transition { to, ref removed, .. } = self.transitions.all[transition];
            let position = removed[0].from as usize;
            if to != from {
                let moving = self.blocks_to_move(group, to, &mut left);
                let _removed: Vec<_> =
                    moving.iter().map(|&block| self.blocks[block].detach(position)).collect();
                self.move_blocks(&moving, to);
            }
        }
        left
    }

    /// Despawns every entity of some blocks. Returns their values, for the caller to drop last.
    pub fn despawn_blocks(&mut self, blocks: &[usize]) -> (Vec<Block>, Vec<Values>) {
        self.by_archetype(blocks).into_iter().for_each(|group| self.unlist(group));
        let removed: Vec<Block> = blocks.iter().map(|&block| self.release_block(block)).collect();
        let mut side_values = Vec::new();
        for &entity in removed.iter().flat_map(Block::entities) {
            self.sides.take_all(entity, *self.clock.get_mut(), &mut side_values);
            self.forget(entity);
        }
        (removed, side_values)
    }

    /// Cuts blocks that are in iteration order into those of each archetype.
    fn by_archetype<'a>(&self, blocks: &'a [usize]) -> Vec<&'a [usize]> {
        blocks.chunk_by(|&a, &b| self.blocks[a].archetype == self.blocks[b].archetype).collect()
    }

    /// The blocks to move whole. The entities of a small block go to `left` instead, unless its new archetype is empty.
    /// So only an archetype's last chunk is ever less than half full.
    fn blocks_to_move(&self, group: &[usize], to: usize, left: &mut Vec<Entity>) -> Vec<usize> {
        let starts = self.archetypes[to].blocks.is_empty();
        let (small, moving): (Vec<usize>, _) =
            group.iter().partition(|&&block| !starts && self.is_small(block));
        left.extend(small.into_iter().flat_map(|block| self.blocks[block].entities()));
        moving
    }

    pub(super) fn is_small(&self, block: usize) -> bool {
        2 * self.blocks[block].len() < self.chunk_rows
    }

    /// Moves blocks of one archetype to another, whose columns they now have.
    fn move_blocks(&mut self, moving: &[usize], to: usize) {
        self.unlist(moving);
        let now = self.now();
        for &block in moving {
            (self.blocks[block].archetype, self.blocks[block].reshaped) = (to, now);
        }
        let listed = &self.archetypes[to].blocks;
        let end =
            listed.len() - usize::from(listed.last().is_some_and(|&last| self.is_small(last)));
        self.archetypes[to].blocks.splice(end..end, moving.iter().copied());
        self.reindex(to);
    }

    /// Takes blocks of one archetype, which are in iteration order, off its list.
    fn unlist(&mut self, group: &[usize]) {
        if let Some(&first) = group.first() {
            let mut gone = group.iter().peekable();
            let archetype = self.blocks[first].archetype;
            self.archetypes[archetype].blocks.retain(|block| gone.next_if_eq(&block).is_none());
            self.reindex(archetype);
        }
    }
}
