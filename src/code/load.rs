//! Loading a program: making its subs and constants, and putting the subs in their namespaces.

use super::unit::bare_instruction;
use super::{Code, CodeData, CodeRef, Pc, Unit};
use crate::Vm;
use crate::types::{Coroutine, Sub};
use crate::vm::calls::Kinds;
use hashbrown::HashMap;
use pir::{MultiType, Program, StringId, SubId};
use pmc::prelude::*;
use pmc::types::{Float, Integer, Key, NameSpace, SubEntry};
use std::rc::Rc;

/// A sub's language and namespace, as its heading names them and as they were found.
struct Scope {
    hll_name: Option<StringId>,
    path: Vec<StringId>,
    hll: usize,
    namespace: Ref<NameSpace>,
}

/// What is done with a sub once all of its program's have been made.
struct Placement {
    variable: Option<StringId>,
    method: Option<StringId>,
    vtable: Option<StringId>,
    is_multi: bool,
    is_immediate: bool,
}

impl Placement {
    fn of(sub: &pir::Sub) -> Placement {
        let is_member = sub.method.is_some() || sub.vtable.is_some();
        let variable = sub.nsentry.or((!is_member).then_some(sub.name));
        Placement {
            variable: variable.filter(|_| !sub.flags.anon || sub.multi.is_some()),
            method: sub.method.filter(|_| !sub.flags.anon),
            vtable: sub.vtable,
            is_multi: sub.multi.is_some(),
            is_immediate: sub.flags.immediate,
        }
    }
}

/// The code of the frame that is running when no program is.
pub fn idle_code(vm: &Vm) -> Code {
    let sub = pir::Sub { code: vec![bare_instruction("end")].into(), ..Default::default() };
    let program = Rc::new(Program { subs: vec![sub].into(), ..Default::default() });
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
        unit.constant_is_linked.resize(self, program.constants.len())?;
        unit.subs.resize(self, program.subs.len())?;
        let sub_at = |index: usize| unit.subs.get(index).unwrap_or_default();
        let (mut buffer, mut scope) = (pir::Sub::default(), None);
        let mut placements = Vec::with_capacity(program.subs.len());
        for index in 0..program.subs.len() {
            let heading = program.heading(SubId(index as u32), &mut buffer);
            let scope = self.scope_of(unit, &program, heading, &mut scope);
            let sub = self.create_sub(unit, &program, index, heading, scope)?;
            unit.subs.set(index, sub.pmc());
            if let Some(outer) = heading.outer {
                sub.nest_in(self, sub_at(outer.0 as usize).expect(self)?);
            }
            placements.push(Placement::of(heading));
        }
        self.loaded_units.add(unit);
        let mut stand_for_immediates = HashMap::<usize, Vec<usize>>::new();
        for (id, constant) in program.constants.iter().enumerate() {
            let value = match *constant {
                pir::Constant::Sub(sub) => {
                    if placements[sub.0 as usize].is_immediate {
                        stand_for_immediates.entry(sub.0 as usize).or_default().push(id);
                    }
                    sub_at(sub.0 as usize)
                }
                pir::Constant::Typed { class, text } => {
                    let made = self.typed_constant(unit, &program, class, text);
                    made.map_err(|thrown| self.with_first_use(thrown, &program, id))?
                }
            };
            unit.constants.set(id, value);
        }
        for (index, placement) in placements.iter().enumerate() {
            self.install_sub(unit, placement, sub_at(index).expect(self)?)?;
            if placement.is_immediate
                && let Some(result) = self.call(sub_at(index), &[])?.first()
            {
                let result = result.to_pmc(self)?;
                for &id in stand_for_immediates.get(&index).into_iter().flatten() {
                    unit.replace_constant(self, id, result);
                }
            }
        }
        for sub in unit.subs_where(|_, sub| sub.flags.postcomp) {
            self.call(sub, &[])?;
        }
        Ok(unit)
    }

    /// The value of a `.const 'Class' name = 'text'`.
    fn typed_constant(
        &self,
        unit: Ref<Unit>,
        program: &Program,
        class: StringId,
        text: StringId,
    ) -> Res<Pmc> {
        let value = self.require_class(unit.string(self, class).into())?.instantiate(self, None)?;
        let is_list = program.text(class).bytes == b"FixedIntegerArray";
        let elements = if is_list { pir::integer_list(&program[text]) } else { None };
        match elements {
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
        Ok(value)
    }

    /// Adds a place to the error in making a constant. A program keeps none for the directive itself.
    #[cold]
    fn with_first_use(&self, thrown: Throw, program: &Program, id: usize) -> Throw {
        let constant = pir::Operand::from(pir::ConstantId(id as u32));
        let mut code = program.subs.iter().flat_map(|sub| sub.code.iter());
        if let Some(user) = code.find(|op| op.values().any(|value| *value == constant))
            && let Some(exception) = thrown.exception().and_then(Pmc::cast::<pmc::types::Exception>)
        {
            let (file, line) = (&program.files[user.location.file as usize], user.location.line);
            let place = format!("in the .const that is used in file '{file}' line {line}");
            exception.message.set(self.str(&format!("{}\n\t{place}", exception.message.get())));
        }
        thrown
    }

    fn add_code(
        &self,
        unit: Ref<Unit>,
        program: &Rc<Program>,
        index: usize,
        hll: usize,
        namespace: Ref<NameSpace>,
    ) -> Code {
        let data = CodeData {
            external_bytes: Cell::new(0),
            // Any name may be among them, until it is linked.
            lexical_bits: Cell::new(u64::MAX),
            parameter_kinds: Cell::new(Kinds::IRREGULAR_PARAMETERS),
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
            annotations_by_key: Default::default(),
            machine_code: Default::default(),
        };
        data.measure(self);
        unit.code.borrow_mut().add(self, unit, namespace.pmc(), data)
    }

    /// `latest` is the scope of the sub before, which most subs share.
    fn scope_of<'a>(
        &self,
        unit: Ref<Unit>,
        program: &Program,
        heading: &pir::Sub,
        latest: &'a mut Option<Scope>,
    ) -> &'a Scope {
        latest.take_if(|scope| scope.hll_name != heading.hll || scope.path != heading.namespace);
        latest.get_or_insert_with(|| {
            let text = |id| unit.string_of(self, program, id);
            let hll = heading.hll.map_or(0, |name| self.register_hll(text(name)));
            let path = heading.namespace.clone();
            let root = self.hll_namespace(hll);
            let namespace = path.iter().fold(root, |parent, &id| parent.make_child(self, text(id)));
            Scope { hll_name: heading.hll, path, hll, namespace }
        })
    }

    fn create_sub(
        &self,
        unit: Ref<Unit>,
        program: &Rc<Program>,
        index: usize,
        source: &pir::Sub,
        &Scope { hll, namespace, .. }: &Scope,
    ) -> Res<Ref<Sub>> {
        if self.next_code_id.get() == i32::MAX as u32 {
            return Err(self.error(ErrorKind::AllocationError, "too many subs have been loaded"));
        }
        let text = |id| unit.string_of(self, program, id);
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

    fn install_sub(&self, unit: Ref<Unit>, placement: &Placement, sub: Ref<Sub>) -> Res<()> {
        let text = |id| unit.string(self, id);
        let entry = SubEntry {
            variable: placement.variable.map(text),
            method: placement.method.map(text),
            vtable: placement.vtable.map(text),
            multi: placement.is_multi,
        };
        sub.namespace.get().expect::<NameSpace>(self)?.install_sub(self, sub.pmc(), &entry)
    }
}
