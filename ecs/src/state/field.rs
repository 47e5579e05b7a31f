//! One field of a resource, as bytes.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Node, ResourceImage, TypeTree, within_depth};
use crate::{Scalar, StateError};

/// The encoding of one field of a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EncodedField {
    pub name: String,
    /// Its type, if it is one number or id.
    pub scalar: Option<Scalar>,
    /// Its type, unless it is opaque or came from a version 1 file.
    pub tree: Option<Arc<TypeTree>>,
    pub bytes: Vec<u8>,
}

impl EncodedField {
    /// Whether the field of this name is in the hash. A field that is marked `#[unhashed]` has a `~` before its name,
    /// so a reader of a file needs none of the game's types to tell.
    pub fn is_hashed(name: &str) -> bool {
        !name.starts_with('~')
    }

    /// Its tree, or else a tree of its one number.
    pub fn description(&self) -> Option<Arc<TypeTree>> {
        let of_number = || TypeTree::new(vec![Node::Number(self.scalar?)], 0).map(Arc::new);
        self.tree.clone().or_else(of_number)
    }

    /// Whether the bytes of this saved field can be read as the program's own field.
    pub fn fits(&self, own: &Self) -> bool {
        let are_alike = self.tree.as_ref().zip(own.tree.as_ref()).is_none_or(|(a, b)| a == b);
        self.name == own.name && self.scalar == own.scalar && are_alike
    }
}

impl ResourceImage {
    /// Its fields, or an error if it is content that is too deep to encode. A capture has checked any other resource.
    pub fn try_fields(&self) -> Result<Cow<'_, [EncodedField]>, StateError> {
        within_depth(&self.name, || self.fields())
    }

    /// Its fields, of which only the names and types are meant. This does not encode content.
    pub fn field_types(&self) -> Cow<'_, [EncodedField]> {
        self.content
            .as_ref()
            .map_or_else(|| self.fields(), |(_, codec)| codec.blank_fields().into())
    }
}
