//! Replaces all the simulation's rows with those of a snapshot.
//!
//! Between its first change and its last, the store's ids and blocks disagree, so none of the
//! caller's code may run. Values that need such code are made first, by [`Loaded::new`]. Those that
//! are replaced are handed back, to be dropped last.

use super::{Block, Ids, Member, Place, SideTable, Store, Values};
use crate::Channel;
use crate::fragment::Fragments;
use crate::state::Table;

/// One archetype of a snapshot, with its members as this world knows them.
pub(crate) struct Loaded<'a> {
    members: Vec<Member>,
    chunks: Vec<LoadedChunk<'a>>,
}

struct LoadedChunk<'a> {
    table: &'a Table,
    /// `None` if every column is plain. Those are copied later, into an old block if one fits.
    block: Option<Block>,
    singles: Vec<Values>,
}

impl<'a> Loaded<'a> {
    pub fn new(members: Vec<Member>, tables: &'a [Table], fragments: &Fragments) -> Self {
        let element = |member: &Member| &fragments[member.fragment].element;
        let is_plain = members.iter().all(|it| it.place != Place::Row || element(it).is_plain());
        let chunk = |table: &'a Table| {
            let decode = |place: Place, len: usize| {
                let columns = members.iter().zip(&table.columns);
                (columns.filter(move |(member, _)| member.place == place))
                    .map(move |(member, bytes)| Values::decode(element(member), len, bytes))
            };
            let rows = decode(Place::Row, table.entities.len());
            let block = (!is_plain).then(|| Block::of_columns(&table.entities, rows));
            LoadedChunk { table, block, singles: decode(Place::Chunk, 1).collect() }
        };
        let chunks = tables.iter().map(chunk).collect();
        Self { members, chunks }
    }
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
        let mut unwanted = self.take_local_data_unless_in(ids, fragments);
        let chunks = loaded.iter().flat_map(|it| &it.chunks);
        let count = chunks.map(|chunk| chunk.table.number + 1).max().unwrap_or(0);
        let mut old = std::mem::take(&mut self.blocks);
        self.blocks.resize_with(count, Block::default);
        for archetype in self.archetypes.iter_mut() {
            archetype.blocks.clear();
            archetype.spare = None;
        }
        self.chunk_rows = chunk_rows;
        let now = self.now();
        for Loaded { members, chunks } in loaded {
            let number = self.archetypes.of(members.clone(), fragments);
            assert!(*self.archetypes[number].members == members);
            for LoadedChunk { table, block, singles } in chunks {
                let fits = |block: &&mut Block| {
                    block.archetype == number && (1..=chunk_rows).contains(&block.capacity)
                };
                let mut block = block.unwrap_or_else(|| {
                    let reused = old.get_mut(table.number).filter(fits).map(std::mem::take);
                    let mut block = reused
                        .unwrap_or_else(|| self.new_block(number, table.entities.len(), fragments));
                    block.load_plain(&table.entities, table.columns.iter().map(Vec::as_slice));
                    block
                });
                unwanted.extend(std::mem::replace(&mut block.singles, singles));
                (block.archetype, block.reshaped) = (number, now);
                self.blocks[table.number] = block;
                self.archetypes[number].blocks.push(table.number);
            }
        }
        self.unused_blocks = (0..count).filter(|&number| self.blocks[number].len() == 0).collect();
        self.ids.copy_from(ids);
        (old, unwanted)
    }

    /// Local data stays only where the index and the generation still match.
    fn take_local_data_unless_in(&mut self, ids: &Ids, fragments: &Fragments) -> Vec<Values> {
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
