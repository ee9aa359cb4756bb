use super::CallContext;
use crate::Vm;
use crate::code::{Code, Register};
use crate::vm::Frame;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;
use pmc::types::{Hash, Key};

/// The lexicals of one call of a sub, by name. It reads and writes the frame's own registers.
#[pmc_type(provides = "hash")]
pub struct LexPad {
    #[attribute(name = "ctx")]
    pub(super) frame: Field<FrameRef>,
    #[attribute(shared)]
    lexinfo: Field<Pmc>,
}

#[pmc_impl]
impl LexPad {
    /// A language may have mapped LexPad to a subclass, such as DynLexPad.
    pub fn of(vm: &Vm, frame: Frame) -> Res<Pmc> {
        let core = vm.class_of::<LexPad>();
        let mapped = vm.mapped_class_in(frame.code.hll, *core);
        let captured = frame.capture();
        let is_subclass = mapped != *core && mapped.linearization().contains(&core);
        let pad = if is_subclass && !mapped.layout().is_metaclass {
            // `new` would take the LexInfo, which is a Hash, for the values of attributes.
            vm.become_irrevocable()?;
            let pad = mapped.allocate(vm);
            pad.init_pmc(vm, LexInfo::of(vm, frame.code))?;
            pad.expect(vm)?
        } else {
            core.create(vm)
        };
        pad.frame.set(captured);
        Ok(pad.pmc())
    }

    /// The nearest pad in scope that has `name` and that a program has copied a hash over.
    #[inline]
    pub fn replaced_with(vm: &Vm, name: Str) -> Res<Option<Pmc>> {
        for context in vm.frame().scopes().filter_map(|frame| frame.context().cast::<CallContext>())
        {
            let pad = context.pad.get();
            if !pad.is_null() && !pad.is::<LexPad>() && pad.exists_keyed(vm, name.into())? {
                return Ok(Some(pad));
            }
        }
        Ok(None)
    }

    pub(super) fn find(
        this: Ref<Self>,
        vm: &Vm,
        key: Value,
    ) -> Res<(Str, Option<(Frame, Register)>)> {
        let name = Key::split(key).0.to_str(vm)?;
        Ok((
            name,
            this.frame.get().0.and_then(|frame| Some((frame, frame.code.lexical(vm, name)?))),
        ))
    }

    #[vtable]
    fn init(_: Pmc, rt: &Runtime) -> Res<()> {
        Err(rt.error(
            ErrorKind::InvalidOperation,
            "Cannot create a LexPad PMC without an initializer",
        ))
    }

    #[vtable(restartable)]
    fn init_pmc(this: Ref<Self>, _: &Runtime, info: Pmc) {
        this.lexinfo.set(info);
    }

    #[vtable]
    pub(super) fn elements(this: Ref<Self>, vm: &Vm) -> i64 {
        this.frame.get().0.map_or(0, |frame| frame.code.body(vm).lexicals.len() as i64)
    }

    #[vtable]
    fn exists_keyed(this: Ref<Self>, vm: &Vm, key: Value) -> Res<bool> {
        Ok(Self::find(this, vm, key)?.1.is_some())
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        let found = Self::find(this, vm, key)?.1;
        found.map_or(Ok(want.zero()), |(frame, register)| frame.get(register).convert(vm, want))
    }

    #[vtable]
    fn set_keyed(this: Ref<Self>, vm: &Vm, key: Value, value: Value) -> Res<()> {
        match Self::find(this, vm, key)? {
            (_, Some((frame, register))) => frame.store_lexical(vm, register, value),
            (name, None) => {
                Err(vm.error(ErrorKind::LexNotFound, format!("Lexical '{name}' not found")))
            }
        }
    }

    /// Goes through the lexicals as they are now.
    #[vtable]
    fn get_iter(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        Self::snapshot(this, vm)?.pmc().get_iter(vm)
    }

    pub(super) fn snapshot(this: Ref<Self>, vm: &Vm) -> Res<Ref<Hash>> {
        let snapshot = vm.new_hash();
        if let Some(frame) = this.frame.get().0 {
            for (&name, &register) in frame.code.body(vm).lexicals.iter() {
                let value = frame.get(register).to_pmc(vm)?;
                snapshot.insert(vm, name, value);
            }
        }
        Ok(snapshot)
    }

    /// The LexInfo of its sub.
    #[method]
    fn get_lexinfo(this: Ref<Self>, vm: &Vm) -> Pmc {
        this.frame.get().0.map_or(this.lexinfo.get(), |frame| LexInfo::of(vm, frame.code))
    }

    /// 0, 1, 2 or 3 for an int, float, string or PMC lexical, and -1 if there is none.
    #[method]
    fn register_type(this: Ref<Self>, vm: &Vm, name: Value) -> Res<i64> {
        Ok(Self::find(this, vm, name)?.1.map_or(-1, |(_, register)| register.kind as i64))
    }
}

/// The names of a sub's lexicals. Each value is four times the register's number, plus its type.
#[pmc_type(provides = "hash")]
pub struct LexInfo {
    base: Hash,
}

#[pmc_impl]
impl LexInfo {
    /// Null for a sub with neither lexicals nor `:lex`.
    pub fn of(vm: &Vm, code: Code) -> Pmc {
        let source = code.source();
        if source.lexicals.is_empty() && !source.flags.lex {
            return Pmc::NULL;
        }
        let info = vm.create::<LexInfo>();
        for pir::Lexical { name, register } in &source.lexicals {
            let number = i64::from(register.index) << 2 | register.kind as i64;
            info.insert(vm, code.unit().string(vm, *name), vm.new_integer(number));
        }
        info.pmc()
    }

    /// As on Parrot, the sub is ignored.
    #[vtable(restartable)]
    fn init_pmc(_: Pmc, _: &Runtime, _sub: Pmc) {}

    #[vtable(restartable)]
    fn inspect_str(this: Ref<Self>, rt: &Runtime, what: Str) -> Res<Pmc> {
        if what != "symbols" {
            return Err(rt.error(
                ErrorKind::InvalidOperation,
                format!("Unknown introspection value '{what}'"),
            ));
        }
        rt.new_array(&this.entries().iter().map(|&(name, _)| name).collect::<Rooted<Str>>())
            .map(Ref::pmc)
    }

    /// Adds a name to this list. The sub itself does not change.
    #[method]
    fn declare_lex_preg(this: Pmc, rt: &Runtime, name: Str, register: i64) -> Res<()> {
        this.set_keyed(rt, name.into(), register.into())
    }
}
