//! Questions about the parts of a [`Program`].

use crate::ops::{Direction, Effect, OpInfo, Type};
use crate::*;
use std::fmt;
use std::ops::{Index, IndexMut};

macro_rules! indexed_by {
    ($($id:ty => $table:ident: $item:ty),*) => {$(
        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }
    )*};
}
indexed_by!(StringId => strings: Text, ConstantId => constants: Constant, SubId => subs: Sub);

impl Program {
    /// The first sub with this subid, or else with this name.
    pub fn find_sub(&self, name: &str) -> Option<SubId> {
        let spells = |id: StringId| {
            self.strings.get(id.0 as usize).is_some_and(|text| text.to_string() == name)
        };
        let by_subid = self.subs.iter().position(|sub| spells(sub.subid));
        let found = by_subid.or_else(|| self.subs.iter().position(|sub| spells(sub.name)));
        found.map(|index| SubId(index as u32))
    }
}

impl Sub {
    /// What its leading `get_params` receives, `self` included.
    pub fn parameters(&self) -> &[Argument] {
        let leading = self.code.first().filter(|first| first.op.info().facts.takes_parameters);
        match leading.map(|first| &first.operands[..]) {
            Some([Operand::List(parameters)]) => parameters,
            _ => &[],
        }
    }
}

impl Instruction {
    /// The name of its op.
    pub fn name(&self) -> &'static str {
        self.op.info().name
    }

    /// Its operands, with each key and list replaced by the values and names that it holds.
    pub fn values(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().flat_map(|operand| {
            let (parts, list): (&[Operand], &[Argument]) = match operand {
                Operand::Key(parts) => (parts, &[]),
                Operand::List(list) => (&[], list),
                _ => (std::slice::from_ref(operand), &[]),
            };
            parts.iter().chain(list.iter().flat_map(|item| item.name.iter().chain([&item.value])))
        })
    }
}

impl Direction {
    /// Its word in the op table.
    pub fn keyword(self) -> &'static str {
        ["in", "out", "inout"][self as usize]
    }
}

impl Op {
    /// Whether the operands fit its row.
    #[inline]
    pub fn accepts(self, operands: &[Operand]) -> bool {
        let row = self.info().operands;
        row.len() == operands.len()
            && operands
                .iter()
                .zip(row)
                .all(|(operand, &(direction, ty))| operand.fits(direction, ty))
    }

    /// Whether the next instruction can follow it.
    pub fn falls_through(self) -> bool {
        self.info().effect != Effect::Leaves
    }
}

impl OpInfo {
    pub fn writes_first_operand(&self) -> bool {
        self.operands.first().is_some_and(|&(direction, _)| direction != Direction::In)
    }
}

impl Operand {
    /// The kind of value that it gives. Labels and lists have none.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Operand::Register(register) => Some(register.kind),
            Operand::Int(_) => Some(Kind::Int),
            Operand::Num(_) => Some(Kind::Num),
            Operand::Str(_) => Some(Kind::Str),
            Operand::Constant(_) | Operand::Key(_) => Some(Kind::Pmc),
            Operand::Label(_) | Operand::List(_) => None,
        }
    }

    /// Whether it can stand in this position of an op's row.
    #[inline]
    pub fn fits(&self, direction: Direction, ty: Type) -> bool {
        if direction != Direction::In && !matches!(self, Operand::Register(_)) {
            return false;
        }
        match ty {
            Type::I | Type::N | Type::S | Type::P => self.kind() == ty.kind(),
            Type::V => self.kind().is_some(),
            Type::K => matches!(self, Operand::Key(parts) if !parts.is_empty()),
            Type::L | Type::A => matches!(self, Operand::Label(_)),
            Type::Args | Type::Params => matches!(self, Operand::List(_)),
        }
    }
}

