//! A C function, and the passing of its arguments and results.

use super::data_type::DataType;
use super::memory::{Span, c_string};
use super::pointers::{is_pointer, refuse_freezing};
use super::signature::Signature;
use super::structs::UnManagedStruct;
use super::{State, abi, invalid};
use crate::Vm;
use crate::vm::Capability;
use pmc::prelude::*;
use pmc::types::Key;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Prototype(Option<Rc<Signature>>);

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Prototype {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Prototype {
        self.clone()
    }
}

/// A C function. `dlfunc` makes one, and `function[signature] = pointer` sets one up.
#[pmc_type(name = "NCI", provides = "invokable")]
pub struct Nci {
    #[attribute(private, transient)]
    address: Cell<i64>,
    /// Its signature as a direct call checks it, or zero if it cannot have one.
    #[attribute(private, transient)]
    code: Cell<i64>,
    #[attribute(transient)]
    prototype: Boxed<Prototype>,
    #[attribute(private)]
    name: Field<Str>,
}

#[pmc_impl]
impl Nci {
    pub const ADDRESS_OFFSET: usize = std::mem::offset_of!(Nci, address);
    pub const CODE_OFFSET: usize = std::mem::offset_of!(Nci, code);

    #[allow(clippy::new_ret_no_self)]
    pub(super) fn new(vm: &Vm, address: usize, signature: Signature, name: Str) -> Pmc {
        State::of(vm);
        let function = vm.create::<Nci>();
        function.set_up(address, signature);
        function.name.set(name);
        function.pmc()
    }

    fn set_up(&self, address: usize, signature: Signature) {
        self.address.set(address as i64);
        self.code.set(if address == 0 { 0 } else { super::direct::code_of(&signature) });
        self.prototype.borrow_mut().0 = Some(Rc::new(signature));
    }

    pub fn address(&self) -> usize {
        self.address.get() as usize
    }

    pub(super) fn direct_signature(&self) -> Option<(i64, Rc<Signature>)> {
        Some(self.code.get()).filter(|&code| code != 0).zip(self.prototype.borrow().0.clone())
    }

    pub(super) fn arity(&self) -> Option<usize> {
        Some(self.prototype.borrow().0.as_ref()?.parameters.len())
    }

    #[vtable]
    fn invoke(this: Ref<Self>, vm: &Vm, args: Args) -> Res<Values> {
        let signature = this.prototype.borrow().0.clone().filter(|_| this.address() != 0);
        let signature = signature.ok_or_else(|| invalid(vm, "attempt to call NULL function"))?;
        let (passed, expected) = (args.positional.len(), signature.parameters.len());
        if passed != expected {
            let excess = if passed < expected { "few" } else { "many" };
            return Err(vm.arity_error(excess, passed, expected));
        }
        pmc::Unpacker::new(Args { positional: &[], ..args }).finish(vm)?;
        let results = call(vm, this.address(), &signature, args.positional)?;
        super::run_queued_callbacks(vm).map(|()| results)
    }

    #[vtable]
    fn set_keyed(this: Pmc, vm: &Vm, signature: Value, pointer: Value) -> Res<()> {
        vm.require(Capability::NativeCalls)?;
        let signature = match Key::split(signature) {
            (letters @ Value::Str(_), _) => Signature::parse(vm, letters)?,
            _ => Signature::parse(vm, Key::wrap(vm, signature).into())?,
        };
        let target = Span::of(vm, pointer)?;
        if !target.owner.is_null() {
            return Err(invalid(vm, "The pointer leads to data, and not to a function"));
        }
        this.expect::<Nci>(vm)?.set_up(target.address, signature);
        Ok(())
    }

    #[vtable(restartable)]
    #[vtable(name = "defined", restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.address() != 0
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.address.get()
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.name.get()
    }

    #[vtable]
    fn freeze(this: Pmc, rt: &Runtime, _: Pmc) -> Res<()> {
        refuse_freezing(rt, this)
    }

    /// How many arguments it takes.
    #[method(name = "arity")]
    fn count_parameters(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        let undefined = || invalid(vm, "You cannot get the arity of an undefined NCI");
        Ok(this.arity().ok_or_else(undefined)? as i64)
    }

    /// Null, since no C function is a multi.
    #[method]
    fn get_multisig(_: Pmc, _: &Runtime) -> Pmc {
        Pmc::NULL
    }
}

/// On Parrot the null PMC is an object like any other, so C never sees a null handle for it.
static NULL_PMC: u8 = 0;

