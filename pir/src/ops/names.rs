//! The ops by name, in a hash table that is built at compile time so that starting costs nothing.

use super::Op;

const SLOTS: usize = (2 * Op::COUNT).next_power_of_two();

struct Names {
    /// Those of one name lie together, in table order.
    ops: [Op; Op::COUNT],
    /// Where a name's ops start, and how many there are.
    slots: [(u16, u16); SLOTS],
}

/// FNV-1a.
const fn first_slot(name: &str) -> usize {
    let (mut hash, mut rest) = (0x811C_9DC5_u32, name.as_bytes());
    while let [byte, later @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), later);
    }
    hash as usize % SLOTS
}

const fn are_equal(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (one.as_bytes(), other.as_bytes());
    while let ([a, one_later @ ..], [b, other_later @ ..]) = (one, other)
        && *a == *b
    {
        (one, other) = (one_later, other_later);
    }
    one.is_empty() && other.is_empty()
}

static NAMES: Names = {
    let mut names = Names { ops: [Op::from_number(0); Op::COUNT], slots: [(0, 0); SLOTS] };
    let (mut name_in, mut slot_of) = ([""; SLOTS], [0; Op::COUNT]);
    let mut number = 0;
    while number < Op::COUNT {
        let name = Op::from_number(number as u16).info().name;
        let mut slot = first_slot(name);
        while names.slots[slot].1 > 0 && !are_equal(name_in[slot], name) {
            slot = (slot + 1) % SLOTS;
        }
        (name_in[slot], slot_of[number]) = (name, slot);
        names.slots[slot].1 += 1;
        number += 1;
    }
    // Each name's ops are placed backwards from the end of its run.
    let (mut slot, mut end) = (0, 0);
    while slot < SLOTS {
        end += names.slots[slot].1;
        names.slots[slot].0 = end;
        slot += 1;
    }
    while number > 0 {
        number -= 1;
        let start = &mut names.slots[slot_of[number]].0;
        *start -= 1;
        names.ops[*start as usize] = Op::from_number(number as u16);
    }
    names
};

pub fn named(name: &str) -> &'static [Op] {
    let mut slot = first_slot(name);
    loop {
        let (start, count) = NAMES.slots[slot];
        let ops = &NAMES.ops[start.into()..][..count.into()];
        if ops.first().is_none_or(|op| op.info().name == name) {
            return ops;
        }
        slot = (slot + 1) % SLOTS;
    }
}

#[test]
fn each_name_gives_its_ops_in_order() {
    for name in Op::all().map(|op| op.info().name).chain(["", "no_such_op"]) {
        assert_eq!(named(name), Vec::from_iter(Op::all().filter(|op| op.info().name == name)));
    }
}
