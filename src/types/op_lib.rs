use super::opcode::Opcode;
use crate::Vm;
use pir::OpCatalog;
use pmc::Chars;
use pmc::prelude::*;
use pmc::types::{FixedArray, Key};
use std::borrow::Cow;

/// One of Parrot's libraries of ops, made from its name, such as `core_ops`. A full name such as
/// `add_i_i_ic`, or a number, is the key of an Opcode. Read as an int, a name gives a number or -1.
#[pmc_type]
pub struct OpLib {
    #[attribute(read_only)]
    name: Field<Str>,
}

/// With no copy for ASCII, which every name that is found is.
fn text_of(name: &Str) -> Cow<'_, str> {
    match name.chars() {
        Chars::Narrow(bytes) if bytes.is_ascii() => {
            str::from_utf8(bytes).unwrap_or_default().into()
        }
        _ => name.to_string().into(),
    }
}

/// The ops of the library of this name.
pub(super) fn catalog(vm: &Vm, name: Str) -> Res<&'static OpCatalog> {
    OpCatalog::named(&text_of(&name)).ok_or_else(|| {
        vm.error(ErrorKind::LibraryNotLoaded, format!("Could not find oplib `{name}'"))
    })
}

#[pmc_impl]
impl OpLib {
    #[vtable]
    fn init(_: Pmc, vm: &Vm) -> Res<()> {
        Err(vm.error(ErrorKind::InvalidOperation, "OpLib must be initialized with an oplib name"))
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, vm: &Vm, name: Pmc) -> Res<()> {
        let name = name.get_string(vm)?;
        this.name.set(name);
        catalog(vm, name).map(drop)
    }

    #[vtable]
    #[vtable(name = "get_integer")]
    fn elements(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        Ok(catalog(vm, this.name.get())?.full_names().len() as i64)
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        let library = this.name.get();
        let ops = catalog(vm, library)?;
        let number = match Key::split(key).0 {
            Value::Int(number) if want != Kind::Int => {
                let message = || format!("OpLib `{library}': Opcode index {number} out of bounds");
                Some(number as usize)
                    .filter(|&number| number < ops.full_names().len())
                    .ok_or_else(|| vm.error(ErrorKind::OutOfBounds, message()))?
            }
            name => {
                let name = name.to_str(vm)?;
                let found = ops.number(&text_of(&name));
                if want == Kind::Int {
                    return Ok(Value::Int(found.map_or(-1, |number| number as i64)));
                }
                let message = || format!("Opcode: Opcode {name} not found");
                found.ok_or_else(|| vm.error(ErrorKind::OutOfBounds, message()))?
            }
        };
        Value::Pmc(Opcode::of(vm, library, number)).convert(vm, want)
    }

    /// An array of the Opcodes that PIR gives a name, such as `add`. Null if there are none.
    #[method]
    fn op_family(this: Ref<Self>, vm: &Vm, name: Str) -> Res<Pmc> {
        let library = this.name.get();
        let numbers = catalog(vm, library)?.family(&text_of(&name)).iter();
        let ops: Rooted<Pmc> = numbers.map(|&number| Opcode::of(vm, library, number)).collect();
        if ops.is_empty() { Ok(Pmc::NULL) } else { vm.new_array(&ops).map(Ref::pmc) }
    }

    /// The major and the minor version of the bytecode format that its numbers belong to.
    #[method]
    fn version(_: Pmc, vm: &Vm) -> Res<Ref<FixedArray<i64>>> {
        let version = vm.create::<FixedArray<i64>>();
        version.items.extend(vm, &OpCatalog::VERSION).map(|()| version)
    }
}
