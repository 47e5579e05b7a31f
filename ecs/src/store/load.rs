//! Replaces all the simulation's rows with those of a snapshot.
//!
//! While this runs, the store's ids and blocks disagree, so none of the caller's code may run. Values that need such
//! code are made first, by [`LoadedArchetype::new`]. The old values are returned, to be dropped last.

use super::{Block, Ids, Member, Place, SideTable, Store, Values};
use crate::Channel;
use crate::fragment::Fragments;
use crate::state::ChunkImage;

/// One archetype of a snapshot, with its members as this world knows them.
pub(crate) struct LoadedArchetype<'a> {
    members: Vec<Member>,
    chunks: Vec<LoadedChunk<'a>>,
}

struct LoadedChunk<'a> {
    image: &'a ChunkImage,
    /// `None` if every column is plain. Those are copied later, into an old block if one fits.
    block: Option<Block>,
    chunk_values: Vec<Values>,
}

impl<'a> LoadedArchetype<'a> {
    pub fn new(members: Vec<Member>, images: &'a [ChunkImage], fragments: &Fragments) -> Self {
        let element = |member: &Member| &fragments[member.fragment].element;
        let is_plain = members.iter().all(|it| it.place != Place::Row || element(it).is_plain());
        let chunk = |image: &'a ChunkImage| {
            let decode = |place: Place, len: usize| {
                let columns = members.iter().zip(&image.columns);
                (columns.filter(move |(member, _)| member.place == place))
                    .map(move |(member, bytes)| Values::decode(element(member), len, bytes))
            };
            let rows = decode(Place::Row, image.entities.len());
            let block = (!is_plain).then(|| Block::of_columns(&image.entities, rows));
            LoadedChunk { image, block, chunk_values: decode(Place::Chunk, 1).collect() }
        };
        let chunks = images.iter().map(chunk).collect();
        Self { members, chunks }
    }
}

impl Store {
    /// The chunks and `ids` must come from one valid image, whose columns are in the order of `Archetypes::of`. The
    /// caller restores the pools, and the flags and side tables that are saved.
    ///
    /// Returns the old blocks and values, for the caller to drop last.
    pub fn load(
        &mut self,
        ids: &Ids,
        chunk_rows: usize,
        loaded: Vec<LoadedArchetype<'_>>,
        fragments: &Fragments,
    ) -> (Vec<Block>, Vec<Values>) {
        let mut unwanted = self.take_local_data_unless_in(ids, fragments);
        let chunks = loaded.iter().flat_map(|it| &it.chunks);
        let count = chunks.map(|chunk| chunk.image.number + 1).max().unwrap_or(0);
        let mut old = std::mem::take(&mut self.blocks);
        self.blocks.resize_with(count, Block::default);
        for archetype in self.archetypes.iter_mut() {
            archetype.blocks.clear();
            archetype.spare = None;
        }
        self.chunk_rows = chunk_rows;
        let now = self.now();
        for LoadedArchetype { members, chunks } in loaded {
            let number = self.archetypes.of(members.clone(), fragments);
            assert!(*self.archetypes[number].members == members);
            for LoadedChunk { image, block, chunk_values } in chunks {
                let fits = |block: &&mut Block| {
                    block.archetype == number && (1..=chunk_rows).contains(&block.capacity)
                };
                let mut block = block.unwrap_or_else(|| {
                    let reused = old.get_mut(image.number).filter(fits).map(std::mem::take);
                    let mut block = reused
                        .unwrap_or_else(|| self.new_block(number, image.entities.len(), fragments));
                    block.load_plain(&image.entities, image.columns.iter().map(Vec::as_slice));
                    block
                });
                unwanted.extend(std::mem::replace(&mut block.chunk_values, chunk_values));
                (block.archetype, block.reshaped) = (number, now);
                self.blocks[image.number] = block;
                self.archetypes[number].blocks.push(image.number);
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
            gone.for_each(|index| bits.get_mut().set(index as u32, false, 0));
        }
        let orphans = |table: &mut SideTable| {
            let gone: Vec<_> =
                table.entities().iter().copied().filter(|&it| ids.locate(it).is_none()).collect();
            gone.into_iter().filter_map(|entity| table.remove(entity)).collect::<Vec<_>>()
        };
        self.sides.0.iter_mut().filter(|table| is_local(table.fragment)).flat_map(orphans).collect()
    }
}
