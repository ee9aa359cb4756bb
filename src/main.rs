#![deny(unsafe_code)]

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
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    allocator::use_huge_pages(false);
    corella::cli::keep_closed_streams_failing();
}

fn main() -> std::process::ExitCode {
    pmc::heap::on_trim(allocator::trim);
    corella::cli::main(|| allocator::use_huge_pages(true))
}
