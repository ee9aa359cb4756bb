//! The operating system, as safe functions.
//!
//! Only this folder names `libc`, `nix` or `std::os`, and it imports no other folder.
//! `allocator.rs` is a module of the command, in `main.rs`.

pub mod build;
pub mod c_library;
pub mod cache_folder;
pub mod calendar;
pub mod child;
pub mod console;
pub mod custody;
pub mod descriptor;
pub mod environment;
pub mod error;
pub mod executable;
pub mod file;
pub mod gzip;
pub mod instruction_cache;
pub mod interrupt_key;
pub mod job;
pub mod mapping;
pub mod name;
pub mod outbox;
pub mod poller;
pub mod sampler;
pub mod save;
pub mod signal;
pub mod signal_pipe;
pub mod socket;
pub mod stream;
pub mod system;
pub mod termination;
pub mod ticker;
pub mod wait;
