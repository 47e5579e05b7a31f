//! Turns `#[channel(...)]` into an entry in the program's list of declarations.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, LitStr, Type};

use crate::{Expansion, plain};

pub fn fragment(input: &DeriveInput) -> Expansion {
    let attribute = Attribute::parse(input, &["sim", "net", "local"])?;
    let (constructor, traits) = match buffer(input) {
        _ if attribute.channel == "local" => ("fragment", TokenStream::new()),
        Some(buffer) => ("buffer", buffer),
        None => ("plain", plain::implement(input)?),
    };
    let declaration = attribute.declare(input, constructor);
    Ok(quote!(#declaration #traits))
}

/// Implements `Buffer`, if the struct's one field is a `Vec`.
fn buffer(input: &DeriveInput) -> Option<TokenStream> {
    let Data::Struct(data) = &input.data else { return None };
    let (field, member) = data.fields.iter().zip(data.fields.members()).next()?;
    let Type::Path(path) = &field.ty else { return None };
    let (ident, list) = (&input.ident, &field.ty);
    (data.fields.len() == 1 && path.path.segments.last()?.ident == "Vec").then(|| {
        quote! {
            impl ::throng_ecs::__derive::Buffer for #ident {
                type Item = <#list as ::core::iter::IntoIterator>::Item;

                fn items(&self) -> &[Self::Item] {
                    &self.#member
                }

                fn from_items(items: #list) -> Self {
                    Self { #member: items }
                }
            }
        }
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

    fn declare(&self, input: &DeriveInput, constructor: &str) -> TokenStream {
        let (ident, name) = (&input.ident, &self.name);
        let constructor = format_ident!("{constructor}");
        let channel = format_ident!("{}{}", self.channel[..1].to_uppercase(), &self.channel[1..]);
        quote! {
            ::throng_ecs::__derive::submit! {
                ::throng_ecs::__derive::Declaration::#constructor::<#ident>(#name, ::throng_ecs::Channel::#channel)
            }
        }
    }
}
