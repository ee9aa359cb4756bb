use super::ArrayIterator;
use crate::prelude::*;

/// A resizable array of bytes, which converts to and from strings.
#[pmc_type(provides = "array")]
pub struct ByteBuffer {
    pub bytes: List<u8>,
}

/// A null name means ASCII.
fn encoding_named(rt: &Runtime, name: Str) -> Res<crate::Encoding> {
    if name.is_null() { Ok(crate::Encoding::Ascii) } else { rt.require_encoding(name) }
}

#[pmc_impl]
impl ByteBuffer {
    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, size: i64) -> Res<()> {
        let size = usize::try_from(size)
            .map_err(|_| rt.error(ErrorKind::OutOfBounds, "illegal argument"))?;
        this.bytes.resize(rt, size)
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, rt: &Runtime, text: Str) -> Res<()> {
        this.bytes.splice(rt, 0..usize::MAX, &text.to_bytes())
    }

    #[vtable(restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.bytes.len() as i64
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let index = key.to_int(rt)?;
        Value::Int(this.bytes.get(index as usize).unwrap_or(0).into()).convert(rt, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let (index, byte) = (key.to_int(rt)?, value.to_int(rt)? as u8);
        let Ok(index) = usize::try_from(index) else {
            return Err(rt.error(ErrorKind::InvalidOperation, "Negative position not allowed"));
        };
        if index >= this.bytes.len() {
            this.bytes.resize(rt, index + 1)?;
        }
        this.bytes.set(index, byte);
        Ok(())
    }

    #[vtable(restartable)]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let byte = value.to_int(rt)? as u8;
        this.bytes.push(rt, byte)
    }

    #[vtable(restartable)]
    fn get_iter(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        rt.class_of::<ArrayIterator>().instantiate(rt, Some(this.into()))
    }

    /// Decodes the bytes in the named encoding.
    #[method]
    fn get_string(this: Ref<Self>, rt: &Runtime, encoding: Str) -> Res<Str> {
        rt.str_from_bytes(&this.bytes.to_vec(), encoding_named(rt, encoding)?)
    }

    /// Decodes the bytes in the encoding that another string has, or else as ASCII.
    #[method]
    fn get_string_as(this: Ref<Self>, rt: &Runtime, model: Option<Str>) -> Res<Str> {
        rt.str_from_bytes(&this.bytes.to_vec(), model.unwrap_or_default().encoding())
    }

    /// Decodes a number of characters, from a byte position, in the named encoding.
    #[method]
    fn get_chars(
        this: Ref<Self>,
        rt: &Runtime,
        position: i64,
        length: i64,
        encoding: Str,
    ) -> Res<Str> {
        let (start, length) = (position as usize, length as usize);
        let encoding = encoding_named(rt, encoding)?;
        let enough = start..start.saturating_add(length.saturating_mul(size_of::<char>()));
        let bytes: Vec<u8> = enough.map_while(|index| this.bytes.get(index)).collect();
        match encoding.measure(&bytes, length) {
            (count, size) if count == length && start <= this.bytes.len() => {
                rt.str_from_bytes(&bytes[..size], encoding)
            }
            _ => Err(rt.error(ErrorKind::OutOfBounds, "index out of bounds")),
        }
    }
}
