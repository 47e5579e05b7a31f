//! Implements `Encode` over every field, so that none can be forgotten.
//!
//! Each use of a field's `Encode` is written as `<Type as Encode>`. The compiler then reports a type that lacks it
//! once, at the field.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Field, Fields, Generics, Member, parse_quote};

use crate::Expansion;
use crate::plain::last_segment;

pub fn implement(input: &DeriveInput) -> Expansion {
    let (ident, generics, methods) = (&input.ident, bounded_generics(input)?, methods(input)?);
    let (parameters, arguments, conditions) = generics.split_for_impl();
    let field_codecs = match &input.data {
        Data::Struct(data) => {
            let list = field_codecs(&data.fields);
            quote!(const FIELDS: &[::throng_ecs::__derive::FieldCodec<Self>] = #list;)
        }
        _ => TokenStream::new(),
    };
    Ok(quote! {
        impl #parameters ::throng_ecs::Encode for #ident #arguments #conditions {
            #field_codecs
            #methods
        }
    })
}

/// The methods that encode, decode and describe. They are inline, so that only those in use are compiled.
pub fn methods(input: &DeriveInput) -> Expansion {
    let (arms, decode, describe) = match &input.data {
        Data::Struct(data) => {
            let Shape { pattern, encode, decode } = Shape::new(&quote!(Self), &data.fields);
            let (decode, fields) =
                (quote!(::core::option::Option::Some(#decode)), describers(&data.fields));
            (quote!(#pattern => { #encode }), decode, quote!(types.fields::<Self>(#fields)))
        }
        Data::Enum(data) if data.variants.len() <= 256 => {
            let (mut encode_arms, mut decode_arms) = (TokenStream::new(), TokenStream::new());
            let mut variants = TokenStream::new();
            for (variant, position) in data.variants.iter().zip(0..=u8::MAX) {
                let name = &variant.ident;
                if let Some(field) = variant.fields.iter().find(|field| is_unhashed(field)) {
                    return Err(Error::new_spanned(field, "only a struct's field can be unhashed"));
                }
                let Shape { pattern, encode, decode } =
                    Shape::new(&quote!(Self::#name), &variant.fields);
                encode_arms.extend(quote!(#pattern => { output.push(#position); #encode }));
                decode_arms.extend(quote!(#position => ::core::option::Option::Some(#decode),));
                let (name, fields) = (name.unraw().to_string(), describers(&variant.fields));
                variants.extend(quote!((#name, #fields),));
            }
            let position = quote!(<u8 as ::throng_ecs::Encode>::decode(input)?);
            let decode = quote!(match #position { #decode_arms _ => ::core::option::Option::None });
            (encode_arms, decode, quote!(types.variants::<Self>(&[#variants])))
        }
        _ => {
            return Err(Error::new_spanned(
                &input.ident,
                "expected a struct, or at most 256 variants",
            ));
        }
    };
    let decode_over = decode_over(input);
    Ok(quote! {
        #decode_over

        #[inline]
        fn encode(&self, output: &mut ::std::vec::Vec<u8>) {
            match *self { #arms }
        }

        #[inline]
        fn decode(input: &mut &[u8]) -> ::core::option::Option<Self> {
            #decode
        }

        #[inline]
        fn describe_encoding(types: &mut ::throng_ecs::TypeBuilder) -> ::throng_ecs::TypeIndex {
            #describe
        }
    })
}

/// The methods `can_decode_over` and `decode_over`. An enum keeps the trait's `decode_over`, which makes a new value.
fn decode_over(input: &DeriveInput) -> TokenStream {
    let types: Vec<_> = all_fields(input).into_iter().map(|field| &field.ty).collect();
    let mut methods = quote! {
        #[inline]
        fn can_decode_over(_levels: u8) -> bool {
            use ::throng_ecs::__derive::Otherwise as _;
            !::throng_ecs::__derive::Storage::<Self>::HAS_DROP
                #(&& <#types as ::throng_ecs::Encode>::can_decode_over(_levels))*
        }
    };
    if let Data::Struct(data) = &input.data {
        let members = data.fields.members();
        methods.extend(quote! {
            #[inline]
            fn decode_over(_old: &mut Self, _input: &mut &[u8]) -> ::core::option::Option<()> {
                #(<#types as ::throng_ecs::Encode>::decode_over(&mut _old.#members, _input)?;)*
                ::core::option::Option::Some(())
            }
        });
    }
    methods
}

/// A list of the name and the `describe_encoding` of each field.
fn describers(fields: &Fields) -> TokenStream {
    let (names, types) = (fields.members().map(name), fields.iter().map(|field| &field.ty));
    quote!(&[#((#names, <#types as ::throng_ecs::Encode>::describe_encoding)),*])
}

/// Requires `Encode` of each type parameter that a field holds. One that is only in a `PhantomData` needs none.
fn bounded_generics(input: &DeriveInput) -> syn::Result<Generics> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "a type that borrows cannot be decoded"));
    }
    let fields = all_fields(input);
    let is_phantom = |it: &Field| last_segment(&it.ty).is_some_and(|it| it.ident == "PhantomData");
    let held: TokenStream =
        fields.iter().filter(|it| !is_phantom(it)).map(|it| it.ty.to_token_stream()).collect();
    let mut generics = input.generics.clone();
    for parameter in input.generics.type_params().map(|it| &it.ident) {
        generics.make_where_clause().predicates.push(
            match mentions(held.clone(), &parameter.to_string()) {
                true => parse_quote!(#parameter: ::throng_ecs::Encode),
                false => parse_quote!(#parameter: 'static),
            },
        );
    }
    Ok(generics)
}

/// The fields of a struct, or of every variant.
pub fn all_fields(input: &DeriveInput) -> Vec<&Field> {
    match &input.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    }
}

pub fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// Lists the name and the encoder of each field of a struct.
pub fn field_codecs(fields: &Fields) -> TokenStream {
    let members: Vec<_> = fields.members().collect();
    let names = fields.members().map(name).zip(fields).map(|(name, field)| {
        // `throng_ecs::state::EncodedField::is_hashed` reads this mark.
        if is_unhashed(field) { format!("~{name}") } else { name }
    });
    let types = fields.iter().map(|field| &field.ty);
    quote! {
        &[#(::throng_ecs::__derive::FieldCodec {
            name: #names,
            encode: |whole, output| <#types as ::throng_ecs::Encode>::encode(&whole.#members, output),
            scalar: <#types as ::throng_ecs::Encode>::scalar,
            describe: <#types as ::throng_ecs::Encode>::describe_encoding,
        }),*]
    }
}

pub fn name(member: Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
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
        let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
        Self {
            pattern: quote!(#path { #(#members: ref #names),* }),
            encode: quote!(#(<#types as ::throng_ecs::Encode>::encode(#names, output);)*),
            decode: quote!(#path { #(#members: <#types as ::throng_ecs::Encode>::decode(input)?),* }),
        }
    }
}
