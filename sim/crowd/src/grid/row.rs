//! One row of a grid: where each of its columns starts.
//!
//! A *section* is 16 cells of a row. Only occupied sections have a table of their columns, so empty ground costs almost
//! nothing, even between two armies.

use std::ops::{Range, RangeInclusive};

use super::{COLUMNS_IN_CELL, Key};

pub(crate) const COLUMNS_IN_SECTION: u32 = 16 * COLUMNS_IN_CELL;

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub ranks: Range<usize>,
    /// From column 0. The last section is empty, and stands for all later columns.
    sections: Vec<Section>,
    /// For each column of the occupied sections, the number of the row's points before it. Then the total.
    starts: Vec<u32>,
}

/// A column is at `first + (column & mask)` in [`Row::starts`]. An empty section has a mask of 0.
#[derive(Clone, Copy, Debug, Default)]
struct Section {
    first: u16,
    mask: u16,
    /// The number of the row's points before it. This copy spares a search of whole sections the larger table.
    before: u32,
}

/// A point that is being sorted.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Item {
    pub key: Key,
    pub index: u32,
}

impl Default for Row {
    fn default() -> Self {
        Self { ranks: 0..0, sections: vec![Section::default()], starts: vec![0] }
    }
}

impl Row {
    /// The first rank in this column or a later one, or else the row's end.
    #[inline(always)]
    pub fn first_from(&self, column: u32) -> usize {
        let section = ((column / COLUMNS_IN_SECTION) as usize).min(self.sections.len() - 1);
        self.ranks.start + self.starts[self.sections[section].slot(column)] as usize
    }

    /// The ranks of the points in these columns.
    #[inline(always)]
    pub fn ranks_in(&self, columns: RangeInclusive<u32>) -> Range<usize> {
        let first = self.first_from(*columns.start());
        first..self.first_from(columns.end() + 1).max(first)
    }

    /// The memory that most look-ups read.
    pub fn table(&self) -> &[u32] {
        &self.starts
    }

    /// The ranks of the points in a section.
    #[inline(always)]
    pub fn section(&self, number: usize) -> Range<usize> {
        let last = self.sections.len() - 1;
        let rank =
            |number: usize| self.ranks.start + self.sections[number.min(last)].before as usize;
        rank(number)..rank(number + 1)
    }

    /// The number and the ranks of each section that holds a point.
    pub fn sections(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let used = (0..self.sections.len()).filter(|&number| self.sections[number].mask != 0);
        used.map(|number| (number, self.section(number)))
    }

    /// A counting sort of the row's points. `place` gets each point and its position in the row.
    #[inline]
    pub(super) fn fill(&mut self, items: &[Item], mut place: impl FnMut(usize, Item)) {
        let columns = self.find_sections(items);
        // Each count is stored two slots ahead, as in `InputChunk::fill`.
        self.starts.clear();
        self.starts.reserve_exact(columns + 2);
        self.starts.resize(columns + 2, 0);
        let (sections, starts) = (&self.sections[..], &mut self.starts[..]);
        let column = |item: &Item| {
            let column = item.key.column();
            sections[(column / COLUMNS_IN_SECTION) as usize].slot(column)
        };
        items.iter().for_each(|item| starts[column(item) + 2] += 1);
        prefix_sum(starts);
        items.iter().for_each(|item| {
            let cursor = &mut starts[column(item) + 1];
            let at = std::mem::replace(cursor, *cursor + 1);
            place(at as usize, *item);
        });
        self.sections.iter_mut().for_each(|it| it.before = starts[usize::from(it.first)]);
    }

    /// Marks the occupied sections, and returns the number of their columns.
    #[inline]
    fn find_sections(&mut self, items: &[Item]) -> usize {
        let sections = &mut self.sections;
        sections.clear();
        items.iter().for_each(|item| {
            let number = (item.key.column() / COLUMNS_IN_SECTION) as usize;
            if number >= sections.len() {
                sections.resize(number + 1, Section::default());
            }
            sections[number].mask = COLUMNS_IN_SECTION as u16 - 1;
        });
        sections.push(Section::default());
        let mut columns = 0;
        for section in sections {
            section.first = columns;
            columns += section.mask + u16::from(section.mask != 0);
        }
        columns.into()
    }
}

impl Section {
    #[inline(always)]
    fn slot(self, column: u32) -> usize {
        usize::from(self.first) + (column & u32::from(self.mask)) as usize
    }
}

/// An inclusive prefix sum, in place.
#[inline]
pub(super) fn prefix_sum(counts: &mut [u32]) {
    // Two counts in a word share an addition. No sum reaches 2³², so nothing carries between them.
    let (pairs, last) = counts.as_chunks_mut::<2>();
    let mut sum = 0;
    for pair in pairs {
        let both = u64::from(pair[0]) | u64::from(pair[1]) << 32;
        let sums = (both + sum).wrapping_mul(1 << 32 | 1);
        *pair = [sums as u32, (sums >> 32) as u32];
        sum += both.wrapping_mul(1 << 32 | 1) >> 32;
    }
    last.iter_mut().for_each(|count| *count += sum as u32);
}
