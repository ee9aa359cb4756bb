//! Tests of the compiler and the bytecode toolkit. Set `BLESS=1` to rewrite the golden files.

mod bytecode;
mod errors;
mod golden;
mod graph;
mod input;
mod properties;

use corella_pir::*;

/// Include files, by name.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn find(&self, name: &str, _: &str) -> Result<Source, String> {
        let found = self.0.iter().find(|(known, _)| *known == name);
        found.map(|&(path, text)| Source::new(path, text)).ok_or(format!("no file '{name}'"))
    }
}

fn try_pir(text: impl Into<Vec<u8>>) -> Result<Program, CompileError> {
    compile(&Source::new("test.pir", text), Syntax::Pir, &NoIncludes)
}

fn pir(text: &str) -> Program {
    try_pir(text).unwrap_or_else(|error| panic!("{error}"))
}

fn in_sub(body: &str) -> String {
    format!(".sub main\n{body}\n.end\n")
}

/// The disassembly, without the lines that only say where the code came from.
fn listing(program: &Program) -> String {
    let is_code = |line: &&str| !line.starts_with(".line ") && !line.starts_with(".file ");
    disassemble(program).split_inclusive('\n').filter(is_code).collect()
}

/// A program that uses every kind of operand, constant and flag.
fn sample() -> Program {
    let parts = [include_str!("golden/subs.pir"), include_str!("golden/calls.pir")];
    pir(&(parts.concat() + include_str!("golden/sugar.pir") + include_str!("golden/literals.pir")))
}
