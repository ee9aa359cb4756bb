//! The names that `:vtable` accepts, and the call of an override from native code.

use super::{BinaryOp, Entry, OVERRIDE_NAMES, VTable};
use crate::{Args, Class, FromValue, Hook, Kind, Pmc, Res, Rooted, Runtime, Str, Value, Values};
use hashbrown::HashMap;
use std::sync::LazyLock;

/// Where each entry's names start, and at the end how many there are.
const FIRST_NAME: [u8; OVERRIDE_NAMES.len() + 1] = {
    let mut first = [0; OVERRIDE_NAMES.len() + 1];
    let mut entry = 0;
    while entry < OVERRIDE_NAMES.len() {
        first[entry + 1] = first[entry] + OVERRIDE_NAMES[entry].len() as u8;
        entry += 1;
    }
    first
};

pub const OVERRIDE_COUNT: usize = FIRST_NAME[OVERRIDE_NAMES.len()] as usize;

/// The entry that each name belongs to.
const ENTRY_OF: [Entry; OVERRIDE_COUNT] = {
    let mut entries = [Entry::init; OVERRIDE_COUNT];
    let (mut name, mut entry) = (0, 0);
    while name < OVERRIDE_COUNT {
        entry += (name == FIRST_NAME[entry + 1] as usize) as usize;
        entries[name] = Entry::ALL[entry];
        name += 1;
    }
    entries
};

/// One name that a `:vtable` sub can have, such as `get_string_keyed_int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Override(std::num::NonZeroU8);

/// What an argument contributes to the choice of a name within a family.
pub trait Selector {
    fn selector(&self) -> usize {
        0
    }
}

impl Selector for Kind {
    #[inline(always)]
    fn selector(&self) -> usize {
        *self as usize
    }
}

impl Selector for Value {
    #[inline(always)]
    fn selector(&self) -> usize {
        self.kind() as usize
    }
}

impl Selector for BinaryOp {
    #[inline(always)]
    fn selector(&self) -> usize {
        *self as usize
    }
}

impl Selector for i64 {}
impl Selector for f64 {}
impl Selector for bool {}
impl Selector for Str {}
impl Selector for Pmc {}
impl Selector for Args<'_> {}

impl Override {
    /// The reverse of [`Override::index`].
    #[inline(always)]
    pub(super) const fn at(index: u8) -> Override {
        Override(std::num::NonZeroU8::MIN.saturating_add(index))
    }

    pub fn all() -> impl Iterator<Item = Override> {
        (0..OVERRIDE_COUNT as u8).map(Override::at)
    }

    pub fn named(name: &str) -> Option<Override> {
        static BY_NAME: LazyLock<HashMap<&str, u8>> = LazyLock::new(|| {
            let mut by_name = HashMap::with_capacity(FIRST_NAME[OVERRIDE_NAMES.len()].into());
            for (&name, position) in OVERRIDE_NAMES.iter().copied().flatten().zip(0..=u8::MAX) {
                by_name.entry(name).or_insert(position);
            }
            by_name
        });
        BY_NAME.get(name).copied().map(Override::at)
    }

    /// The only name of a plain entry, or the first of a family.
    #[inline(always)]
    pub const fn of(entry: Entry) -> Override {
        Override::at(FIRST_NAME[entry as usize])
    }

    /// The name for a call of `entry`, given each argument's [`Kind`] or [`BinaryOp`] as a number.
    #[inline(always)]
    pub fn select(entry: Entry, selectors: &[usize]) -> Override {
        Override::at(FIRST_NAME[entry as usize] + super::families::variant(entry, selectors) as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }

    #[inline]
    pub fn entry(self) -> Entry {
        ENTRY_OF[self.index()]
    }

    /// Its position among its entry's names.
    pub(super) fn variant(self) -> usize {
        self.index() - Override::of(self.entry()).index()
    }

    pub fn name(self) -> &'static str {
        OVERRIDE_NAMES[self.entry() as usize][self.variant()]
    }
}

/// What a vtable entry returns, as a PIR sub returns it.
pub(super) trait EntryResult: Sized {
    fn from_results(rt: &Runtime, results: Values) -> Res<Self>;
    fn into_results(self) -> Values;

    #[inline(always)]
    fn of_call(rt: &Runtime, sub: Pmc, args: &[Value]) -> Res<Self> {
        Self::from_results(rt, rt.call(sub, args)?)
    }
}

macro_rules! single_results {
    ($($type:ty $(: $from_int:expr)?),*) => {$(
        impl EntryResult for $type {
            $(#[inline(always)]
            fn of_call(rt: &Runtime, sub: Pmc, args: &[Value]) -> Res<Self> {
                rt.call_for_int(sub, args).map($from_int)
            })?

            fn from_results(rt: &Runtime, results: Values) -> Res<Self> {
                results.first().map_or(Ok(Self::default()), |&value| Self::from_value(rt, value))
            }

            fn into_results(self) -> Values {
                Values::from_slice(&[self.into()])
            }
        }
    )*};
}

single_results!(i64: |int| int, f64, bool: |int| int != 0, Str, Pmc, Value);

impl EntryResult for () {
    fn from_results(_: &Runtime, _: Values) -> Res<()> {
        Ok(())
    }

    fn into_results(self) -> Values {
        Values::new()
    }
}

impl EntryResult for Values {
    fn from_results(_: &Runtime, results: Values) -> Res<Values> {
        Ok(results)
    }

    fn into_results(self) -> Values {
        self
    }
}

pub(super) fn call_override<T: EntryResult>(
    this: Pmc,
    rt: &Runtime,
    sub: Pmc,
    args: &[Value],
) -> Res<T> {
    let mut all = Rooted::<Value, 4>::from_slice(&[this.into()]);
    all.extend_from_slice(args);
    T::of_call(rt, sub, &all)
}

impl Pmc {
    /// The sub that overrides `name` for this object, unless that is forwarding to the native
    /// entry through `proxy`.
    #[inline(always)]
    pub fn active_override(self, rt: &Runtime, name: Override) -> Res<Option<Pmc>> {
        let Some(class) = self.class() else { return Ok(None) };
        let Some(sub) = class.find_override(name) else { return Ok(None) };
        if class.may_forward()
            && rt.call_hook(Hook::IsForwarding, &[self.into(), sub.into()])? == Value::Int(1)
        {
            return Ok(None);
        }
        Ok(Some(sub))
    }
}

impl Class {
    /// Whether it overrides any of the entry's names.
    pub fn overrides(self, entry: Entry) -> bool {
        let mut names = FIRST_NAME[entry as usize]..FIRST_NAME[entry as usize + 1];
        names.any(|index| self.find_override(Override::at(index)).is_some())
    }

    /// Whether [`Pmc::active_override`] can differ from [`Class::find_override`].
    #[inline(always)]
    pub fn may_forward(self) -> bool {
        self.identity().is_proxied.get()
    }
}

/// Calls the override of this name, or else the native entry.
#[inline]
pub(super) fn dispatch<T: EntryResult>(
    this: Pmc,
    rt: &Runtime,
    name: Override,
    args: &[Value],
    native: impl FnOnce(&VTable) -> Res<T>,
) -> Res<T> {
    let class = this.class().ok_or_else(|| rt.null_access(name.name()))?;
    match this.active_override(rt, name)? {
        Some(sub) => call_override(this, rt, sub, args),
        None => native(&class.native_vtable),
    }
}
