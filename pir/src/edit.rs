//! Conveniences for reading and editing a [`Program`].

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

impl Sub {
    pub fn new_register(&mut self, kind: Kind) -> Register {
        let count = &mut self.registers[kind as usize];
        *count += 1;
        Register { kind, index: *count - 1 }
    }
}

impl Instruction {
    pub fn labels_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.operands.iter_mut().filter_map(|operand| match operand {
            Operand::Label(target) => Some(target),
            _ => None,
        })
    }
}

impl Op {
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

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::Register(register)
    }
}

impl From<Operand> for Argument {
    /// A positional argument with no flags.
    fn from(value: Operand) -> Argument {
        Argument { value, name: None, flags: ArgumentFlags::default() }
    }
}

impl Argument {
    /// Says why its flags do not suit its value, if they do not.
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

impl From<&str> for Text {
    /// ASCII if it can be, and otherwise UTF-8.
    fn from(text: &str) -> Text {
        let encoding = if text.is_ascii() { Encoding::Ascii } else { Encoding::Utf8 };
        Text { encoding, bytes: text.as_bytes().into() }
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
