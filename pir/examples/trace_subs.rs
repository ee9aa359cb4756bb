//! Makes a program log the entry to and the exit from each of its subs.
//!
//! ```text
//! cargo run -p corella-pir --example trace_subs -- program.pbc traced.pbc
//! corella traced.pbc
//! ```
//!
//! The input is a bytecode file, or PIR that includes nothing. The log goes to standard error. A
//! sub that an exception leaves logs no exit.

use corella_pir::cfg::Block;
use corella_pir::*;
use std::error::Error;

/// The ops after which a sub's frame is gone.
const EXITS: [&str; 8] = [
    "return_values",
    "returncc",
    "tail_call",
    "tail_call_named",
    "tail_call_method",
    "tailcall",
    "tailcallmethod",
    "end",
];

pub fn trace_subs(program: Program) -> Result<Program, VerifyError> {
    let mut program = Editor::new(program);
    for id in (0..program.subs.len() as u32).map(SubId) {
        let name = program[program[id].name].to_string();
        let entering = program.string(format!("enter {name}\n").as_str());
        let leaving = program.string(format!("leave {name}\n").as_str());
        let stderr = program[id].new_register(Kind::Pmc);
        let log = |block: &mut Block, at: usize, message: StringId| {
            block.insert(at, Instruction::new("getstderr", [stderr.into()])?);
            block.insert(at + 1, Instruction::new("print", [stderr.into(), message.into()])?);
            Ok::<(), VerifyError>(())
        };

        let mut graph = program.graph(id)?;
        for block in graph.ids() {
            let block = &mut graph[block];
            if block.instructions().next_back().is_some_and(|last| EXITS.contains(&last.name())) {
                log(block, block.steps.len() - 1, leaving)?;
            }
        }

        // The log gets a block of its own, because a loop may go back to the sub's first op.
        let entry = graph.entry();
        let after_parameters = usize::from(program[id].code[0].name() == "get_params");
        log(&mut graph[entry], after_parameters, entering)?;
        let body = graph.split_block(entry, after_parameters + 2);
        if after_parameters == 0 {
            graph.redirect(entry, body);
        }
        program.set_graph(id, &graph)?;
    }
    Ok(program.finish())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: trace_subs INPUT OUTPUT".into());
    };
    let bytes = std::fs::read(input)?;
    let program = match is_bytecode(&bytes) {
        true => Program::from_bytes(&bytes)?,
        false => compile(&Source::new(input, bytes), Syntax::Pir, &NoIncludes)?,
    };
    Ok(std::fs::write(output, trace_subs(program)?.to_bytes())?)
}
