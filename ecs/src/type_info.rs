//! What untyped code needs of a Rust type, and which types are refused as fragments.

use std::any::{TypeId, type_name};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::map::type_hash;
use crate::relations::RelationType;
use crate::store::Element;
use crate::{And, Builder, Or, PerChunk, Shared, Template};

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
#[cold]
#[track_caller]
pub(crate) fn check_fragment_type(type_id: TypeId, name: &str) {
    check_fragment_name(name);
    // A type that no entity has yet comes here at every access, so the last few that passed are remembered.
    static PASSED: [AtomicU64; 64] = [const { AtomicU64::new(0) }; _];
    let hash = type_hash(type_id);
    let passed = &PASSED[hash as usize % PASSED.len()];
    if passed.load(Relaxed) == hash {
        return;
    }
    let path = name.split('<').next().unwrap_or(name);
    let is_like = |other: &str| other.split('<').next() == Some(path);
    let is_this = |bundle: &BundleType| match *bundle {
        BundleType::Exact(id) => id == type_id,
        BundleType::Generic(module, own) => {
            path.starts_with(module) && path.rsplit("::").next() == Some(own) && path != name
        }
    };
    if is_like(type_name::<And<(), ()>>()) || inventory::iter::<BundleType>.into_iter().any(is_this)
    {
        refuse_bundle(name);
    }
    let advice = if RelationType::is_mistaken_for_fragment(type_id) {
        "make a link with `link`, and ask for `Targets` or `Sources` of the relation, or for `Parent` or `Children`"
    } else if is_like(type_name::<Builder>()) || is_like(type_name::<Template>()) {
        "call its own `spawn`, or wrap it in a struct"
    } else if is_like(type_name::<Or<()>>()) {
        "filter with `with_any`"
    } else if is_like(type_name::<Shared<()>>()) || is_like(type_name::<PerChunk<()>>()) {
        "it is a term of a query, so name the type inside it"
    } else if is_like(type_name::<Option<()>>())
        && is_thin_reference(&name[path.len() + 1..name.len() - 1])
    {
        "it is a term of a query, so name the type inside it, or wrap it in a struct"
    } else {
        return passed.store(hash, Relaxed);
    };
    panic!("`{name}` is not a fragment: {advice}")
}

/// Panics at a tuple or a thin reference. Stable Rust can tell those from other types only by their names.
#[inline]
#[track_caller]
pub(crate) fn check_fragment_name(name: &str) {
    if name.starts_with('(') && name != "()" {
        refuse_bundle(name);
    } else if is_thin_reference(name) {
        refuse_reference(name);
    }
}

#[inline]
fn is_thin_reference(name: &str) -> bool {
    name.starts_with('&') && name != "&str" && !name.starts_with("&[") && !name.starts_with("&dyn ")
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
