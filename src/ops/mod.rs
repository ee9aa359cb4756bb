//! The meaning of each op, as an ordinary function. The op table in `pir::ops` names them.

pub mod aggregate;
pub mod calls;
pub mod characters;
pub mod exceptions;
pub mod flow;
pub mod io;
pub mod lexicals;
pub mod loading;
pub mod machine;
pub mod namespace;
pub mod object;
pub mod string;
pub mod system;
pub mod time;
