use super::{CallContext, LexPad};
use crate::Vm;
use crate::vm::Frame;
use pmc::prelude::*;

/// A LexPad that takes names which its sub does not declare. It needs `loadlib 'dynlexpad'`, and
/// a language gets it by mapping LexPad to it with `hll_map`.
#[pmc_type]
pub struct DynLexPad {
    base: LexPad,
    #[attribute(shared)]
    added: Boxed<Table<Str, Pmc>>,
}

#[pmc_impl]
impl DynLexPad {
    fn of(frame: Frame) -> Option<Ref<Self>> {
        frame.context().cast::<CallContext>()?.pad.get().cast()
    }

    /// The names that have been added to a frame's pad, with their values.
    pub fn added_to(frame: Frame) -> Rooted<(Str, Pmc)> {
        let Some(pad) = DynLexPad::of(frame) else { return Rooted::new() };
        pad.added.borrow().iter().map(|(&name, &value)| (name, value)).collect()
    }

    /// Gives a thawed frame a pad with these names. Like any thawed object, that runs no `init`.
    pub fn restore(vm: &Vm, frame: Frame, added: &[(Str, Pmc)]) -> Option<()> {
        let own = *vm.define_once::<Self>();
        let mapped = vm.mapped_class_in(frame.code.hll, *vm.class_of::<LexPad>());
        let is_suitable = mapped.linearization().contains(&own) && !mapped.layout().is_metaclass;
        let pad = if is_suitable { mapped } else { own }.allocate(vm);
        pad.cast::<LexPad>()?.frame.set(frame.capture());
        CallContext::of(vm, frame).pad.set(pad);
        let pad = pad.cast::<Self>()?;
        added.iter().for_each(|&(name, value)| pad.add(vm, name, value));
        Some(())
    }

    fn add(&self, vm: &Vm, name: Str, value: Pmc) {
        self.added.borrow_mut().insert(name, value);
        // The name may hide one that a site has found in an outer scope, or as a global.
        if !vm.has_added_lexicals.replace(true) {
            vm.invalidate_caches();
            vm.invalidate_guards();
        }
    }

    /// The pad of the first of `frames` that has `name`, if it has it by addition.
    #[inline]
    pub fn holding(vm: &Vm, frames: impl Iterator<Item = Frame>, name: Str) -> Option<Pmc> {
        if !vm.has_added_lexicals.get() {
            return None;
        }
        frames
            .take_while(|frame| frame.code.lexical(vm, name).is_none())
            .filter_map(DynLexPad::of)
            .find(|pad| pad.added.borrow().get(&name).is_some())
            .map(Ref::pmc)
    }

    /// Where `store_lex` puts a name that no scope has: the outermost scope's pad, if it is one.
    pub fn for_new_names(vm: &Vm) -> Res<Option<Pmc>> {
        let Some(outermost) = vm.frame().scopes().last() else { return Ok(None) };
        Ok(vm.position_of(outermost).lex_pad(vm)?.cast::<Self>().map(Ref::pmc))
    }

    #[vtable]
    fn init(_: Pmc, rt: &Runtime) -> Res<()> {
        Err(rt.error(ErrorKind::InvalidOperation, "don't create me like this"))
    }

    #[vtable]
    fn elements(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        let declared = LexPad::elements(this.pmc().expect(vm)?, vm);
        Ok(declared + this.added.borrow().len() as i64)
    }

    #[vtable]
    fn exists_keyed(this: Ref<Self>, vm: &Vm, key: Value) -> Res<bool> {
        let (name, declared) = LexPad::find(this.pmc().expect(vm)?, vm, key)?;
        Ok(declared.is_some() || this.added.borrow().get(&name).is_some())
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        let found = match LexPad::find(this.pmc().expect(vm)?, vm, key)? {
            (_, Some((frame, register))) => Some(frame.get(register)),
            (name, None) => this.added.borrow().get(&name).copied().map(Value::Pmc),
        };
        found.map_or(Ok(want.zero()), |value| value.convert(vm, want))
    }

    #[vtable]
    fn set_keyed(this: Ref<Self>, vm: &Vm, key: Value, value: Value) -> Res<()> {
        let (name, declared) = LexPad::find(this.pmc().expect(vm)?, vm, key)?;
        if let Some((frame, register)) = declared {
            return frame.store_lexical(vm, register, value);
        }
        let value = value.to_pmc(vm)?;
        this.add(vm, name, value);
        Ok(())
    }

    /// Goes through the lexicals as they are now.
    #[vtable]
    fn get_iter(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        let snapshot = LexPad::snapshot(this.pmc().expect(vm)?, vm)?;
        for (&name, &value) in this.added.borrow().iter() {
            snapshot.insert(vm, name, value);
        }
        snapshot.pmc().get_iter(vm)
    }
}
