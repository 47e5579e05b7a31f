//! The channels that the derives declare, gathered at link time.
//!
//! Any type can be a fragment, so there is no trait to ask. A list that the linker builds lets the
//! world find a type's channel from its `TypeId`, and a snapshot find a type from its name, with no
//! registration call to forget.

use std::any::{Any, TypeId};
use std::sync::{Arc, LazyLock};

use crate::encode::Describer;
use crate::form::{Data, FormOf, Storage};
use crate::plain::Buffer;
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
pub(crate) type FieldDescription = (&'static str, fn() -> Option<Scalar>, Describer);

/// The `Encode` of one resource type, field by field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Codec {
    pub type_id: TypeId,
    pub field_count: usize,
    pub describe_field: fn(usize) -> FieldDescription,
    pub encode_field: fn(&dyn Any, usize, &mut Vec<u8>),
    /// Reads the bytes of all the fields, joined.
    pub decode: fn(&[u8]) -> Option<Arc<dyn Any + Send + Sync>>,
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
    #[cfg(feature = "derive")]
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
