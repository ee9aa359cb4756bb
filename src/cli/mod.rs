//! The `corella` command.

mod bundle;
mod coverage;
mod debug;
mod image;
mod layout;
mod merge;
mod observe;
mod options;
mod parrot_tools;
mod prefix;
mod profile;
mod reference;
mod run;
mod shell;
mod tools;

#[doc(hidden)]
pub use crate::os::descriptor::keep_closed_streams_failing;

use crate::os::console::BROKEN_PIPE_STATUS;
use crate::os::termination;
use crate::{Standard, Vm, os};
use pmc::prelude::*;
use std::path::Path;
use std::time::Duration;

/// Native code may use three quarters of this, or of the main thread's stack if that is smaller.
const USUAL_STACK: usize = 8 << 20;

/// Gives the exit status.
pub fn main() -> u8 {
    os::signal::survive_closed_pipes();
    os::signal::survive_file_size_limit();
    if let Some(status) = bundle::run_own() {
        return status;
    }
    let words: Vec<_> = std::env::args_os().collect();
    let name = words.first().and_then(|path| Path::new(path).file_name()).unwrap_or_default();
    if let Some((_, tool)) = parrot_tools::TOOLS.iter().find(|(tool, _)| name == *tool) {
        return tool(words);
    }
    if name == "parrot" && words.get(1).is_some_and(|word| word == "-V" || word == "--version") {
        return parrot_tools::print_version();
    }
    // Parrot has no commands, so its first word is a file whatever the name.
    let command = words.get(1).filter(|_| name != "parrot").and_then(|command| command.to_str());
    let rest = std::env::args_os().skip(2);
    match command {
        Some("bundle") => bundle::main(rest),
        Some("debug") => debug::main(rest),
        Some("prefix") => prefix::main(rest),
        Some("image") => image::main(rest),
        Some("merge") => merge::main(rest),
        Some("prove") => {
            let vm = new_vm();
            crate::harness::main(rest, &|words| run::main(vm, words))
        }
        Some("check" | "completions" | "dis" | "graph" | "layout" | "manual" | "reference") => {
            tools::main()
        }
        _ => run::main(new_vm(), words),
    }
}

/// The process ends with the machine, so freeing the heap would only cost time.
fn new_vm() -> &'static Vm {
    let vm = Vm::new();
    vm.capabilities.set(crate::Capability::NativeCalls, true);
    Box::leak(Box::new(vm))
}

/// Runs `body` on an unused machine, flushes its output, and reports an uncaught exception.
/// `body` returns the status.
fn with_vm(vm: &'static Vm, body: impl FnOnce(&'static Vm) -> Res<i64>) -> u8 {
    pmc::heap::on_exhaustion(|| vm.io.outboxes.salvage(Duration::MAX));
    vm.io.waiter.yield_to_signal(vm.interrupter());
    termination::catch(vm.interrupter(), &vm.io.outboxes);
    vm.io.environment.owns_process.set(true);
    let stack = os::system::stack_size().unwrap_or(USUAL_STACK).min(USUAL_STACK);
    vm.heap.set_stack_budget(stack / 4 * 3);
    vm.heap.set_torture(std::env::var_os("CORELLA_TORTURE").is_some());
    if let Some(log) = crate::harness::read_log() {
        vm.loader.on_read.get_or_init(|| Box::new(log));
    }
    vm.io.on_closed_pipe.get_or_init(|| end_quietly);
    vm.heap.enter(|| {
        let status = body(vm).unwrap_or_else(|thrown| vm.report_uncaught(thrown));
        die_if_signalled(vm);
        let destroyed =
            vm.destroy_all_objects().map_or_else(|exit| vm.report_uncaught(exit), |()| 0);
        die_if_signalled(vm);
        // Even after `exit 0`, output that could not be written is a failure.
        let flushed = vm.io.flush_all(vm).map_or_else(|thrown| vm.report_uncaught(thrown), |()| 0);
        die_if_signalled(vm);
        let finished = i64::from(!vm.io.before_exit(vm));
        die_if_signalled(vm);
        // Only the low byte leaves the process, so `exit 256` must not hide a failure either.
        let statuses = [status, destroyed, flushed, finished].map(|status| status as u8);
        statuses.into_iter().find(|&status| status != 0).unwrap_or(0)
    })
}

fn die_if_signalled(vm: &Vm) {
    if termination::is_requested() {
        termination::finish(|| _ = vm.io.before_exit(vm));
    }
}

fn end_quietly(vm: &Vm) {
    // One Ctrl-C ends the reader too.
    die_if_signalled(vm);
    vm.io.before_exit(vm);
    std::process::exit(BROKEN_PIPE_STATUS.into());
}

/// Writes to standard output, byte for byte.
fn print(vm: &Vm, bytes: &[u8]) -> Res<()> {
    vm.io.print(
        vm,
        Standard::Output,
        vm.str_from_chars(pmc::Chars::Narrow(bytes), pmc::Encoding::Binary),
    )
}
