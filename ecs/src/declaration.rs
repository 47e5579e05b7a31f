//! The channels that the derives declare, gathered at link time.
//!
//! Any type can be a fragment, so there is no trait to ask. A list that the linker builds lets the
//! world find a type's channel from its `TypeId`, and a snapshot find a type from its name, with no
//! registration call to forget.

use std::any::{Any, TypeId};
use std::sync::{Arc, LazyLock};

use crate::plain::Buffer;
use crate::resource::AnyResource;
use crate::schema::Form;
use crate::state::Part;
use crate::store::Element;
use crate::{Channel, Encode, Field, Map, Plain, Scalar, Schema};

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

#[derive(Clone, Copy, Debug)]
struct Data {
    element: fn() -> Element,
    describe: fn(&str, usize, &mut Vec<Field>),
    is_buffer: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Codec {
    /// Replaces the parts with a value's, reusing their memory.
    pub encode: fn(&dyn Any, &mut Vec<Part>),
    /// The same, less the unhashed parts, which are not even encoded.
    pub encode_hashed: fn(&dyn Any, &mut Vec<Part>),
    /// Reads all the parts' bytes, joined.
    pub decode: fn(&[u8]) -> Option<AnyResource>,
    /// The name and type of each part.
    pub parts: fn() -> Vec<(&'static str, Option<Scalar>)>,
}

inventory::collect!(Declaration);

/// The constructors that the derives call, one for each channel that a role can have.
macro_rules! constructors {
    ($($name:ident <$($bound:path),*> $make:ident $channel:ident;)*) => {$(
        #[doc = concat!("A declaration in the channel `", stringify!($channel), "`.")]
        pub const fn $name<T: $($bound +)* Send + Sync + 'static>(name: &'static str) -> Self {
            Self::$make::<T>(name, Channel::$channel)
        }
    )*};
}

impl Declaration {
    constructors! {
        sim_fragment<Plain> plain Sim;
        net_fragment<Plain> plain Net;
        sim_buffer<Buffer> buffer Sim;
        net_buffer<Buffer> buffer Net;
        local_fragment<> fragment Local;
        sim_resource<Encode> encoded Sim;
        net_resource<Encode> encoded Net;
        content_resource<Encode> encoded Content;
        local_resource<> resource Local;
        derived_resource<> resource Derived;
    }

    const fn fragment<T: Any>(name: &'static str, channel: Channel) -> Self {
        let type_id = TypeId::of::<T>();
        Self { type_id, name, channel, role: Role::Fragment, data: None, codec: None }
    }

    const fn plain<T: Plain>(name: &'static str, channel: Channel) -> Self {
        let data = Data { element: Element::plain::<T>, describe: T::describe, is_buffer: false };
        Self { data: Some(data), ..Self::fragment::<T>(name, channel) }
    }

    const fn buffer<T: Buffer>(name: &'static str, channel: Channel) -> Self {
        assert!(size_of::<T::Item>() > 0, "the items of a buffer must have a size");
        let describe = <T::Item>::describe;
        let data = Data { element: Element::buffer::<T>, describe, is_buffer: true };
        Self { data: Some(data), ..Self::fragment::<T>(name, channel) }
    }

    const fn resource<T: Any>(name: &'static str, channel: Channel) -> Self {
        Self { role: Role::Resource, ..Self::fragment::<T>(name, channel) }
    }

    const fn encoded<T: Encode + Send + Sync>(name: &'static str, channel: Channel) -> Self {
        let codec = Codec {
            encode: |value, parts| encode_parts::<T>(value, parts, |_| true),
            encode_hashed: |value, parts| encode_parts::<T>(value, parts, Part::is_hashed),
            decode: |mut bytes| Some(Arc::new(T::decode(&mut bytes).filter(|_| bytes.is_empty())?)),
            parts: || T::PARTS.iter().map(|part| (part.name, (part.scalar)())).collect(),
        };
        Self { codec: Some(codec), ..Self::resource::<T>(name, channel) }
    }

    pub(crate) fn find(type_id: TypeId, role: Role) -> Option<&'static Self> {
        static BY_TYPE: LazyLock<Map<(TypeId, Role), &Declaration>> = LazyLock::new(|| {
            let all = inventory::iter::<Declaration>.into_iter();
            all.map(|each| ((each.type_id, each.role), each)).collect()
        });
        BY_TYPE.get(&(type_id, role)).copied()
    }

    /// Every type in the program that declares this name.
    pub(crate) fn named(name: &str, role: Role) -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>
            .into_iter()
            .filter(move |each| each.name == name && each.role == role)
    }

    /// The one such type, unless there are several.
    pub(crate) fn only(name: &str, role: Role) -> Option<&'static Self> {
        let mut all = Self::named(name, role);
        all.next().filter(|_| all.next().is_none())
    }

    /// The name of each type in the program that a snapshot can hold, and its layout in words.
    pub(crate) fn layouts() -> impl Iterator<Item = (&'static str, String)> {
        inventory::iter::<Self>.into_iter().filter_map(|each| Some((each.name, each.layout()?)))
    }

    fn layout(&self) -> Option<String> {
        let field = |name: &str, scalar: Option<Scalar>| {
            scalar.map_or(name.to_owned(), |scalar| format!("{name}: {}", scalar.name()))
        };
        let (sort, fields): (&str, Vec<String>) = match self.schema() {
            Some(schema) => (
                if schema.is_buffer() { "buffer" } else { "fragment" },
                schema.fields().iter().map(|it| field(it.name(), Some(it.scalar()))).collect(),
            ),
            None => {
                let parts = (self.codec?.parts)().into_iter();
                ("resource", parts.map(|(name, scalar)| field(name, scalar)).collect())
            }
        };
        let channel = format!("{:?}", self.channel).to_lowercase();
        Some(format!("{channel} {sort} {{{}}}", fields.join(", ")))
    }

    pub(crate) fn element(&self) -> Option<Element> {
        Some((self.data?.element)())
    }

    pub(crate) fn schema(&self) -> Option<Schema> {
        let (data, mut fields) = (self.data?, Vec::new());
        (data.describe)("", 0, &mut fields);
        let form = if data.is_buffer { Form::Buffer } else { Form::Plain };
        let fields = fields.iter().map(|field| (field.name(), field.scalar()));
        Some(Schema::new(self.name, self.channel, form, fields))
    }
}

fn encode_parts<T: Encode>(value: &dyn Any, parts: &mut Vec<Part>, wanted: fn(&str) -> bool) {
    let value: &T = value.downcast_ref().expect("declarations are found by type");
    let sources = T::PARTS.iter().filter(|source| wanted(source.name));
    parts.resize_with(sources.clone().count(), Part::default);
    for (part, source) in parts.iter_mut().zip(sources) {
        source.name.clone_into(&mut part.name);
        part.scalar = (source.scalar)();
        part.bytes.clear();
        (source.encode)(value, &mut part.bytes);
    }
}
