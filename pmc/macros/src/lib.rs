//! The two attributes that declare a native PMC type. `corella-pmc` documents and re-exports them.

#![forbid(unsafe_code)]

mod behaviour;
mod structure;

use proc_macro::TokenStream;
use syn::{Attribute, Expr, Lit, Meta};

/// Turns a struct into a native struct with attribute descriptors.
///
/// Its options are `name = "..."` (by default the struct's), `provides = "role role"`, and
/// `crate = path` where the `pmc` crate goes by another name. A first field named `base` is the
/// native parent. Other fields take `#[attribute(...)]` with `name = "..."` and any of `private`,
/// `read_only`, `shared`, `fresh` and `transient`.
#[proc_macro_attribute]
pub fn pmc_type(options: TokenStream, item: TokenStream) -> TokenStream {
    structure::expand(options.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Collects a native type's `#[vtable]` entries and `#[method]`s from its `impl` block.
///
/// Each takes the object (a `Ref<Self>` or a `Pmc`), then the runtime, then its own parameters.
/// `#[method(name = "...")]` renames a method. `#[vtable(restartable)]` promises that the entry can
/// be abandoned and run again, as "Restartable entries" in `corella-pmc` describes. The one option
/// of `#[pmc_impl]` is `crate = path`.
#[proc_macro_attribute]
pub fn pmc_impl(options: TokenStream, item: TokenStream) -> TokenStream {
    behaviour::expand(options.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// The first paragraph of the doc comment, on one line.
fn summary(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => {
                Some(text.value().trim().to_owned())
            }
            _ => None,
        },
        _ => None,
    });
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Removes and returns the attributes called `name`.
fn take_attributes(attributes: &mut Vec<Attribute>, name: &str) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).collect()
}
