//! Lists an event type for delivery, and declares the channel of its queue.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::Expansion;
use crate::channel::Attribute;

pub fn implement(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let has_channel = input.attrs.iter().any(|attribute| attribute.path().is_ident("channel"));
    let attribute = has_channel.then(|| Attribute::parse(input, &["sim", "local"])).transpose()?;
    let is_local = attribute.as_ref().is_some_and(|attribute| attribute.channel == "local");
    let declaration = attribute.map_or_else(TokenStream::new, |attribute| {
        let name = format!("Events<{}>", attribute.name);
        let (constructor, channel) = if is_local {
            (quote!(resource), quote!(Local))
        } else {
            (quote!(encoded), quote!(Sim))
        };
        quote! {
            ::throng_ecs::__derive::submit! {
                ::throng_ecs::__derive::Declaration::#constructor::<::throng_ecs::Events<#ident>>(
                    #name,
                    ::throng_ecs::Channel::#channel,
                )
            }
        }
    });
    Ok(quote! {
        impl ::throng_ecs::Event for #ident {
            const IS_LOCAL: bool = #is_local;
        }

        ::throng_ecs::__derive::submit! { ::throng_ecs::__derive::EventType::of::<#ident>() }
        #declaration
    })
}
