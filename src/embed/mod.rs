//! The embedding API.
//!
//! The rest of the crate passes bare pointers, which are valid only below `Heap::enter`. Here each
//! operation is one [`Engine::enter`], and whatever outlives it is a rooted [`Value`].

mod convert;
mod error;
mod function;
mod images;
mod interrupt;
mod objects;
mod output;
mod programs;
mod value;

pub use crate::vm::Capability;
pub use convert::{Each, FromValue, FromValues, IntoValue, IntoValues, Serde};
pub use error::{Error, Exception, Result};
pub use images::ThawOptions;
pub use output::Capture;
pub use pmc::Interrupter;
pub use programs::save_program;
pub use value::{Value, Values};

use crate::Vm;
use convert::Entered;
use error::MachineResult;
use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

/// One virtual machine.
///
/// ```
/// let engine = corella::Engine::new();
/// engine.load_source(
///     ".sub add
///          .param int a
///          .param int b
///          a += b
///          .return (a)
///      .end",
/// )?;
/// let sum: i64 = engine.call(&engine.global("add")?, (2, 3))?;
/// assert_eq!(sum, 5);
/// # Ok::<(), corella::Error>(())
/// ```
///
/// Engines share nothing. Each stays on the thread that made it, and so do its values:
///
/// ```compile_fail
/// let engine = corella::Engine::new();
/// let text = engine.value("text").unwrap();
/// std::thread::spawn(move || drop(text));
/// ```
///
/// A clone is another handle to the same machine. Dropping the last one runs the `destroy`
/// overrides and flushes the open files. [`Engine::flush`] flushes and reports errors.
#[derive(Clone)]
pub struct Engine(Rc<Core>);

struct Core {
    vm: Pin<Box<Vm>>,
    /// The machine may be half changed: a panic has passed through it, or it is collecting.
    is_poisoned: Cell<bool>,
    /// The last failure, with the object that was thrown.
    last_thrown: RefCell<Option<(Error, Value)>>,
    deadline: RefCell<Option<interrupt::Deadline>>,
}

impl Drop for Engine {
    fn drop(&mut self) {
        // It is not left to `Core`, so that a `destroy` can still call the host's functions.
        if Rc::strong_count(&self.0) == 1 && !std::thread::panicking() {
            _ = self.enter(|Entered(vm)| Ok(vm.destroy_all_objects()?));
        }
    }
}

impl Default for Engine {
    fn default() -> Engine {
        Engine::new()
    }
}

impl Engine {
    pub fn new() -> Engine {
        let (is_poisoned, last_thrown, deadline) = Default::default();
        Engine(Rc::new(Core { vm: Vm::new(), is_poisoned, last_thrown, deadline }))
    }

    /// Adds a type that was declared as [`native`](crate::native) describes, after its parent.
    ///
    /// # Safety
    /// The type's code keeps [the rules for handles](crate::native#safety).
    #[allow(unsafe_code)]
    pub unsafe fn define<T: pmc::Behaviour>(&self) -> Result<()> {
        self.enter(|Entered(vm)| {
            if vm.find_class(vm.intern(T::NAME).into())?.is_some() {
                let message = format!("Class {} already registered!", T::NAME);
                return Err(vm.error(pmc::ErrorKind::InvalidOperation, message).into());
            }
            vm.define::<T>();
            Ok(())
        })
    }

    /// Lets programs do something. At first they may do all but [`Capability::NativeCalls`].
    ///
    /// A program that calls C can do whatever the process can, and can crash it.
    pub fn allow(&self, capability: Capability) {
        self.0.vm.capabilities.set(capability, true);
    }

    /// Makes a program that tries something throw an exception. What it has opened stays open.
    pub fn deny(&self, capability: Capability) {
        self.0.vm.capabilities.set(capability, false);
        self.0.vm.may_call_c_directly.set(false);
    }

    /// Makes a program that keeps more than this many bytes alive throw an exception.
    pub fn set_heap_limit(&self, bytes: Option<usize>) {
        self.0.vm.heap.set_limit(bytes);
    }

    /// Lets `schedule` start up to this many threads, as `--numthreads` does. With 0 it keeps its
    /// tasks on the engine's own. Set it before any code runs.
    pub fn set_thread_count(&self, count: usize) {
        self.0.vm.tasks.pool_size.set(Some(count));
    }

    /// Sets how much of the thread's stack a call may use. At first it is 1 MiB.
    pub fn set_stack_budget(&self, bytes: usize) {
        self.0.vm.heap.set_stack_budget(bytes);
    }

    /// Collects at every chance and checks the heap, to test a native type.
    pub fn set_torture(&self, torture: bool) {
        self.0.vm.heap.set_torture(torture);
    }

    /// Compiles a sub once its ops have run about this many times each, as `--jit-threshold` does.
    /// `None` leaves everything to the interpreter. Set it before any code runs.
    pub fn set_jit_threshold(&self, threshold: Option<u32>) {
        self.0.vm.jit().set_threshold(threshold);
    }

    /// Frees every object that neither the program nor a [`Value`] leads to, after its `destroy`.
    pub fn collect_garbage(&self) -> Result<()> {
        self.enter(|Entered(vm)| {
            vm.collect_garbage(true)?;
            Ok(vm.destroy_dead_objects()?)
        })
    }

    /// The one way into the machine. What the program printed is written before it returns.
    #[inline(always)]
    fn enter<T>(&self, body: impl FnOnce(Entered) -> MachineResult<T>) -> Result<T> {
        struct Poison<'a>(&'a Cell<bool>);
        impl Drop for Poison<'_> {
            fn drop(&mut self) {
                self.0.set(true);
            }
        }

        let vm: &Vm = &self.0.vm;
        if self.0.is_poisoned.get() {
            return Err(Error::Poisoned);
        }
        if vm.is_unwinding() {
            return Err(Error::Interrupted);
        }
        let on_panic = Poison(&self.0.is_poisoned);
        let result = vm.heap.enter(|| {
            // A host that makes values in a loop may never run an op that collects.
            let run = || {
                vm.collect_if_due()?;
                if vm.heap.requests().has(pmc::heap::Request::Destroy) {
                    vm.destroy_dead_objects()?;
                }
                let result = body(Entered(vm))?;
                vm.io.flush_output(vm)?;
                Ok(result)
            };
            run().map_err(|failure| self.explain(Entered(vm), failure))
        });
        std::mem::forget(on_panic);
        result
    }
}
