#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> std::process::ExitCode {
    allocator::use_huge_pages(false);
    corella::cli::main(|| allocator::use_huge_pages(true))
}
