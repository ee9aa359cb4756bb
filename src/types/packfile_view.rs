use crate::Vm;
use crate::code::Unit;
use crate::vm::Capability;
use crate::vm::io::system_calls::to_os_string;
use pir::{Program, Source};
use pmc::prelude::*;
use pmc::types::FixedArray;
use pmc::{Chars, Encoding};
use std::rc::Rc;

/// A compiled file that has been loaded.
#[pmc_type]
pub struct PackfileView {
    #[attribute(name = "pf", private, shared)]
    unit: Field<Pmc>,
    pub path: Field<Str>,
}

#[pmc_impl]
impl PackfileView {
    pub fn of(vm: &Vm, unit: Ref<Unit>, path: Str) -> Ref<PackfileView> {
        let view = vm.create::<PackfileView>();
        view.unit.set(unit.pmc());
        view.path.set(path);
        view
    }

    pub fn unit(&self) -> Option<Ref<Unit>> {
        self.unit.get().cast()
    }

    fn program(&self) -> Option<Rc<Program>> {
        self.unit()?.program()
    }

    fn loaded(&self, rt: &Runtime) -> Res<Ref<Unit>> {
        self.unit()
            .ok_or_else(|| rt.error(ErrorKind::UnexpectedNull, "PackfileView is not initialized"))
    }

    fn bytecode(this: Ref<Self>, vm: &Vm) -> Res<Vec<u8>> {
        this.unit().map_or(Ok(Vec::new()), |unit| Ok(unit.program_to_save(vm)?.to_bytes()))
    }

    fn tags(&self, rt: &Runtime) -> Res<Rooted<Str>> {
        let (unit, program) = (self.loaded(rt)?, self.program().unwrap_or_default());
        let ids: std::collections::BTreeSet<_> =
            program.entry_points().flat_map(|(_, sub)| &sub.tags).map(|id| id.0).collect();
        Ok(ids.into_iter().map(|id| unit.string(rt, pir::StringId(id))).collect())
    }

    fn fill(this: Ref<Self>, vm: &Vm, program: impl FnOnce() -> Res<Program>) -> Res<()> {
        if this.unit().is_some() {
            return Err(vm.error(
                ErrorKind::InvalidOperation,
                "Cannot overwrite existing pointer in PackfileView",
            ));
        }
        let unit = vm.install(program()?)?;
        this.unit.set(unit.pmc());
        Ok(())
    }

