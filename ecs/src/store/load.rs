//! Replaces all the simulation's rows with those of a snapshot.

use super::{Block, Ids, Member, Place, SideTable, Store, Values};
use crate::Channel;
use crate::fragment::Fragments;
use crate::state::Table;

/// One archetype of a snapshot, with its members as this world knows them.
pub(crate) struct Loaded<'a> {
    pub members: Vec<Member>,
    pub tables: &'a [Table],
}

impl Store {
    /// The tables and `ids` must be those of one valid image, in which the columns are in the order
    /// of `Archetypes::of`. Pools, and flags and side tables that are saved, are left to the caller.
    ///
    /// Returns what is no longer wanted, for the caller to drop last.
    pub fn load(
        &mut self,
        ids: &Ids,
        chunk_rows: usize,
        loaded: Vec<Loaded<'_>>,
        fragments: &Fragments,
    ) -> (Vec<Block>, Vec<Values>) {
        let orphans = self.drop_local_data_unless_in(ids, fragments);
        let count =
            loaded.iter().flat_map(|it| it.tables).map(|table| table.number + 1).max().unwrap_or(0);
        let mut old = std::mem::take(&mut self.blocks);
        self.blocks.resize_with(count, Block::default);
        for archetype in self.archetypes.iter_mut() {
            archetype.blocks.clear();
            archetype.spare = None;
        }
        self.chunk_rows = chunk_rows;
        let now = self.now();
        for Loaded { members, tables } in loaded {
            let number = self.archetypes.of(members.clone(), fragments);
            assert!(*self.archetypes[number].members == members);
            // No `Drop` may run until the store is whole again.
            let reusable = !self.archetypes[number].drops;
            for table in tables {
                let fits = |block: &&mut Block| {
                    reusable
                        && block.archetype == number
                        && (1..=chunk_rows).contains(&block.capacity)
                };
                let reused = old.get_mut(table.number).filter(fits).map(std::mem::take);
                let mut block = reused
                    .unwrap_or_else(|| self.new_block(number, table.entities.len(), fragments));
                block.load(&table.entities, table.columns.iter().map(Vec::as_slice));
                let singles = members
                    .iter()
                    .zip(&table.columns)
                    .filter(|(member, _)| member.place == Place::Chunk);
                block.singles = singles
                    .map(|(it, bytes)| Values::decode(&fragments[it.fragment].element, 1, bytes))
                    .collect();
                block.reshaped = now;
                self.blocks[table.number] = block;
                self.archetypes[number].blocks.push(table.number);
            }
        }
        self.unused_blocks = (0..count).filter(|&number| self.blocks[number].len() == 0).collect();
        self.ids.copy_from(ids);
        (old, orphans)
    }

    /// Local data stays only where the index and the generation still match.
    fn drop_local_data_unless_in(&mut self, ids: &Ids, fragments: &Fragments) -> Vec<Values> {
        let is_local = |fragment| fragments[fragment].channel == Some(Channel::Local);
        for (_, bits) in self.flags.all.iter_mut().filter(|(flag, _)| is_local(*flag)) {
            let gone =
                (0..self.ids.indices()).filter(|&at| self.ids.generation(at) != ids.generation(at));
            gone.for_each(|index| bits.get_mut().set(index as u32, false));
        }
        let orphans = |table: &mut SideTable| {
            let gone: Vec<_> =
                table.entities().iter().copied().filter(|&it| ids.locate(it).is_none()).collect();
            gone.into_iter().filter_map(|entity| table.remove(entity)).collect::<Vec<_>>()
        };
        self.sides.0.iter_mut().filter(|table| is_local(table.fragment)).flat_map(orphans).collect()
    }
}
