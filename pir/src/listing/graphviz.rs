//! A sub's control-flow graph in the DOT language.

use super::code::SubPrinter;
use super::{Names, quoted};
use crate::cfg::BlockId;
use crate::{Instruction, Program, SubId, VerifyError};
use std::fmt::Write;

/// Draws a sub's blocks. A dashed edge leads from where a block's address is taken.
pub fn graphviz(program: &Program, sub: SubId) -> Result<String, VerifyError> {
    program.verify()?;
    let graph = program.graph(sub)?;
    let names = Names::new(program);
    let mut printer = SubPrinter::new(&names, sub, "B");
    let mut dot = String::from("digraph {\n");
    _ = writeln!(dot, "  label=\"{}\";", escape(&quoted(&program[program[sub].name])));
    dot.push_str("  node [shape=box, fontname=monospace];\n");
    for id @ BlockId(number) in graph.ids() {
        let statements = graph[id].instructions().flat_map(|i| printer.instruction(i));
        let lines: String = statements.map(|text| format!("  {}\\l", escape(&text))).collect();
        _ = writeln!(dot, "  B{number} [label=\"B{number}:\\l{lines}\"];");
        for BlockId(successor) in graph.successors(id) {
            _ = writeln!(dot, "  B{number} -> B{successor};");
        }
        for taken in graph[id].instructions().flat_map(Instruction::taken_addresses) {
            _ = writeln!(dot, "  B{number} -> B{taken} [style=dashed];");
        }
    }
    Ok(dot + "}\n")
}

/// Graphviz reads backslash escapes and HTML entities in a label.
///
/// Some versions refuse 16 KiB of text in one piece, and nobody can read it, so the end is left out.
fn escape(text: &str) -> String {
    const LONGEST_LINE: usize = 200;
    let shown = match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    };
    shown.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