    #[vtable]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.unit().is_some()
    }

    #[vtable]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        if this.path.get().is_null() { rt.empty_str() } else { this.path.get() }
    }

    #[vtable]
    fn set_string_native(this: Ref<Self>, _: &Runtime, path: Str) {
        this.path.set(path);
    }

    /// A string constant if a string is wanted, and otherwise a sub.
    #[vtable]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, index: Value, want: Kind) -> Res<Value> {
        let (index, unit) = (index.to_int(rt)? as usize, this.loaded(rt)?);
        let strings = unit.program().map_or(0, |program| program.strings.len());
        let found = match want {
            Kind::Str => {
                (index < strings).then(|| unit.string(rt, pir::StringId(index as u32)).into())
            }
            _ => unit.subs.get(index).map(Value::Pmc),
        };
        found
            .ok_or_else(|| rt.error(ErrorKind::OutOfBounds, "index out of bounds"))?
            .convert(rt, want)
    }

    /// How many PMC, float and string constants its keys reach.
    #[method]
    fn constant_counts(this: Ref<Self>, rt: &Runtime) -> Res<Ref<FixedArray<i64>>> {
        let program = this.loaded(rt)?.program().unwrap_or_default();
        let counts = rt.create::<FixedArray<i64>>();
        counts.items.extend(rt, &[program.subs.len() as i64, 0, program.strings.len() as i64])?;
        Ok(counts)
    }

    /// The sub marked `:main`, or else the first.
    #[method]
    fn main_sub(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.unit().map_or(Pmc::NULL, |unit| unit.main_sub())
    }

    /// Its first sub.
    #[method]
    fn first_sub_in_const_table(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Ok(this.loaded(rt)?.subs.get(0).unwrap_or_default())
    }

    /// An array of its subs.
    #[method]
    fn all_subs(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        rt.new_array(&this.loaded(rt)?.subs.to_vec()).map(Ref::pmc)
    }

    /// An array of the subs with this tag. `:load` and `:init` are tags too.
    #[method]
    fn subs_by_tag(this: Ref<Self>, rt: &Runtime, tag: Str) -> Res<Pmc> {
        rt.new_array(&this.loaded(rt)?.subs_tagged(&tag.to_string())).map(Ref::pmc)
    }

    /// The first sub with this tag, or null.
    #[method]
    fn single_sub_by_tag(this: Ref<Self>, rt: &Runtime, tag: Str) -> Res<Pmc> {
        Ok(this.loaded(rt)?.subs_tagged(&tag.to_string()).first().copied().unwrap_or_default())
    }

    /// An array of the tags in use.
    #[method]
    fn all_tags(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        rt.new_array(&this.tags(rt)?).map(Ref::pmc)
    }

    /// A Hash from each tag to an array of its subs.
    #[method]
    fn all_tagged_pmcs(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        let hash = rt.new_hash();
        for tag in this.tags(rt)? {
            hash.insert(rt, tag, Self::subs_by_tag(this, rt, tag)?);
        }
        Ok(hash.pmc())
    }

    /// Notes that the subs with this tag have been run.
    #[method]
    fn mark_initialized(this: Ref<Self>, rt: &Runtime, tag: Str) -> Res<()> {
        if !Self::is_initialized(this, rt, tag) {
            this.loaded(rt)?.initialized.borrow_mut().push(tag);
        }
        Ok(())
    }

    /// Whether the subs with this tag have been run.
    #[method]
    fn is_initialized(this: Ref<Self>, _: &Runtime, tag: Str) -> bool {
        this.unit().is_some_and(|unit| unit.initialized.borrow().contains(&tag))
    }

    /// Its bytecode, as a binary string.
    #[method]
    fn serialize(this: Ref<Self>, vm: &Vm) -> Res<Str> {
        Ok(vm.str_from_chars(Chars::Narrow(&Self::bytecode(this, vm)?), Encoding::Binary))
    }

    /// The length of its bytecode.
    #[method]
    fn serialized_size(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        Ok(Self::bytecode(this, vm)?.len() as i64)
    }

    /// Loads the bytecode in a string into an empty view.
    #[method]
    fn deserialize(this: Ref<Self>, vm: &Vm, bytecode: Str) -> Res<()> {
        let bytes: Vec<u8> = bytecode.chars().iter().map(|code| code as u8).collect();
        if !pir::is_bytecode(&bytes) {
            return Err(vm.error(ErrorKind::MalformedPackfile, "The string does not hold bytecode"));
        }
        Self::fill(this, vm, || vm.program_in(Source::new(crate::loader::NO_FILE, bytes))?)
    }

    /// Loads a file into an empty view.
    #[method]
    fn read_from_file(this: Ref<Self>, vm: &Vm, path: Str) -> Res<()> {
        vm.require(Capability::Files)?;
        Self::fill(this, vm, || vm.read_program(to_os_string(path).as_ref()))?;
        this.path.set(path);
        Ok(())
    }

    /// Writes its bytecode to a file.
    #[method]
    fn write_to_file(this: Ref<Self>, vm: &Vm, path: Str) -> Res<()> {
        vm.require(Capability::Files)?;
        this.loaded(vm)?;
        crate::os::save::write(to_os_string(path).as_ref(), &Self::bytecode(this, vm)?)
            .map_err(|message| vm.error(ErrorKind::PioError, message))
    }

    /// The version of Parrot whose code it runs as.
    #[method]
    fn get_version(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        this.loaded(rt).map(|_| rt.intern("8.2.0"))
    }
}
