//! The passing side of a call: its list of arguments, and their values once flattened.

use super::ParameterList;
use crate::Vm;
use crate::code::Register;
use crate::types::CallContext;
use crate::vm::Frame;
use pir::ArgumentFlags;
use pmc::prelude::*;
use pmc::types::{FixedArray, Hash};

/// The kinds in a short list of plain positional values. A call whose arguments and parameters
/// have equal `Kinds` is only a copy of registers.
#[derive(Clone, Copy, PartialEq)]
pub struct Kinds(u32);

impl Kinds {
    pub const MAX_LENGTH: usize = 12;
    pub const EMPTY: Kinds = Kinds(1);
    /// These two equal no others.
    pub const IRREGULAR_ARGUMENTS: Kinds = Kinds(0);
    pub const IRREGULAR_PARAMETERS: Kinds = Kinds(u32::MAX);

    pub fn one(kind: Kind) -> Kinds {
        Kinds(Kinds::EMPTY.0 << 2 | kind as u32)
    }

    /// The reverse of [`Kinds::one`].
    #[inline(always)]
    pub fn only(self) -> Option<Kind> {
        if self.without_last(1) == Kinds::EMPTY {
            Some(Kind::ALL[self.0 as usize % 4])
        } else {
            None
        }
    }

    /// Those of a list that is shorter by `count`.
    #[inline(always)]
    pub fn without_last(self, count: usize) -> Kinds {
        Kinds(self.0 >> (2 * count))
    }

    /// `None` stands for a value that is not plain.
    pub fn of(mut kinds: impl ExactSizeIterator<Item = Option<Kind>>) -> Option<Kinds> {
        let short = kinds.len() <= Kinds::MAX_LENGTH;
        kinds
            .try_fold(Kinds::EMPTY, |kinds, kind| Some(Kinds(kinds.0 << 2 | kind? as u32)))
            .filter(|_| short)
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn from_bits(bits: u32) -> Kinds {
        Kinds(bits)
    }

    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Kind> {
        (0..self.0.max(1).ilog2() / 2)
            .rev()
            .map(move |at| Kind::ALL[(self.0 >> (2 * at) & 3) as usize])
    }
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub register: Register,
    pub name: Option<Register>,
    pub has_dynamic_name: bool,
    pub flags: ArgumentFlags,
}

impl Argument {
    pub fn plain(register: Register) -> Argument {
        Argument { register, name: None, has_dynamic_name: false, flags: ArgumentFlags::default() }
    }

    pub fn is_plain(&self) -> bool {
        self.name.is_none() && !self.flags.spread && !self.flags.call_sig
    }

    pub(super) fn name_in(&self, frame: Frame) -> Option<Str> {
        match frame.get(self.name?) {
            Value::Str(name) => Some(name),
            _ => None,
        }
    }
}

pub struct ArgumentList {
    pub kinds: Kinds,
    pub items: Box<[Argument]>,
    /// How many arguments come before the named ones, if the count and names never vary.
    pub fixed_positionals: Option<usize>,
}

impl ArgumentList {
    pub fn new(items: Vec<Argument>) -> ArgumentList {
        let kinds =
            Kinds::of(items.iter().map(|item| item.is_plain().then_some(item.register.kind)));
        let positionals = items.iter().take_while(|item| item.is_plain()).count();
        let is_fixed = items[positionals..]
            .iter()
            .all(|item| item.name.is_some() && !item.has_dynamic_name && !item.flags.spread);
        ArgumentList {
            kinds: kinds.unwrap_or(Kinds::IRREGULAR_ARGUMENTS),
            items: items.into(),
            fixed_positionals: is_fixed.then_some(positionals),
        }
    }

    /// The only argument, if that is plain.
    #[inline(always)]
    pub fn single(&self) -> Option<Register> {
        match &*self.items {
            [only] if only.is_plain() => Some(only.register),
            _ => None,
        }
    }

    /// The offsets to copy from and to, for a callee whose parameters have the same kinds.
    #[inline(always)]
    pub fn moves_to<'a>(
        &'a self,
        callee: &'a crate::code::CodeData,
    ) -> impl Iterator<Item = (u32, u32)> {
        self.items
            .iter()
            .zip(&callee.parameter_offsets)
            .map(|(from, to)| (from.register.offset, to.get()))
    }

    /// Calls `body` with the values that it has in the running frame.
    #[inline]
    pub fn with_values<R>(&self, vm: &Vm, body: impl FnOnce(Args) -> Res<R>) -> Res<R> {
        let frame = vm.frame();
        let mut buffer = ArgumentBuffer::default();
        if self.kinds != Kinds::IRREGULAR_ARGUMENTS {
            buffer.positional.extend(self.items.iter().map(|item| frame.get(item.register)));
            return body(buffer.args());
        }
        for item in &self.items {
            let name = item.name.map(|name| frame.get(name));
            buffer.add(vm, item.flags, name, frame.get(item.register))?;
        }
        body(buffer.args())
    }
}

