//! Loading a program: making its subs and constants, and putting the subs in their namespaces.

use super::handle::OwnedCode;
use super::{Code, CodeData, CodeRef, Pc};
use crate::Vm;
use crate::calls::Shape;
use crate::types::{Coroutine, Sub};
use pir::{MultiType, Program, StringId};
use pmc::prelude::*;
use pmc::types::{Float, Integer};
use pmc::types::{Key, NameSpace, SubEntry};
use pmc::{Chars, Encoding};
use std::rc::Rc;

/// One loaded program.
#[pmc_type(name = "(Unit)")]
pub struct Unit {
    code: Boxed<OwnedCode>,
    /// The program's strings, each made on first use.
    strings: List<Str>,
    constants: List<Pmc>,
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
        let Some(program) = known.is_null().then(|| self.program()).flatten() else { return known };
        let string = make_string(rt, &program.strings[id.0 as usize]);
        self.strings.set(id.0 as usize, string);
        string
    }

    pub fn constant(&self, id: pir::ConstantId) -> Pmc {
        self.constants.get(id.0 as usize).unwrap_or_default()
    }

    pub fn keep(&self, pmc: Pmc) {
        self.kept.borrow_mut().push(pmc);
    }

    /// The subs whose source passes `test`.
    fn subs_where(&self, test: impl Fn(&Program, &pir::Sub) -> bool) -> Vec<Pmc> {
        let Some(program) = self.program() else { return Vec::new() };
        program
            .subs
            .iter()
            .zip(self.subs.iter())
            .filter(|(source, _)| test(&program, source))
            .map(|(_, sub)| sub)
            .collect()
    }

    pub fn subs_tagged(&self, tag: &str) -> Vec<Pmc> {
        self.subs_where(|program, sub| {
            sub.tags.iter().any(|id| *program.strings[id.0 as usize].bytes == *tag.as_bytes())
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

    /// Makes `value` what the program's references to one of its subs give.
    fn replace_sub(&self, program: &Program, sub: usize, value: Pmc) {
        let is_replaced =
            |id: usize| program.constants[id] == pir::Constant::Sub(pir::SubId(sub as u32));
        for id in (0..program.constants.len()).filter(|&id| is_replaced(id)) {
            self.constants.set(id, value);
        }
        for code in self.code() {
            let Some(body) = code.linked() else { continue };
            for (_, place) in body.constants.iter().filter(|(id, _)| is_replaced(id.0 as usize)) {
                body.skeleton[place.offset as usize / size_of::<usize>()].set(value.raw() as usize);
                code.pool.set(None);
            }
        }
    }
}

pub fn make_string(rt: &Runtime, text: &pir::Text) -> Str {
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
        return rt.str_from_chars(Chars::Narrow(&text.bytes), encoding);
    }
    rt.str(&String::from_utf8_lossy(&text.bytes)).relabel(rt, encoding)
}

/// Roughly what a sub takes outside the heap before it is linked.
pub(super) fn external_size(sub: &pir::Sub) -> usize {
    size_of::<pir::Sub>() + sub.code.size_in_memory()
}

/// An op that has no operands.
pub(super) fn bare_instruction(name: &str) -> pir::Instruction {
    pir::Instruction {
        op: pir::Op::named(name)[0],
        operands: Default::default(),
        location: Default::default(),
    }
}

/// The code of the frame that is running when no program is.
pub fn idle_code(vm: &Vm) -> Code {
    let sub = pir::Sub { code: vec![bare_instruction("end")].into(), ..Default::default() };
    let program = Rc::new(Program { subs: vec![sub], ..Default::default() });
    let unit = vm.create::<Unit>();
    vm.add_code(unit, &program, 0, 0, vm.hll_namespace(0))
}

impl Vm {
    /// Loads a verified program and runs its `:immediate` and `:postcomp` subs.
    pub(crate) fn load_program(&self, program: Program) -> Res<Ref<Unit>> {
        let program = Rc::new(program);
        let unit = self.create::<Unit>();
        unit.strings.resize(self, program.strings.len())?;
        unit.constants.resize(self, program.constants.len())?;
        for index in 0..program.subs.len() {
            let sub = self.create_sub(unit, &program, index)?;
            unit.subs.push(self, sub.pmc())?;
        }
        self.loaded_units.add(unit);
        let sub_at = |index: usize| unit.subs.get(index).unwrap_or_default();
        for (index, source) in program.subs.iter().enumerate() {
            if let Some(outer) = source.outer {
                sub_at(index)
                    .expect::<Sub>(self)?
                    .nest_in(self, sub_at(outer.0 as usize).expect(self)?);
            }
        }
        for (id, constant) in program.constants.iter().enumerate() {
            let value = match *constant {
                pir::Constant::Sub(sub) => sub_at(sub.0 as usize),
                pir::Constant::Typed { class, text } => {
                    let value = self
                        .require_class(unit.string(self, class).into())?
                        .instantiate(self, None)?;
                    let is_list = *program[class].bytes == *b"FixedIntegerArray";
                    match pir::integer_list(&program[text]).filter(|_| is_list) {
                        // Set to a string, an Integer or a Float would become a String.
                        None if value.is::<Integer>() || value.is::<Float>() => {
                            value.set_pmc(self, self.new_string(unit.string(self, text)))?;
                        }
                        None => value.set_string_native(self, unit.string(self, text))?,
                        Some(elements) => {
                            value.set_integer_native(self, elements.len() as i64)?;
                            for (element, index) in elements.into_iter().zip(0i64..) {
                                value.set_keyed(self, index.into(), element.into())?;
                            }
                        }
                    }
                    value
                }
            };
            unit.constants.set(id, value);
        }
        for (index, source) in program.subs.iter().enumerate() {
            self.install_sub(unit, source, sub_at(index).expect(self)?)?;
            if source.flags.immediate
                && let Some(result) = self.call(sub_at(index), &[])?.first()
            {
                let result = result.to_pmc(self)?;
                unit.replace_sub(&program, index, result);
                pmc::Host::behaviour_changed(self);
            }
        }
        for sub in unit.subs_where(|_, sub| sub.flags.postcomp) {
            self.call(sub, &[])?;
        }
        Ok(unit)
    }

    fn add_code(
        &self,
        unit: Ref<Unit>,
        program: &Rc<Program>,
        index: usize,
        hll: usize,
        namespace: Ref<NameSpace>,
    ) -> Code {
        self.heap.note_external(external_size(&program.subs[index]));
        let data = CodeData {
            shape: Cell::new(Shape::IRREGULAR_PARAMETERS),
            pool: Cell::new(None),
            entry: Cell::new(Pc::leave()),
            registers_end: Cell::new(0),
            is_scoped: Cell::new(false),
            encloses: Cell::new(false),
            is_pooling: Cell::new(false),
            parameter_offsets: Default::default(),
            id: self.next_code_id.replace(self.next_code_id.get() + 1),
            hll,
            program: program.clone(),
            index,
            samples: Default::default(),
            body: Default::default(),
            #[cfg(feature = "jit")]
            jit: Default::default(),
        };
        unit.code.borrow_mut().add(self, unit, namespace.pmc(), data)
    }

    fn create_sub(&self, unit: Ref<Unit>, program: &Rc<Program>, index: usize) -> Res<Ref<Sub>> {
        let source = &program.subs[index];
        if self.next_code_id.get() == i32::MAX as u32 {
            return Err(self.error(ErrorKind::AllocationError, "too many subs have been loaded"));
        }
        let text =
            |id: StringId| match unit.strings.get(id.0 as usize).filter(|known| !known.is_null()) {
                Some(known) => known,
                None => {
                    let string = make_string(self, &program.strings[id.0 as usize]);
                    unit.strings.set(id.0 as usize, string);
                    string
                }
            };
        let hll = source.hll.map_or(0, |name| self.register_hll(text(name)));
        let namespace = source
            .namespace
            .iter()
            .fold(self.hll_namespace(hll), |parent, &name| parent.make_child(self, text(name)));
        let code = self.add_code(unit, program, index, hll, namespace);

        let core = if source.flags.coroutine {
            *self.class_of::<Coroutine>()
        } else {
            *self.classes().sub
        };
        let class = match source.instance_of {
            Some(name) => self.require_class(text(name).into())?,
            None => self.mapped_class_in(hll, core),
        };
        let sub: Ref<Sub> = class.allocate(self).expect(self)?;
        sub.code.set(CodeRef(Some(code)));
        sub.name.set(text(source.name));
        sub.subid.set(text(source.subid));
        sub.method_name.set(source.method.map(text).unwrap_or_default());
        sub.ns_entry_name.set(source.nsentry.map(text).unwrap_or_default());
        sub.vtable_name.set(source.vtable.map(text).unwrap_or_default());
        sub.namespace.set(namespace.pmc());
        sub.hll.set(hll as i64);
        if let Some(types) = &source.multi {
            let describe = |ty: &MultiType| match ty {
                MultiType::Any => self.new_string(self.intern("_")),
                MultiType::Native(kind) => self.new_string(
                    self.intern(["INTVAL", "FLOATVAL", "STRING", "PMC"][*kind as usize]),
                ),
                MultiType::Class(name) if name.len() == 1 => self.new_string(text(name[0])),
                MultiType::Class(path) => Key::from_parts(
                    self,
                    &path.iter().map(|&id| text(id).into()).collect::<Vec<_>>(),
                ),
            };
            sub.multi_signature
                .set(self.new_array(&types.iter().map(describe).collect::<Vec<_>>())?.pmc());
        }
        Ok(sub)
    }

    fn install_sub(&self, unit: Ref<Unit>, source: &pir::Sub, sub: Ref<Sub>) -> Res<()> {
        let text = |id| unit.string(self, id);
        let is_member = source.method.is_some() || source.vtable.is_some();
        let variable = source.nsentry.or((!is_member).then_some(source.name));
        let entry = SubEntry {
            variable: variable.filter(|_| !source.flags.anon || source.multi.is_some()).map(text),
            method: source.method.filter(|_| !source.flags.anon).map(text),
            vtable: source.vtable.map(text),
            multi: source.multi.is_some(),
        };
        sub.namespace.get().expect::<NameSpace>(self)?.install_sub(self, sub.pmc(), &entry)
    }
}
