use crate::prelude::*;
use crate::serde::{from_json_str, to_json_str};

/// Reads and writes JSON.
#[pmc_type(name = "JSONCodec")]
pub struct JsonCodec {}

#[pmc_impl]
impl JsonCodec {
    /// The JSON text for a value. With a true second argument, it is indented.
    #[method]
    fn encode(_: Ref<Self>, rt: &Runtime, value: Pmc, pretty: Option<bool>) -> Res<Str> {
        let json = to_json_str(rt, value, pretty == Some(true));
        json.map_err(|error| error.into_throw(rt, "Cannot write JSON"))
    }

    /// The value that JSON text stands for. A binary string is taken as UTF-8.
    #[method]
    fn decode(_: Ref<Self>, rt: &Runtime, text: Str) -> Res<Pmc> {
        from_json_str(rt, text).map_err(|error| error.into_throw(rt, "Cannot read JSON"))
    }
}
