//! What untyped code needs of a Rust type, and which types are refused as fragments.

use std::any::{TypeId, type_name};

use crate::store::Element;

/// A type that can be a fragment.
#[derive(Debug)]
pub struct TypeInfo {
    pub(crate) id: TypeId,
    pub(crate) name: fn() -> &'static str,
    /// It has no encoding; that comes from the type's declaration.
    pub(crate) element: fn() -> Element,
}

impl TypeInfo {
    #[inline(always)]
    pub(crate) const fn of<T: Send + Sync + 'static>() -> &'static Self {
        const { &Self { id: TypeId::of::<T>(), name: type_name::<T>, element: Element::of::<T> } }
    }
}

/// A struct that derives `Bundle`.
#[derive(Debug)]
pub enum BundleType {
    /// It has no type parameters.
    Exact(TypeId),
    /// Its module and its name.
    Generic(&'static str, &'static str),
}

inventory::collect!(BundleType);

/// Panics at a type that would be taken for one fragment, where the caller meant something else.
#[track_caller]
pub(crate) fn check_fragment_type(type_id: TypeId, name: &str) {
    check_fragment_name(name);
    let path = name.split('<').next().unwrap_or(name);
    let is_this = |bundle: &BundleType| match *bundle {
        BundleType::Exact(id) => id == type_id,
        BundleType::Generic(module, own) => {
            path.starts_with(module) && path.rsplit("::").next() == Some(own) && path != name
        }
    };
    if path == "throng_ecs::bundle::And" || inventory::iter::<BundleType>.into_iter().any(is_this) {
        refuse_bundle(name);
    }
}

/// The part of [`check_fragment_type`] that costs nothing when the name is a constant. Stable Rust has no other way to
/// tell a tuple or a reference from any other type.
#[inline(always)]
#[track_caller]
pub(crate) fn check_fragment_name(name: &str) {
    match name.as_bytes() {
        b"()" | b"&str" | [b'&', b'[', ..] | [b'&', b'd', b'y', b'n', b' ', ..] => {}
        [b'(', ..] => refuse_bundle(name),
        [b'&', ..] => refuse_reference(name),
        _ => {}
    }
}

#[cold]
#[track_caller]
fn refuse_bundle(name: &str) -> ! {
    panic!(
        "`{name}` is a bundle, not a fragment: use `insert_bundle` or `remove_bundle`, nest bundles with `and`, give \
         each type its own `with` or `without`, or wrap a tuple that is one value in a struct"
    )
}

#[cold]
#[track_caller]
fn refuse_reference(name: &str) -> ! {
    panic!(
        "`{name}` is a reference, not a fragment: name the type with no `&`, or wrap a reference that is a value in a \
         struct"
    )
}
