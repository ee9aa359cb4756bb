//! The types that wrap the interpreter or the operating system.

mod call_context;
mod compiler;
mod continuation;
mod coroutine;
mod dyn_lex_pad;
mod env;
mod exception_handler;
mod exception_origin;
mod exporter;
mod file;
mod file_handle;
mod gzip_handle;
mod handle;
mod image_codec;
mod installed_handler;
mod interpreter;
mod lex_pad;
mod library;
mod mapped_byte_array;
mod op_lib;
mod opcode;
mod os;
mod packfile_view;
mod string;
mod string_handle;
mod sub;
mod throw_state;
mod unbuilt;

pub use call_context::CallContext;
pub use compiler::Compiler;
pub use continuation::Continuation;
pub use coroutine::{Coroutine, CoroutineState};
pub use dyn_lex_pad::DynLexPad;
pub use exception_handler::{ExceptionHandler, Filter, type_list};
pub use exception_origin::ExceptionOrigin;
pub use file_handle::FileHandle;
pub use handle::{Handle, as_core, print_to};
pub use image_codec::{load_image, save_image};
pub use installed_handler::InstalledHandler;
pub use interpreter::ParrotInterpreter;
pub use lex_pad::{LexInfo, LexPad};
pub use library::ParrotLibrary;
pub use os::Os;
pub use packfile_view::PackfileView;
pub use string_handle::StringHandle;
pub use sub::Sub;
pub use throw_state::ThrowState;

use crate::Vm;
use crate::code::Unit;
use pmc::types::{MultiSub, ResizableArray};
use pmc::{ClassOf, DeferredType};

/// The classes that hot paths need at hand.
pub struct VmClasses {
    pub sub: ClassOf<Sub>,
    pub coroutine: ClassOf<Coroutine>,
    pub continuation: ClassOf<Continuation>,
    pub exception_handler: ClassOf<ExceptionHandler>,
    pub installed_handler: ClassOf<InstalledHandler>,
    pub throw_state: ClassOf<ThrowState>,
    pub multi_sub: ClassOf<MultiSub>,
    /// By the [`Kind`](pmc::Kind) of their elements.
    pub integer_array: ClassOf<pmc::types::ResizableArray<i64>>,
    pub resizable_arrays: [pmc::Class; 4],
    /// The class word of the plain box for each [`Kind`](pmc::Kind), or 0.
    pub box_words: [usize; 4],
}

static DEFERRED: [DeferredType; 6] = [
    DeferredType::of::<image_codec::ImageCodec>(),
    DeferredType::of::<DynLexPad>().in_library("dynlexpad"),
    DeferredType::of::<gzip_handle::GzipHandle>().in_library("gziphandle"),
    DeferredType::of::<mapped_byte_array::MappedByteArray>(),
    DeferredType::of::<op_lib::OpLib>(),
    DeferredType::of::<opcode::Opcode>(),
];

/// A parent comes before its children.
pub fn define_all(vm: &Vm) -> VmClasses {
    let classes = VmClasses {
        sub: vm.define(),
        coroutine: vm.define(),
        continuation: vm.define(),
        exception_handler: vm.define(),
        installed_handler: vm.define(),
        throw_state: vm.define(),
        multi_sub: vm.class_of(),
        box_words: pmc::Kind::ALL.map(|kind| vm.box_class(kind).map_or(0, |class| class.word())),
        integer_array: vm.class_of(),
        resizable_arrays: [
            *vm.class_of::<ResizableArray<i64>>(),
            *vm.class_of::<ResizableArray<f64>>(),
            *vm.class_of::<ResizableArray<pmc::Str>>(),
            *vm.core().array,
        ],
    };
    string::add_methods(vm);
    vm.set_code_class(*classes.sub);
    vm.define::<exporter::Exporter>();
    vm.define::<Handle>();
    vm.define::<FileHandle>();
    vm.define::<StringHandle>();
    vm.define::<env::Env>();
    vm.define::<Os>();
    vm.define::<file::File>();
    vm.define::<Unit>();
    vm.define::<CallContext>();
    vm.define::<Compiler>();
    vm.define::<PackfileView>();
    vm.define::<ParrotInterpreter>();
    vm.define::<ParrotLibrary>();
    vm.define::<LexInfo>();
    vm.define::<LexPad>();
    ExceptionOrigin::add_methods(vm);
    vm.defer(&DEFERRED);
    vm.defer(crate::tasks::TYPES);
    vm.defer(unbuilt::TYPES);

    classes
}
