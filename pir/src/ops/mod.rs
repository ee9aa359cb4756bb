//! The op table: all that is known of each op, declared once.
//!
//! Each family is a macro that hands its rows to another macro. This module turns the rows into
//! [`OpInfo`]s for the assembler, the verifier and the op reference. The VM turns the same rows
//! into calls of the functions that they name. A row reads
//!
//! ```text
//! /// What the op does.
//! name(out I, in S) = module::function, effect via entry, facts a b, primitive P, forms F;
//! ```
//!
//! An operand is a [`Direction`] and a [`Type`]. Only the first can be `out` or `inout`; the
//! function returns its new value. A function with an `L` operand returns whether to branch.
//! All after the [`Effect`] is optional:
//!
//! - `via` says that the op does nothing but call that vtable entry on its first `in P` operand,
//!   so that an override can run as a plain call.
//! - `facts` are the fields of [`Facts`] that hold.
//! - `primitive` says that the op is that [`Primitive`]. Both tiers run it inline.
//! - `forms` names the op's fast paths, which are in the VM's `forms` folder.

#[macro_use]
mod aggregate;
#[macro_use]
mod calls;
#[macro_use]
mod machine;
#[macro_use]
mod assignment;
#[macro_use]
mod arithmetic;
#[macro_use]
mod comparison;
#[macro_use]
mod bits;
#[macro_use]
mod math;
mod names;
#[macro_use]
mod image;
#[macro_use]
mod io;
#[macro_use]
mod strings;
#[macro_use]
mod objects;
mod facts;

pub use facts::{Facts, Primitive};

use crate::Kind;

/// Hands the name of every family's macro to `$then`.
#[macro_export]
macro_rules! op_families {
    ($then:ident) => {
        $then! {
            call_ops
            machine_ops
            assignment_ops
            arithmetic_ops
            comparison_ops
            bit_ops
            math_ops
            string_ops
            io_ops
            object_ops
            image_ops
            aggregate_ops
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    I,
    N,
    S,
    P,
    /// A value of any of the four kinds.
    V,
    /// A key in brackets, which indexes the operand before it.
    K,
    /// A label to branch to.
    L,
    /// A label whose address is taken.
    A,
    /// A list of values to pass.
    Args,
    /// A list of registers that receive values.
    Params,
}

impl Type {
    /// As the op table spells it.
    pub fn keyword(self) -> &'static str {
        match self {
            Type::I => "I",
            Type::N => "N",
            Type::S => "S",
            Type::P => "P",
            Type::V => "V",
            Type::K => "K",
            Type::L => "L",
            Type::A => "A",
            Type::Args => "Args",
            Type::Params => "Params",
        }
    }

    /// The one kind of register that this type accepts, if there is just one.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Type::I => Some(Kind::Int),
            Type::N => Some(Kind::Num),
            Type::S => Some(Kind::Str),
            Type::P => Some(Kind::Pmc),
            _ => None,
        }
    }
}

/// What an op may do besides writing its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    Pure,
    /// Allocate or throw, but never run PIR or look at the frame.
    Throws,
    /// Anything that a call may do, and then go on to the next op.
    Calls,
    /// Choose where to go, possibly to come back to the next op.
    Control,
    /// Choose where to go; the next op never follows.
    Leaves,
}

#[derive(Debug)]
pub struct OpInfo {
    pub name: &'static str,
    pub operands: &'static [(Direction, Type)],
    pub effect: Effect,
    /// The vtable entry whose call is the op's whole effect.
    pub via: Option<&'static str>,
    pub facts: Facts,
    pub primitive: Option<Primitive>,
    pub doc: &'static str,
}

#[rustfmt::skip]
macro_rules! word {
    (in) => { Direction::In };
    (out) => { Direction::Out };
    (inout) => { Direction::InOut };
    (pure) => { Effect::Pure };
    (throws) => { Effect::Throws };
    (calls) => { Effect::Calls };
    (control) => { Effect::Control };
    (leaves) => { Effect::Leaves };
    (via) => { None };
    (via $entry:ident) => { Some(stringify!($entry)) };
    (primitive) => { None };
    (primitive $name:ident) => { Some(Primitive::$name) };
}

macro_rules! describe {
    ($($(#[doc = $doc:literal])* $name:ident($($direction:tt $type:ident),*)
        = $($function:ident)::+, $effect:ident $(via $entry:ident)?
        $(, facts $($fact:ident)+)? $(, primitive $primitive:ident)? $(, forms $forms:ty)?;)*) => {
        &[$(OpInfo {
            name: stringify!($name),
            operands: &[$((word!($direction), Type::$type)),*],
            effect: word!($effect),
            via: word!(via $($entry)?),
            facts: Facts { $($($fact: true,)+)? ..Facts::NONE },
            primitive: word!(primitive $($primitive)?),
            doc: concat!($($doc),*),
        }),*]
    };
}

const fn within_a_byte(rows: &[OpInfo]) -> &[OpInfo] {
    assert!(rows.len() <= 256, "an `Op` numbers its row in one byte: split the family");
    rows
}

macro_rules! families {
    ($($family:ident)*) => {
        /// Each family's name and rows. A row with no doc shares the one above it.
        pub static FAMILIES: &[(&str, &[OpInfo])] =
            &[$((stringify!($family), within_a_byte($family!(describe)))),*];
    };
}
op_families!(families);

/// The [`Op::number`] of each family's first row, and at the end the number of ops.
const FAMILY_STARTS: [usize; FAMILIES.len() + 1] = {
    let mut starts = [0; FAMILIES.len() + 1];
    let mut family = 0;
    while family < FAMILIES.len() {
        starts[family + 1] = starts[family] + FAMILIES[family].1.len();
        family += 1;
    }
    starts
};

static BY_NUMBER: [Op; Op::COUNT] = {
    let mut ops = [Op { family: 0, row: 0 }; Op::COUNT];
    let (mut family, mut number) = (0, 0);
    while number < Op::COUNT {
        if number == FAMILY_STARTS[family + 1] {
            family += 1;
        }
        ops[number] = Op { family: family as u8, row: (number - FAMILY_STARTS[family]) as u8 };
        number += 1;
    }
    ops
};

/// One row of the op table. Its numbers are not stable between versions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op {
    family: u8,
    row: u8,
}

impl Op {
    pub const COUNT: usize = FAMILY_STARTS[FAMILIES.len()];

    /// Its position in the whole table.
    #[inline]
    pub fn number(self) -> u16 {
        (FAMILY_STARTS[usize::from(self.family)] + usize::from(self.row)) as u16
    }

    /// # Panics
    /// Unless the number is below [`Op::COUNT`].
    #[inline]
    pub const fn from_number(number: u16) -> Op {
        BY_NUMBER[number as usize]
    }

    #[inline]
    pub const fn info(self) -> &'static OpInfo {
        &FAMILIES[self.family as usize].1[self.row as usize]
    }

    /// The indexes of its family and of its row in [`FAMILIES`].
    pub const fn position(self) -> (usize, usize) {
        (self.family as usize, self.row as usize)
    }

    pub fn all() -> impl Iterator<Item = Op> {
        BY_NUMBER.iter().copied()
    }

    /// Every op of this name, in table order. The assembler takes the first that fits.
    pub fn named(name: &str) -> &'static [Op] {
        names::named(name)
    }
}

impl std::fmt::Debug for Op {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let types: Vec<_> = self.info().operands.iter().map(|(_, ty)| format!("{ty:?}")).collect();
        write!(f, "{}({})", self.info().name, types.join(", "))
    }
}
