use crate::Vm;
use crate::code::Pc;
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;

/// A place in a running sub to go to, any number of times. Registers are not restored.
#[pmc_type(provides = "invokable")]
pub struct Continuation {
    /// Its chain is captured.
    #[attribute(name = "to_ctx")]
    pub frame: Field<FrameRef>,
    /// 0 until it has a label.
    #[attribute(private)]
    pub address: Cell<i64>,
    /// 0 if it goes to a label. Otherwise it returns from the call at `address`, and this is one
    /// more than that call's [`ReturnTo::native_call`].
    #[attribute(private)]
    pub returning: Cell<i64>,
}

#[pmc_impl]
impl Continuation {
    /// One that goes to the instruction after `pc`, in a frame whose chain is captured.
    #[inline]
    pub fn after(vm: &Vm, frame: Frame, pc: Pc) -> Pmc {
        let continuation = vm.classes().continuation.create(vm);
        continuation.frame.set(FrameRef(Some(frame)));
        continuation.address.set(frame.code.address_of(pc) + 1);
        continuation.pmc()
    }

    /// One that returns from `frame`, whose chain is captured. Null if it has no caller.
    pub fn returning_from(vm: &Vm, frame: Frame) -> Pmc {
        let Some(to) = ReturnTo::of(frame) else { return Pmc::NULL };
        let continuation = vm.classes().continuation.create(vm);
        continuation.frame.set(FrameRef(Some(to.frame)));
        continuation.address.set(to.frame.code.address_of(to.pc));
        continuation.returning.set(to.native_call as i64 + 1);
        continuation.pmc()
    }

    /// Where invoking it delivers its arguments.
    pub fn as_return_address(&self, vm: &Vm) -> Res<ReturnTo> {
        let unaimed = || {
            vm.error(ErrorKind::InvalidOperation, "Continuation invoked without a label to go to")
        };
        let frame = self.frame.get().0.filter(|_| self.address.get() != 0).ok_or_else(unaimed)?;
        let pc = frame.code.instruction_at(vm, self.address.get())?;
        let native_call =
            (self.returning.get() as u64).checked_sub(1).unwrap_or(ReturnTo::TO_LABEL);
        Ok(ReturnTo { native_call, ..ReturnTo::call_at(frame, pc) })
    }

    /// Makes it go to `address`: in its own frame if the label is there, or else in the running one.
    pub fn aim_at(&self, vm: &Vm, address: i64) -> Res<()> {
        if !self.frame.get().0.is_some_and(|frame| frame.code.owns_address(address)) {
            vm.frame().code.instruction_at(vm, address)?;
            self.frame.set(vm.frame().capture_chain());
        }
        self.address.set(address);
        self.returning.set(0);
        Ok(())
    }

    #[vtable]
    fn init(this: Ref<Self>, vm: &Vm) {
        this.frame.set(vm.frame().capture_chain());
    }

    #[vtable(restartable)]
    #[vtable(name = "defined", restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.address.get() != 0
    }

    /// The line of a backtrace for the place that it goes to.
    #[vtable]
    fn get_string(this: Ref<Self>, vm: &Vm) -> Str {
        let Some(frame) = this.frame.get().0 else { return vm.empty_str() };
        let pc = frame.code.instruction_at(vm, this.address.get()).unwrap_or(frame.code.start());
        vm.str(&crate::vm::backtrace::line("called from Sub", frame, pc))
    }

    /// The sub that it goes to.
    #[method]
    fn caller(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.frame.get().0.map_or(Pmc::NULL, |frame| frame.sub.get())
    }

    /// The continuation that the sub that it goes to returns by.
    #[method]
    fn continuation(this: Ref<Self>, vm: &Vm) -> Pmc {
        this.frame.get().0.map_or(Pmc::NULL, |frame| Continuation::returning_from(vm, frame))
    }

    /// The number of Parrot's main run loop, 0, since a continuation here is tied to none.
    #[method]
    fn rid(_: Pmc, _: &Runtime) -> i64 {
        0
    }
}
