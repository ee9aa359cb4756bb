//! Calls of C functions whose parameters are numbers and pointers.

use super::calls::{Callee, Finds};
use super::{Condition, FastPath, Guard, Machine, Payload, Seen, WORD};
use crate::code::Destination;
use crate::code::sites::Needs;
use crate::forms::adapt::adapt_and_step;
use crate::forms::{Running, Step, step};
use crate::nci::direct::{MAX_ARGUMENTS, Plan, Source, wrap_pointer};
use crate::nci::{DataType, Nci};
use pmc::prelude::*;
use pmc::{Entry, Override};
use std::marker::PhantomData;

/// The class of the callee, and the number of a [`Plan`].
#[derive(Clone, Copy)]
pub(in crate::forms) struct Planned(Guard, u16);

impl Payload for Planned {
    fn pack(self) -> (Guard, u16) {
        (self.0, self.1)
    }

    #[inline(always)]
    fn unpack(guard: Guard, plan: u16) -> Planned {
        Planned(guard, plan)
    }
}

fn kind_of(ty: DataType) -> Kind {
    match ty {
        DataType::Pointer => Kind::Pmc,
        _ if ty.is_float() => Kind::Num,
        _ => Kind::Int,
    }
}

fn result_suits(seen: Seen, ty: DataType) -> bool {
    match (seen.pc.destination.kind(), kind_of(ty)) {
        _ if seen.vm.may_count_results(seen.pc) => false,
        (None, _) => seen.pc.destination == Destination::Nowhere,
        _ if ty == DataType::Void => false,
        (Some(Kind::Pmc), kind @ (Kind::Int | Kind::Num)) => seen.boxes_plainly(kind),
        (Some(wanted), kind) => wanted == kind || (wanted, kind) == (Kind::Num, Kind::Int),
    }
}

pub(in crate::forms) struct CallC<F>(PhantomData<F>);

impl<F: Finds> FastPath for CallC<F> {
    type Payload = Planned;
    const IS_INLINED: bool = false;
    /// The first general call fills the caches that `run` reads, so that is no miss.
    const OTHERWISE: Step = |vm, frame, pc| {
        let is_first = pc.call_site().needs.replace(Needs::Interpreter) != Needs::Interpreter;
        if is_first { step(vm, frame, pc) } else { adapt_and_step(vm, frame, pc) }
    };

    fn choose(seen: Seen) -> Option<Planned> {
        let Seen { vm, frame, pc, .. } = seen;
        vm.native_calls.get()?;
        let callee = match F::CALLEE {
            Callee::Named => vm.nearest_global(frame.code, seen.constant_name(0)?)?.value.get(),
            given => {
                let at = Running { vm, frame, pc };
                at.pmc(given.value(&at)?)
            }
        };
        let (function, class, list) =
            (callee.cast::<Nci>()?, callee.class()?, &pc.call_site().arguments);
        let is_plain = class.native().is_some()
            && callee.class_word() == class.word()
            && class.find_override(Override::of(Entry::invoke)).is_none();
        if !is_plain || list.kinds == crate::vm::calls::Kinds::IRREGULAR_ARGUMENTS {
            return None;
        }
        let arguments: Rooted<Value, 8> =
            list.items.iter().map(|it| frame.get(it.register)).collect();
        let number = Plan::find(vm, function, &arguments)?;
        if result_suits(seen, Plan::numbered(vm, number).result()) {
            Some(Planned(Guard(class.word()), number))
        } else {
            None
        }
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, Planned(class, number): Planned) -> Option<M::Next> {
        let (pc, plan) = (m.pc(), Plan::numbered(m.vm(), number));
        let function = m.expect_class(F::CALLEE.value(m)?, class.0)?;
        let code = m.load(Kind::Int, function, WORD + Nci::CODE_OFFSET);
        m.fail_if(m.compare_with(Condition::NotEqual, code, plan.code as usize))?;
        let is_allowed = m.load_u8(m.constant(m.vm().may_call_c_directly.as_ptr() as usize), 0);
        m.fail_if(m.compare_with(Condition::Equal, is_allowed, 0))?;

        let mut arguments = [m.constant(0); MAX_ARGUMENTS];
        let given = pc.call_site().arguments.items.iter().zip(&plan.sources);
        for (argument, (item, &source)) in arguments.iter_mut().zip(given) {
            let value = m.register(item.register);
            *argument = match source {
                Source::Register => value,
                Source::IntAsFloat => m.int_to_num(value),
                Source::Boxed(kind) => m.unbox(kind, value, m.box_class(kind))?,
                Source::BoxedIntAsFloat => {
                    m.int_to_num(m.unbox(Kind::Int, value, m.box_class(Kind::Int))?)
                }
                Source::Null => {
                    m.fail_if(m.compare_with(Condition::NotEqual, value, 0))?;
                    m.constant(0)
                }
                Source::Field { class_word, offset } => {
                    m.load(Kind::Int, m.expect_class(value, class_word)?, offset)
                }
            };
        }
        let address = m.load(Kind::Int, function, WORD + Nci::ADDRESS_OFFSET);
        let result = m.call_c(&plan, address, &arguments[..plan.sources.len()]);
        if let Some(register) = pc.result() {
            let converted = match (register.kind, kind_of(plan.result())) {
                (_, Kind::Pmc) => m.call(wrap_pointer, [result; 3]),
                (Kind::Pmc, kind) => m.new_box(kind, result),
                (Kind::Num, Kind::Int) => m.int_to_num(result),
                _ => result,
            };
            m.set_register(register, converted);
        }
        m.next()
    }
}
