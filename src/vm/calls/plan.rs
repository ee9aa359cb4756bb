//! [`CallPlan`]: the matching of arguments to parameters, worked out once.

use super::route::Step;
use super::{ArgumentList, Binding, ParameterList, Route, slurp, slurp_named};
use crate::Vm;
use crate::code::Register;
use crate::types::CallContext;
use crate::vm::Frame;
use pmc::prelude::*;
use smallvec::SmallVec;

/// So few arguments are gathered in a cell that is never refused.
const SURELY_GATHERED: usize = 8;

/// How one call site's arguments reach one sub's parameters.
pub struct CallPlan {
    pub code_id: u32,
    /// The offsets to copy from and to, where the kinds agree.
    moves: Box<[(u32, u32)]>,
    /// The other parameters that receive anything.
    others: Box<[(Register, Source)]>,
    /// Whether it does nothing but move, set flags, box and gather.
    is_simple: bool,
}

enum Source {
    /// An argument of another kind.
    Converted(Register),
    /// An `:opt_flag` that is true.
    Flag,
    RestFrom(usize),
    // Unrooted: the caller's unit keeps its constants.
    OtherNamed(Box<[(Str, Register)]>),
    Signature,
}

impl CallPlan {
    /// `None` unless the arguments, which are in the running frame, fit in the same way every time.
    pub fn new(
        vm: &Vm,
        arguments: &ArgumentList,
        parameters: &ParameterList,
        code_id: u32,
    ) -> Option<CallPlan> {
        let (positional, named) = arguments.items.split_at(arguments.fixed_positionals?);
        let names: Rooted<Str, 4> =
            named.iter().filter_map(|item| item.name_in(vm.frame())).collect();
        let bindings = parameters.bindings(vm, positional.len(), &names)?;
        let (mut moves, mut others) = (Vec::new(), Vec::new());
        for (&binding, parameter) in bindings.iter().zip(&parameters.items) {
            let to = parameter.register;
            let source = match binding {
                Binding::Positional(index) => Source::Converted(positional[index].register),
                Binding::Named(index) => Source::Converted(named[index].register),
                Binding::Flag(true) => Source::Flag,
                // A new frame is blank already.
                Binding::Missing | Binding::Flag(false) => continue,
                Binding::RestFrom(first) => Source::RestFrom(first),
                Binding::OtherNamed => {
                    let all = names.iter().copied().zip(named.iter().map(|item| item.register));
                    Source::OtherNamed(all.filter(|it| !parameters.has_name(it.0)).collect())
                }
                Binding::Signature => Source::Signature,
            };
            match source {
                Source::Converted(from) if from.kind == to.kind => {
                    moves.push((from.offset, to.offset))
                }
                source => others.push((to, source)),
            }
        }
        // Gathering comes last.
        others.sort_by_key(|(_, source)| !matches!(source, Source::Converted(_) | Source::Flag));
        let is_simple = others.iter().all(|(to, source)| match source {
            Source::Flag => to.kind == Kind::Int,
            Source::Converted(_) => to.kind == Kind::Pmc,
            Source::RestFrom(_) | Source::OtherNamed(_) => {
                to.kind == Kind::Pmc && arguments.items.len() <= SURELY_GATHERED
            }
            Source::Signature => false,
        });
        Some(CallPlan { code_id, moves: moves.into(), others: others.into(), is_simple })
    }

    /// Its short form, if it has one.
    pub fn route(&self) -> Option<Route> {
        let other = |(to, source): &(Register, Source)| match (source, to.kind) {
            (Source::Flag, Kind::Int) => Some((Step::One, to.offset)),
            (&Source::Converted(from), Kind::Pmc) => Some((Step::Box(from), to.offset)),
            _ => None,
        };
        let others: SmallVec<[_; 4]> = self.others.iter().map(other).collect::<Option<_>>()?;
        let copies = self.moves.iter().map(|&(from, to)| (Step::Copy(from), to));
        Route::new(self.code_id, copies.chain(others))
    }

    /// Whether [`CallPlan::apply`] would now neither fail nor run PIR.
    #[inline(always)]
    pub fn is_direct(&self, vm: &Vm, caller: Frame, hll: usize) -> bool {
        self.is_simple && !vm.maps_types(hll)
            || self.others.iter().all(|(to, source)| match *source {
                Source::Flag => to.kind == Kind::Int,
                Source::Converted(from) => {
                    caller.get(from).converts_plainly(vm, Some(hll), to.kind)
                }
                _ => false,
            })
    }

    /// Fills the parameters of the running `callee` from `caller`'s registers.
    #[inline(always)]
    pub fn apply(
        &self,
        vm: &Vm,
        arguments: &ArgumentList,
        caller: Frame,
        callee: Frame,
    ) -> Res<()> {
        callee.copy_registers(caller, self.moves.iter().copied());
        for (to, source) in &self.others {
            match *source {
                Source::Flag => callee.set(vm, *to, Value::Int(1))?,
                Source::Converted(from) => callee.set(vm, *to, caller.get(from))?,
                _ => callee.set(vm, *to, source.gather(vm, arguments, caller)?.into())?,
            }
        }
        Ok(())
    }
}

impl Source {
    #[inline(never)]
    fn gather(&self, vm: &Vm, arguments: &ArgumentList, caller: Frame) -> Res<Pmc> {
        let (positional, named) =
            arguments.items.split_at(arguments.fixed_positionals.unwrap_or(0));
        let values =
            |first: usize| positional[first..].iter().map(|item| caller.get(item.register));
        match self {
            &Source::RestFrom(first) => slurp(vm, values(first)),
            Source::OtherNamed(named) => {
                slurp_named(vm, named.iter().map(|&(name, register)| (name, caller.get(register))))
            }
            _ => {
                let named = named
                    .iter()
                    .filter_map(|it| Some((it.name_in(caller)?, caller.get(it.register))));
                let (positional, named): (Rooted<_, 8>, Rooted<_, 4>) =
                    (values(0).collect(), named.collect());
                CallContext::of_arguments(vm, Args { positional: &positional, named: &named })
            }
        }
    }
}
