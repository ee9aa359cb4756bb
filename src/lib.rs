//! A virtual machine for PIR.

pub mod harness;
