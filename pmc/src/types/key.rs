use crate::prelude::*;

/// What `[a; b]` makes: one part of a key, and the rest of it.
#[pmc_type]
pub struct Key {
    /// The part's [`Kind`], as a number.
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
        parts.iter().rev().fold(Pmc::NULL, |next, &part| {
            let key = rt.core().key.create(rt);
            key.set_part(part);
            key.next.set(next);
            key.pmc()
        })
    }

    /// A PMC as it is, and a native value as a Key of one part.
    pub fn wrap(rt: &Runtime, key: Value) -> Pmc {
        match key {
            Value::Pmc(pmc) => pmc,
            native => Key::from_parts(rt, &[native]),
        }
    }

    pub fn part(&self) -> Value {
        match Kind::ALL.get(self.kind.get() as usize) {
            Some(Kind::Num) => Value::Num(f64::from_bits(self.int.get() as u64)),
            Some(Kind::Str) => Value::Str(self.string.get()),
            Some(Kind::Pmc) => Value::Pmc(self.pmc.get()),
            _ => Value::Int(self.int.get()),
        }
    }

    pub fn set_part(&self, part: Value) {
        self.kind.set(part.kind() as i64);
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
}
