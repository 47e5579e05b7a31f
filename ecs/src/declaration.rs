//! The channels that the derives declare, gathered at link time.
//!
//! Any type can be a fragment, so there is no trait to ask. A list that the linker builds lets the
//! world find a type's channel from its `TypeId`, and a snapshot find a type from its name, with no
//! registration call to forget.

use std::any::{Any, TypeId};
use std::sync::{Arc, LazyLock, OnceLock};

use crate::encode::{Describer, Node, Part, TypeTree};
use crate::form::{Data, FormOf, Storage};
use crate::plain::Buffer;
use crate::resource::AnyResource;
use crate::state::EncodedField;
use crate::store::Element;
use crate::{Channel, Encode, Map, Plain, Scalar, Schema};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Fragment,
    Resource,
}

/// One type's stable name and channel.
#[derive(Debug)]
pub struct Declaration {
    pub(crate) type_id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) channel: Channel,
    role: Role,
    /// Set for `sim` and `net` fragments.
    data: Option<Data>,
    /// Set for `sim`, `net` and `content` resources.
    pub(crate) codec: Option<Codec>,
}

/// A field's name, a function that gives its type if it is one number or id, and its `describe_encoding`.
type FieldDescription = (&'static str, fn() -> Option<Scalar>, Describer);

/// The `Encode` of one resource type, field by field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Codec {
    type_id: TypeId,
    field_count: usize,
    describe_field: fn(usize) -> FieldDescription,
    encode_field: fn(&dyn Any, usize, &mut Vec<u8>),
    /// Reads the bytes of all the fields, joined.
    pub decode: fn(&[u8]) -> Option<AnyResource>,
}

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
            let fault = Part::new(own.tree.as_ref()?, &saved.bytes).err()?;
            Some(format!(": {}", fault.about(&format!("{name}.{}", own.name))))
        };
        let bytes = saved.iter().map(|field| &field.bytes[..]).collect::<Vec<_>>().concat();
        (self.decode)(&bytes)
            .ok_or_else(|| misfit() + &saved.iter().zip(own).find_map(fault).unwrap_or_default())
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
            (self.encode_field)(value, position, &mut field.bytes);
        }
    }
}

inventory::collect!(Declaration);

impl Declaration {
    /// Declares a `local` fragment.
    pub const fn fragment<T: Any + Send + Sync>(name: &'static str, channel: Channel) -> Self {
        let type_id = TypeId::of::<T>();
        Self { type_id, name, channel, role: Role::Fragment, data: None, codec: None }
    }

    /// Declares a `sim` or `net` fragment in the first of these forms that it has; see [`Storage`].
    ///
    /// `Send + Sync` is no bound here, so that a field such as an `Rc` gives only the error that has advice.
    pub const fn stored<T: Any>(
        name: &'static str,
        channel: Channel,
        forms: &[Option<FormOf<T>>],
    ) -> Self {
        match forms {
            [Some(form), ..] => Self {
                type_id: TypeId::of::<T>(),
                data: Some(form.0),
                ..Self::fragment::<()>(name, channel)
            },
            [None, rest @ ..] => Self::stored(name, channel, rest),
            [] => panic!("a fragment must be `Send` and `Sync`"),
        }
    }

    /// Declares a `sim` or `net` fragment of plain data.
    pub const fn plain<T: Plain>(name: &'static str, channel: Channel) -> Self {
        Self::stored(name, channel, &[Storage::<T>::PLAIN])
    }

    /// Declares a `sim` or `net` buffer.
    pub const fn buffer<T: Buffer>(name: &'static str, channel: Channel) -> Self {
        Self::stored(name, channel, &[Storage::<T>::BUFFER])
    }

    /// Declares a `sim` or `net` fragment that is hashed and saved by its `Encode`.
    pub const fn encoded_fragment<T: Encode + Send + Sync>(
        name: &'static str,
        channel: Channel,
    ) -> Self {
        Self::stored(name, channel, &[Storage::<T>::ENCODED])
    }

    /// Declares a `local` or `derived` resource.
    pub const fn resource<T: Any + Send + Sync>(name: &'static str, channel: Channel) -> Self {
        Self { role: Role::Resource, ..Self::fragment::<T>(name, channel) }
    }

    /// Declares a `sim`, `net` or `content` resource.
    pub const fn encoded<T: Encode + Send + Sync>(name: &'static str, channel: Channel) -> Self {
        let codec = Codec {
            type_id: TypeId::of::<T>(),
            field_count: T::FIELDS.len(),
            describe_field: |at| (T::FIELDS[at].name, T::FIELDS[at].scalar, T::FIELDS[at].describe),
            encode_field: |value, at, output| {
                let value = value.downcast_ref().expect("declarations are found by type");
                (T::FIELDS[at].encode)(value, output);
            },
            decode: |mut bytes| match T::decode(&mut bytes) {
                Some(value) if bytes.is_empty() => Some(Arc::new(value)),
                _ => None,
            },
        };
        Self { codec: Some(codec), ..Self::resource::<T>(name, channel) }
    }

    pub(crate) fn find(type_id: TypeId, role: Role) -> Option<&'static Self> {
        static BY_TYPE: LazyLock<Map<(TypeId, Role), &Declaration>> =
            LazyLock::new(|| Declaration::all().map(|it| ((it.type_id, it.role), it)).collect());
        BY_TYPE.get(&(type_id, role)).copied()
    }

    /// Every type in the program that declares this name.
    pub(crate) fn named(name: &str, role: Role) -> impl Iterator<Item = &'static Self> {
        Self::all().filter(move |each| each.name == name && each.role == role)
    }

    /// The type that declares this name, if there is exactly one.
    pub(crate) fn only(name: &str, role: Role) -> Option<&'static Self> {
        let mut all = Self::named(name, role);
        all.next().filter(|_| all.next().is_none())
    }

    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter()
    }

    /// A description of the type's layout, if a snapshot can hold it.
    pub(crate) fn layout(&self) -> Option<String> {
        let schema = self.schema();
        let channel = format!("{:?}", self.channel).to_lowercase();
        if let Some(tree) = schema.as_ref().and_then(Schema::tree) {
            return Some(format!("{channel} fragment {} of {:?}", tree.root(), tree.nodes()));
        }
        let (sort, fields) = match &schema {
            Some(schema) => (
                if schema.is_buffer() { "buffer" } else { "fragment" },
                schema.fields().iter().map(|it| (it.name(), Some(it.scalar()))).collect(),
            ),
            None => ("resource", self.codec?.fields()),
        };
        let describe = |(name, scalar): (&str, Option<Scalar>)| {
            scalar.map_or(name.to_owned(), |scalar| format!("{name}: {}", scalar.name()))
        };
        let fields = Vec::from_iter(fields.into_iter().map(describe));
        Some(format!("{channel} {sort} {{{}}}", fields.join(", ")))
    }

    pub(crate) fn element(&self) -> Option<Element> {
        Some((self.data?.element)())
    }

    pub(crate) fn schema(&self) -> Option<Schema> {
        Some(self.data?.schema(self.name, self.channel))
    }
}
