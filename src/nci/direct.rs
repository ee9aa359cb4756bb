//! What the fast path of a call needs to know of a C function.
//!
//! A *direct* call has no frame for a callback to run in, and flushes no output. So it is made only
//! while `Vm::may_call_c_directly` is set, which a general call does when it has found neither need.

use super::data_type::DataType;
use super::pointers::Ptr;
use super::signature::Signature;
use super::{Nci, State, abi};
use crate::Vm;
use pmc::prelude::*;
use pmc::types::ByteBuffer;
use std::rc::Rc;

pub const MAX_ARGUMENTS: usize = 8;

/// The types that a direct call can pass, by their codes.
const TYPES: [DataType; 12] = {
    use DataType::*;
    [
        Void,
        Signed(8),
        Signed(16),
        Signed(32),
        Signed(64),
        Unsigned(8),
        Unsigned(16),
        Unsigned(32),
        Unsigned(64),
        Float,
        Double,
        Pointer,
    ]
};

/// A number that only equal signatures share, or zero if a direct call cannot have this one.
pub(super) fn code_of(signature: &Signature) -> i64 {
    let parameters = &signature.parameters;
    let ints = parameters.iter().filter(|it| !it.ty.is_float()).count();
    let most_ints = abi::RELAYED_INTS + usize::from(ints == parameters.len());
    if ints > most_ints
        || parameters.len() > MAX_ARGUMENTS
        || parameters.iter().any(|it| it.is_reference)
    {
        return 0;
    }
    let mut types = parameters.iter().map(|it| it.ty).chain([signature.result]);
    let append = |code: i64, ty| Some(code << 4 | TYPES.iter().position(|&it| it == ty)? as i64);
    types.try_fold(1, append).unwrap_or(0)
}

/// How an argument's register gives what C wants.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Register,
    IntAsFloat,
    /// A plain Integer or Float.
    Boxed(Kind),
    BoxedIntAsFloat,
    Null,
    /// The word at `offset` in an object of this class.
    Field {
        class_word: usize,
        offset: usize,
    },
}

impl Source {
    fn of(vm: &Vm, ty: DataType, argument: Value) -> Option<Source> {
        let object = match (argument, ty.is_float()) {
            (Value::Int(_), false) | (Value::Num(_), true) => return Some(Source::Register),
            (Value::Int(_), true) => return Some(Source::IntAsFloat),
            (Value::Pmc(object), _) => object,
            _ => return None,
        };
        let Some(class) = object.class() else {
            return if ty == DataType::Pointer { Some(Source::Null) } else { None };
        };
        // A core class is never freed, so its word stays its own.
        let class_word = Some(class.word())
            .filter(|&word| word == object.class_word() && class.native().is_some())?;
        if ty == DataType::Pointer {
            let offset = match object {
                _ if object.is::<Ptr>() => Ptr::ADDRESS_OFFSET,
                _ if object.is::<ByteBuffer>() => List::<u8>::FIRST_OFFSET,
                _ => return None,
            };
            return Some(Source::Field { class_word, offset: size_of::<usize>() + offset });
        }
        let entry = if ty.is_float() { pmc::Entry::get_number } else { pmc::Entry::get_integer };
        let is_box_of = |kind| vm.box_class(kind) == Some(class);
        match ty.is_float() {
            _ if class.find_override(pmc::Override::of(entry)).is_some() => None,
            true if is_box_of(Kind::Num) => Some(Source::Boxed(Kind::Num)),
            true if is_box_of(Kind::Int) => Some(Source::BoxedIntAsFloat),
            false if is_box_of(Kind::Int) => Some(Source::Boxed(Kind::Int)),
            _ => None,
        }
    }
}

/// How one call passes its arguments.
#[derive(PartialEq)]
pub struct Plan {
    /// What [`code_of`] gives.
    pub code: i64,
    pub(super) signature: Signature,
    pub sources: Vec<Source>,
}

impl Plan {
    /// The number of the plan for a call with these arguments, if it can be direct.
    pub fn find(vm: &Vm, function: Ref<Nci>, arguments: &[Value]) -> Option<u16> {
        let (code, signature) = function.direct_signature()?;
        if arguments.len() != signature.parameters.len() {
            return None;
        }
        let sources = signature
            .parameters
            .iter()
            .zip(arguments)
            .map(|(it, &value)| Source::of(vm, it.ty, value));
        let plan = Plan {
            code,
            sources: sources.collect::<Option<_>>()?,
            signature: (*signature).clone(),
        };
        let mut plans = State::of(vm).plans.borrow_mut();
        let number = plans.iter().position(|known| **known == plan).unwrap_or(plans.len());
        let numbered = u16::try_from(number).ok()?;
        if number == plans.len() {
            plans.push(Rc::new(plan));
        }
        Some(numbered)
    }

    #[inline]
    pub fn numbered(vm: &Vm, number: u16) -> Rc<Plan> {
        State::of(vm).plans.borrow()[usize::from(number)].clone()
    }

    pub fn result(&self) -> DataType {
        self.signature.result
    }

    pub fn parameters(&self) -> impl Iterator<Item = DataType> {
        self.signature.parameters.iter().map(|parameter| parameter.ty)
    }

    /// Makes the call for the interpreter. The arguments and the result are the bits of registers.
    #[inline]
    pub fn call(&self, address: usize, arguments: &[usize]) -> usize {
        let mut words = [0; abi::REGISTER_WORDS];
        for (parameter, &bits) in self.signature.parameters.iter().zip(arguments) {
            words[parameter.place] = parameter.ty.narrow(bits as u64);
        }
        let word = abi::call_directly(address, &words, self.result().is_float());
        self.result().decode(word).to_bits() as usize
    }
}

/// What a pointer from a direct call becomes.
pub extern "C" fn wrap_pointer(vm: &Vm, address: usize, _: usize, _: usize) -> usize {
    super::UnManagedStruct::from_c(vm, address).raw() as usize
}
