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

/// A form that is known to be that of `T`.
#[derive(Debug)]
pub struct FormOf<T>(pub(crate) Data, PhantomData<fn(T) -> T>);

impl<T> FormOf<T> {
    const fn new(element: fn() -> Element, description: Description) -> Self {
        Self(Data { element, description }, PhantomData)
    }

    pub(crate) const fn encoded<Source>() -> Self
    where
        T: FragmentCodec<Source>,
    {
        Self::new(Element::encoded::<T, Source>, Description::Encoded(T::describe_encoding))
    }
}

/// Lets a derive choose the fastest form that a type allows, though it sees only the names of the fields' types.
///
/// The compiler takes one of this type's own constants if its bound holds. Otherwise it takes the constant of that name
/// in one of the traits below.
#[derive(Debug)]
pub struct Storage<T>(PhantomData<T>);

impl<T: Plain> Storage<T> {
    /// Whether `T` is plain data.
    pub const IS_PLAIN: bool = true;
    /// For [`Encode::BYTEWISE`].
    pub const BYTEWISE: Option<Bytewise<T>> = Some(Bytewise::PROOF);
    /// For [`Encode::scalar`].
    pub const SCALAR: fn() -> Option<Scalar> = || only_scalar(T::describe);
    /// The form of a fragment that may be plain data.
    pub const PLAIN: FormOf<T> = FormOf::new(Element::plain::<T>, Description::Plain(T::describe));
}

impl<T: Buffer> Storage<T> {
    /// The form of a fragment that may be a buffer.
    pub const BUFFER: FormOf<T> = {
        assert!(size_of::<T::Item>() > 0, "the items of a buffer must have a size");
        FormOf::new(Element::buffer::<T>, Description::Buffer(T::Item::describe))
    };
}

/// See [`Storage`].
pub trait NotPlain<T> {
    /// Whether `T` is plain data.
    const IS_PLAIN: bool = false;
    /// For [`Encode::BYTEWISE`].
    const BYTEWISE: Option<Bytewise<T>> = None;
    /// For [`Encode::scalar`].
    const SCALAR: fn() -> Option<Scalar> = || None;
}

impl<T> NotPlain<T> for Storage<T> {}

/// See [`Storage`].
pub trait EncodedForm<T> {
    /// The form of a fragment that is not plain data.
    const PLAIN: FormOf<T>;
}

impl<T: Encode + Send + Sync> EncodedForm<T> for Storage<T> {
    const PLAIN: FormOf<T> = FormOf::encoded::<OwnEncode>();
}

/// See [`Storage`].
pub trait NotBuffer<T> {
    /// The form of a list that is not a buffer.
    const BUFFER: FormOf<T>;
}

impl<T: FragmentCodec<DerivedFields>> NotBuffer<T> for Storage<T> {
    const BUFFER: FormOf<T> = FormOf::encoded::<DerivedFields>();
}
