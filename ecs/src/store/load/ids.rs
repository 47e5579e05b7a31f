//! Makes the entity ids those of a snapshot, and drops the local data of the entities that it lacks.

use super::{Load, Unloaded};
use crate::fragment::Fragments;
use crate::store::{Location, Store, Versions};
use crate::{Channel, Entity};

/// Two lists of entities are compared this many rows at a time.
const ROWS_IN_RUN: usize = 8;

impl Store {
    /// Rewrites the records of the rows and free ids that differ. The blocks keep their old lengths, but each row that
    /// will stay gets its entity.
    pub(super) fn load_ids(
        &mut self,
        load: &Load<'_>,
        gone: &[usize],
        versions: &mut Versions,
        types: &Fragments,
        unloaded: &mut Unloaded,
    ) {
        let (data, saved) = (load.image.data(), &load.image.versions);
        let (now, is_resized) = (self.now(), data.chunk_rows != self.chunk_rows);
        let reshaped = load.chunks.iter().filter(|chunk| chunk.is_reshaped);
        let lists = (reshaped.map(|chunk| (chunk.image.number, &chunk.image.entities[..])))
            .chain(gone.iter().map(|&number| (number, &[][..])));
        let old = lists.clone().flat_map(|(block, _)| self.blocks[block].entities());
        let rewrites_all =
            self.ids.load_counts(data, load.image.entities(), old.copied()) || is_resized;
        let is_local = |fragment| types[fragment].channel == Some(Channel::Local);
        let has_local_data = self.flags.all.iter().any(|(flag, _)| is_local(*flag))
            || self.sides.0.iter().any(|table| is_local(table.fragment));
        let mut moved = Vec::new();
        for (block, new) in lists {
            let old = &mut self.blocks[block].entities;
            let common = old.len().min(new.len());
            let mut replace = |row: usize, old: &mut [Entity], new: &[Entity]| {
                if has_local_data {
                    moved.extend_from_slice(old);
                }
                old.iter_mut().zip(new).for_each(|(old, new)| *old = *new);
                self.ids.load_rows(Location { block, row }, new);
            };
            let compared = if rewrites_all { 0 } else { common - common % ROWS_IN_RUN };
            let runs = old[..compared].as_chunks_mut::<ROWS_IN_RUN>().0.iter_mut();
            for (run, (old, new)) in runs.zip(new.as_chunks::<ROWS_IN_RUN>().0).enumerate() {
                if old.iter().zip(new).fold(0, |bits, (a, b)| bits | (a.to_bits() ^ b.to_bits()))
                    != 0
                {
                    replace(run * ROWS_IN_RUN, old, new);
                }
            }
            replace(compared, &mut old[compared..], &new[compared..]);
        }
        if saved.free.whole != versions.free.whole {
            let pages =
                (0..saved.free.parts.len()).filter(|&page| !saved.free.share(&versions.free, page));
            pages.for_each(|page| self.ids.load_free_page(page, &data.free));
            versions.free.copy_from(&saved.free);
            versions.free_len = data.free.len();
        }

        // Local data stays only where the index and the generation still match.
        let dead = moved.iter().copied().filter(|&entity| self.ids.locate(entity).is_none());
        for (_, bits) in self.flags.all.iter_mut().filter(|(flag, _)| is_local(*flag)) {
            dead.clone().for_each(|entity| bits.get_mut().set(entity.index(), false, now));
        }
        for table in self.sides.0.iter_mut().filter(|table| is_local(table.fragment)) {
            unloaded.values.extend(dead.clone().filter_map(|entity| table.remove(entity)));
        }
    }
}
