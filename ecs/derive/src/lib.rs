//! The derive macros of `throng-ecs`. Use them through that crate.

mod bundle;
mod channel;
mod encode;
mod event;
mod fetch;
mod plain;
mod relation;

use proc_macro::TokenStream;
use syn::DeriveInput;

/// Declares a fragment's channel with `#[channel(sim)]`, `#[channel(net)]` or `#[channel(local)]`.
///
/// A `sim` or `net` fragment is a struct or an enum whose fields implement `Encode`. This derives `Encode` for it,
/// unless it is a struct of one `Vec`, and `Plain` too if every field is plain data. A struct of one `Vec` of plain
/// data is a buffer. The stable name is the type's own, unless the attribute adds `name = "..."`.
#[proc_macro_derive(Fragment, attributes(channel))]
pub fn derive_fragment(input: TokenStream) -> TokenStream {
    expand(input, channel::fragment)
}

/// Declares a tag, which is a fragment with no data. It takes the attribute that `Fragment` does.
#[proc_macro_derive(Tag, attributes(channel))]
pub fn derive_tag(input: TokenStream) -> TokenStream {
    expand(input, channel::tag)
}

/// Declares a resource's channel: `sim`, `net`, `local`, `content` or `derived`.
///
/// A `sim`, `net` or `content` resource must also implement `Encode`.
#[proc_macro_derive(Resource, attributes(channel))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    expand(input, channel::resource)
}

/// Lets a type be sent through an `Events` queue, and declares the queue's channel: `sim` or `local`.
///
/// A `sim` event must also implement `Encode`. A world that is never hashed or saved needs no `#[channel(...)]`.
#[proc_macro_derive(Event, attributes(channel))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    expand(input, event::implement)
}

/// Implements `Plain` for a struct of plain fields with no padding.
#[proc_macro_derive(Plain)]
pub fn derive_plain(input: TokenStream) -> TokenStream {
    expand(input, plain::implement)
}

/// Implements `Encode` field by field. An enum starts with one byte, its variant's position.
///
/// A field of a resource that is marked `#[unhashed]` is in snapshots, but not in the hash.
#[proc_macro_derive(Encode, attributes(unhashed))]
pub fn derive_encode(input: TokenStream) -> TokenStream {
    expand_generic(input, encode::implement)
}

/// Implements `Bundle` for a struct. Each field is a fragment, unless it is marked `#[bundle]`.
#[proc_macro_derive(Bundle, attributes(bundle))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    expand_generic(input, bundle::implement)
}

/// Implements `Fetch` for a struct with one lifetime. Each field is a reference, an `Entity`, an `Option` or a tuple of
/// those, or another such struct.
#[proc_macro_derive(Fetch)]
pub fn derive_fetch(input: TokenStream) -> TokenStream {
    expand_generic(input, fetch::implement)
}

/// Implements `Relation`, whose documentation has the attributes.
#[proc_macro_derive(Relation, attributes(channel, relation))]
pub fn derive_relation(input: TokenStream) -> TokenStream {
    expand(input, relation::implement)
}

type Expansion = syn::Result<proc_macro2::TokenStream>;

/// Refuses a generic type, which has no stable name.
fn expand(input: TokenStream, derive: fn(&DeriveInput) -> Expansion) -> TokenStream {
    expand_generic(input, |input| {
        if input.generics.params.is_empty() {
            derive(input)
        } else {
            Err(syn::Error::new_spanned(&input.generics, "a generic type has no stable name"))
        }
    })
}

fn expand_generic(input: TokenStream, derive: impl Fn(&DeriveInput) -> Expansion) -> TokenStream {
    let expansion = syn::parse(input).and_then(|input| derive(&input));
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
