//! Chooses how a `sim` or `net` fragment becomes bytes: as plain data, as a buffer, or encoded.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::encode::{Bytewise, DerivedFields, Describer, FragmentCodec, OwnEncode, TypeTree};
use crate::plain::{Buffer, Describe, only_scalar};
use crate::schema::Form;
use crate::store::Element;
use crate::{Channel, Encode, Plain, Scalar, Schema};

/// The form of one fragment type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Data {
    pub element: fn() -> Element,
    description: Description,
}

#[derive(Clone, Copy, Debug)]
enum Description {
    Plain(Describe),
    Buffer(Describe),
    Encoded(Describer),
}

impl Data {
    pub fn schema(self, name: &str, channel: Channel) -> Schema {
        let mut fields = Vec::new();
        if let Description::Plain(describe) | Description::Buffer(describe) = self.description {
            describe("", 0, &mut fields);
        }
        let form = match self.description {
            Description::Plain(_) => Form::Plain,
            Description::Buffer(_) => Form::Buffer,
            Description::Encoded(describe) => Form::Encoded(Arc::new(TypeTree::of(describe))),
        };
        Schema::new(name, channel, form, fields.iter().map(|field| (field.name(), field.scalar())))
    }
}

/// A form that is known to be that of `T`, which is then `Send + Sync`.
#[derive(Debug)]
pub struct FormOf<T>(pub(crate) Data, PhantomData<fn(T) -> T>);

impl<T> FormOf<T> {
    const fn new(element: fn() -> Element, description: Description) -> Option<Self> {
        Some(Self(Data { element, description }, PhantomData))
    }

    const fn encoded<Source>() -> Option<Self>
    where
        T: FragmentCodec<Source> + Send + Sync,
    {
        Self::new(Element::encoded::<T, Source>, Description::Encoded(T::describe_encoding))
    }
}

/// Lets a derive find the forms that a type allows, though it sees only the names of the fields' types.
///
/// The compiler takes one of this type's own constants if its bound holds. Otherwise it takes the constant of that name
/// in [`Otherwise`].
#[derive(Debug)]
pub struct Storage<T>(PhantomData<T>);

impl<T: Plain> Storage<T> {
    /// Whether `T` is plain data.
    pub const IS_PLAIN: bool = true;
    /// For [`Encode::BYTEWISE`].
    pub const BYTEWISE: Option<Bytewise<T>> = Some(Bytewise::PROOF);
    /// For [`Encode::scalar`].
    pub const SCALAR: fn() -> Option<Scalar> = || only_scalar(T::describe);
    /// The form of plain data.
    pub const PLAIN: Option<FormOf<T>> =
        FormOf::new(Element::plain::<T>, Description::Plain(T::describe));
}

impl<T: Buffer> Storage<T> {
    /// The form of a buffer.
    pub const BUFFER: Option<FormOf<T>> = {
        assert!(size_of::<T::Item>() > 0, "the items of a buffer must have a size");
        FormOf::new(Element::buffer::<T>, Description::Buffer(T::Item::describe))
    };
}

impl<T: Encode + Send + Sync> Storage<T> {
    /// The form of a type that is encoded by its `Encode`.
    pub const ENCODED: Option<FormOf<T>> = FormOf::encoded::<OwnEncode>();
}

impl<T: FragmentCodec<DerivedFields> + Send + Sync> Storage<T> {
    /// The form of a struct of one `Vec` that is not a buffer.
    pub const LIST: Option<FormOf<T>> = FormOf::encoded::<DerivedFields>();
}

#[expect(drop_bounds, reason = "it asks for a `Drop` of the type's own, and not of its fields")]
impl<T: Drop> Storage<T> {
    /// Whether `T` implements `Drop`.
    pub const HAS_DROP: bool = true;
}

/// The constants of a [`Storage`] whose bounds do not hold.
#[expect(missing_docs, reason = "`Storage` documents each")]
pub trait Otherwise<T> {
    const IS_PLAIN: bool = false;
    const HAS_DROP: bool = false;
    const BYTEWISE: Option<Bytewise<T>> = None;
    const SCALAR: fn() -> Option<Scalar> = || None;
    const PLAIN: Option<FormOf<T>> = None;
    const BUFFER: Option<FormOf<T>> = None;
    const ENCODED: Option<FormOf<T>> = None;
    const LIST: Option<FormOf<T>> = None;
}

impl<T> Otherwise<T> for Storage<T> {}
