//! `#[pmc_type]`.

use crate::{summary, take_attributes};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Expr, ItemStruct, LitStr, Path, parse_quote};

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut item: ItemStruct = syn::parse2(item)?;
    let default_name = item.ident.to_string();
    let (mut name, mut provides): (Expr, Expr) = (parse_quote!(#default_name), parse_quote!(""));
    let mut pmc: Path = parse_quote!(pmc);
    syn::meta::parser(|option| {
        match option.path.get_ident().map(ToString::to_string).as_deref() {
            Some("name") => name = option.value()?.parse()?,
            Some("provides") => provides = option.value()?.parse()?,
            Some("crate") => pmc = option.value()?.parse()?,
            _ => return Err(option.error("expected `name`, `provides` or `crate`")),
        }
        Ok(())
    })
    .parse2(options)?;

    let mut base = None;
    let mut slots = quote!(0);
    let (mut descriptors, mut offset_checks) = (Vec::new(), Vec::new());
    for (position, field) in item.fields.iter_mut().enumerate() {
        let settings = take_attributes(&mut field.attrs, "attribute");
        let (Some(ident), ty) = (&field.ident, &field.ty) else {
            return Err(syn::Error::new_spanned(field, "a native struct's fields have names"));
        };
        offset_checks.push(quote!(assert!(::core::mem::offset_of!(Self, #ident) == (#slots) * 8);));
        if position == 0 && ident == "base" {
            slots = quote!(<#ty as #pmc::Native>::SLOTS);
            base = Some(ty.clone());
            continue;
        }
        let mut attribute_name = ident.unraw().to_string();
        let mut flags = Vec::new();
        for setting in settings {
            setting.parse_nested_meta(|option| {
                if option.path.is_ident("name") {
                    attribute_name = option.value()?.parse::<LitStr>()?.value();
                } else {
                    flags.push(option.path);
                }
                Ok(())
            })?;
        }
        slots = quote!(#slots + <#ty as #pmc::FieldType>::SLOTS);
        descriptors.push(quote!({
            let mut attribute = #pmc::Attribute::new(rt.intern(#attribute_name), #pmc::AttributeType::Pmc);
            #(attribute.flags.#flags = true;)*
            <#ty as #pmc::FieldType>::describe(rt, attribute, &mut attributes);
        }));
    }

    let (ident, doc) = (&item.ident, summary(&item.attrs));
    let (generics, arguments, bounds) = item.generics.split_for_impl();
    let parent =
        base.as_ref().map_or(quote!(None), |ty| quote!(Some(::core::any::TypeId::of::<#ty>())));
    let depth = base.as_ref().map_or(quote!(0), |ty| quote!(<#ty as #pmc::Native>::DEPTH + 1));
    let deref = base.map(|ty| {
        quote!(impl #generics ::core::ops::Deref for #ident #arguments #bounds {
            type Target = #ty;
            #[inline(always)]
            fn deref(&self) -> &#ty {
                &self.base
            }
        })
    });
    Ok(quote! {
        #[repr(C)]
        #item

        #deref

        unsafe impl #generics #pmc::Native for #ident #arguments #bounds {
            const NAME: &'static str = #name;
            const DOC: &'static str = #doc;
            const PROVIDES: &'static str = #provides;
            const PARENT: Option<::core::any::TypeId> = #parent;
            const DEPTH: usize = #depth;
            const SLOTS: usize = {
                #(#offset_checks)*
                assert!(::core::mem::size_of::<Self>() == (#slots) * 8);
                #slots
            };

            #[allow(unused_variables, unused_mut)]
            fn attributes(rt: &#pmc::Runtime) -> Vec<#pmc::Attribute> {
                let mut attributes = Vec::with_capacity(Self::SLOTS);
                #(#descriptors)*
                attributes
            }
        }
    })
}
