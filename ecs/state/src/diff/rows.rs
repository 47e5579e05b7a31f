//! Finds the entities that may differ between two snapshots, with as little reading as it can.
//!
//! Archetypes with the same members are paired, and so are their chunks, by position. A row is *settled* if its twin
//! has the same entity and the same bytes. Parts with equal versions are not read at all, and the rest are compared a
//! run of rows at a time. If many rows are left, as after a sort, each looks its entity up in the other
//! snapshot, and is compared there. The rows that are still left are listed by entity, for the caller to report.

use throng_ecs::Entity;
use throng_ecs::state::Place;

use super::values::{Column, Index, NetValues, Row};
use super::{are_equal, first_difference, join};

/// Columns are compared this many rows at a time.
const ROWS_IN_RUN: usize = 64;

/// Two snapshots, with what is alike in them.
pub struct Pairing<'a> {
    pub sides: [Index<'a>; 2],
    /// By archetype of the first: that of the second which has the same fragments, and equal shared values.
    twins: Vec<Option<usize>>,
    /// A bit for each entity index whose flags or `net` fragments may differ. It is empty if none does.
    suspects: Vec<u64>,
}

impl<'a> Pairing<'a> {
    pub fn new(sides: [Index<'a>; 2]) -> Self {
        let mut pairing = Self { sides, twins: Vec::new(), suspects: Vec::new() };
        pairing.pair_archetypes();
        pairing.suspect_flags();
        pairing.suspect_net_fragments();
        pairing
    }

    /// The rows of each snapshot that are not settled, sorted by entity.
    pub fn unsettled(&self) -> [Vec<(Entity, Row)>; 2] {
        let [a, b] = &self.sides;
        let (mut lists, mut is_paired) = ([Vec::new(), Vec::new()], vec![false; b.chunks.len()]);
        let mut differs = Vec::new();
        for (ours, chunk) in a.chunks.iter().enumerate() {
            let position = ours - a.chunks_of(chunk.archetype).start;
            let twin = self.twins[chunk.archetype].and_then(|it| b.chunks_of(it).nth(position));
            let Some(theirs) = twin else {
                lists[0].extend(a.rows(ours, 0));
                continue;
            };
            is_paired[theirs] = true;
            self.mark_rows([ours, theirs], &mut differs);
            let common = chunk.image.entities.len().min(b.chunks[theirs].image.entities.len());
            for ((list, side), chunk) in lists.iter_mut().zip(&self.sides).zip([ours, theirs]) {
                let marked = side.rows(chunk, 0).zip(&differs).filter(|(_, differs)| **differs);
                list.extend(marked.map(|(row, _)| row).chain(side.rows(chunk, common)));
            }
        }
        let unpaired = (0..b.chunks.len()).filter(|&chunk| !is_paired[chunk]);
        lists[1].extend(unpaired.flat_map(|chunk| b.rows(chunk, 0)));
        if lists[1].len() > b.data.indices / 16 {
            self.settle_moved(&mut lists);
        }
        lists.iter_mut().for_each(|list| list.sort_unstable());
        lists
    }

    /// Drops the entities that are in other rows, with the same values. The first list is in iteration order.
    fn settle_moved(&self, [ours, theirs]: &mut [Vec<(Entity, Row)>; 2]) {
        let [a, b] = &self.sides;
        let mut by_index = vec![(Entity::NONE, Row::default()); b.data.indices];
        theirs.drain(..).for_each(|row| by_index[row.0.index() as usize] = row);
        let (mut pairs, mut left) = (Vec::new(), Vec::new());
        // Each step is a short loop over a chunk's rows, so that its cache misses overlap.
        for rows in ours.chunk_by(|first, second| first.1.chunk() == second.1.chunk()) {
            let (number, chunk) = (rows[0].1.chunk(), a.chunk(rows[0].1));
            let found =
                |entity: Entity| by_index.get(entity.index() as usize).copied().unwrap_or_default();
            pairs.clear();
            pairs.extend(rows.iter().map(|&(entity, _)| found(entity)));
            let mut are_settled =
                Vec::from_iter(rows.iter().zip(&pairs).map(|(&(entity, _), &(twin, row))| {
                    twin == entity
                        && self.twins[chunk.archetype] == Some(b.chunk(row).archetype)
                        && !self.is_suspect(entity)
                }));
            for at in 0..a.columns(number).len() {
                for ((ours, theirs), is_settled) in rows.iter().zip(&pairs).zip(&mut are_settled) {
                    *is_settled =
                        *is_settled && are_equal(a.value(ours.1, at), b.value(theirs.1, at));
                }
            }
            for (&row, is_settled) in rows.iter().zip(are_settled) {
                match is_settled {
                    true => by_index[row.0.index() as usize].0 = Entity::NONE,
                    false => left.push(row),
                }
            }
        }
        theirs.extend(by_index.into_iter().filter(|(entity, _)| *entity != Entity::NONE));
        *ours = left;
    }

    fn pair_archetypes(&mut self) {
        let [a, b] = &self.sides;
        let mut lists =
            self.sides.each_ref().map(|side| side.data.archetypes.iter().enumerate().peekable());
        self.twins = vec![None; a.data.archetypes.len()];
        // Both lists are sorted by their members, and ranks keep that order.
        while let [Some((ours, first)), Some((theirs, second))] =
            lists.each_mut().map(|it| it.peek().copied())
        {
            let [mine, other] = [(a, first), (b, second)].map(|(side, archetype)| {
                archetype.members.iter().map(move |it| (it.place, side.ranks[it.schema], it.value))
            });
            let order = mine.cmp(other);
            let is_alike = order.is_eq()
                && first.members.iter().zip(&second.members).all(|(mine, other)| {
                    a.is_common[mine.schema]
                        && (mine.place <= Place::Chunk
                            || are_equal(a.pooled(mine), b.pooled(other)))
                });
            self.twins[ours] = is_alike.then_some(theirs);
            lists[0].next_if(|_| order.is_le());
            lists[1].next_if(|_| order.is_ge());
        }
    }

    fn suspect_flags(&mut self) {
        let [a, b] = self.sides.each_ref().map(|side| {
            Vec::from_iter(side.data.flags.iter().map(|it| (side.ranks[it.schema], &it.words[..])))
        });
        for (_, pair) in join(&a, &b) {
            let [a, b] = pair.map(|words| words.copied().unwrap_or_default());
            let Some(first) = first_difference(a, b) else { continue };
            self.suspects.resize(self.suspects.len().max(a.len()).max(b.len()), 0);
            for (at, suspects) in self.suspects.iter_mut().enumerate().skip(first) {
                *suspects |= a.get(at).unwrap_or(&0) ^ b.get(at).unwrap_or(&0);
            }
        }
    }

    fn suspect_net_fragments(&mut self) {
        let [a, b] = self
            .sides
            .each_ref()
            .map(|side| Vec::from_iter(side.net.iter().map(|it| (side.ranks[it.schema], it))));
        let mut suspect = |entity: &Entity| {
            let index = entity.index() as usize;
            self.suspects.resize(self.suspects.len().max(index / 64 + 1), 0);
            self.suspects[index / 64] |= 1 << (index % 64);
        };
        let mut differs = Vec::new();
        for (_, pair) in join(&a, &b) {
            let (mut common, tables) = (0, pair.into_iter().flatten());
            differs.clear();
            if let [Some(a), Some(b)] = pair
                && self.sides[0].is_common[a.schema]
            {
                common = a.owners.len().min(b.owners.len());
                mark_entities([a.owners, b.owners], common, &mut differs);
                mark_values([&a.values, &b.values], common, &mut differs);
            }
            for NetValues { owners, .. } in tables {
                let marked = owners.iter().zip(&differs).filter(|(_, differs)| **differs);
                marked.map(|(entity, _)| entity).chain(&owners[common..]).for_each(&mut suspect);
            }
        }
    }

    fn is_suspect(&self, entity: Entity) -> bool {
        let index = entity.index() as usize;
        self.suspects.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// Says which of the rows that two chunks both have are not settled. `differs` is left empty if all are.
    fn mark_rows(&self, [ours, theirs]: [usize; 2], differs: &mut Vec<bool>) {
        let [a, b] = &self.sides;
        let images = [a.chunks[ours].image, b.chunks[theirs].image];
        let versions = [a.image.chunk_versions(images[0]), b.image.chunk_versions(images[1])];
        let is_known = |part: usize| {
            images[0].number == images[1].number && versions[0][part] == versions[1][part]
        };
        let rows = images[0].entities.len().min(images[1].entities.len());
        differs.clear();
        if !is_known(0) {
            mark_entities(images.map(|it| &it.entities[..]), rows, differs);
        }
        for at in (0..images[0].columns.len()).filter(|at| !is_known(1 + at)) {
            if are_equal(&images[0].columns[at], &images[1].columns[at]) {
                continue;
            }
            match a.data.archetypes[a.chunks[ours].archetype].members[at].place {
                Place::Row => {
                    mark_values([&a.columns(ours)[at], &b.columns(theirs)[at]], rows, differs)
                }
                _ => mark(rows, 0..rows, differs),
            }
        }
        if !self.suspects.is_empty() {
            mark(rows, (0..rows).filter(|&row| self.is_suspect(images[0].entities[row])), differs);
        }
    }
}

/// Marks some of `len` rows.
fn mark(len: usize, rows: impl Iterator<Item = usize>, differs: &mut Vec<bool>) {
    rows.for_each(|row| {
        differs.resize(len, false);
        differs[row] = true;
    });
}

fn mark_entities(lists: [&[Entity]; 2], len: usize, differs: &mut Vec<bool>) {
    let [a, b] = lists.map(|list| Column::Plain(bytemuck::cast_slice(list), size_of::<Entity>()));
    mark_values([&a, &b], len, differs);
}

/// Marks those of the first `len` rows in which two columns of one type differ.
fn mark_values([a, b]: [&Column<'_>; 2], len: usize, differs: &mut Vec<bool>) {
    for start in (0..len).step_by(ROWS_IN_RUN) {
        let run = start..len.min(start + ROWS_IN_RUN);
        if let (Column::Plain(a, size), Column::Plain(b, _)) = (a, b)
            && are_equal(&a[run.start * size..run.end * size], &b[run.start * size..run.end * size])
        {
            continue;
        }
        differs.resize(len, false);
        run.for_each(|row| differs[row] = differs[row] || !are_equal(a.get(row), b.get(row)));
    }
}
