//! Implements `Fetch` for a struct, as the tuple of its fields.

use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, GenericParam};

use crate::Expansion;

pub fn implement(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let parameters: Vec<_> = input.generics.params.iter().collect();
    let (Data::Struct(data), [GenericParam::Lifetime(parameter)]) = (&input.data, &parameters[..])
    else {
        return Err(Error::new_spanned(
            ident,
            "expected a struct with one lifetime and no other parameter",
        ));
    };
    if data.fields.len() > 16 {
        return Err(Error::new_spanned(
            ident,
            "at most 16 fields: nest another struct that derives `Fetch`",
        ));
    }
    let (lifetime, types) = (&parameter.lifetime, data.fields.iter().map(|field| &field.ty));
    let members: Vec<_> = data.fields.members().collect();
    let names: Vec<_> = (0..members.len()).map(|at| format_ident!("field_{at}")).collect();
    let tuple = quote!(<FetchedFields<'static> as derive::Columns>);
    // The `unsafe` code holds because it passes everything on to the tuple.
    Ok(quote! {
        const _: () = {
            use ::throng_ecs::__derive as derive;

            type FetchedFields<#lifetime> = (#(#types,)*);

            unsafe impl derive::Columns for #ident<'static> {
                type Item<'a> = #ident<'a>;
                type Slices<'a> = #tuple::Slices<'a>;
                type Sources = #tuple::Sources;
                type Pointers = #tuple::Pointers;

                const WRITES: bool = #tuple::WRITES;
                const DANGLING: Self::Pointers = #tuple::DANGLING;

                fn describe(terms: &mut ::std::vec::Vec<derive::Term>) -> derive::Condition {
                    #tuple::describe(terms)
                }

                #[inline(always)]
                fn sources(sources: &mut derive::Sources<'_>) -> Self::Sources {
                    #tuple::sources(sources)
                }

                #[inline(always)]
                unsafe fn pointers(
                    sources: &Self::Sources,
                    site: derive::Site<'_>,
                ) -> ::core::option::Option<Self::Pointers> {
                    unsafe { #tuple::pointers(sources, site) }
                }

                #[inline(always)]
                unsafe fn prefetch(sources: &Self::Sources, block: usize, rows: usize) {
                    unsafe { #tuple::prefetch(sources, block, rows) }
                }

                #[inline]
                unsafe fn slices<'a>(pointers: Self::Pointers, first: usize, len: usize) -> Self::Slices<'a> {
                    unsafe { #tuple::slices(pointers, first, len) }
                }

                #[inline]
                unsafe fn item<'a>(pointers: Self::Pointers, row: usize) -> Self::Item<'a> {
                    // With no stated lifetime, a `'static` field would get a reference that outlives its query.
                    let (#(#names,)*): #tuple::Item<'a> = unsafe { #tuple::item::<'a>(pointers, row) };
                    #ident { #(#members: #names),* }
                }
            }
        };
    })
}
