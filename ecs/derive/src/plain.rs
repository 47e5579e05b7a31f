//! Implements `Plain`, with compile-time checks that the struct's bytes are all its own.

use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Error, Member, Meta, Token};

use crate::Expansion;

pub fn implement(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(ident, "only a struct can be plain data"));
    };
    if data.fields.len() > 1 && !has_fixed_field_order(input)? {
        let advice = "add `#[repr(C)]`, so that every compiler lays the fields out alike";
        return Err(Error::new_spanned(ident, advice));
    }
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    let members: Vec<_> = data.fields.members().collect();
    let names = members.iter().map(|member| match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(_) if members.len() == 1 => String::new(),
        Member::Unnamed(position) => position.index.to_string(),
    });
    let padded = format!("`{ident}` has padding: reorder its fields or fill the gap with one");
    // The `unsafe impl`s hold because every field is `Pod` and the fields fill the struct.
    Ok(quote! {
        const _: () = ::core::assert!(
            ::core::mem::size_of::<#ident>()
                == 0 #(+ ::throng_ecs::__derive::plain_size::<#types>())*,
            #padded
        );
        unsafe impl ::throng_ecs::__derive::Zeroable for #ident {}
        unsafe impl ::throng_ecs::__derive::Pod for #ident {}
        impl ::throng_ecs::Plain for #ident {
            fn describe(_name: &str, _offset: usize, _fields: &mut ::std::vec::Vec<::throng_ecs::Field>) {
                #(::throng_ecs::__derive::describe_member(
                    <#types as ::throng_ecs::Plain>::describe,
                    _name,
                    &#names,
                    _offset + ::core::mem::offset_of!(Self, #members),
                    _fields,
                );)*
            }
        }
    })
}

fn has_fixed_field_order(input: &DeriveInput) -> syn::Result<bool> {
    for attribute in input.attrs.iter().filter(|each| each.path().is_ident("repr")) {
        let hints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
        if hints.iter().any(|hint| hint.path().is_ident("C") || hint.path().is_ident("transparent"))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
