//! A compiled file, as plain data that can be inspected and edited.

use crate::{Instructions, Op, Table};
use smallvec::SmallVec;

/// One compiled source file, with everything that it included.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Every string literal and name, once each.
    pub strings: Table<Text>,
    pub constants: Vec<Constant>,
    /// In source order.
    pub subs: Table<Sub>,
    /// The paths that [`Location::file`] indexes. The first is the compiled file itself.
    pub files: Vec<String>,
    /// The names given to `.loadlib`.
    pub libraries: Vec<StringId>,
    /// For each sub, the name of each variable and `$` register. It is empty unless
    /// [`Session::keeps_names`](crate::Session::keeps_names) asks for it, and bytecode lacks it.
    pub variables: Vec<Vec<(String, Register)>>,
}

/// An index into [`Program::strings`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StringId(pub u32);

/// An index into [`Program::constants`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantId(pub u32);

/// An index into [`Program::subs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubId(pub u32);

/// A string literal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text {
    pub encoding: Encoding,
    /// One byte per character for ascii, binary and iso-8859-1. UTF-8 for all the others.
    pub bytes: Box<[u8]>,
}

/// A [`Text`] that is borrowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextRef<'a> {
    pub encoding: Encoding,
    pub bytes: &'a [u8],
}

impl<'a> From<&'a Text> for TextRef<'a> {
    fn from(text: &'a Text) -> TextRef<'a> {
        TextRef { encoding: text.encoding, bytes: &text.bytes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Ascii,
    Latin1,
    Binary,
    Utf8,
    Utf16,
    Ucs2,
    Ucs4,
}

/// A PMC that is made when the program is loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A sub of this program, or its result if it is `:immediate`.
    Sub(SubId),
    /// `.const 'Type' name = 'text'`.
    Typed { class: StringId, text: StringId },
}

/// The four kinds of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Num,
    Str,
    Pmc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub kind: Kind,
    pub index: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sub {
    pub name: StringId,
    /// `:subid`, or else the name.
    pub subid: StringId,
    /// The language as `.HLL` spelled it; `None` before any `.HLL`.
    pub hll: Option<StringId>,
    /// The path below the language's root namespace.
    pub namespace: Vec<StringId>,
    pub flags: SubFlags,
    /// The name under which `:method` offers it to the namespace's class.
    pub method: Option<StringId>,
    /// The entry that `:vtable` overrides.
    pub vtable: Option<StringId>,
    /// The name that `:nsentry` stores it under.
    pub nsentry: Option<StringId>,
    /// The class that `:instanceof` names.
    pub instance_of: Option<StringId>,
    pub multi: Option<Vec<MultiType>>,
    pub outer: Option<SubId>,
    /// The `:tag` names, with `load` for `:load` and `init` for `:init`.
    pub tags: Vec<StringId>,
    pub lexicals: Vec<Lexical>,
    /// How many registers it has of each [`Kind`], in that enum's order.
    pub registers: [u32; 4],
    /// Starts with `get_params` if the sub declares parameters or has a `self`.
    /// Control never runs off the end.
    pub code: Instructions,
    /// Sorted by [`Annotation::start`].
    pub annotations: Vec<Annotation>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SubFlags {
    pub main: bool,
    pub anon: bool,
    pub immediate: bool,
    pub postcomp: bool,
    /// `:lex`: it has a lexical pad even with no lexicals.
    pub lex: bool,
    /// It contains a `yield`.
    pub coroutine: bool,
}

/// One position of a `:multi` signature.
#[derive(Clone, Debug, PartialEq)]
pub enum MultiType {
    /// `_`
    Any,
    /// `int`, `num`, `string` or `pmc`.
    Native(Kind),
    /// A class name, or the parts of a key.
    Class(Vec<StringId>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lexical {
    pub name: StringId,
    pub register: Register,
}

/// `.annotate`: holds from instruction `start` until the next one with the same key.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub start: u32,
    pub key: StringId,
    /// An [`Operand::Int`] or an [`Operand::Str`].
    pub value: Operand,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    /// One for each entry of the op's signature.
    pub operands: SmallVec<[Operand; 3]>,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Register(Register),
    Int(i64),
    Num(f64),
    Str(StringId),
    Constant(ConstantId),
    /// The index of an instruction in the same sub.
    Label(u32),
    /// `[a; b]`, whose parts are registers and literals. In a `P` position it is a Key PMC.
    Key(Box<[Operand]>),
    /// The arguments, parameters or results of a call.
    List(Box<[Argument]>),
}

/// One value that a call passes, or one register that receives a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub value: Operand,
    /// The name in `:named('x')`: a string literal or, when passing, an S register.
    pub name: Option<Operand>,
    pub flags: ArgumentFlags,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgumentFlags {
    /// `:flat` when passing, `:slurpy` when receiving.
    pub spread: bool,
    /// With `spread`: the aggregate holds named values. Without: a bare `:named` on a value that is
    /// passed, which goes by position. Its `name` is then its spelling, for fingerprints alone.
    pub named: bool,
    pub optional: bool,
    pub opt_flag: bool,
    /// `:call_sig`: a CallContext stands for the whole list.
    pub call_sig: bool,
}
