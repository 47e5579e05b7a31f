//! Turns a resource into its encoded fields, and back.

use std::any::{Any, TypeId};
use std::sync::{Arc, LazyLock, OnceLock};

use super::EncodedField;
use crate::declaration::{Codec, Declaration, FieldDescription};
use crate::encode::{Depth, MAX_DEPTH, Node, Part, TypeTree, decode_whole, encode_whole};
use crate::resource::AnyResource;
use crate::{Map, Scalar};

impl Codec {
    /// The name and type of each field.
    pub fn fields(self) -> Vec<(&'static str, Option<Scalar>)> {
        self.blank_fields().iter().map(|field| (&*field.name, field.scalar)).collect()
    }

    /// Each field, with no bytes. They are described once, as each hash and snapshot needs them.
    pub fn blank_fields(self) -> &'static [EncodedField] {
        static BY_TYPE: LazyLock<Map<TypeId, OnceLock<Vec<EncodedField>>>> =
            LazyLock::new(|| Declaration::all().map(|it| (it.type_id, OnceLock::new())).collect());
        let blank = |(name, scalar, describe): FieldDescription| {
            let tree = Some(TypeTree::of(describe)).filter(|it| it.nodes() != [Node::Opaque]);
            let (name, tree) = (name.to_owned(), tree.map(Arc::new));
            EncodedField { name, scalar: scalar(), tree, bytes: Vec::new() }
        };
        BY_TYPE[&self.type_id]
            .get_or_init(|| (0..self.field_count).map(self.describe_field).map(blank).collect())
    }

    /// The value of a resource's saved fields. The error says what does not fit.
    pub fn decode_fields(self, name: &str, saved: &[EncodedField]) -> Result<AnyResource, String> {
        let own = self.blank_fields();
        let misfit = || format!("the resource {name:?} does not fit this program's");
        if saved.len() != own.len() || !saved.iter().zip(own).all(|(saved, own)| saved.fits(own)) {
            return Err(misfit());
        }
        let fault = |(saved, own): (&EncodedField, &EncodedField)| {
            let fault =
                Part::new(own.tree.as_ref()?, &saved.bytes).err().filter(|it| !it.is_too_deep())?;
            Some(format!(": {}", fault.about(&format!("{name}.{}", own.name))))
        };
        let bytes = saved.iter().map(|field| &field.bytes[..]).collect::<Vec<_>>().concat();
        match decode_whole(MAX_DEPTH, &mut &bytes[..], &|bytes| (self.decode)(bytes)) {
            (Some(shared), depth) => Ok(AnyResource { shared, is_deep: depth == Depth::Deep }),
            (None, Depth::TooDeep(_)) => Err(format!("the resource {name:?} is nested too deep")),
            (None, _) => Err(misfit() + &saved.iter().zip(own).find_map(fault).unwrap_or_default()),
        }
    }

    /// Replaces `output` with the fields of `value` whose names are `wanted`, and reuses its memory.
    pub fn encode(self, value: &dyn Any, output: &mut Vec<EncodedField>, wanted: fn(&str) -> bool) {
        let blanks = self.blank_fields().iter().enumerate().filter(|(_, it)| wanted(&it.name));
        output.resize_with(blanks.clone().count(), EncodedField::default);
        for (field, (position, blank)) in output.iter_mut().zip(blanks) {
            field.name.clone_from(&blank.name);
            field.tree.clone_from(&blank.tree);
            field.scalar = blank.scalar;
            field.bytes.clear();
            encode_whole(MAX_DEPTH, &mut field.bytes, &|bytes| {
                (self.encode_field)(value, position, bytes)
            });
        }
    }
}
