use super::Iterator;
use crate::prelude::*;

/// Walks the characters that a String had when the walk started.
#[pmc_type(provides = "iterator")]
pub struct StringIterator {
    base: Iterator,
    #[attribute(shared)]
    source: Field<Pmc>,
    str_val: Field<Str>,
    pos: Cell<i64>,
    reverse: Cell<i64>,
}

#[pmc_impl]
impl StringIterator {
    /// An iterator at the start of what `string` stores.
    pub fn over(rt: &Runtime, string: Pmc) -> Res<Pmc> {
        let iterator = rt.create::<StringIterator>();
        iterator.source.set(string);
        iterator.str_val.set(string.stored_str(rt)?);
        Ok(iterator.pmc())
    }

    /// The character at `offset` from the position. As an int it is its code point.
    #[inline(always)]
    fn character(this: Ref<Self>, rt: &Runtime, offset: i64, want: Kind) -> Res<Value> {
        let (text, index) = (this.str_val.get(), this.pos.get().saturating_add(offset) as usize);
        match (text.chars().get(index), want) {
            (None, _) => Err(Iterator::exhausted(rt)),
            (Some(code), Kind::Int) => Ok(Value::Int(code.into())),
            _ => Value::Str(text.slice(rt, index..index + 1)).convert(rt, want),
        }
    }

    #[vtable(restartable)]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, string: Pmc) -> Res<()> {
        let text = string.get_string(rt)?;
        this.source.set(string);
        this.str_val.set(text);
        Ok(())
    }

    #[vtable(restartable)]
    fn get_pmc(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.source.get()
    }

    #[vtable(restartable)]
    #[vtable(name = "get_integer", restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        let len = this.str_val.get().len() as i64;
        let passed = this.pos.get().clamp(0, len);
        if this.reverse.get() == 0 { len - passed } else { passed }
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, rt: &Runtime) -> bool {
        Self::elements(this, rt) > 0
    }

    #[vtable(restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, direction: i64) -> Res<()> {
        this.pos.set(match direction {
            Iterator::FROM_START => 0,
            Iterator::FROM_END => this.str_val.get().len() as i64,
            _ => {
                return Err(
                    rt.error(ErrorKind::InvalidOperation, "Wrong direction for StringIterator")
                );
            }
        });
        this.reverse.set((direction == Iterator::FROM_END).into());
        Ok(())
    }

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let character = Self::character(this, rt, 0, want)?;
        this.pos.set(this.pos.get().saturating_add(1));
        Ok(character)
    }

    #[vtable(restartable)]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        if this.reverse.get() == 0 {
            return Err(Iterator::exhausted(rt));
        }
        let character = Self::character(this, rt, -1, want)?;
        this.pos.set(this.pos.get().saturating_sub(1));
        Ok(character)
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, offset: Value, want: Kind) -> Res<Value> {
        Self::character(this, rt, offset.to_int(rt)?, want)
    }
}
