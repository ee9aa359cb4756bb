use super::image_io::FREEZING;
use crate::image::Outline;
use crate::image::outline::{Content, Datum};
use crate::prelude::*;

/// Given a PMC with `setref`, `deref` is an array of the strings that freezing it stores.
#[pmc_type(name = "ImageIOStrings")]
pub struct ImageStrings {
    strings: List<Str>,
}

/// Adds the position of each string in `datum`.
fn gather(datum: &Datum, found: &mut Vec<usize>) {
    match datum {
        Datum::String(position) => found.push(*position),
        Datum::List(items) => items.iter().for_each(|item| gather(item, found)),
        Datum::Map(entries) => {
            entries.iter().flat_map(|(key, value)| [key, value]).for_each(|it| gather(it, found));
        }
        _ => {}
    }
}

#[pmc_impl]
impl ImageStrings {
    #[vtable]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, root: Pmc) -> Res<()> {
        let outline = Outline::read(&rt.freeze(root)?)
            .map_err(|fault| rt.error(ErrorKind::InvalidOperation, fault.to_string()))?;
        let mut found: Vec<usize> = Vec::new();
        for object in &outline.objects {
            match &object.content {
                Content::Scalar(_, datum) => gather(datum, &mut found),
                Content::Cataloged(_, parts) => parts.iter().for_each(|it| gather(it, &mut found)),
            }
        }
        let distinct = outline.strings.iter().map(|it| rt.str(&it.text).transcode(rt, it.encoding));
        let distinct = distinct.collect::<Res<Rooted<Str>>>()?;
        found.into_iter().try_for_each(|position| this.strings.push(rt, distinct[position]))
    }

    #[vtable]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        match value {
            Value::Str(text) => this.strings.push(rt, text),
            Value::Pmc(root) => Self::set_pmc(this, rt, root),
            Value::Int(_) | Value::Num(_) => Ok(()),
        }
    }

    #[vtable]
    fn get_pmc(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        rt.new_array(&this.strings.to_vec()).map(Ref::pmc)
    }

    #[vtable]
    fn get_integer(_: Ref<Self>, _: &Runtime) -> i64 {
        FREEZING
    }
}
