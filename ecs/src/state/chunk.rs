//! Borrows of one archetype's members, one chunk and one column of a [`State`](super::State).
#![expect(unsafe_code, reason = "views locked columns as bytes")]

use super::{MemberImage, within_depth};
use crate::store::{Block, Column, Member, PartVersions, Values, Version};
use crate::{Entity, StateError};

/// The members of one archetype.
#[derive(Clone, Debug)]
pub struct Members<'s> {
    pub(super) members: std::slice::Iter<'s, Member>,
    /// By fragment id: a position among the state's schemas.
    pub(super) positions: &'s [usize],
}

impl Members<'_> {
    pub fn iter(&self) -> Self {
        self.clone()
    }
}

impl Iterator for Members<'_> {
    type Item = MemberImage;

    #[inline]
    fn next(&mut self) -> Option<MemberImage> {
        let &Member { fragment, place, value } = self.members.next()?;
        Some(MemberImage { schema: self.positions[fragment.index()], place, value })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.members.size_hint()
    }
}

impl ExactSizeIterator for Members<'_> {}

impl<'s> IntoIterator for &Members<'s> {
    type Item = MemberImage;
    type IntoIter = Members<'s>;

    fn into_iter(self) -> Members<'s> {
        self.iter()
    }
}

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
        let versions = self.versions.parts[1 + first..].iter();
        versions.zip(first..).map(move |(&version, at)| (self.column(at), version))
    }

    /// The row column or the chunk value at a position.
    #[inline]
    pub fn column(self, at: usize) -> ColumnView<'s> {
        match self.block.columns().get(at) {
            Some(column) => ColumnView { column, len: self.block.len() },
            None => ColumnView::of(&self.block.chunk_values[at - self.block.columns().len()]),
        }
    }
}

/// Some values of one fragment.
#[derive(Clone, Copy, Debug)]
pub struct ColumnView<'s> {
    column: &'s Column,
    len: usize,
}

impl<'s> ColumnView<'s> {
    #[inline]
    pub(super) fn of(values: &'s Values) -> Self {
        Self { column: values.column(), len: values.len() }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    /// Whether their encoding is empty.
    #[inline]
    pub fn is_tag(&self) -> bool {
        self.column.is_tag()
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
        if self.column.is_plain() {
            Ok(self.bytes(scratch))
        } else {
            within_depth(name, || self.bytes(scratch))
        }
    }
}
