//! A number that tells one sub's code from another's, in any process.
//!
//! Images hold these, so the recipe is permanent. It goes by names and literals, and leaves out
//! what a compiler is free to choose: the numbers of ops, strings, constants and registers.

use hashbrown::HashMap;
use pir::{Constant, Kind, MultiType, Operand, Program, Register, StringId, Sub};

/// 64-bit FNV-1a, which unlike the standard hashers never changes.
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn new() -> Fingerprint {
        Fingerprint(0xcbf2_9ce4_8422_2325)
    }

    pub fn number(&mut self, number: u64) {
        self.mix(&number.to_le_bytes());
    }

    fn text(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.mix(bytes);
    }

    fn mix(&mut self, bytes: &[u8]) {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.0 = bytes.iter().fold(self.0, step);
    }
}

struct Walk<'a> {
    program: &'a Program,
    print: Fingerprint,
    /// Registers are numbered as they first appear.
    registers: HashMap<Register, u64>,
}

pub fn of_sub(program: &Program, sub: &Sub) -> u64 {
    let mut walk = Walk { program, print: Fingerprint::new(), registers: HashMap::new() };
    walk.strings(sub.hll.as_slice());
    walk.strings(&sub.namespace);
    walk.strings(&[sub.name]);
    walk.strings(sub.outer.map(|outer| program[outer].name).as_slice());
    for ty in sub.multi.iter().flatten() {
        match ty {
            MultiType::Any => walk.print.text(b"_"),
            MultiType::Native(kind) => walk.kind(*kind),
            MultiType::Class(path) => walk.strings(path),
        }
    }
    for lexical in &sub.lexicals {
        walk.strings(&[lexical.name]);
        walk.operand(&Operand::Register(lexical.register));
    }
    for instruction in &sub.code {
        walk.print.text(instruction.op.info().name.as_bytes());
        instruction.operands.iter().for_each(|operand| walk.operand(operand));
    }
    walk.print.0
}

impl Walk<'_> {
    fn strings(&mut self, ids: &[StringId]) {
        self.print.number(ids.len() as u64);
        ids.iter().for_each(|&id| self.print.text(&self.program[id].bytes));
    }

    fn kind(&mut self, kind: Kind) {
        self.print.mix(match kind {
            Kind::Int => b"I",
            Kind::Num => b"N",
            Kind::Str => b"S",
            Kind::Pmc => b"P",
        });
    }

    fn tagged(&mut self, tag: u8, number: u64) {
        self.print.mix(&[tag]);
        self.print.number(number);
    }

    fn operand(&mut self, operand: &Operand) {
        match operand {
            Operand::Register(register) => {
                let next = self.registers.len() as u64;
                let number = *self.registers.entry(*register).or_insert(next);
                self.kind(register.kind);
                self.print.number(number);
            }
            Operand::Int(int) => self.tagged(b'i', *int as u64),
            Operand::Num(num) => self.tagged(b'n', num.to_bits()),
            Operand::Label(target) => self.tagged(b'l', u64::from(*target)),
            Operand::Str(id) => self.strings(&[*id]),
            Operand::Constant(id) => {
                self.print.mix(b"c");
                match self.program.constants[id.0 as usize] {
                    Constant::Sub(sub) => self.strings(&[self.program[sub].name]),
                    Constant::Typed { class, text } => self.strings(&[class, text]),
                }
            }
            Operand::Key(parts) => {
                self.tagged(b'k', parts.len() as u64);
                parts.iter().for_each(|part| self.operand(part));
            }
            Operand::List(arguments) => {
                self.tagged(b'a', arguments.len() as u64);
                for argument @ pir::Argument { value, name, .. } in arguments {
                    let flags = argument.effective_flags();
                    let bits =
                        [flags.spread, flags.named, flags.optional, flags.opt_flag, flags.call_sig];
                    self.print.mix(&bits.map(u8::from));
                    [value].into_iter().chain(name).for_each(|operand| self.operand(operand));
                }
            }
        }
    }
}