/// What C is given for a string or a PMC.
pub fn handle_of(value: Value) -> u64 {
    if value.is_null() { (&raw const NULL_PMC).addr() as u64 } else { value.to_bits() }
}

/// What the arguments of one call point to.
#[derive(Default)]
struct Temporaries {
    strings: SmallVec<[Vec<u8>; 2]>,
    objects: Rooted<Value, 4>,
}

impl Temporaries {
    #[inline]
    fn encode(&mut self, vm: &Vm, ty: DataType, value: Value) -> Res<u64> {
        if ty.is_number() { ty.encode(vm, value) } else { self.encode_pointer(vm, ty, value) }
    }

    fn encode_pointer(&mut self, vm: &Vm, ty: DataType, value: Value) -> Res<u64> {
        match ty {
            DataType::IntPointer(bits) => DataType::Signed(bits).encode(vm, value),
            DataType::Handle(kind) => {
                let value = value.convert(vm, kind)?;
                self.objects.push(value);
                Ok(handle_of(value))
            }
            DataType::CString if !is_pointer(value) => {
                let text = value.to_str(vm)?;
                if text.is_null() {
                    return Ok(0);
                }
                let mut bytes = c_string(text);
                let address = bytes.as_mut_ptr().expose_provenance();
                self.strings.push(bytes);
                Ok(address as u64)
            }
            _ => {
                let target = Span::of(vm, value)?;
                self.objects.push(target.owner.into());
                Ok(target.address as u64)
            }
        }
    }
}

/// The value that a word from C stands for. A handle must be among `known`, or be user data.
#[inline]
pub fn decode(vm: &Vm, ty: DataType, word: u64, known: &[Value]) -> Res<Value> {
    match ty {
        _ if ty.is_number() => Ok(ty.decode(word)),
        DataType::CString => Ok(Span::foreign(word as usize).text(vm)?.into()),
        DataType::Handle(kind) if word == 0 || word == handle_of(Value::NULL) => Ok(kind.zero()),
        DataType::Handle(kind) => {
            let passed = known.iter().copied().find(|it| it.kind() == kind && it.to_bits() == word);
            let unknown = || invalid(vm, format!("C gave a {} that it was not lent", ty.name()));
            let user_data = || State::of(vm).callbacks.user_data(word).map(Value::from);
            passed.or_else(user_data).ok_or_else(unknown)
        }
        _ => Ok(UnManagedStruct::from_c(vm, word as usize).into()),
    }
}

fn call(vm: &Vm, address: usize, signature: &Signature, arguments: &[Value]) -> Res<Values> {
    let (mut words, mut temporaries) = (abi::BLANK, Temporaries::default());
    // What references point to. It is never resized once it has been made.
    let mut cells = SmallVec::<[Cell<u64>; 4]>::new();
    for (index, (parameter, &value)) in signature.parameters.iter().zip(arguments).enumerate() {
        let is_int_pointer = matches!(parameter.ty, DataType::IntPointer(_));
        words[parameter.place] = match value {
            _ if is_int_pointer && value.is_null() => 0,
            _ if is_int_pointer || parameter.is_reference => {
                cells.resize(arguments.len(), Cell::new(0));
                if !value.is_null() {
                    cells[index].set(temporaries.encode(vm, parameter.ty, value)?);
                }
                cells[index].as_ptr().expose_provenance() as u64
            }
            _ => temporaries.encode(vm, parameter.ty, value)?,
        };
    }
    // C may print too.
    vm.io.flush_output(vm)?;
    let word = abi::call(vm, address, &words, signature)?;
    let is_simple = State::of(vm).callbacks.is_empty() && !vm.io.has_waiting_output();
    vm.may_call_c_directly.set(is_simple && vm.capabilities.allows(Capability::NativeCalls));

    let mut results = Values::new();
    if signature.result != DataType::Void {
        results.push(decode(vm, signature.result, word, &temporaries.objects)?);
    }
    for ((parameter, &argument), cell) in signature.parameters.iter().zip(arguments).zip(&cells) {
        match (parameter.ty, argument) {
            (DataType::IntPointer(bits), Value::Pmc(integer)) if !integer.is_null() => {
                let number = DataType::Signed(bits).decode(cell.get()).to_int(vm)?;
                integer.set_integer_native(vm, number)?;
            }
            (ty, _) if parameter.is_reference => {
                results.push(decode(vm, ty, cell.get(), &temporaries.objects)?);
            }
            _ => {}
        }
    }
    Ok(results)
}
