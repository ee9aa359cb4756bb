//! The native call interface: shared objects, calls into C and back, and C's memory.
//!
//! A program names the types of C's functions and memory itself, and nothing can check them. So
//! all that loads code, calls it or follows an address first requires
//! [`Capability::NativeCalls`](crate::vm::Capability::NativeCalls), and the `unsafe` in `abi` and
//! `memory` rests on that.

#[allow(unsafe_code)]
mod abi;
mod callback;
mod data_type;
pub mod direct;
mod function;
mod library;
#[allow(unsafe_code)]
mod memory;
mod parrot_api;
mod pointers;
mod signature;
mod struct_view;
mod structs;

pub use abi::{RELAYED_INTS, relay};
pub use callback::{new_callback, run_queued_callbacks};
pub use data_type::DataType;
pub use function::Nci;
pub use library::{find_function, find_variable, has_library, load_library, require_library};
pub use pointers::address_in;

use crate::Vm;
use crate::os::c_library::SharedObject;
use pmc::prelude::*;
use pmc::{Behaviour, ClassOf, DeferredType};
use pointers::{Pointer, Ptr, PtrBuf, PtrObj};
use std::cell::RefCell;
use structs::{ManagedStruct, UnManagedStruct};

macro_rules! types {
    ($($type:ty),*) => {
        pub static TYPES: &[DeferredType] =
            &[
            DeferredType::of::<library::Missing>(),
            $(DeferredType::of::<$type>().defined_by(define::<$type>)),*
        ];

        fn define_all(rt: &Runtime) {
            $(rt.define_once::<$type>();)*
        }
    };
}

// A parent comes before its children.
types!(
    Ptr,
    PtrBuf,
    PtrObj,
    Pointer,
    UnManagedStruct,
    ManagedStruct,
    struct_view::StructView,
    Nci,
    callback::Callback
);

fn define<T: Behaviour>(rt: &Runtime) -> Class {
    define_all(rt);
    *rt.define_once::<T>()
}

/// What a machine keeps from its first use of this folder.
struct State {
    /// The class of the pointers that C gives.
    unmanaged: ClassOf<UnManagedStruct>,
    /// Keeps alive what has been stored in memory that is C's own.
    foreign_memory: Ref<memory::Memory>,
    /// A ParrotLibrary holds a position in this.
    libraries: RefCell<Vec<SharedObject>>,
    callbacks: callback::Callbacks,
    plans: RefCell<Vec<std::rc::Rc<direct::Plan>>>,
}

impl State {
    #[inline]
    fn of(vm: &Vm) -> &State {
        let state = vm.native_calls.get_or_init(|| Box::new(State::new(vm)));
        state.downcast_ref().expect("only this folder fills it")
    }

    #[cold]
    fn new(vm: &Vm) -> State {
        define_all(vm);
        let foreign_memory = vm.define_once::<memory::Memory>().create(vm);
        vm.heap.keep_forever(&foreign_memory.pmc());
        State {
            unmanaged: vm.class_of(),
            foreign_memory,
            libraries: RefCell::default(),
            callbacks: callback::Callbacks::new(vm),
            plans: RefCell::default(),
        }
    }
}

fn invalid(vm: &Vm, message: impl AsRef<str>) -> Throw {
    vm.error(ErrorKind::InvalidOperation, message)
}

/// The elements of an array or the parts of a Key, as ints.
fn integers_in(vm: &Vm, list: Pmc) -> Res<Vec<i64>> {
    let item = |index: i64| list.get_keyed(vm, index.into(), Kind::Int)?.to_int(vm);
    (0..list.elements(vm)?).map(item).collect()
}

/// The property of this name, or null.
fn property(vm: &Vm, object: Pmc, name: &str) -> Pmc {
    let all = object.properties().cast::<pmc::types::Hash>();
    all.and_then(|all| all.get(vm.intern(name))).unwrap_or_default()
}
