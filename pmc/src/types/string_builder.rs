use crate::Chars;
use crate::prelude::*;

/// What a builder reports as its capacity until it holds more.
const INITIAL_CAPACITY: i64 = 128;

/// A string that grows by appending.
#[pmc_type(provides = "string")]
pub struct StringBuilder {
    /// Appending to a string is amortised O(1) already, so a builder needs no more than one.
    buffer: Field<Str>,
}

#[pmc_impl]
impl StringBuilder {
    #[inline(always)]
    fn append(this: Ref<Self>, rt: &Runtime, text: Str) -> Res<()> {
        let joined = this.buffer.get().concat(rt, text)?;
        this.buffer.set(joined);
        Ok(())
    }

    #[vtable(restartable)]
    fn init_int(_: Pmc, _: &Runtime, _capacity: i64) {}

    #[vtable(restartable)]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, parts: Pmc) -> Res<()> {
        Self::append(this, rt, rt.empty_str().join(rt, parts)?)
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        let text = this.buffer.get();
        if text.is_null() { rt.empty_str() } else { text }
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        INITIAL_CAPACITY.max(this.buffer.get().len() as i64)
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, text: Str) {
        this.buffer.set(text);
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<()> {
        let text = other.get_string(rt)?;
        this.buffer.set(text);
        Ok(())
    }

    /// An int is a code point.
    #[vtable(restartable)]
    #[vtable(name = "i_concatenate", restartable)]
    #[inline]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let text = if let Value::Int(code) = value { rt.chr(code) } else { value.to_str(rt) };
        Self::append(this, rt, text?)
    }

    #[vtable(restartable)]
    fn substr(this: Ref<Self>, rt: &Runtime, offset: i64, length: i64) -> Res<Str> {
        Self::get_string(this, rt).substr(rt, offset, length)
    }

    /// The number of characters so far.
    #[method(restartable)]
    fn get_string_length(this: Ref<Self>, _: &Runtime) -> i64 {
        this.buffer.get().len() as i64
    }

    /// Appends a format: `%0` to `%9` are arguments, `%,` all of them, and `%x` the one named `x`.
    #[method]
    fn append_format(
        this: Ref<Self>,
        rt: &Runtime,
        format: Str,
        rest: Rest,
        named: Named,
    ) -> Res<Ref<Self>> {
        let text_of = |value: Value| if value.is_null() { Ok(Str::NULL) } else { value.to_str(rt) };
        let mut start = 0;
        while let Some(plain) = format.chars().slice(start..format.len()).find(Chars::Narrow(b"%"))
        {
            let percent = start + plain;
            Self::append(this, rt, format.slice(rt, start..percent))?;
            start = percent + 2;
            let key = || format.chars().slice(percent + 1..start);
            let argument = named.0.named.iter().find(|(name, _)| name.chars() == key());
            let text = match (argument, key().get(0).and_then(char::from_u32)) {
                (Some(&(_, value)), _) => text_of(value)?,
                (_, Some(digit @ '0'..='9')) => {
                    text_of(rest.0.get(digit as usize - '0' as usize).copied().unwrap_or_default())?
                }
                (_, Some(',')) => {
                    for (index, &value) in rest.0.iter().enumerate() {
                        Self::append(this, rt, rt.intern(if index > 0 { ", " } else { "" }))?;
                        Self::append(this, rt, text_of(value)?)?;
                    }
                    continue;
                }
                (_, Some('%')) => format.slice(rt, percent..percent + 1),
                _ => format.slice(rt, percent..start),
            };
            Self::append(this, rt, text)?;
        }
        Self::append(this, rt, format.slice(rt, start..format.len())).map(|()| this)
    }
}
