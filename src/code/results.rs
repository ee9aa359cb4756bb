//! What bytecode holds of the subs that run while a program is compiled.

use super::Unit;
use crate::Vm;
use hashbrown::HashSet;
use pir::{Constant, ConstantId, Editor, Program, StoredObject, SubId};
use pmc::prelude::*;

/// Whether it has `:immediate` or `:postcomp` subs.
pub fn runs_when_compiled(program: &Program) -> bool {
    program.entry_points().any(|(_, sub)| sub.flags.immediate || sub.flags.postcomp)
}

impl Vm {
    /// Runs a program's `:immediate` and `:postcomp` subs, which loads it if it has any. In what
    /// comes back, their results have taken their place.
    pub(crate) fn finish_compiling(&self, program: Program) -> Res<Program> {
        if runs_when_compiled(&program) {
            self.install(program)?.program_to_save(self)
        } else {
            Ok(program)
        }
    }
}

impl Unit {
    /// Its program, with the results of the `:immediate` subs as they are now.
    pub fn program_to_save(&self, vm: &Vm) -> Res<Program> {
        let mut program = Editor::new(Program::clone(&self.program().unwrap_or_default()));
        let (results, mut objects, mut keys) = (vm.new_hash(), Vec::new(), HashSet::new());
        for constant in (0..program.constants.len() as u32).map(ConstantId) {
            let Constant::Sub(sub) = program[constant] else { continue };
            let result = self.constant(constant);
            if self.subs.get(sub.0 as usize) == Some(result) {
                continue;
            }
            // The error for a result that cannot be frozen shows this key.
            let name = program[sub].name;
            let mut key = program[name].to_string();
            while !keys.insert(key.clone()) {
                key += &format!(" {}", constant.0);
            }
            results.insert(vm, vm.str(&key), result);
            objects.push(StoredObject { constant, key: program.string(key.as_str()).into(), name });
        }
        let mut program = program.finish();
        for sub in &mut program.subs {
            (sub.flags.immediate, sub.flags.postcomp) = (false, false);
        }
        if !objects.is_empty() {
            let (image, shared) = vm.freeze_sharing(results.pmc(), &self.subs.to_vec())?;
            let shared: Vec<_> = shared.into_iter().map(|index| SubId(index as u32)).collect();
            program.store_objects(image, &shared, objects);
        }
        Ok(program)
    }
}