#[derive(Default)]
pub struct ArgumentBuffer {
    positional: Rooted<Value, { Kinds::MAX_LENGTH }>,
    named: Rooted<(Str, Value), 8>,
}

impl ArgumentBuffer {
    #[inline(always)]
    pub fn args(&self) -> Args<'_> {
        Args { positional: &self.positional, named: &self.named }
    }

    #[inline]
    pub fn replace(&mut self, args: Args) {
        self.positional.clear();
        self.positional.extend_from_slice(args.positional);
        self.named.clear();
        self.named.extend_from_slice(args.named);
    }

    /// Adds one of a call's arguments, which may stand for any number.
    #[inline(always)]
    pub fn add(
        &mut self,
        vm: &Vm,
        flags: ArgumentFlags,
        name: Option<Value>,
        value: Value,
    ) -> Res<()> {
        let invalid = |message| Err(vm.error(ErrorKind::InvalidOperation, message));
        match (name, value) {
            (Some(Value::Str(name)), _) => {
                if self.named.iter().any(|known| known.0 == name) {
                    return invalid("duplicate named argument in call");
                }
                self.named.push((name, value));
            }
            (_, Value::Pmc(signature)) if flags.call_sig => self.add_signature(vm, signature)?,
            (_, Value::Pmc(aggregate)) if flags.spread => {
                self.flatten(vm, aggregate, flags.named)?
            }
            _ if self.named.is_empty() => self.positional.push(value),
            _ => return invalid("named arguments must follow all positional arguments"),
        }
        Ok(())
    }

    #[inline(never)]
    fn add_signature(&mut self, vm: &Vm, signature: Pmc) -> Res<()> {
        let signature = signature.expect::<CallContext>(vm)?;
        self.positional.extend(signature.positional_values());
        self.named.extend(signature.named_values());
        Ok(())
    }

    #[inline(never)]
    fn flatten(&mut self, vm: &Vm, aggregate: Pmc, named: bool) -> Res<()> {
        if let Some(array) = aggregate.exactly(vm.core().array) {
            let array: &FixedArray<Pmc> = &array;
            self.positional.extend(array.items.iter().map(Value::Pmc));
            return Ok(());
        }
        let earlier = self.named.len();
        if let Some(hash) = aggregate.exactly::<Hash>(vm.core().hash).filter(|hash| hash.is_plain())
        {
            for (name, value) in hash.table.iter() {
                self.add_flattened(earlier, name, value.into());
            }
            return Ok(());
        }
        self.flatten_other(vm, aggregate, named)
    }

    #[inline(never)]
    fn flatten_other(&mut self, vm: &Vm, aggregate: Pmc, named: bool) -> Res<()> {
        let earlier = self.named.len();
        let does = |role| aggregate.does(vm, vm.intern(role));
        if !(named && does("hash")?) && does("array")? {
            for index in 0..aggregate.elements(vm)? {
                let element = aggregate.get_keyed(vm, index.into(), Kind::Pmc)?;
                self.positional.push(element);
            }
        } else if does("hash")? {
            let keys = aggregate.get_iter(vm)?;
            while keys.get_bool(vm)? {
                let name = keys.shift(vm, Kind::Str)?.to_str(vm)?;
                let value = aggregate.get_keyed(vm, name.into(), Kind::Pmc)?;
                self.add_flattened(earlier, name, value);
            }
        } else {
            return Err(vm.error(
                ErrorKind::InvalidOperation,
                "flattened parameters must be a hash or array",
            ));
        }
        Ok(())
    }

    /// A hash's entry replaces one of the `earlier` named arguments with the same name.
    #[inline(always)]
    fn add_flattened(&mut self, earlier: usize, name: Str, value: Value) {
        match self.named[..earlier].iter_mut().find(|known| known.0 == name) {
            Some(known) => known.1 = value,
            None => self.named.push((name, value)),
        }
    }
}

impl Vm {
    /// Fills registers of the running frame with the pending values, which are used up.
    #[inline]
    pub(crate) fn bind_pending(&self, parameters: &ParameterList, strict: bool) -> Res<()> {
        let mut pending = self.pending.borrow_mut();
        if pending.named.is_empty() && parameters.bind_exactly(self.frame(), &pending.positional) {
            pending.positional.clear();
            return Ok(());
        }
        drop(pending);
        self.with_pending(|args| parameters.bind(self, self.frame(), args, strict))
    }

    /// Calls `body` with the pending values, which are used up.
    pub(crate) fn with_pending<R>(&self, body: impl FnOnce(Args) -> Res<R>) -> Res<R> {
        let buffer = self.pending.take();
        body(buffer.args())
    }
}
