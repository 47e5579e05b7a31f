//! What a fragment's bytes mean: its fields, by name.

use std::fmt;
use std::sync::Arc;

use crate::encode::{Node, TypeTree};
use crate::{Channel, Entity, TypeBuilder, TypeIndex};

macro_rules! scalars {
    ($($variant:ident $type:ident,)*) => {
        /// The type of a [`Field`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Scalar {
            $(#[doc = concat!("`", stringify!($type), "`")] $variant,)*
        }

        /// What a [`Field`] holds.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Value {
            $(#[doc = concat!("A value of type `", stringify!($type), "`.")] $variant($type),)*
        }

        impl Scalar {
            /// Its size in bytes.
            pub fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$type>(),)* }
            }

            /// The name of its Rust type.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($type),)* }
            }

            /// The type with this name.
            #[doc(hidden)]
            pub fn named(name: &str) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|scalar| scalar.name() == name)
            }

            /// 0 as this type, or no entity.
            pub fn zero(self) -> Value {
                match self { $(Self::$variant => Value::$variant(<$type>::default()),)* }
            }

            pub(crate) fn read(self, bytes: &[u8]) -> Value {
                match self { $(Self::$variant => Value::$variant(bytemuck::pod_read_unaligned(bytes)),)* }
            }
        }

        impl Value {
            /// Its type.
            pub fn scalar(self) -> Scalar {
                match self { $(Self::$variant(_) => Scalar::$variant,)* }
            }

            pub(crate) fn bytes(&self) -> &[u8] {
                match self { $(Self::$variant(value) => bytemuck::bytes_of(value),)* }
            }
        }

        impl fmt::Display for Value {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self { $(Self::$variant(value) => write!(formatter, "{value:?}"),)* }
            }
        }

        $(
            impl From<$type> for Value {
                fn from(value: $type) -> Self {
                    Self::$variant(value)
                }
            }

            impl crate::Encode for $type {
                crate::__encode_plain!();

                fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
                    types.add(Node::Number(Scalar::$variant))
                }
            }

            impl crate::Plain for $type {
                fn describe(name: &str, offset: usize, fields: &mut Vec<Field>) {
                    let name = if name.is_empty() { "value" } else { name };
                    fields.push(Field::new(name, Scalar::$variant, offset));
                }
            }
        )*
    };
}

scalars! {
    U8 u8, U16 u16, U32 u32, U64 u64, U128 u128,
    I8 i8, I16 i16, I32 i32, I64 i64, I128 i128,
    F32 f32, F64 f64, Entity Entity,
}

impl Scalar {
    /// A whole number as this type; `None` unless the type is an integer that can hold it.
    pub fn whole(self, number: i64) -> Option<Value> {
        let is_integer = !matches!(self, Self::F32 | Self::F64 | Self::Entity);
        let is_signed = matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128);
        let (number, bits) = (i128::from(number), 8 * self.size().min(9) - usize::from(is_signed));
        let fits = (if is_signed { -1 << bits } else { 0 }..1 << bits).contains(&number);
        (is_integer && fits).then(|| self.read(&number.to_le_bytes()[..self.size()]))
    }
}

/// One number or id in a fragment.
///
/// Nested names are joined by dots, as in `offset.x` and `ammunition.2`. A struct with one unnamed
/// field adds nothing to the name, and a lone number is called `value`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    name: String,
    scalar: Scalar,
    offset: usize,
}

impl Field {
    #[doc(hidden)]
    pub fn new(name: &str, scalar: Scalar, offset: usize) -> Self {
        Self { name: name.to_owned(), scalar, offset }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type.
    pub fn scalar(&self) -> Scalar {
        self.scalar
    }

    /// Where it lies in the fragment's bytes.
    pub fn bytes(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.scalar.size()
    }

    /// Its value in the bytes of a whole fragment. Panics if they are too few.
    pub fn read(&self, fragment: &[u8]) -> Value {
        self.scalar.read(&fragment[self.bytes()])
    }
}

/// The description of a fragment of plain data, of the items of a buffer, or of an encoded fragment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    name: String,
    channel: Channel,
    fields: Vec<Field>,
    form: Form,
}

/// What sort of type a [`Schema`] describes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Form {
    Plain,
    Buffer,
    /// Defined at run time; a new value has these bytes.
    Defined(Vec<u8>),
    /// Any other type. Its schema lists no fields.
    Encoded(Arc<TypeTree>),
}

impl Schema {
    /// Lays the fields out one after another.
    #[doc(hidden)]
    pub fn new<'a>(
        name: &str,
        channel: Channel,
        form: Form,
        fields: impl IntoIterator<Item = (&'a str, Scalar)>,
    ) -> Self {
        let mut end = 0;
        let place = |(name, scalar): (&str, Scalar)| {
            end += scalar.size();
            Field::new(name, scalar, end - scalar.size())
        };
        let fields = fields.into_iter().map(place).collect();
        Self { name: name.to_owned(), channel, fields, form }
    }

    /// The stable name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The channel.
    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// The fields in memory order. A tag has none, and neither has an [encoded](Self::is_encoded) fragment.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field with this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The bytes in one value, or in one item of a buffer; 0 for an encoded fragment.
    pub fn size(&self) -> usize {
        self.fields.last().map_or(0, |last| last.bytes().end)
    }

    /// Whether each entity has a list of such items.
    pub fn is_buffer(&self) -> bool {
        self.form == Form::Buffer
    }

    /// Whether it is neither plain data nor a buffer, so that each value has its own length and fields.
    pub fn is_encoded(&self) -> bool {
        self.tree().is_some()
    }

    /// Whether it holds no data.
    pub fn is_tag(&self) -> bool {
        self.size() == 0 && !self.is_encoded()
    }

    /// The description of an encoded fragment.
    #[doc(hidden)]
    pub fn tree(&self) -> Option<&Arc<TypeTree>> {
        if let Form::Encoded(tree) = &self.form { Some(tree) } else { None }
    }

    #[doc(hidden)]
    pub fn form(&self) -> &Form {
        &self.form
    }
}
