//! The one method of String that needs the compiler: `unescape`.

use crate::code::make_string;
use pmc::prelude::*;
use pmc::{IntoValues, Parameter, Unpacker};

pub fn add_methods(rt: &Runtime) {
    let name = rt.intern("unescape");
    rt.core().string.set_method(rt, name, rt.new_native_method(name, unescape));
}

/// Its text with backslash escapes decoded, in the named encoding.
fn unescape(rt: &Runtime, args: Args) -> Res<Values> {
    let mut args = Unpacker::new(args);
    let (text, encoding) = (Str::take(rt, &mut args)?, Str::take(rt, &mut args)?);
    args.finish(rt)?;
    let decoded = pir::unescape_string(&text.to_string(), rt.require_encoding(encoding)?.name())
        .map_err(|message| rt.error(ErrorKind::InvalidStringRepresentation, message))?;
    make_string(rt, (&decoded).into()).into_values()
}
