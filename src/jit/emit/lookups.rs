//! What is found by name: attributes, classes, globals and lexicals.

use super::ir::{I32, I64, InstBuilder, Value, WORD};
use super::state::{Content, NOT_NULL, Slot};
use super::{Emitter, machine_type};
use crate::code::sites::{LexicalSite, Site};
use crate::code::{Code, CodeData, Pc};
use crate::interpreter::{self, Quick};
use crate::jit::runtime;
use crate::types::Sub;
use crate::vm::frame::{FIRST_REFERENCE, OUTER_OFFSET};
use pmc::{Class, Kind, Pmc};
use std::mem::offset_of;

/// Each class word that the instruction has seen, with the attribute's offset there.
pub fn attribute_offsets(pc: Pc) -> Vec<(usize, u16)> {
    let Some(Site::Attribute(offsets)) = pc.site() else { return Vec::new() };
    offsets.iter().map(|(word, offset)| (word, offset.0)).collect()
}

impl Emitter<'_> {
    /// The object, and the address and offset of its attribute.
    fn attribute(&mut self, operand: usize) -> (Value, Value, usize) {
        let (slot, offsets) = (self.operand_slot(operand), attribute_offsets(self.pc()));
        let known = offsets.iter().find(|entry| entry.0 == slot.class);
        if let Some(&(class_word, offset)) =
            known.or(offsets.first().filter(|_| offsets.len() == 1))
        {
            let object = self.expect_class(slot, class_word);
            return (object, object, offset.into());
        }
        let object = self.expect_object(slot);
        let (actual, found) = (self.load_word(object, 0), self.new_block());
        for (class_word, offset) in offsets {
            if let Some(class) = crate::code::class_of_word(class_word) {
                self.embed(class.pmc());
            }
            let (differs, next) = (self.differs(actual, class_word), self.new_block());
            let offset = self.int(offset.into());
            self.ins().brif(differs, next, &[], found, &[offset.into()]);
            self.block = Some(next);
        }
        self.fail();
        let unreached = self.int(0);
        self.jump(found, &[unreached]);
        self.block = Some(found);
        let offset = self.function.dfg.append_block_param(found, I64);
        (object, self.ins().iadd(object, offset), 0)
    }

    pub fn get_attribute(&mut self) {
        let (_, base, offset) = self.attribute(1);
        let value = self.load(machine_type(self.pc().kind(0)), base, offset);
        self.give(value);
    }

    pub fn set_attribute(&mut self) {
        let (object, base, offset) = self.attribute(0);
        let value = self.operand(2);
        self.store(value, base, offset);
        if matches!(self.pc().kind(2), Kind::Str | Kind::Pmc) && !self.operand_slot(0).young {
            self.write_barrier(object);
        }
    }

    /// A blank instance.
    pub fn new_object(&mut self, class: Class) -> Slot {
        self.embed(class.pmc());
        let (layout, class_word) = (class.layout(), self.word(class.word()));
        if !layout.is_plain() || self.vm.heap.free_run(layout.size()).is_none() {
            (self.allocates, self.state.has_allocated) = (true, true);
            return Slot::new_object(
                self.call_runtime(runtime::allocate as _, &[class_word]),
                class.word(),
            );
        }
        let mut words = vec![self.int(0); layout.size() / WORD];
        words[0] = class_word;
        Slot::new_object(self.allocate(&words), class.word())
    }

    /// What the instruction's constant name stands for now, which the code then relies on.
    fn looked_up(&mut self) -> Option<Pmc> {
        let (code, pc) = (self.code(), self.pc());
        let found = interpreter::look_up(self.vm, code, pc)?.non_null()?;
        self.assume(move |vm| interpreter::look_up(vm, code, pc) == Some(found));
        self.embed(found);
        Some(found)
    }

    /// Makes sure that `new` makes the class in the instruction's guard.
    pub fn expect_new_class(&mut self) -> Option<Class> {
        let class = interpreter::guarded_class(self.pc().guard.get())?;
        if matches!(self.pc().site(), Some(Site::Lookup(_))) {
            return (self.looked_up()? == class.pmc()).then_some(class);
        }
        let given = self.operand(1);
        let differs = self.differs(given, class.word());
        self.fail_if(differs);
        Some(class)
    }

    pub fn translate_lookup(&mut self, quick: Quick) -> bool {
        let result = match quick {
            Quick::New => self.expect_new_class().map(|class| self.new_object(class)),
            Quick::GetClass => self
                .looked_up()
                .map(|class| Slot { class: NOT_NULL, ..Slot::holding(self.embed(class)) }),
            Quick::GetGlobal => self.looked_up().map(|global| self.global_value(global)),
            _ => return self.looked_up().map(|global| self.set_global(global)).is_some(),
        };
        result.map(|slot| self.give_slot(slot)).is_some()
    }

    /// Leaves null to the handler.
    pub fn global_value(&mut self, global: Pmc) -> Slot {
        let global = self.word(global.raw() as usize);
        let value = Slot::value(self.load_word(global, WORD));
        self.expect_object(value);
        Slot { class: NOT_NULL, ..value }
    }

    fn set_global(&mut self, global: Pmc) {
        let slot = self.operand_slot(usize::from(self.pc().detail.get() & 3));
        let value = self.materialize(slot.content, I64);
        if !matches!(slot.content, Content::Box { .. }) {
            let is_namespace = self.call_runtime(runtime::is_namespace as _, &[value]);
            self.fail_if(is_namespace);
        }
        let global = self.word(global.raw() as usize);
        self.store(value, global, WORD);
        self.write_barrier(global);
    }

    /// The frame of the sub that the current one is nested in, or null.
    fn outer_frame(&mut self) -> Value {
        match (self.activation().sub, self.frame) {
            (None, Some(frame)) => self.load_word(frame, OUTER_OFFSET),
            (Some(sub), _) if self.code().is_scoped.get() => {
                let sub = self.materialize(sub, I64);
                self.load_word(sub, WORD + offset_of!(Sub, outer_frame))
            }
            _ => self.int(0),
        }
    }

    /// Follows the site's path. Gives the last frame on it, if there is any.
    fn follow_scopes(&mut self, site: &LexicalSite) -> Option<Value> {
        let mut scope = None;
        for &id in site.path.borrow().iter() {
            let outer = match scope {
                Some(scope) => self.load_word(scope, OUTER_OFFSET),
                None => self.outer_frame(),
            };
            self.expect_object(Slot::value(outer));
            let code = self.load_word(outer, FIRST_REFERENCE);
            let actual = self.load(I32, code, Code::DATA_OFFSET + offset_of!(CodeData, id));
            let differs = self.differs(actual, id as usize);
            self.fail_if(differs);
            scope = Some(outer);
        }
        scope
    }

    /// Makes sure that no lexical has the name that the site found none of.
    pub fn expect_no_lexical(&mut self, site: &LexicalSite) {
        let beyond = match self.follow_scopes(site) {
            Some(outermost) => self.load_word(outermost, OUTER_OFFSET),
            None => self.outer_frame(),
        };
        self.fail_if(beyond);
    }

    pub fn translate_lexical(&mut self, quick: Quick) -> bool {
        let pc = self.pc();
        let Some(Site::Lexical(site)) = pc.site() else { return false };
        let kind = pc.kind(usize::from(quick == Quick::StoreLexical));
        let Some(register) = site.found.get().flatten().filter(|register| register.kind == kind)
        else {
            return false;
        };
        match (quick, self.follow_scopes(site)) {
            (Quick::FindLexical, None) => {
                let slot = self.slot(register);
                self.give_slot(slot);
            }
            (Quick::FindLexical, Some(scope)) => {
                let value = self.load(machine_type(kind), scope, register.offset as usize);
                self.give(value);
            }
            (_, None) => {
                let slot = self.operand_slot(1);
                self.assign(register, slot);
            }
            (_, Some(scope)) => {
                let value = self.operand(1);
                self.store(value, scope, register.offset as usize);
                if matches!(kind, Kind::Str | Kind::Pmc) {
                    self.write_barrier(scope);
                }
            }
        }
        true
    }
}
