use pmc::prelude::*;

/// A register outside any frame, for a value on its way out of one.
///
/// A `Cell<Option<Value>>` would do the same, but moving a value that has just been written in
/// pieces stalls the processor for about as long as the rest of a call takes.
#[derive(Default)]
pub struct LooseRegister {
    kind: Cell<Option<Kind>>,
    bits: Cell<u64>,
}

impl LooseRegister {
    #[inline(always)]
    pub fn set(&self, value: Option<Value>) {
        self.kind.set(value.map(Value::kind));
        self.bits.set(value.map_or(0, Value::to_bits));
    }

    #[inline(always)]
    pub fn take(&self) -> Option<Value> {
        // SAFETY: `set` took the kind and the bits from one value.
        self.kind.take().map(|kind| unsafe { Value::from_bits(kind, self.bits.get()) })
    }
}
