use super::Scalar;
use crate::prelude::*;
use crate::{Chars, Encoding};

/// A mutable box around a string. It stays a String when it is set to a number.
#[pmc_type(name = "String", provides = "string scalar")]
pub struct StringPmc {
    base: Scalar,
    pub str_val: Field<Str>,
}

fn from_codes(rt: &Runtime, codes: impl Iterator<Item = u32>, encoding: Encoding) -> Str {
    rt.str_from_chars(Chars::Wide(&codes.collect::<Vec<u32>>()), encoding)
}

fn index_of(rt: &Runtime, key: Value) -> Res<i64> {
    super::Key::split(key).0.to_int(rt)
}

#[pmc_impl]
impl StringPmc {
    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        Value::from(this.str_val.get()).to_int(rt)
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, rt: &Runtime) -> Res<f64> {
        Value::from(this.str_val.get()).to_num(rt)
    }

    #[vtable(restartable)]
    #[vtable(name = "get_repr", restartable)]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.str_val.get()
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.str_val.get().is_true()
    }

    #[vtable(restartable)]
    fn hashvalue(this: Ref<Self>, _: &Runtime) -> i64 {
        this.str_val.get().hash_code().into()
    }

    fn assign(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        value.to_str(rt).map(|text| this.str_val.set(text))
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, value: i64) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn set_number_native(this: Ref<Self>, rt: &Runtime, value: f64) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, value: Str) {
        this.str_val.set(value);
    }

    #[vtable(restartable)]
    fn set_bool(this: Ref<Self>, rt: &Runtime, value: bool) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn is_equal(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
        Scalar::is_equal_string(this, rt, other)
    }

    #[vtable(restartable)]
    fn cmp(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        Scalar::cmp_string(this, rt, other)
    }

    #[vtable(restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.str_val.get().len() as i64
    }

    #[vtable(restartable)]
    fn get_iter(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        super::StringIterator::over(rt, this)
    }

    /// A character, or as an int its code.
    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let index = index_of(rt, key)?;
        match want {
            Kind::Int => this.str_val.get().ord(rt, index).map(Value::Int),
            _ => Value::Str(this.str_val.get().substr(rt, index, 1)?).convert(rt, want),
        }
    }

    /// Overwrites as many characters as the value has. An int is a character's code.
    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let index = index_of(rt, key)?;
        let new = match value {
            Value::Int(code) => rt.chr(code)?,
            other => other.to_str(rt)?,
        };
        let changed = this.str_val.get().replace(rt, index, new.len() as i64, new)?;
        this.str_val.set(changed);
        Ok(())
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let index = index_of(rt, key)?;
        let length = this.str_val.get().len() as i64;
        Ok((-length..length).contains(&index))
    }

    /// Replaces every occurrence of one string with another.
    #[method(restartable)]
    fn replace(this: Ref<Self>, rt: &Runtime, old: Str, new: Str) -> Res<()> {
        let text = this.str_val.get();
        let (mut parts, mut start) = (smallvec::SmallVec::<[Chars; 16]>::new(), 0);
        while let Some(gap) = text.chars().slice(start..text.len()).find(old.chars()) {
            parts.push(text.chars().slice(start..start + gap));
            parts.push(new.chars());
            start += gap + old.len();
        }
        if start > 0 {
            parts.push(text.chars().slice(start..text.len()));
            let changed = rt.join_chars(&parts, text.encoding().common(new.encoding()))?;
            this.str_val.set(changed);
        }
        Ok(())
    }

    /// The value of its digits in a base from 2 to 36.
    #[method(restartable)]
    fn to_int(this: Ref<Self>, rt: &Runtime, base: i64) -> Res<i64> {
        let refuse = |what| {
            rt.error(ErrorKind::InvalidOperation, format!("invalid conversion to int - bad {what}"))
        };
        if !(2..=36).contains(&base) {
            return Err(refuse(format!("base {base}")));
        }
        let text = this.str_val.get();
        text.text().chars().try_fold(0i64, |total, digit| {
            let digit =
                digit.to_digit(base as u32).ok_or_else(|| refuse(format!("char {digit}")))?;
            total.checked_mul(base).and_then(|total| total.checked_add(digit.into())).ok_or_else(
                || {
                    rt.error(
                        ErrorKind::Overflow,
                        format!("Integer value of String '{text}' too big"),
                    )
                },
            )
        })
    }

    /// The argument with each character replaced by the code at its index in a table, unless 0.
    #[method(restartable)]
    fn trans(_: Pmc, rt: &Runtime, text: Str, table: Pmc) -> Res<Str> {
        let size = table.elements(rt)?;
        let mut codes: Vec<u32> = text.chars().iter().collect();
        let mut encoding = text.encoding();
        for code in codes.iter_mut().filter(|code| i64::from(**code) < size) {
            let new = table.get_keyed(rt, Value::Int((*code).into()), Kind::Int)?.to_int(rt)?;
            if new != 0 {
                if !(0..128).contains(&new) {
                    encoding = encoding.common(rt.chr(new)?.encoding());
                }
                *code = new as u32;
            }
        }
        Ok(rt.str_from_chars(Chars::Wide(&codes), encoding))
    }

    /// Becomes its own text, or the argument, backwards, and returns itself.
    #[method(restartable)]
    fn reverse(this: Ref<Self>, rt: &Runtime, text: Option<Str>) -> Ref<Self> {
        let text = text.unwrap_or(this.str_val.get());
        this.str_val.set(from_codes(rt, text.chars().iter().rev(), text.encoding()));
        this
    }

    /// Whether the argument is nothing but digits, after an optional sign.
    #[method(restartable)]
    fn is_integer(_: Pmc, _: &Runtime, text: Str) -> bool {
        let text = text.text();
        let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// The last position, up to any `start`, at which the argument occurs, or -1.
    #[method(restartable)]
    fn reverse_index(this: Ref<Self>, _: &Runtime, needle: Str, start: Option<i64>) -> i64 {
        let text = this.str_val.get();
        let start = start.unwrap_or(text.len() as i64);
        if !(0..=text.len() as i64).contains(&start) {
            return -1;
        }
        let searched = text.chars().slice(0..start as usize + needle.len());
        searched.rfind(needle.chars()).map_or(-1, |at| at as i64)
    }
}
