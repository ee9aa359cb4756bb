//! Choosing an instruction's form, and choosing again.

use super::generic::{receiver, step};
use super::seen::Seen;
use super::table;
use crate::Vm;
use crate::code::sites::Site;
use crate::code::{Code, Form, Instruction, Pc};
use crate::vm::Frame;
use pmc::Res;

/// After this many misses an instruction keeps the fast path that it has.
const MAX_RETRIES: u8 = 8;

/// Makes the instructions that assume something about a class or a scope choose again.
pub fn forget_guesses(code: Code) {
    let has_guessed =
        |op: &&Instruction| op.guard.get() != 0 || matches!(op.site(), Some(Site::Lexical(_)));
    for instruction in code.instructions().iter().filter(has_guessed) {
        instruction.guard.set(0);
        instruction.set_form(Form::STALE);
        if let Some(Site::Attribute(offsets)) = instruction.site() {
            offsets.clear();
        }
    }
}

/// Chooses for an instruction that has no form yet.
#[cold]
pub fn specialize(vm: &Vm, frame: Frame, pc: Pc) {
    pc.set_form(choose(Seen { vm, frame, pc }).unwrap_or(Form::GENERIC));
}

/// Runs an instruction whose fast path did not apply, and lets it choose another.
#[cold]
#[inline(never)]
pub(super) fn adapt_and_step(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let should_choose = match pc.site() {
        // A new epoch is no fault of the fast path's.
        Some(Site::Lookup(cache)) if cache.get(vm).is_none() => true,
        site => {
            pc.count_miss();
            pc.misses.get() <= MAX_RETRIES
                || matches!(site, Some(Site::Attribute(_) | Site::Lexical(_)))
        }
    };
    if should_choose && let Some(form) = choose(Seen { vm, frame, pc }) {
        pc.set_form(form);
    }
    step(vm, frame, pc)
}

fn choose(seen: Seen) -> Option<Form> {
    if let Some(name) = seen.pc.via
        && let Some((object, class)) = seen.object(receiver(seen.pc))
        && class.find_override(name).is_some()
    {
        seen.pc.set_guard(seen.vm, object.class_word());
        return Some(Form::OVERRIDDEN);
    }
    table::choose(seen)
}