/// The numbers in the flag string of `set_args` and its kin.
impl ArgumentFlags {
    const SPREAD_BIT: i64 = 0x20;
    const OPTIONAL_BIT: i64 = 0x80;
    const OPT_FLAG_BIT: i64 = 0x100;
    /// With no `SPREAD_BIT`, the value is the name of the next one.
    pub(crate) const NAME_BIT: i64 = 0x200;
    const CALL_SIG_BIT: i64 = 0x1000;

    pub(crate) fn from_bits(bits: i64) -> ArgumentFlags {
        ArgumentFlags {
            spread: bits & Self::SPREAD_BIT != 0,
            named: bits & Self::NAME_BIT != 0,
            optional: bits & Self::OPTIONAL_BIT != 0,
            opt_flag: bits & Self::OPT_FLAG_BIT != 0,
            call_sig: bits & Self::CALL_SIG_BIT != 0,
        }
    }

    pub(crate) fn bits(self) -> i64 {
        i64::from(self.spread) * Self::SPREAD_BIT
            + i64::from(self.named) * Self::NAME_BIT
            + i64::from(self.optional) * Self::OPTIONAL_BIT
            + i64::from(self.opt_flag) * Self::OPT_FLAG_BIT
            + i64::from(self.call_sig) * Self::CALL_SIG_BIT
    }
}

impl Argument {
    /// The name that it is passed or received under.
    pub fn effective_name(&self) -> Option<&Operand> {
        self.name.as_ref().filter(|_| self.flags.spread || !self.flags.named)
    }

    /// Its flags, without a `:named` that has no effect.
    pub fn effective_flags(&self) -> ArgumentFlags {
        ArgumentFlags { named: self.flags.named && self.flags.spread, ..self.flags }
    }

    /// Says why its flags do not suit its value, if they do not.
    #[inline]
    pub(crate) fn flaw(&self) -> Option<String> {
        let (flags, kind) = (self.flags, self.value.kind()?);
        let (what, wanted) = match flags {
            ArgumentFlags { opt_flag: true, .. } if kind != Kind::Int => {
                (":opt_flag parameter", "int")
            }
            _ if kind == Kind::Pmc => return None,
            ArgumentFlags { spread: true, .. } => (":flat or :slurpy value", "pmc"),
            ArgumentFlags { call_sig: true, .. } => (":call_sig value", "pmc"),
            _ => return None,
        };
        Some(format!("{what} must be of type '{wanted}', not '{}'", kind.keyword()))
    }
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Int, Kind::Num, Kind::Str, Kind::Pmc];

    /// Its letter in a register's name.
    pub fn letter(self) -> char {
        ['I', 'N', 'S', 'P'][self as usize]
    }

    /// Its name in `.local` and `.param`.
    pub fn keyword(self) -> &'static str {
        ["int", "num", "string", "pmc"][self as usize]
    }
}

impl Encoding {
    pub const ALL: [Encoding; 7] = {
        use Encoding::*;
        [Ascii, Latin1, Binary, Utf8, Utf16, Ucs2, Ucs4]
    };

    /// Its name as the prefix of a string literal.
    pub fn name(self) -> &'static str {
        ["ascii", "iso-8859-1", "binary", "utf8", "utf16", "ucs2", "ucs4"][self as usize]
    }

    pub fn is_single_byte(self) -> bool {
        matches!(self, Encoding::Ascii | Encoding::Latin1 | Encoding::Binary)
    }

    pub fn last_character(self) -> char {
        match self {
            Encoding::Ascii => '\x7F',
            Encoding::Latin1 | Encoding::Binary => '\u{FF}',
            Encoding::Ucs2 => '\u{FFFF}',
            Encoding::Utf8 | Encoding::Utf16 | Encoding::Ucs4 => char::MAX,
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.encoding.is_single_byte() {
            self.bytes.iter().try_for_each(|&byte| fmt::Write::write_char(f, byte.into()))
        } else {
            f.write_str(&String::from_utf8_lossy(&self.bytes))
        }
    }
}
