//! Operators that programs define by multiple dispatch: `add_multi`, and `:multi` subs named `add`,
//! `i_add`, `cmp`, `is_equal` and so on.
//!
//! Until there is one, no vtable knows of them. They apply where an operand is of a user class, a
//! `:vtable` override does not, and the signature is at least as near as the core types' own rule.

use super::overrides::EntryResult;
use super::{BinaryOp, Entry, Override, VTable, families};
use crate::types::{Candidate, Constraint};
use crate::{Args, Class, Kind, Pmc, Res, Rooted, Runtime, Str, Value, Values};
use std::cell::RefCell;

const ENTRIES: [Entry; 4] = [Entry::arithmetic, Entry::i_arithmetic, Entry::is_equal, Entry::cmp];

#[derive(Clone, Copy)]
struct Definition {
    name: Str,
    sub: Pmc,
    /// An array of type names, or null for the signature that the sub was declared with.
    signature: Pmc,
    hll: usize,
}

/// The latest comes first. They live as long as the runtime.
#[derive(Default)]
pub(crate) struct Operators(RefCell<Vec<Definition>>);

impl Operators {
    pub(crate) fn are_defined(&self) -> bool {
        !self.0.borrow().is_empty()
    }
}

impl Runtime {
    /// `signature` is type names with commas between.
    pub fn add_multi(&self, name: Str, signature: Str, sub: Pmc) -> Res<()> {
        let signature = self.split_signature(signature)?;
        self.define_operator(name, sub, signature);
        Ok(())
    }

    /// Takes note of a `:multi` sub, if it has an operator's name.
    pub(crate) fn offer_operator(&self, name: Str, sub: Pmc) {
        if Override::named(&name.to_string()).is_some_and(|name| ENTRIES.contains(&name.entry())) {
            self.define_operator(name, sub, Pmc::NULL);
        }
    }

    fn define_operator(&self, name: Str, sub: Pmc, signature: Pmc) {
        let is_first = !self.operators.are_defined();
        self.heap.keep_forever(&(sub, signature));
        let (name, hll) = (self.intern_str(name), self.current_hll());
        self.operators.0.borrow_mut().insert(0, Definition { name, sub, signature, hll });
        if is_first {
            self.classes().into_iter().for_each(Class::dispatch_operators);
        }
        self.invalidate_caches();
    }

    /// The sub that serves the operator for these types, or null.
    pub fn find_multi(&self, name: Str, signature: Str) -> Res<Pmc> {
        let types =
            Candidate::new(self, Pmc::NULL, self.split_signature(signature)?, self.current_hll())?;
        let example = |constraint: &Constraint| match *constraint {
            Constraint::Native(kind) => kind.zero(),
            Constraint::Class(class) if !class.layout().is_metaclass => class.allocate(self).into(),
            _ => Value::NULL,
        };
        let args: Rooted<Value> = types.signature.iter().map(example).collect();
        let defined = Candidate::best(self, &self.candidates(&name.to_string())?, &args);
        let core = || match (args.first()?, Override::named(&name.to_string())?) {
            (Value::Pmc(left), entry) => core_operator(self, name, left.class()?, entry),
            _ => None,
        };
        Ok(defined.or_else(core).unwrap_or_default())
    }

    fn split_signature(&self, signature: Str) -> Res<Pmc> {
        let text = signature.to_string();
        let names: Rooted<Str> = text.split(',').map(|name| self.intern(name.trim())).collect();
        Ok(self.new_array(&names)?.pmc())
    }

    fn candidates(&self, name: &str) -> Res<Vec<Candidate>> {
        let mut definitions = self.operators.0.borrow().clone();
        definitions.retain(|definition| definition.name == name);
        let candidate = |Definition { sub, signature, hll, .. }| {
            if signature.is_null() {
                Candidate::declared(self, sub)
            } else {
                Candidate::new(self, sub, signature, hll)
            }
        };
        definitions.into_iter().map(candidate).collect()
    }
}

/// A core type's operator as a sub. A left operand of another type counts as its number.
fn core_operator(rt: &Runtime, name: Str, class: Class, entry: Override) -> Option<Pmc> {
    if !class.natively_customizes(entry.entry()) {
        return None;
    }
    let call = |rt: &Runtime, class: Class, entry: Override, args: Args| -> Res<Values> {
        let mut operands = Rooted::<Value, 3>::from_slice(args.positional);
        if let Some(left) = operands.first_mut()
            && !left.to_pmc(rt)?.class().is_some_and(|own| own.is_a(class))
        {
            let stand_in = class.allocate(rt);
            stand_in.set_native(rt, left.convert(rt, Kind::Num)?)?;
            *left = stand_in.into();
        }
        class.native_vtable.call(rt, entry, Args::positional(&operands))
    };
    Some(rt.new_entry_callable(name, class, entry, call))
}

/// The result of the defined operator that fits, if one does.
fn apply<T: EntryResult>(this: Pmc, rt: &Runtime, name: Override, right: Value) -> Res<Option<T>> {
    let (Some(left_class), Value::Pmc(other)) = (this.class(), right) else { return Ok(None) };
    let Some(right_class) = other.class() else { return Ok(None) };
    if left_class.native().is_some() && right_class.native().is_some()
        || left_class.find_override(name).is_some()
    {
        return Ok(None);
    }
    let mut candidates = rt.candidates(name.name())?;
    // An operator that makes a result also gets a destination, which takes no part in the choice.
    candidates.iter_mut().for_each(|candidate| candidate.signature.truncate(2));
    if left_class.natively_customizes(name.entry()) {
        let core_base = |class: Class| {
            let base = class.linearization().iter().copied().find(|base| base.native().is_some());
            base.map_or(Constraint::Any, Constraint::Class)
        };
        let signature = [core_base(left_class), core_base(right_class)].into_iter().collect();
        candidates.push(Candidate { sub: Pmc::NULL, signature });
    }
    let Some(sub) = Candidate::best(rt, &candidates, &[this.into(), right]).and_then(Pmc::non_null)
    else {
        return Ok(None);
    };
    let results = match name.entry() {
        Entry::arithmetic => {
            let destination = left_class.identity().instantiate(rt, None)?;
            rt.call(sub, &[this.into(), right, destination.into()])?
        }
        _ => rt.call(sub, &[this.into(), right])?,
    };
    T::from_results(rt, results).map(Some)
}

fn name_of(entry: Entry, op: BinaryOp) -> Override {
    Override::select(entry, &[op as usize, Kind::Pmc as usize])
}

/// Makes the entries ask the table first.
pub(crate) fn redirect(vtable: &VTable, class: Class) {
    vtable.arithmetic.set(|this, rt, op, right| {
        apply(this, rt, name_of(Entry::arithmetic, op), right)?
            .map_or_else(|| families::arithmetic::overridden(this, rt, op, right), Ok)
    });
    vtable.i_arithmetic.set(|this, rt, op, right| {
        apply(this, rt, name_of(Entry::i_arithmetic, op), right)?
            .map_or_else(|| families::i_arithmetic::overridden(this, rt, op, right), Ok)
    });
    macro_rules! comparison {
        ($($entry:ident)*) => {$(
            if class.find_override(Override::of(Entry::$entry)).is_none() {
                vtable.$entry.set(|this, rt, other| {
                    let class = this.class().ok_or_else(|| rt.null_access(stringify!($entry)))?;
                    apply(this, rt, Override::of(Entry::$entry), other.into())?
                        .map_or_else(|| class.native_vtable.$entry.get()(this, rt, other), Ok)
                });
            }
        )*};
    }
    comparison!(is_equal cmp);
}
