use crate::Vm;
use pmc::prelude::*;

/// The machine that the program runs on.
#[pmc_type]
pub struct ParrotInterpreter {}

#[pmc_impl]
impl ParrotInterpreter {
    /// A Hash of the `file` and `line` that the sub at this depth has reached. Null past the top.
    #[method]
    fn caller_location(_: Pmc, vm: &Vm, depth: i64) -> Pmc {
        let found = vm.frame().positions(vm.pc.get()).nth(depth as usize);
        let Some((frame, pc)) = found else { return Pmc::NULL };
        let (file, line) = frame.code.location(pc);
        let place = vm.new_hash();
        place.insert(vm, vm.intern("file"), vm.new_string(vm.str(file)));
        place.insert(vm, vm.intern("line"), vm.new_integer(line.into()));
        place.pmc()
    }
}
