//! The two moments at which the machine's pointers are taken on trust: its start, and a collection.

use super::{Executor, Frame, PARAM_COUNT_ERRORS, Vm};
use crate::code::Pc;
use crate::types::{self, VmClasses};
use crate::vm::Switches;
use pmc::heap::Request;
use pmc::prelude::*;
use std::cell::{OnceCell, RefCell};
use std::pin::Pin;

const DEFAULT_RECURSION_LIMIT: u32 = 1000;

impl Vm {
    pub(crate) fn with_executor(executor: Box<dyn Executor>) -> Pin<Box<Vm>> {
        // SAFETY: the runtime is booted at once, and the box holds it and its host in place.
        // The placeholder for the frame is replaced before any code runs.
        let vm = unsafe {
            let vm = Box::pin(Vm {
                rt: Runtime::unbooted(),
                frame: Cell::new(Frame::dangling()),
                pc: Cell::new(Pc::leave()),
                recursion_limit: Cell::new(DEFAULT_RECURSION_LIMIT),
                warnings: Switches::warnings(0),
                errors: Switches::errors(PARAM_COUNT_ERRORS),
                collection_blocks: Cell::new(0),
                collect_blocks: Cell::new(0),
                wants_sweep: Cell::new(false),
                is_destroying: Cell::new(false),
                has_added_lexicals: Cell::new(false),
                is_tracing: Cell::new(false),
                has_debugger: Cell::new(false),
                pending: RefCell::default(),
                nesting: Default::default(),
                pooling: RefCell::default(),
                linked_code: Default::default(),
                observer: OnceCell::new(),
                on_sample: OnceCell::new(),
                debugger: OnceCell::new(),
                is_observed: Cell::new(false),
                executor,
                deoptimizations: Cell::new(0),
                next_code_id: Cell::new(1),
                loaded_units: Default::default(),
                classes: OnceCell::new(),
                loader: Default::default(),
                singletons: Default::default(),
                io: Default::default(),
                native_calls: OnceCell::new(),
                may_call_c_directly: Cell::new(false),
                capabilities: Default::default(),
                tasks: Default::default(),
                roots: Default::default(),
            });
            vm.rt.boot(Some(&*vm));
            vm
        };
        vm.classes.get_or_init(|| types::define_all(&vm));
        vm.set_hooks();
        let idle = crate::code::idle_code(&vm);
        vm.frame.set(Frame::acquire(&vm, idle));
        vm.frame.get().capture_chain();
        vm.pc.set(idle.entry.get());
        vm
    }

    #[inline(always)]
    pub(crate) fn classes(&self) -> &VmClasses {
        // SAFETY: `new` fills it before any object exists that could lead here.
        unsafe { self.classes.get().unwrap_unchecked() }
    }

    /// Serves the requests that are waiting. Call it only between ops.
    #[inline(always)]
    pub(crate) fn safepoint(&self) -> Res<()> {
        if self.heap.requests().any() { self.serve_requests() } else { Ok(()) }
    }

    #[cold]
    fn serve_requests(&self) -> Res<()> {
        self.check_interrupt()?;
        self.collect_if_due()
    }

    #[inline(always)]
    pub(crate) fn collect_if_due(&self) -> Res<()> {
        if self.heap.requests().has(Request::Collect) && self.heap.collection_is_due() {
            self.collect_garbage(false)
        } else {
            Ok(())
        }
    }

    /// Collects because the program asks for it.
    pub(crate) fn sweep(&self) -> Res<()> {
        self.wants_sweep.set(false);
        // It asks for no memory, so only the next allocation can be over the limit.
        if self.collection_blocks.get() == 0 {
            self.collect(true);
        }
        self.destroy_dead_objects()?;
        // Programs sweep so that a handle that they have dropped is written out.
        self.io.synchronize();
        Ok(())
    }

    fn collect(&self, major: bool) {
        // SAFETY: ops run below `Heap::enter`, and keep references as `Pmc` describes.
        unsafe { self.rt.collect(major) };
    }

    #[cold]
    pub(crate) fn collect_garbage(&self, major: bool) -> Res<()> {
        if self.collection_blocks.get() > 0 {
            self.heap.requests().clear(Request::Collect);
            return self.check_heap_limit();
        }
        for major in [major, true] {
            self.collect(major);
            if !self.heap.is_over_limit() {
                return Ok(());
            }
        }
        Err(self.heap_limit_reached())
    }
}
