//! Parrot's ops by name and by number, for programs that ask about them.

use super::ops::{Library, Slot};
use crate::Kind;
use crate::ops::{Direction, Type};
use hashbrown::HashMap;
use std::sync::{LazyLock, OnceLock};

/// The ops of one of Parrot's libraries, numbered as Parrot 8.2 numbers them.
pub struct OpCatalog {
    library: &'static Library,
    full_names: Vec<String>,
    numbers: HashMap<String, usize>,
    families: HashMap<&'static str, Vec<usize>>,
    operands: Vec<OnceLock<Option<Vec<CatalogOperand>>>>,
}

/// One operand of an op in an [`OpCatalog`].
pub struct CatalogOperand {
    /// 0, 1, 2 or 3 for an int, a string, a PMC or a float, plus 0x10 if constant and 0x20 if a key.
    pub type_bits: i64,
    pub direction: Direction,
    pub is_label: bool,
}

impl OpCatalog {
    /// The version of Parrot's bytecode format that the numbers belong to.
    pub const VERSION: [i64; 2] = [13, 1];

    /// A library, such as `core_ops`.
    pub fn named(name: &str) -> Option<&'static OpCatalog> {
        type OnFirstUse = OnceLock<Option<OpCatalog>>;
        static ALL: LazyLock<Vec<(&str, OnFirstUse)>> =
            LazyLock::new(|| Library::names().map(|name| (name, OnceLock::new())).collect());
        let (_, catalog) = ALL.iter().find(|(known, _)| *known == name)?;
        catalog.get_or_init(|| Library::named(name).map(OpCatalog::of)).as_ref()
    }

    fn of(library: &'static Library) -> OpCatalog {
        let full_name = |&(family, variant): &(&str, &str)| match variant {
            "-" => family.to_owned(),
            _ => [family, variant].join("_"),
        };
        let full_names: Vec<_> = library.0.iter().map(full_name).collect();
        let numbers = full_names.iter().cloned().zip(0..).collect();
        let mut families = HashMap::<_, Vec<_>>::new();
        for (number, &(family, _)) in library.0.iter().enumerate() {
            families.entry(family).or_default().push(number);
        }
        let operands = full_names.iter().map(|_| OnceLock::new()).collect();
        OpCatalog { library, full_names, numbers, families, operands }
    }

    /// Such as `add_i_i_ic`, by number.
    pub fn full_names(&self) -> &[String] {
        &self.full_names
    }

    pub fn number(&self, full_name: &str) -> Option<usize> {
        self.numbers.get(full_name).copied()
    }

    /// The name that PIR gives an op, such as `add`.
    pub fn family_name(&self, number: usize) -> Option<&'static str> {
        Some(self.library.0.get(number)?.0)
    }

    /// The numbers of the ops that PIR gives this name.
    pub fn family(&self, name: &str) -> &[usize] {
        self.families.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn operands(&self, number: usize) -> Option<&[CatalogOperand]> {
        self.operands.get(number)?.get_or_init(|| self.describe_operands(number)).as_deref()
    }

    fn describe_operands(&self, number: usize) -> Option<Vec<CatalogOperand>> {
        let op = self.library.op(number)?;
        let ours = op.row.info().operands;
        // `tell` in halves has one result more than our row.
        let extra = std::iter::repeat_n((Direction::Out, Type::I), op.slots.len() - ours.len());
        let describe = |(&slot, (direction, _)): (&Slot, (Direction, Type))| CatalogOperand {
            type_bits: type_bits(slot),
            direction,
            is_label: slot == Slot::Label,
        };
        let mut operands: Vec<_> =
            op.slots.iter().zip(extra.chain(ours.iter().copied())).map(describe).collect();
        // These take an int in place of a label too.
        if matches!(op.name, "branch" | "local_branch" | "runinterp" | "jump" | "set_addr") {
            operands.last_mut()?.is_label = true;
        }
        Some(operands)
    }

    /// Whether the op may go on at a distance from itself.
    pub fn branches(&self, number: usize) -> bool {
        self.library.op(number).is_some_and(|op| {
            op.role.has_list()
                || matches!(op.name, "branch" | "local_branch" | "runinterp")
                || op.row.info().operands.iter().any(|&(_, ty)| ty == Type::L)
        })
    }
}

fn type_bits(slot: Slot) -> i64 {
    let (kind, flags) = match slot {
        Slot::Register(kind) => (kind, 0),
        Slot::Constant(kind) => (kind, 0x10),
        Slot::Label => (Kind::Int, 0x10),
        Slot::KeyRegister(kind) => (kind, 0x20),
        Slot::KeyConstant(kind) => (kind, 0x30),
    };
    match kind {
        Kind::Int => flags,
        Kind::Str => flags | 1,
        Kind::Pmc => flags | 2,
        Kind::Num => flags | 3,
    }
}
