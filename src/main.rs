#![deny(unsafe_code)]
// Rust's start-up code parses `/proc/self/maps`, which takes a twentieth of a short run. With glibc,
// the standard library finds the arguments without it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

// It is no part of the library, which leaves an embedder its own allocator.
#[allow(unsafe_code)]
#[path = "os/allocator.rs"]
mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

/// The system calls it before Rust's start-up code.
#[used]
#[allow(unsafe_code)]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = corella::cli::keep_closed_streams_failing;

fn run() -> u8 {
    pmc::heap::on_trim(allocator::trim);
    corella::cli::main()
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    const AFTER_PANIC: u8 = 101;
    // This flushes the standard library's output, which returning would not.
    std::process::exit(std::panic::catch_unwind(run).unwrap_or(AFTER_PANIC).into())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    run().into()
}
