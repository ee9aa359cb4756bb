use super::nested;
use crate::prelude::*;

/// PIR can link a Key to itself, so a walk along one gives up after this many parts.
const MAX_PARTS: usize = 1 << 16;

/// Freeze images hold positions in this list.
const KINDS: [Kind; 4] = [Kind::Int, Kind::Num, Kind::Str, Kind::Pmc];

/// What `[a; b]` makes: one part of a key, and the rest of it.
#[pmc_type]
pub struct Key {
    /// The position of the part's kind in [`KINDS`].
    #[attribute(private)]
    kind: Cell<i64>,
    #[attribute(private)]
    int: Cell<i64>,
    #[attribute(private)]
    string: Field<Str>,
    #[attribute(private, shared)]
    pmc: Field<Pmc>,
    #[attribute(name = "next_key")]
    pub next: Field<Pmc>,
}

#[pmc_impl]
impl Key {
    /// A Key of these parts, or null if there are none.
    pub fn from_parts(rt: &Runtime, parts: &[Value]) -> Pmc {
        parts.iter().rev().fold(Pmc::NULL, |rest, &part| Key::followed_by(rt, part, rest))
    }

    /// A Key of one part, and then those of `rest`.
    #[inline]
    pub fn followed_by(rt: &Runtime, part: Value, rest: Pmc) -> Pmc {
        let key = rt.core().key.create(rt);
        key.set_part(part);
        if !rest.is_null() {
            key.next.set(rest);
        }
        key.pmc()
    }

    /// A PMC as it is, and a native value as a Key of one part.
    pub fn wrap(rt: &Runtime, key: Value) -> Pmc {
        match key {
            Value::Pmc(pmc) => pmc,
            native => Key::from_parts(rt, &[native]),
        }
    }

    pub fn part(&self) -> Value {
        match KINDS.get(self.kind.get() as usize) {
            Some(Kind::Num) => Value::Num(f64::from_bits(self.int.get() as u64)),
            Some(Kind::Str) => Value::Str(self.string.get()),
            Some(Kind::Pmc) => Value::Pmc(self.pmc.get()),
            _ => Value::Int(self.int.get()),
        }
    }

    pub fn set_part(&self, part: Value) {
        self.kind.set(KINDS.iter().take_while(|&&kind| kind != part.kind()).count() as i64);
        match part {
            Value::Str(string) => self.string.set(string),
            Value::Pmc(pmc) => self.pmc.set(pmc),
            number => self.int.set(number.to_bits() as i64),
        }
    }

    /// The first part of any key, and the Key of the other parts or null.
    #[inline]
    pub fn split(key: Value) -> (Value, Pmc) {
        match key {
            Value::Pmc(pmc) => {
                pmc.cast::<Key>().map_or((key, Pmc::NULL), |key| (key.part(), key.next.get()))
            }
            native => (native, Pmc::NULL),
        }
    }

    /// This Key and those that follow it.
    pub(super) fn chain(this: Ref<Self>) -> impl Iterator<Item = Ref<Key>> {
        std::iter::successors(Some(this), |key| key.next.get().cast()).take(MAX_PARTS)
    }

    /// The part as a value of kind `want`. The part can be a Key in turn.
    fn part_as(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let part = this.part();
        rt.check_stack()?;
        part.convert(rt, want)
    }

    #[vtable(restartable)]
    fn init(this: Ref<Self>, rt: &Runtime) {
        this.set_part(rt.empty_str().into());
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        Self::part_as(this, rt, Kind::Int)?.to_int(rt)
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, rt: &Runtime) -> Res<f64> {
        Self::part_as(this, rt, Kind::Num)?.to_num(rt)
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        Self::part_as(this, rt, Kind::Str)?.to_str(rt)
    }

    #[vtable(restartable)]
    fn get_pmc(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Self::part_as(this, rt, Kind::Pmc)?.to_pmc(rt)
    }

    #[vtable(restartable)]
    fn get_repr(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        let parts = Self::chain(this).map(|key| {
            let (text, quote) = (Self::get_string(key, rt)?, rt.str("'"));
            match key.part() {
                Value::Int(_) | Value::Num(_) => Ok(text),
                _ => quote.concat(rt, text)?.concat(rt, quote),
            }
        });
        nested::describe(rt, parts, ["[ ", " ; ", " ]"])
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, _: &Runtime, part: i64) {
        this.set_part(part.into());
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, part: Str) {
        this.set_part(part.into());
    }

    #[vtable(restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        Self::chain(this).count() as i64
    }

    /// A part by its position. As a PMC it is the Key from there on.
    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, index: Value, want: Kind) -> Res<Value> {
        let index = usize::try_from(index.to_int(rt)?).ok();
        let key = index.and_then(|index| Self::chain(this).nth(index));
        nested::get(rt, key.map(Ref::pmc), Pmc::NULL, want)
    }

    /// Links another Key after the last part.
    #[vtable(restartable)]
    fn push(this: Ref<Self>, rt: &Runtime, other: Value) -> Res<()> {
        let refuse = |message| Err(rt.error(ErrorKind::InvalidOperation, message));
        let Some(other) = other.to_pmc(rt)?.cast::<Key>() else {
            return refuse("Can only push another Key onto a Key PMC.");
        };
        let last = Self::chain(this).last().unwrap_or(this);
        if !last.next.get().is_null() || Self::chain(other).any(|key| key.pmc() == last.pmc()) {
            return refuse("A Key cannot contain itself, or more than 65536 parts");
        }
        last.next.set(other.pmc());
        Ok(())
    }

    /// Gives the rest of the key, or null, and changes nothing.
    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let rest = this.next.get();
        Value::Pmc(rest).convert(rt, want)
    }

    /// 0, 1, 2 or 3 if its first part is an int, a string, a PMC or a float.
    #[method]
    fn get_type(this: Ref<Self>, _: &Runtime) -> i64 {
        match this.part() {
            Value::Int(_) => 0,
            Value::Str(_) => 1,
            Value::Pmc(_) => 2,
            Value::Num(_) => 3,
        }
    }

    /// False: a Key holds the value that a register had, and never names one.
    #[method]
    fn is_register_reference(_: Pmc, _: &Runtime) -> bool {
        false
    }

    /// Raises an error, since no Key names a register.
    #[method]
    #[method(name = "get_register_contents")]
    fn get_register_idx(_: Pmc, rt: &Runtime, _context: Option<Pmc>) -> Res<()> {
        Err(rt.error(ErrorKind::KeyNotFound, "Key: Key is not a register reference"))
    }

    /// Not supported: it raises an error.
    #[method]
    #[method(name = "make_register_key")]
    fn set_register(_: Pmc, rt: &Runtime, _: Value, _: Value) -> Res<()> {
        Err(rt.error(ErrorKind::Unimplemented, "Corella does not support Keys that name registers"))
    }
}
