//! A virtual machine for PIR.
