//! Implements `Relation`, lists it, and declares the channel of its two fragments.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::Expansion;
use crate::channel::Attribute;

pub fn implement(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let (mut shape, mut rule) = (None, quote!(Unlink));
    for attribute in input.attrs.iter().filter(|each| each.path().is_ident("relation")) {
        attribute.parse_nested_meta(|item| {
            match item.path.get_ident().map(ToString::to_string).as_deref() {
                Some("many") if shape.is_none() => shape = Some(quote!(Many)),
                Some("tree") if shape.is_none() => shape = Some(quote!(Tree)),
                Some("despawn_sources") => rule = quote!(DespawnSources),
                _ => {
                    return Err(
                        item.error("expected `many` or `tree`, and perhaps `despawn_sources`")
                    );
                }
            }
            Ok(())
        })?;
    }
    let shape = shape.unwrap_or(quote!(One));
    let has_channel = input.attrs.iter().any(|attribute| attribute.path().is_ident("channel"));
    let attribute = has_channel.then(|| Attribute::parse(input, &["sim"])).transpose()?;
    let declarations = attribute.map_or_else(TokenStream::new, |Attribute { name, .. }| {
        let (targets, sources) = (format!("Targets<{name}>"), format!("Sources<{name}>"));
        quote! {
            ::throng_ecs::__derive::submit! {
                ::throng_ecs::__derive::Declaration::encoded_fragment::<::throng_ecs::Targets<#ident>>(
                    #targets,
                    ::throng_ecs::Channel::Sim,
                )
            }
            ::throng_ecs::__derive::submit! {
                ::throng_ecs::__derive::Declaration::buffer::<::throng_ecs::Sources<#ident>>(
                    #sources,
                    ::throng_ecs::Channel::Sim,
                )
            }
        }
    });
    Ok(quote! {
        impl ::throng_ecs::Relation for #ident {
            const SHAPE: ::throng_ecs::Shape = ::throng_ecs::Shape::#shape;
            const ON_DESPAWN: ::throng_ecs::OnDespawn = ::throng_ecs::OnDespawn::#rule;

            type Targets = ::throng_ecs::Targets<Self>;
        }

        ::throng_ecs::__derive::submit! { ::throng_ecs::__derive::RelationType::of::<#ident>() }
        #declarations
    })
}
