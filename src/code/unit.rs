//! A loaded program: its subs, strings and constants.

use super::Code;
use super::handle::OwnedCode;
use crate::Vm;
use pir::{Program, StringId};
use pmc::prelude::*;
use pmc::{Chars, Encoding};
use std::rc::Rc;

/// One loaded program.
#[pmc_type(name = "(Unit)")]
pub struct Unit {
    pub(super) code: Boxed<OwnedCode>,
    /// The program's strings, each made on first use.
    pub(super) strings: List<Str>,
    pub(super) constants: List<Pmc>,
    /// Whether linked code holds a copy of each constant.
    pub(super) constant_is_linked: List<bool>,
    /// The Sub of each of the program's subs.
    pub subs: List<Pmc>,
    /// The other PMCs that linked code refers to.
    kept: Boxed<Vec<Pmc>>,
    pub(super) identity: Boxed<super::frozen::Identity>,
    /// The tags whose subs have been run.
    pub initialized: Boxed<Vec<Str>>,
}

#[pmc_impl]
impl Unit {
    /// The code of each of the program's subs.
    pub fn code(&self) -> Vec<Code> {
        self.code.borrow().all().to_vec()
    }

    pub fn code_at(&self, index: usize) -> Option<Code> {
        self.code.borrow().all().get(index).copied()
    }

    /// A program with no subs has nothing to keep it.
    pub fn program(&self) -> Option<Rc<Program>> {
        self.code.borrow().all().first().map(|code| code.program.clone())
    }

    pub fn string(&self, rt: &Runtime, id: StringId) -> Str {
        let known = self.strings.get(id.0 as usize).unwrap_or_default();
        if known.is_null()
            && let Some(program) = self.program()
        {
            return self.string_of(rt, &program, id);
        }
        known
    }

    /// [`Unit::string`], which also works before the first sub is made.
    pub(super) fn string_of(&self, rt: &Runtime, program: &Program, id: StringId) -> Str {
        self.strings.get(id.0 as usize).filter(|known| !known.is_null()).unwrap_or_else(|| {
            let string = make_string(rt, program.text(id));
            self.strings.set(id.0 as usize, string);
            string
        })
    }

    pub fn constant(&self, id: pir::ConstantId) -> Pmc {
        self.constants.get(id.0 as usize).unwrap_or_default()
    }

    pub(super) fn note_linked(&self, id: pir::ConstantId) {
        self.constant_is_linked.set(id.0 as usize, true);
    }

    pub fn keep(&self, pmc: Pmc) {
        self.kept.borrow_mut().push(pmc);
    }

    /// The entry points whose source passes `test`.
    pub(super) fn subs_where(&self, test: impl Fn(&Program, &pir::Sub) -> bool) -> Rooted<Pmc> {
        let Some(program) = self.program() else { return Rooted::new() };
        let passing = program.entry_points().filter(|(_, source)| test(&program, source));
        passing.filter_map(|(id, _)| self.subs.get(id.0 as usize)).collect()
    }

    pub fn subs_tagged(&self, tag: &str) -> Rooted<Pmc> {
        self.subs_where(|program, sub| {
            sub.tags.iter().any(|&id| program.text(id).bytes == tag.as_bytes())
        })
    }

    /// The sub marked `:main`, or else the first.
    pub fn main_sub(&self) -> Pmc {
        self.subs_where(|_, sub| sub.flags.main)
            .first()
            .copied()
            .or(self.subs.get(0))
            .unwrap_or_default()
    }

    /// Runs the subs with this tag, unless that was done before.
    pub fn run_tagged(&self, vm: &Vm, tag: &str) -> Res<()> {
        if self.initialized.borrow().iter().any(|done| *done == tag) {
            return Ok(());
        }
        self.initialized.borrow_mut().push(vm.str(tag));
        self.subs_tagged(tag).into_iter().try_for_each(|sub| vm.call(sub, &[]).map(drop))
    }

    /// Makes `value` what the program's references to a constant give.
    pub fn replace_constant(&self, vm: &Vm, id: usize, value: Pmc) {
        self.constants.set(id, value);
        if self.constant_is_linked.get(id) != Some(true) {
            return;
        }
        for code in self.code() {
            let Some(body) = code.linked() else { continue };
            for (_, place) in body.constants.iter().filter(|(used, _)| used.0 as usize == id) {
                body.skeleton[place.offset as usize / size_of::<usize>()].set(value.raw() as usize);
                code.pool.set(None);
            }
        }
        vm.invalidate_guards();
    }
}

pub fn make_string(rt: &Runtime, text: pir::TextRef) -> Str {
    let encoding = match text.encoding {
        pir::Encoding::Ascii => Encoding::Ascii,
        pir::Encoding::Latin1 => Encoding::Latin1,
        pir::Encoding::Binary => Encoding::Binary,
        pir::Encoding::Utf8 => Encoding::Utf8,
        pir::Encoding::Utf16 => Encoding::Utf16,
        pir::Encoding::Ucs2 => Encoding::Ucs2,
        pir::Encoding::Ucs4 => Encoding::Ucs4,
    };
    if matches!(encoding, Encoding::Ascii | Encoding::Latin1 | Encoding::Binary) {
        return rt.str_from_chars(Chars::Narrow(text.bytes), encoding);
    }
    rt.str(&String::from_utf8_lossy(text.bytes)).relabel(rt, encoding)
}

/// An op that has no operands.
pub(super) fn bare_instruction(name: &str) -> pir::Instruction {
    pir::Instruction {
        op: pir::Op::named(name)[0],
        operands: Default::default(),
        location: Default::default(),
    }
}
