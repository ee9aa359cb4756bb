//! The meaning of each op, as an ordinary function. The op table in `pir::ops` names them.

pub mod aggregate;
pub mod arithmetic;
pub mod assignment;
pub mod bits;
pub mod calls;
pub mod characters;
pub mod comparison;
pub mod contexts;
pub mod debugging;
pub mod exceptions;
pub mod float;
pub mod flow;
pub mod image;
pub mod integer;
pub mod io;
pub mod lexicals;
pub mod loading;
pub mod logic;
pub mod machine;
pub mod math;
pub mod namespace;
pub mod object;
pub mod string;
pub mod system;
pub mod time;
pub mod unbuilt;
