//! Choosing an instruction's form, and choosing again.

use super::generic::{receiver, step, step_with_keys};
use super::seen::Seen;
use super::table;
use crate::Vm;
use crate::code::sites::{AttributeSite, Site};
use crate::code::{Code, Form, Instruction, Pc};
use crate::vm::Frame;
use pmc::Res;

/// After this many misses an instruction keeps the fast path that it has.
const MAX_RETRIES: u8 = 8;
/// After this many runs that no fast path suits, it takes the general form for good.
const FIRST_TRIES: u16 = 3;

/// Makes the instructions that assume something about a class or a scope choose again.
pub fn forget_guesses(code: Code) {
    let has_guessed = |op: &&Instruction| {
        op.guard.get() != 0 || matches!(op.site(), Some(Site::Lexical(_) | Site::Query(_)))
    };
    for instruction in code.instructions().iter().filter(has_guessed) {
        instruction.guard.set(0);
        instruction.detail.set(0);
        instruction.set_form(Form::STALE);
        match instruction.site() {
            Some(Site::Attribute(AttributeSite { offsets, .. })) => offsets.clear(),
            Some(Site::Query(answers)) => {
                answers.by_class.clear();
                answers.met_overridden.clear();
            }
            _ => {}
        }
    }
}

/// Chooses for an instruction that has no form yet, and gives the one to run it with now.
#[cold]
pub fn specialize(vm: &Vm, frame: Frame, pc: Pc) -> Form {
    if let Some(form) = choose(Seen { vm, frame, pc, is_current: false }) {
        pc.set_form(form);
        return form;
    }
    // The first run is often unusual: a container is still empty, or a class still missing.
    let tries = if pc.has_run() { pc.detail.get().saturating_add(1) } else { 1 };
    pc.detail.set(tries);
    let has_hope = tries < FIRST_TRIES && table::has_fast_paths(pc);
    pc.set_form(if has_hope { Form::STALE } else { pc.general_form() });
    pc.general_form()
}

/// Runs an instruction whose fast path did not apply, and lets it choose another.
#[cold]
#[inline(never)]
pub(super) fn adapt_and_step(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let should_choose = match pc.site() {
        // A new epoch is no fault of the fast path's.
        Some(Site::Lookup(cache)) if cache.get(vm).is_none() => true,
        Some(Site::Query(answers)) if answers.epoch.get() != vm.epoch().get() => true,
        site => {
            pc.count_miss();
            pc.misses.get() <= MAX_RETRIES
                || matches!(site, Some(Site::Attribute(_) | Site::Lexical(_) | Site::Query(_)))
        }
    };
    if should_choose && let Some(form) = choose(Seen { vm, frame, pc, is_current: false }) {
        pc.set_form(form);
    }
    if pc.general_form() == Form::BUILD_KEYS {
        step_with_keys(vm, frame, pc)
    } else {
        step(vm, frame, pc)
    }
}

fn choose(seen: Seen) -> Option<Form> {
    if let Some(name) = seen.pc.via
        && seen.pc.general_form() == Form::GENERIC
        && let Some((object, class)) = seen.object(receiver(seen.pc))
        && class.find_override(name).is_some()
    {
        seen.pc.set_guard(seen.vm, object.class_word());
        return Some(Form::OVERRIDDEN);
    }
    table::choose(seen)
}
