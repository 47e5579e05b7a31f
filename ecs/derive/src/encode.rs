//! Implements `Encode` over every field, so that none can be forgotten.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Field, Fields, Member};

use crate::Expansion;

pub fn implement(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let (field_codecs, arms, decode) = match &input.data {
        Data::Struct(data) => {
            let Shape { pattern, encode, decode } = Shape::new(&quote!(Self), &data.fields);
            let decode = quote!(::core::option::Option::Some(#decode));
            (field_codecs(&data.fields), quote!(#pattern => { #encode }), decode)
        }
        Data::Enum(data) if data.variants.len() <= 256 => {
            let (mut encode_arms, mut decode_arms) = (TokenStream::new(), TokenStream::new());
            for (variant, position) in data.variants.iter().zip(0..=u8::MAX) {
                let name = &variant.ident;
                if let Some(field) = variant.fields.iter().find(|field| is_unhashed(field)) {
                    return Err(Error::new_spanned(field, "only a struct's field can be unhashed"));
                }
                let Shape { pattern, encode, decode } =
                    Shape::new(&quote!(Self::#name), &variant.fields);
                encode_arms.extend(quote!(#pattern => { output.push(#position); #encode }));
                decode_arms.extend(quote!(#position => ::core::option::Option::Some(#decode),));
            }
            let position = quote!(<u8 as ::throng_ecs::Encode>::decode(input)?);
            let decode = quote!(match #position { #decode_arms _ => ::core::option::Option::None });
            (TokenStream::new(), encode_arms, decode)
        }
        _ => return Err(Error::new_spanned(ident, "expected a struct, or at most 256 variants")),
    };
    Ok(quote! {
        impl ::throng_ecs::Encode for #ident {
            #field_codecs

            fn encode(&self, output: &mut ::std::vec::Vec<u8>) {
                match *self { #arms }
            }

            fn decode(input: &mut &[u8]) -> ::core::option::Option<Self> {
                #decode
            }
        }
    })
}

/// Lists the name and the encoder of each field of a struct.
fn field_codecs(fields: &Fields) -> TokenStream {
    let members: Vec<_> = fields.members().collect();
    let names = members.iter().zip(fields).map(|(member, field)| {
        let name = match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        };
        // `throng_ecs::state::EncodedField::is_hashed` reads this mark.
        if is_unhashed(field) { format!("~{name}") } else { name }
    });
    let types = fields.iter().map(|field| &field.ty);
    quote! {
        const FIELDS: &[::throng_ecs::__derive::FieldCodec<Self>] = &[#(::throng_ecs::__derive::FieldCodec {
            name: #names,
            encode: |whole, output| ::throng_ecs::Encode::encode(&whole.#members, output),
            scalar: <#types as ::throng_ecs::Encode>::scalar,
        }),*];
    }
}

fn is_unhashed(field: &Field) -> bool {
    field.attrs.iter().any(|attribute| attribute.path().is_ident("unhashed"))
}

/// The code for one struct or variant.
struct Shape {
    pattern: TokenStream,
    encode: TokenStream,
    decode: TokenStream,
}

impl Shape {
    fn new(path: &TokenStream, fields: &Fields) -> Self {
        let members: Vec<_> = fields.members().collect();
        let names: Vec<_> = (0..members.len()).map(|at| format_ident!("field_{at}")).collect();
        Self {
            pattern: quote!(#path { #(#members: ref #names),* }),
            encode: quote!(#(::throng_ecs::Encode::encode(#names, output);)*),
            decode: quote!(#path { #(#members: ::throng_ecs::Encode::decode(input)?),* }),
        }
    }
}
