//! Operands, whose keys and lists C sees flattened.

use crate::status::*;
use crate::values::CORELLA_INT;
use corella::pir::*;

/// The types of operand, with what `integer` holds: a register's number,
pub const CORELLA_OPERAND_REGISTER: u32 = 0;
/// the int itself,
pub const CORELLA_OPERAND_INT: u32 = 1;
/// nothing (see `number`),
pub const CORELLA_OPERAND_NUM: u32 = 2;
/// a string's number,
pub const CORELLA_OPERAND_STRING: u32 = 3;
/// a constant's number,
pub const CORELLA_OPERAND_CONSTANT: u32 = 4;
/// a block's number,
pub const CORELLA_OPERAND_LABEL: u32 = 5;
/// how many of the next operands are the key's parts,
pub const CORELLA_OPERAND_KEY: u32 = 6;
/// or how many of the next operands make up the list of arguments or parameters.
pub const CORELLA_OPERAND_LIST: u32 = 7;

/// The flags of a list's items: `:flat` or `:slurpy`,
pub const CORELLA_ITEM_SPREAD: u32 = 1;
/// `:named` with that,
pub const CORELLA_ITEM_NAMED: u32 = 2;
pub const CORELLA_ITEM_OPTIONAL: u32 = 4;
pub const CORELLA_ITEM_OPT_FLAG: u32 = 8;
pub const CORELLA_ITEM_CALL_SIG: u32 = 16;
/// or that this operand is the name of the next.
pub const CORELLA_ITEM_NAME: u32 = 32;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CorellaOperand {
    pub operand_type: u32,
    /// A register's: `CORELLA_INT`, `CORELLA_NUM`, `CORELLA_STRING` or `CORELLA_PMC`.
    pub kind: u32,
    pub integer: i64,
    pub number: f64,
    pub flags: u32,
}

pub fn kind_of(number: u32) -> ApiResult<Kind> {
    let kinds = [Kind::Int, Kind::Num, Kind::Str, Kind::Pmc];
    let kind = kinds.get(number.wrapping_sub(CORELLA_INT) as usize);
    kind.copied().ok_or_else(|| bad_argument("there is no such kind of register"))
}

/// The first flag is the lowest bit.
pub fn pack<const N: usize>(flags: [bool; N]) -> u32 {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u32::from(flag))
}

pub fn flatten<'a>(operands: impl IntoIterator<Item = &'a Operand>) -> Vec<CorellaOperand> {
    operands.into_iter().flat_map(|operand| flatten_one(operand, 0)).collect()
}

pub fn flatten_list(items: &[Argument]) -> Vec<CorellaOperand> {
    let flatten_item = |item: &Argument| {
        let ArgumentFlags { spread, named, optional, opt_flag, call_sig } = item.flags;
        let mut flat =
            item.name.as_ref().map_or(Vec::new(), |name| flatten_one(name, CORELLA_ITEM_NAME));
        flat.extend(flatten_one(&item.value, pack([spread, named, optional, opt_flag, call_sig])));
        flat
    };
    items.iter().flat_map(flatten_item).collect()
}

fn flatten_one(operand: &Operand, flags: u32) -> Vec<CorellaOperand> {
    let (mut head, mut parts) = (CorellaOperand { flags, ..Default::default() }, Vec::new());
    (head.operand_type, head.integer) = match operand {
        Operand::Register(register) => {
            head.kind = CORELLA_INT + register.kind as u32;
            (CORELLA_OPERAND_REGISTER, register.index.into())
        }
        Operand::Int(int) => (CORELLA_OPERAND_INT, *int),
        Operand::Num(num) => {
            head.number = *num;
            (CORELLA_OPERAND_NUM, 0)
        }
        Operand::Str(id) => (CORELLA_OPERAND_STRING, id.0.into()),
        Operand::Constant(id) => (CORELLA_OPERAND_CONSTANT, id.0.into()),
        Operand::Label(block) => (CORELLA_OPERAND_LABEL, (*block).into()),
        Operand::Key(key) => {
            parts = flatten(key);
            (CORELLA_OPERAND_KEY, parts.len() as i64)
        }
        Operand::List(items) => {
            parts = flatten_list(items);
            (CORELLA_OPERAND_LIST, parts.len() as i64)
        }
    };
    parts.insert(0, head);
    parts
}

/// A key in a list is as deep as operands go.
const MAX_DEPTH: u32 = 2;

pub fn unflatten(flat: &[CorellaOperand]) -> ApiResult<Vec<Operand>> {
    Ok(items(flat, 0)?.into_iter().map(|item| item.value).collect())
}

fn items(mut flat: &[CorellaOperand], depth: u32) -> ApiResult<Vec<Argument>> {
    let (mut found, mut name) = (Vec::new(), None);
    while let Some(head) = flat.split_off_first() {
        let malformed = || bad_argument("an operand is malformed");
        let index = u32::try_from(head.integer).map_err(|_| malformed());
        let mut parts = |count: u32| {
            let parts = flat.split_off(..count as usize).filter(|_| depth < MAX_DEPTH);
            items(parts.ok_or_else(malformed)?, depth + 1)
        };
        let value = match head.operand_type {
            CORELLA_OPERAND_REGISTER => {
                Register { kind: kind_of(head.kind)?, index: index? }.into()
            }
            CORELLA_OPERAND_INT => Operand::Int(head.integer),
            CORELLA_OPERAND_NUM => Operand::Num(head.number),
            CORELLA_OPERAND_STRING => StringId(index?).into(),
            CORELLA_OPERAND_CONSTANT => ConstantId(index?).into(),
            CORELLA_OPERAND_LABEL => Operand::Label(index?),
            CORELLA_OPERAND_KEY => {
                Operand::Key(parts(index?)?.into_iter().map(|it| it.value).collect())
            }
            CORELLA_OPERAND_LIST => Operand::List(parts(index?)?.into()),
            _ => return Err(malformed()),
        };
        let is_set = |flag: u32| head.flags & flag != 0;
        if is_set(CORELLA_ITEM_NAME) {
            name = Some(value);
            continue;
        }
        let flags = ArgumentFlags {
            spread: is_set(CORELLA_ITEM_SPREAD),
            named: is_set(CORELLA_ITEM_NAMED),
            optional: is_set(CORELLA_ITEM_OPTIONAL),
            opt_flag: is_set(CORELLA_ITEM_OPT_FLAG),
            call_sig: is_set(CORELLA_ITEM_CALL_SIG),
        };
        found.push(Argument { value, name: name.take(), flags });
    }
    Ok(found)
}
