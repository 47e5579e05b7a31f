//! Borrows of one chunk and of one column of a [`State`](super::State).
#![expect(unsafe_code, reason = "views locked columns as bytes")]

use super::within_depth;
use crate::store::{Block, Column, PartVersions, Values, Version};
use crate::{Entity, StateError};

/// The rows of one chunk.
#[derive(Clone, Copy, Debug)]
pub struct ChunkView<'s> {
    /// A small number that is this chunk's for as long as it has rows. Versions compare only under one number.
    pub number: usize,
    pub(super) block: &'s Block,
    pub(super) versions: &'s PartVersions,
}

impl<'s> ChunkView<'s> {
    /// The entity of each row.
    #[inline]
    pub fn entities(self) -> &'s [Entity] {
        self.block.entities()
    }

    /// The version of the whole chunk.
    #[inline]
    pub fn version(self) -> Version {
        self.versions.whole
    }

    /// The version of its entities, and then of each column.
    #[inline]
    pub fn part_versions(self) -> &'s [Version] {
        &self.versions.parts
    }

    /// Its row columns and then its chunk values, from position `first` on, each with its version.
    #[inline]
    pub fn columns(self, first: usize) -> impl Iterator<Item = (ColumnView<'s>, Version)> {
        let len = self.block.len();
        let rows = self.block.columns().iter().map(move |column| ColumnView { column, len });
        let chunk_values = self.block.chunk_values.iter().map(ColumnView::of);
        rows.chain(chunk_values).skip(first).zip(self.versions.parts[1 + first..].iter().copied())
    }
}

/// Some values of one fragment.
#[derive(Clone, Copy, Debug)]
pub struct ColumnView<'s> {
    column: &'s Column,
    len: usize,
}

impl<'s> ColumnView<'s> {
    pub(super) fn of(values: &'s Values) -> Self {
        Self { column: values.column(), len: values.len() }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    /// Their encoding: plain values as they lie, or buffers written to `scratch`.
    #[inline]
    pub fn bytes<'a>(&'a self, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        // SAFETY: these rows hold values, and the `State` that it borrows holds their read lock.
        unsafe { self.column.encode(self.len, scratch) }
    }

    /// The same, or an error with the fragment's name if a value is too deep.
    #[inline]
    pub fn try_bytes<'a>(
        &'a self,
        name: &str,
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], StateError> {
        within_depth(name, || self.bytes(scratch))
    }
}
