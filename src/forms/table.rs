//! Every form, gathered from the rows of the op table when Corella is compiled.

use super::generic::{step, step_with_keys};
use super::op_fn::{OpFn, op_fn};
use super::paths::*;
use super::payload::Payload;
use super::seen::Seen;
use super::{FastPath, Machine, Role, Running, Step};
use crate::Vm;
use crate::code::{Form, Pc};
use crate::vm::{Frame, Position};
use pir::Op;
use pir::ops::Type;
use pmc::Res;

/// A power of two, and as many as the interpreter's loop has arms.
pub const MAX_FORMS: usize = 512;
const MAX_FORMS_OF_ROW: usize = 10;

/// What is known of a form, whatever machine runs it.
#[derive(Clone, Copy)]
pub struct Description {
    pub role: Role,
    /// See [`FastPath::GUARDED_OPERAND`].
    pub guarded_operand: Option<usize>,
    /// Runs an instruction whose fast path has given up.
    pub otherwise: Step,
    /// Runs an instruction in one call: the fast path, and `otherwise` if need be.
    pub step: Step,
    /// Gives the instruction its payload, if the form suits it.
    choose: fn(Seen) -> bool,
}

impl Description {
    const fn stepping(role: Role, step: Step) -> Description {
        Description { role, guarded_operand: None, otherwise: step, step, choose: |_| true }
    }
}

type Run<M> = fn(&M) -> Option<<M as Machine>::Next>;

/// What a row names as its `forms`: a fast path, or a tuple of them to be tried in order.
trait Forms<M: Machine> {
    const LIST: List<M>;
}

type List<M> = [Option<(Description, Run<M>)>; MAX_FORMS_OF_ROW];

impl<M: Machine> Forms<M> for () {
    const LIST: List<M> = [None; _];
}

impl<M: Machine, F: FastPath> Forms<M> for F {
    const LIST: List<M> = {
        let description = Description {
            role: F::ROLE,
            guarded_operand: F::GUARDED_OPERAND,
            otherwise: F::OTHERWISE,
            step: step_with::<F>,
            choose: choose_with::<F>,
        };
        let mut list: List<M> = [None; _];
        list[0] = Some((description, run_with::<M, F>));
        list
    };
}

macro_rules! tuples {
    ($($($member:ident)+;)*) => {$(
        impl<M: Machine, $($member: Forms<M>),+> Forms<M> for ($($member,)+) {
            const LIST: List<M> = concatenate::<M>(&[$($member::LIST),+]);
        }
    )*};
}
tuples!(A B; A B C; A B C D; A B C D E; A B C D E F;);

const fn concatenate<M: Machine>(lists: &[List<M>]) -> List<M> {
    let (mut all, mut length, mut index): (List<M>, _, _) = ([None; _], 0, 0);
    while index < lists.len() * MAX_FORMS_OF_ROW {
        if let Some(form) = lists[index / MAX_FORMS_OF_ROW][index % MAX_FORMS_OF_ROW] {
            all[length] = Some(form);
            length += 1;
        }
        index += 1;
    }
    all
}

// Inlining them all would make the interpreter's stack frame huge in a debug build.
#[cfg_attr(not(debug_assertions), inline(always))]
fn run_with<M: Machine, F: FastPath>(machine: &M) -> Option<M::Next> {
    if F::IS_INLINED {
        F::run(machine, Payload::of(&machine.pc()))
    } else {
        machine.apart(run_apart::<M, F>)
    }
}

#[inline(never)]
fn run_apart<M: Machine, F: FastPath>(machine: &M) -> Option<M::Next> {
    F::run(machine, Payload::of(&machine.pc()))
}

fn step_with<F: FastPath>(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    match run_with::<_, F>(&Running { vm, frame, pc }) {
        Some(next) => Ok(next.pc),
        None => F::OTHERWISE(vm, frame, pc),
    }
}

fn choose_with<F: FastPath>(seen: Seen) -> bool {
    if seen.pc.general_form() == Form::BUILD_KEYS && !F::READS_KEY_PARTS {
        return false;
    }
    let Some(payload) = F::choose(seen) else { return false };
    let (guard, detail) = payload.pack();
    if guard.0 != seen.pc.guard.get() {
        seen.pc.set_guard(seen.vm, guard.0);
    }
    seen.pc.detail.set(detail);
    true
}

/// How a fast path can take part in running the same code again.
#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    None,
    Branch,
    Call,
}

impl Transfer {
    const fn of(op: u16, role: Role) -> Transfer {
        let info = Op::from_number(op).info();
        match (role, info.operands) {
            (Role::Call(_), _) => Transfer::Call,
            (_, [.., (_, Type::L)]) => Transfer::Branch,
            _ if info.facts.jumps || info.facts.computes_jump => Transfer::Branch,
            _ => Transfer::None,
        }
    }

