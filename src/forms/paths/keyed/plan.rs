//! Finding the steps by which a key leads to its element.

use super::super::{Seen, WORD, arrays, hashes};
use crate::code::sites::{Container, KeyStep, Part, Site};
use crate::forms::seen::{ordinary, starts_with};
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::{ByteBuffer, Capture, Hash, Key, OrderedHash};
use smallvec::SmallVec;
use std::mem::offset_of;

const MAX_STEPS: usize = 8;

type Steps = SmallVec<[KeyStep; 2]>;

/// One part of a key: where it comes from, and the int or string that it is now.
#[derive(Clone, Copy)]
struct Found {
    part: Part,
    value: Value,
    is_constant: bool,
}

fn in_register(seen: Seen, register: crate::code::Register) -> Option<Found> {
    let core = seen.vm.core();
    let (part, value) = match seen.frame.get(register) {
        native @ (Value::Int(_) | Value::Str(_)) => (Part::Native(register), native),
        Value::Num(_) => return None,
        Value::Pmc(boxed) => {
            if let Some(integer) = boxed.exactly(core.integer) {
                (Part::Boxed(register), integer.iv.get().into())
            } else if let Some(string) = boxed.exactly(core.string) {
                (Part::Boxed(register), string.str_val.get().into())
            } else {
                (Part::Entry(register), boxed.exactly(core.hash_entry)?.name.get().into())
            }
        }
    };
    Some(Found { part, value, is_constant: seen.frame.code.is_constant(register) })
}

fn parts(seen: Seen, operand: usize) -> Option<SmallVec<[Found; 4]>> {
    let register = seen.pc.register(operand);
    if let Some(Site::Keyed(site)) = seen.pc.site()
        && !site.parts.is_empty()
    {
        return site.parts.iter().map(|&part| in_register(seen, part)).collect();
    }
    let Some(Value::Pmc(constant)) = seen.frame.code.constant(register) else {
        return Some([in_register(seen, register)?].into_iter().collect());
    };
    let keys = std::iter::successors(Some(constant.cast::<Key>()?), |key| key.next.get().cast());
    let found = |key: Ref<Key>| {
        let value = Some(key.part()).filter(|it| matches!(it.kind(), Kind::Int | Kind::Str))?;
        Some(Found { part: Part::Constant(value.to_bits() as usize), value, is_constant: true })
    };
    keys.take(MAX_STEPS + 1).map(found).collect()
}

fn container_of(object: Pmc, key: Found) -> Option<Container> {
    let (value, is_int) = (Value::Pmc(object), key.value.kind() == Kind::Int);
    if starts_with::<Hash>(value).is_some() {
        return object.cast::<Hash>().filter(|hash| hash.is_plain()).map(|_| Container::Hash);
    }
    if starts_with::<Capture>(value).is_some() {
        let is_positional = is_int && !matches!(key.part, Part::Boxed(_));
        let part =
            if is_positional { offset_of!(Capture, array) } else { offset_of!(Capture, hash) };
        return Some(Container::Delegate((WORD + part) as u16));
    }
    if !is_int {
        return starts_with::<OrderedHash>(value).map(|_| Container::OrderedHash);
    }
    if starts_with::<ByteBuffer>(value).is_some() {
        return Some(Container::Bytes);
    }
    let (element, is_resizable) = arrays::describe(value)?;
    Some(Container::Array { element, is_resizable })
}

/// The steps for the container at this operand, whose key is the next. `entry` is what the op
/// would call on each container.
pub fn steps(seen: Seen, operand: usize, entry: Entry) -> Option<Steps> {
    let (parts, mut steps) = (parts(seen, operand + 1)?, Steps::new());
    let (mut inner, mut rest) = (seen.value(operand), &parts[..]);
    while let [key, later @ ..] = rest {
        let is_native =
            |class: &Class| !class.overrides(entry) && !class.overrides(Entry::get_keyed);
        let (object, _) = ordinary(inner).filter(|(_, class)| is_native(class))?;
        let container = container_of(object, *key).filter(|_| steps.len() < MAX_STEPS)?;
        let position = match (key.value, object.cast::<Hash>()) {
            (Value::Str(name), Some(hash)) if key.is_constant => {
                hashes::position_of(&hash.table, name)
            }
            _ => None,
        };
        let (class_word, kind) = (object.class_word(), key.value.kind());
        steps.push(KeyStep { class_word, container, part: key.part, kind, position });
        match container {
            Container::Delegate(offset) => {
                let capture = object.cast::<Capture>()?;
                let is_array = usize::from(offset) == WORD + offset_of!(Capture, array);
                inner = if is_array { &capture.array } else { &capture.hash }.get().into();
                continue;
            }
            _ if later.is_empty() => {}
            Container::Array { element: Kind::Pmc, .. }
            | Container::Hash
            | Container::OrderedHash => {
                // None of these runs PIR or changes anything, given an int or a string.
                inner = object.get_keyed(seen.vm, key.value, Kind::Pmc).ok()?;
            }
            _ => return None,
        }
        rest = later;
    }
    Some(steps)
}
