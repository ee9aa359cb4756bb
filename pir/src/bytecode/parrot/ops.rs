//! Parrot's op numbers, and the rows of our op table that they stand for.

use crate::ops::Type;
use crate::{Kind, Op};
use std::sync::{LazyLock, OnceLock};

const TABLE: &str = include_str!("ops.txt");

/// What a word after an op's number is.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Register(Kind),
    /// An int itself, or the number of a constant.
    Constant(Kind),
    /// A distance in words from the op.
    Label,
    /// In brackets: an I or a P register.
    KeyRegister(Kind),
    /// In brackets: an int, or the number of a Key.
    KeyConstant(Kind),
}

/// The part that an op plays in one of our instructions. Most make one by themselves.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    SetArgs,
    SetReturns,
    GetParams,
    GetResults,
    /// It puts a constant into a P register.
    LoadSub,
    /// It puts the sub with a constant name into a P register.
    FindSub,
    Invoke,
    CallMethod,
    TailCall,
    TailCallMethod,
    Return,
    Yield,
    /// `tell` with two results.
    TellInHalves,
}

#[derive(Clone)]
pub struct ParrotOp {
    pub name: &'static str,
    pub slots: Box<[Slot]>,
    /// Those that matter to a plan, with their positions: the labels, and what is or names a PMC.
    pub planned_slots: Box<[(u8, Slot)]>,
    pub role: Role,
    pub row: Op,
}

/// The name and the operands of each op.
pub struct Library(pub(super) Vec<(&'static str, &'static str)>);

impl Library {
    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.split('[').filter_map(|section| Some(section.split_once("]\n")?.0))
    }

    pub fn named(name: &str) -> Option<&'static Library> {
        static SECTIONS: LazyLock<Vec<(&str, &str, OnceLock<Library>)>> = LazyLock::new(|| {
            let sections = TABLE.split('[').filter_map(|section| section.split_once(']'));
            sections.map(|(name, lines)| (name, lines, OnceLock::new())).collect()
        });
        let (_, lines, library) = SECTIONS.iter().find(|(known, ..)| *known == name)?;
        Some(library.get_or_init(|| {
            let mut ops = Vec::with_capacity(lines.len() / 8);
            for (name, variants) in lines.lines().filter_map(|line| line.split_once(' ')) {
                ops.extend(variants.split_ascii_whitespace().map(|variant| (name, variant)));
            }
            Library(ops)
        }))
    }

    pub fn op(&self, number: usize) -> Option<ParrotOp> {
        let &(name, variant) = self.0.get(number)?;
        let role = match (name, variant) {
            ("set_args", _) => Role::SetArgs,
            ("set_returns", _) => Role::SetReturns,
            ("get_params", _) => Role::GetParams,
            ("get_results", _) => Role::GetResults,
            ("set", "p_pc") => Role::LoadSub,
            ("find_sub_not_null", "p_sc") => Role::FindSub,
            ("invokecc", "p") => Role::Invoke,
            ("callmethodcc", _) => Role::CallMethod,
            ("tailcall", _) => Role::TailCall,
            ("tailcallmethod", _) => Role::TailCallMethod,
            ("returncc", _) => Role::Return,
            ("yield", _) => Role::Yield,
            ("tell", "i_i_p") => Role::TellInHalves,
            _ => Role::Plain,
        };
        let mut slots: Box<[_]> = variant.split('_').filter_map(slot).collect();
        let rows = Op::named(name).iter().copied();
        let wanted = &slots[usize::from(role == Role::TellInHalves)..];
        let fitting = rows.filter(|row| {
            let types = row.info().operands;
            types.len() == wanted.len()
                && wanted.iter().zip(types).all(|(&slot, &(_, ty))| fits(slot, ty))
        });
        let row = fitting.min_by_key(|row| row.info().facts.last_resort)?;
        // Parrot's names do not tell a label from an int.
        for (slot, (_, ty)) in slots.iter_mut().zip(row.info().operands) {
            if matches!(ty, Type::L | Type::A) {
                *slot = Slot::Label;
            }
        }
        let matters = |(_, slot): &(u8, Slot)| match *slot {
            Slot::Register(kind)
            | Slot::Constant(kind)
            | Slot::KeyRegister(kind)
            | Slot::KeyConstant(kind) => kind == Kind::Pmc,
            Slot::Label => true,
        };
        let planned_slots = (0..).zip(slots.iter().copied()).filter(matters).collect();
        Some(ParrotOp { name, slots, planned_slots, role, row })
    }
}

impl Role {
    /// Whether its one operand is a constant with the flags of a list of values, which follow.
    pub fn has_list(self) -> bool {
        matches!(self, Role::SetArgs | Role::SetReturns | Role::GetParams | Role::GetResults)
    }
}

fn slot(letters: &str) -> Option<Slot> {
    Some(match letters {
        "i" => Slot::Register(Kind::Int),
        "n" => Slot::Register(Kind::Num),
        "s" => Slot::Register(Kind::Str),
        "p" => Slot::Register(Kind::Pmc),
        "ic" => Slot::Constant(Kind::Int),
        "nc" => Slot::Constant(Kind::Num),
        "sc" => Slot::Constant(Kind::Str),
        "pc" => Slot::Constant(Kind::Pmc),
        "ki" => Slot::KeyRegister(Kind::Int),
        "k" => Slot::KeyRegister(Kind::Pmc),
        "kic" => Slot::KeyConstant(Kind::Int),
        "kc" => Slot::KeyConstant(Kind::Pmc),
        _ => return None,
    })
}

fn fits(slot: Slot, ty: Type) -> bool {
    match (slot, ty) {
        (Slot::KeyRegister(_) | Slot::KeyConstant(_), _) => ty == Type::K,
        (Slot::Constant(Kind::Int), Type::L | Type::A) => true,
        (Slot::Constant(Kind::Pmc), Type::Args | Type::Params) => true,
        (Slot::Register(kind) | Slot::Constant(kind), _) => {
            ty == Type::V || ty.kind() == Some(kind)
        }
        (Slot::Label, _) => false,
    }
}

impl Slot {
    /// The value that a list's flags describe, as `call_bits.pasm` has them.
    pub fn in_list(flags: i64) -> Slot {
        let kind = [Kind::Int, Kind::Str, Kind::Pmc, Kind::Num][flags as usize & 3];
        if flags & 0x10 == 0 { Slot::Register(kind) } else { Slot::Constant(kind) }
    }
}

#[test]
fn every_op_has_a_row() {
    for library in Library::names().map(|name| Library::named(name).unwrap()) {
        for (number, op) in library.0.iter().enumerate() {
            let found = library.op(number).unwrap_or_else(|| panic!("{op:?}"));
            // An int constant where a label can stand is that label.
            assert!(!(found.row.info().facts.last_resort && op.1.ends_with("ic")), "{op:?}");
        }
    }
}
