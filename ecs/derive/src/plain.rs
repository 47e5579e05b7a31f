//! Implements `Plain`, with compile-time checks that the struct's bytes are all its own.
//!
//! A macro sees only the names of types. So for a fragment the impls are conditional: they hold if the compiler finds
//! every field plain. `for<'plain>` makes it accept a condition that is false.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Error, Fields, Member, Meta, PathSegment, Token, Type};

use crate::{Expansion, encode};

const NO_FIELD_ORDER: &str = "add `#[repr(C)]`, so that every compiler lays the fields out alike";

/// Implements `Plain` for a struct that must be plain data.
pub fn implement(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(ident, "only a struct can be plain data"));
    };
    if !has_fixed_field_order(input, &data.fields)? {
        return Err(Error::new_spanned(ident, NO_FIELD_ORDER));
    }
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    let names = data.fields.members().map(encode::name);
    let (padded, traits) = (padded(input), traits(input, &data.fields, &TokenStream::new()));
    Ok(quote! {
        const _: () = ::core::assert!(
            ::core::mem::size_of::<#ident>()
                == 0 #(+ ::throng_ecs::__derive::plain_field::<#types>().size)*,
            #padded
        );
        #traits
        impl ::throng_ecs::Encode for #ident {
            ::throng_ecs::__encode_plain!();

            #[inline]
            fn describe_encoding(types: &mut ::throng_ecs::TypeBuilder) -> ::throng_ecs::TypeIndex {
                types.fields::<Self>(&[#((#names, ::throng_ecs::__derive::plain_field::<#types>().describe_encoding)),*])
            }
        }
    })
}

/// Implements `Encode` for a fragment, and `Plain` if every field is plain. Such a fragment must then be laid out as
/// plain data, so that it does not become slow for want of an attribute.
pub fn implement_if_plain(input: &DeriveInput, fields: &Fields) -> Expansion {
    let ident = &input.ident;
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    // A struct that names itself holds a pointer.
    if types.iter().any(|it| encode::mentions(it.to_token_stream(), "Self")) {
        return encode::implement(input);
    }
    let conditions = quote! {
        where #(for<'plain> #types: ::throng_ecs::Plain,)* for<'plain> Self: ::core::marker::Copy
    };
    let (traits, padded) = (traits(input, fields, &conditions), padded(input));
    let has_order = has_fixed_field_order(input, fields)?;
    let no_order = format!("`{ident}` is plain data: {NO_FIELD_ORDER}");
    let and_order = if has_order { "" } else { " and `#[repr(C)]`" };
    let no_copy = format!("`{ident}` is plain data: add `#[derive(Clone, Copy)]`{and_order}");
    let (field_codecs, methods) = (encode::field_codecs(fields), encode::methods(input)?);
    let storage = quote!(::throng_ecs::__derive::Storage::<#ident>);
    let checks = [
        (quote!(#storage::IS_PLAIN), no_copy),
        (quote!(#has_order), no_order),
        (
            quote!(::core::mem::size_of::<#ident>() == 0 #(+ ::core::mem::size_of::<#types>())*),
            padded,
        ),
    ];
    let checks =
        checks.map(|(it, message)| quote_spanned!(ident.span()=> ::core::assert!(#it, #message);));
    Ok(quote! {
        const _: () = {
            use ::throng_ecs::__derive::Otherwise as _;
            if true #(&& ::throng_ecs::__derive::Storage::<#types>::IS_PLAIN)* {
                #(#checks)*
            }
            impl ::throng_ecs::Encode for #ident {
                const FIELDS: &[::throng_ecs::__derive::FieldCodec<Self>] = match #storage::IS_PLAIN {
                    true => &[::throng_ecs::__derive::FieldCodec::WHOLE],
                    false => #field_codecs,
                };
                const BYTEWISE: ::core::option::Option<::throng_ecs::__derive::Bytewise<Self>> = #storage::BYTEWISE;

                #[inline]
                fn scalar() -> ::core::option::Option<::throng_ecs::Scalar> {
                    #storage::SCALAR()
                }

                #methods
            }
        };
        #traits
    })
}

/// The `unsafe impl`s hold because the callers check that every field is `Pod`, and that the fields fill the struct.
fn traits(input: &DeriveInput, fields: &Fields, conditions: &TokenStream) -> TokenStream {
    let ident = &input.ident;
    let types = fields.iter().map(|field| &field.ty);
    let members: Vec<_> = fields.members().collect();
    let names = members.iter().map(|member| match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(_) if members.len() == 1 => String::new(),
        Member::Unnamed(position) => position.index.to_string(),
    });
    quote! {
        unsafe impl ::throng_ecs::__derive::Zeroable for #ident #conditions {}
        unsafe impl ::throng_ecs::__derive::Pod for #ident #conditions {}
        impl ::throng_ecs::Plain for #ident #conditions {
            #[inline]
            fn describe(_name: &str, _offset: usize, _fields: &mut ::std::vec::Vec<::throng_ecs::Field>) {
                #(::throng_ecs::__derive::describe_member(
                    ::throng_ecs::__derive::plain_field::<#types>().describe,
                    _name,
                    &#names,
                    _offset + ::core::mem::offset_of!(Self, #members),
                    _fields,
                );)*
            }
        }
    }
}

fn padded(input: &DeriveInput) -> String {
    format!("`{}` has padding: reorder its fields or fill the gap with one", input.ident)
}

/// The `Vec<u8>` of `std::vec::Vec<u8>`.
pub fn last_segment(field_type: &Type) -> Option<&PathSegment> {
    match field_type {
        Type::Path(path) => path.path.segments.last(),
        Type::Group(group) => last_segment(&group.elem),
        _ => None,
    }
}

fn has_fixed_field_order(input: &DeriveInput, fields: &Fields) -> syn::Result<bool> {
    Ok(fields.len() <= 1 || has_repr(input, "C")? || has_repr(input, "transparent")?)
}

pub fn has_repr(input: &DeriveInput, name: &str) -> syn::Result<bool> {
    for attribute in input.attrs.iter().filter(|each| each.path().is_ident("repr")) {
        let hints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
        if hints.iter().any(|hint| hint.path().is_ident(name)) {
            return Ok(true);
        }
    }
    Ok(false)
}
