//! Implements `Bundle` for a struct, as the chain of its fields.

use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, parse_quote};

use crate::Expansion;

pub fn implement(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(ident, "only a struct can be a bundle"));
    };
    let members: Vec<_> = data.fields.members().collect();
    let names: Vec<_> = (0..members.len()).map(|at| format_ident!("field_{at}")).collect();
    let (mut chain_type, mut chain) = (quote!(()), quote!(()));
    let mut generics = input.generics.clone();
    for (field, name) in data.fields.iter().zip(&names) {
        let field_type = &field.ty;
        let (link_type, link) = if field.attrs.iter().any(|it| it.path().is_ident("bundle")) {
            (quote!(#field_type), quote!(#name))
        } else {
            (quote!((#field_type,)), quote!((#name,)))
        };
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#link_type: ::throng_ecs::Bundle));
        chain_type = quote!(::throng_ecs::And<#chain_type, #link_type>);
        chain = quote!(::throng_ecs::And(#chain, #link));
    }
    generics
        .make_where_clause()
        .predicates
        .push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let listed = if input.generics.params.is_empty() {
        quote!(Exact(::core::any::TypeId::of::<#ident>()))
    } else {
        quote!(Generic(::core::module_path!(), ::core::stringify!(#ident)))
    };
    Ok(quote! {
        impl #parameters ::throng_ecs::Bundle for #ident #arguments #bounds {
            type Members = <#chain_type as ::throng_ecs::Bundle>::Members;

            #[inline(always)]
            fn into_members(self) -> Self::Members {
                let Self { #(#members: #names),* } = self;
                ::throng_ecs::Bundle::into_members(#chain)
            }

            #[inline(always)]
            fn from_members(members: Self::Members) -> Self {
                let #chain = <#chain_type as ::throng_ecs::Bundle>::from_members(members);
                Self { #(#members: #names),* }
            }
        }

        ::throng_ecs::__derive::submit! { ::throng_ecs::__derive::BundleType::#listed }
    })
}
