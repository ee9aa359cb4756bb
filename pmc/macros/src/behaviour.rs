//! `#[pmc_impl]`.

use crate::{summary, take_attributes};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{ImplItem, ItemImpl, LitStr, Meta, Path, parse_quote};

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut item: ItemImpl = syn::parse2(item)?;
    let mut pmc: Path = parse_quote!(pmc);
    syn::meta::parser(|option| {
        if !option.path.is_ident("crate") {
            return Err(option.error("expected `crate`"));
        }
        pmc = option.value()?.parse()?;
        Ok(())
    })
    .parse2(options)?;

    // One span for every use, since a `macro_rules!` may have supplied only some of the functions.
    let (vtable, runtime) = (format_ident!("vtable"), format_ident!("runtime"));
    let (mut entries, mut installs, mut methods) = (Vec::new(), Vec::new(), Vec::new());
    for member in &mut item.items {
        let ImplItem::Fn(function) = member else { continue };
        let ident = &function.sig.ident;
        let parameters: Vec<_> =
            (2..function.sig.inputs.len()).map(|n| format_ident!("parameter{n}")).collect();
        // Any other context would end every attempt, so asking for one does not compile.
        let call = |is_restartable: bool| match is_restartable {
            true => quote_spanned!(ident.span()=> Self::#ident(this, rt, #(#parameters),*)),
            false => {
                quote_spanned!(ident.span()=> Self::#ident(this, #pmc::Context::of(rt)?, #(#parameters),*))
            }
        };

        for entry in take_attributes(&mut function.attrs, "vtable") {
            let Options { name, is_restartable } = Options::of(&entry, ident)?;
            let (entry, call) =
                (format_ident!("{name}", span = ident.span()), call(is_restartable));
            let check =
                if is_restartable { quote!() } else { quote!(#runtime.become_irrevocable()?;) };
            installs.push(
                quote_spanned!(ident.span()=> #vtable.#entry.set(|this, rt, #(#parameters),*| {
                let #runtime = rt;
                #check
                let this = #pmc::FromValue::from_value(rt, #pmc::Value::Pmc(this))?;
                #pmc::IntoRes::into_res(#call)
            });),
            );
            entries.push(entry);
        }
        for method in take_attributes(&mut function.attrs, "method") {
            let Options { name, is_restartable } = Options::of(&method, ident)?;
            let (doc, call) = (summary(&function.attrs), call(is_restartable));
            let commit =
                if is_restartable { quote!() } else { quote!(#runtime.become_irrevocable()?;) };
            let check = fixed_arity(&function.sig)
                .map(|count| quote_spanned!(ident.span()=> args.require_count(rt, #count)?;));
            methods.push(quote_spanned!(ident.span()=> (#name, #doc, |rt, args| {
                let #runtime = rt;
                #commit
                let invocant = args.positional.first().map(#pmc::Value::reread).unwrap_or_default();
                let mut args = #pmc::Unpacker::new(args);
                #check
                let this = #pmc::Parameter::take(rt, &mut args)?;
                #(let #parameters = #pmc::Parameter::take(rt, &mut args)?;)*
                args.finish(rt)?;
                #pmc::IntoValues::into_method_results(#call, invocant)
            })));
        }
    }

    let ty = &item.self_ty;
    let (generics, _, bounds) = item.generics.split_for_impl();
    Ok(quote! {
        #item

        impl #generics #pmc::Behaviour for #ty #bounds {
            const ENTRIES: &'static [#pmc::Entry] = &[#(#pmc::Entry::#entries),*];
            const METHODS: &'static [(&'static str, &'static str, #pmc::NativeFn)] = &[#(#methods),*];

            #[allow(unused_variables)]
            fn install(#vtable: &#pmc::VTable) {
                #(#installs)*
            }
        }
    })
}

/// How many arguments a method takes, its object included, unless some are optional.
fn fixed_arity(signature: &syn::Signature) -> Option<usize> {
    let is_optional = |input: &syn::FnArg| {
        let syn::FnArg::Typed(input) = input else { return false };
        let syn::Type::Path(ty) = &*input.ty else { return false };
        let name = ty.path.segments.last().map(|segment| &segment.ident);
        name.is_some_and(|name| name == "Option" || name == "Rest" || name == "Named")
    };
    // The runtime is not an argument.
    if signature.inputs.iter().any(is_optional) {
        None
    } else {
        signature.inputs.len().checked_sub(1)
    }
}

/// What `#[vtable(...)]` or `#[method(...)]` says.
struct Options {
    /// The function's own, unless the attribute has `name = "..."`.
    name: String,
    is_restartable: bool,
}

impl Options {
    fn of(attribute: &syn::Attribute, function: &syn::Ident) -> syn::Result<Options> {
        let mut options = Options { name: function.unraw().to_string(), is_restartable: false };
        if matches!(attribute.meta, Meta::Path(_)) {
            return Ok(options);
        }
        attribute.parse_nested_meta(|option| {
            if option.path.is_ident("name") {
                options.name = option.value()?.parse::<LitStr>()?.value();
            } else if option.path.is_ident("restartable") {
                options.is_restartable = true;
            } else {
                return Err(option.error("expected `name` or `restartable`"));
            }
            Ok(())
        })?;
        Ok(options)
    }
}
