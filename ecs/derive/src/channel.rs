//! Turns `#[channel(...)]` into an entry in the program's list of declarations.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, Ident, LitStr};

use crate::{Expansion, encode, plain};

pub fn fragment(input: &DeriveInput) -> Expansion {
    let attribute = Attribute::parse(input, &["sim", "net", "local"])?;
    if attribute.channel == "local" {
        return Ok(attribute.declare(input, "fragment"));
    }
    // A packed struct cannot lend its fields to `Encode`.
    if plain::has_repr(input, "packed")? {
        let (declaration, traits) = (attribute.declare(input, "plain"), plain::implement(input)?);
        return Ok(quote!(#declaration #traits));
    }
    let (forms, traits) = match &input.data {
        Data::Struct(data) => match list(input, &data.fields) {
            Some(list) => (["BUFFER", "LIST"], list?),
            None => (["PLAIN", "ENCODED"], plain::implement_if_plain(input, &data.fields)?),
        },
        _ => (["PLAIN", "ENCODED"], encode::implement(input)?),
    };
    let (ident, name, channel) = (&input.ident, &attribute.name, attribute.variant());
    let forms = forms.map(|form| format_ident!("{form}"));
    // If a field has no `Encode`, naming it here stops the declaration from adding an error of its own.
    let types = encode::all_fields(input).into_iter().map(|field| &field.ty);
    let types = types.filter(|it| !encode::mentions(it.to_token_stream(), "Self"));
    Ok(quote! {
        #traits
        ::throng_ecs::__derive::submit! {{
            use ::throng_ecs::__derive::Otherwise as _;
            #(let _ = <#types as ::throng_ecs::Encode>::describe_encoding;)*
            ::throng_ecs::__derive::Declaration::stored(
                #name,
                ::throng_ecs::Channel::#channel,
                &[#(::throng_ecs::__derive::Storage::<#ident>::#forms),*],
            )
        }}
    })
}

/// If the struct's one field is a `Vec`, implements `Buffer` on the condition that its items are plain, and the
/// codec that is used otherwise.
fn list(input: &DeriveInput, fields: &Fields) -> Option<Expansion> {
    let (field, member) = fields.iter().zip(fields.members()).next()?;
    let (ident, list) = (&input.ident, &field.ty);
    let item = quote!(<#list as ::core::iter::IntoIterator>::Item);
    (fields.len() == 1 && plain::last_segment(list)?.ident == "Vec").then(|| {
        let methods = encode::methods(input)?;
        Ok(quote! {
            impl ::throng_ecs::__derive::FragmentCodec<::throng_ecs::__derive::DerivedFields> for #ident {
                #methods
            }

            impl ::throng_ecs::__derive::Buffer for #ident where for<'plain> #item: ::throng_ecs::Plain {
                type Item = #item;

                fn items(&self) -> &[Self::Item] {
                    &self.#member
                }

                fn from_items(items: #list) -> Self {
                    Self { #member: items }
                }
            }
        })
    })
}

pub fn tag(input: &DeriveInput) -> Expansion {
    match &input.data {
        Data::Struct(data) if data.fields.is_empty() => fragment(input),
        _ => Err(Error::new_spanned(&input.ident, "a tag has no fields; derive `Fragment`")),
    }
}

pub fn resource(input: &DeriveInput) -> Expansion {
    let attribute = Attribute::parse(input, &["sim", "net", "local", "content", "derived"])?;
    let is_saved = !matches!(attribute.channel, "local" | "derived");
    Ok(attribute.declare(input, if is_saved { "encoded" } else { "resource" }))
}

/// What `#[channel(...)]` says.
pub struct Attribute {
    pub channel: &'static str,
    pub name: String,
}

impl Attribute {
    pub fn parse(input: &DeriveInput, channels: &[&'static str]) -> syn::Result<Self> {
        let advice = format!("write `#[channel(...)]` with one of: {}", channels.join(", "));
        let (mut channel, mut name) = (None, input.ident.to_string());
        for attribute in input.attrs.iter().filter(|each| each.path().is_ident("channel")) {
            attribute.parse_nested_meta(|item| {
                if item.path.is_ident("name") {
                    name = item.value()?.parse::<LitStr>()?.value();
                    return Ok(());
                }
                match channels.iter().find(|&&known| item.path.is_ident(known)) {
                    Some(&known) if channel.replace(known).is_none() => Ok(()),
                    _ => Err(item.error(&advice)),
                }
            })?;
        }
        let channel = channel.ok_or_else(|| Error::new_spanned(&input.ident, &advice))?;
        Ok(Self { channel, name })
    }

    /// The channel as a variant of `Channel`.
    pub fn variant(&self) -> Ident {
        format_ident!("{}{}", self.channel[..1].to_uppercase(), &self.channel[1..])
    }

    fn declare(&self, input: &DeriveInput, constructor: &str) -> TokenStream {
        let (ident, name) = (&input.ident, &self.name);
        let constructor = format_ident!("{constructor}");
        let channel = self.variant();
        quote! {
            ::throng_ecs::__derive::submit! {
                ::throng_ecs::__derive::Declaration::#constructor::<#ident>(#name, ::throng_ecs::Channel::#channel)
            }
        }
    }
}