    pub const fn of_form(form: usize) -> Transfer {
        Table::<Running>::ALL.transfers[form]
    }
}

/// The forms by their numbers.
struct Table<M: Machine> {
    descriptions: [Description; MAX_FORMS],
    fast_paths: [Option<Run<M>>; MAX_FORMS],
    primitives: [Option<OpFn>; MAX_FORMS],
    transfers: [Transfer; MAX_FORMS],
    /// For each op, the number of its first form, and how many it has.
    of_op: [(u16, u16); Op::COUNT],
    /// How many forms and ops have been added.
    forms: usize,
    ops: usize,
}

macro_rules! rows {
    ($($(#[doc = $doc:literal])* $name:ident($($operands:tt)*) = $($function:ident)::+,
        $effect:ident $(via $entry:ident)? $(, facts $($fact:ident)+)?
        $(, primitive $primitive:ident)? $(, forms $forms:ty)?;)*) => {
        [$(<rows!(@forms $($forms)?) as Forms<M>>::LIST),*]
    };
    (@forms) => { () };
    (@forms $forms:ty) => { $forms };
}

macro_rules! families {
    ($($family:ident)*) => {
        Table::new()$(.with_rows(&pir::$family!(rows)))*
    };
}

impl<M: Machine> Table<M> {
    const ALL: Table<M> = pir::op_families!(families);

    const fn new() -> Table<M> {
        let mut descriptions = [Description::stepping(Role::Generic, step); _];
        descriptions[Form::OVERRIDDEN.0 as usize].role = Role::Override;
        descriptions[Form::BUILD_KEYS.0 as usize] =
            Description::stepping(Role::Generic, step_with_keys);
        Table {
            descriptions,
            fast_paths: [None; _],
            primitives: [None; _],
            transfers: [Transfer::None; _],
            of_op: [(0, 0); _],
            forms: Form::FIRST_FAST,
            ops: 0,
        }
    }

    const fn with_rows(mut self, mut rows: &[List<M>]) -> Table<M> {
        while let [list, rest @ ..] = rows {
            let (op, first) = (self.ops as u16, self.forms);
            if Op::from_number(op).info().primitive.is_some() {
                self.descriptions[first].role = Role::Primitive;
                self.primitives[first] = Some(op_fn(op));
                self.forms += 1;
            }
            let mut list = list.as_slice();
            while let [Some((description, run)), others @ ..] = list {
                assert!(self.forms < MAX_FORMS, "too many forms");
                self.descriptions[self.forms] = *description;
                self.fast_paths[self.forms] = Some(*run);
                (self.forms, list) = (self.forms + 1, others);
            }
            let mut form = first;
            while form < self.forms {
                self.transfers[form] = Transfer::of(op, self.descriptions[form].role);
                form += 1;
            }
            self.of_op[self.ops] = (first as u16, (self.forms - first) as u16);
            (self.ops, rows) = (self.ops + 1, rest);
        }
        self
    }
}

static DESCRIPTIONS: [Description; MAX_FORMS] = Table::<Running>::ALL.descriptions;
static OF_OP: [(u16, u16); Op::COUNT] = Table::<Running>::ALL.of_op;

#[inline(always)]
pub fn description(form: Form) -> &'static Description {
    &DESCRIPTIONS[usize::from(form.0) % MAX_FORMS]
}

pub(super) fn has_fast_paths(pc: Pc) -> bool {
    OF_OP[usize::from(pc.op)].1 > 0
}

/// The first of the op's forms that suits the instruction.
pub(super) fn choose(seen: Seen) -> Option<Form> {
    let (first, count) = OF_OP[usize::from(seen.pc.op)];
    let suits = |&form: &Form| {
        (description(form).choose)(Seen { is_current: seen.pc.form.get() == form, ..seen })
    };
    (first..first + count).map(Form).find(suits)
}

/// Runs the fast path with this number, inlined. `None` if it gives up, or there is none.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn run_in_interpreter<const FORM: usize>(at: Running) -> Option<Position> {
    if let Some(function) = const { Table::<Running>::ALL.primitives[FORM] } {
        return at.primitive(function);
    }
    (const { Table::<Running>::ALL.fast_paths[FORM] })?(&at)
}

/// Takes a machine through the steps of a fast path.
pub fn run_on<M: Machine>(machine: &M, form: Form) -> Option<M::Next> {
    (const { &Table::<M>::ALL.fast_paths })[usize::from(form.0)]?(machine)
}
