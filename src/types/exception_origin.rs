use super::ThrowState;
use crate::Vm;
use crate::vm::Position;
use pmc::Behaviour;
use pmc::prelude::*;
use pmc::types::Exception;

/// The methods of Exception that look at frames, which the object model knows nothing of.
#[pmc_type(name = "(ExceptionOrigin)")]
pub struct ExceptionOrigin {}

#[pmc_impl]
impl ExceptionOrigin {
    pub fn add_methods(vm: &Vm) {
        for &(name, _, function) in Self::METHODS {
            let name = vm.intern(name);
            vm.core().exception.set_method(vm, name, vm.new_native_method(name, function));
        }
    }

    /// Where it was thrown, if it has been.
    pub fn of(vm: &Vm, exception: Ref<Exception>) -> Option<Position> {
        let (frame, pc) = exception.throw_state.get().cast::<ThrowState>()?.origin(vm)?;
        Some(Position { frame, pc })
    }

    /// A Hash of the annotations where it was thrown, or the value of one of them.
    #[method]
    fn annotations(this: Ref<Exception>, vm: &Vm, key: Option<Str>) -> Pmc {
        match (Self::of(vm, this), key) {
            (Some(origin), Some(key)) => origin.annotation(vm, key),
            (Some(origin), None) => origin.annotations(vm),
            (None, Some(_)) => Pmc::NULL,
            (None, None) => vm.new_hash().pmc(),
        }
    }

    /// An array with a Hash of the `sub` and `annotations` of each frame, from the thrower up.
    #[method]
    fn backtrace(this: Ref<Exception>, vm: &Vm) -> Res<Pmc> {
        let find = || Self::of(vm, this).unwrap_or(vm.position()).backtrace(vm);
        this.backtrace.get().non_null().map_or_else(find, Ok)
    }

    /// An array that holds the backtrace as it would be printed.
    #[method]
    fn backtrace_strings(this: Ref<Exception>, vm: &Vm) -> Res<Pmc> {
        let text = Self::of(vm, this).unwrap_or(vm.position()).backtrace_text();
        vm.new_array(&[vm.new_string(vm.str(&text))]).map(Ref::pmc)
    }
}
