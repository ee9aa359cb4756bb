//! Watching a run: `-t`, `--coverage` and `--stats`.

use crate::Vm;
use crate::code::Pc;
use crate::harness::write_lcov;
use crate::loader::{BUNDLED, NO_FILE};
use crate::os::save;
use crate::types::Sub;
use crate::vm::Frame;
use pir::Program;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

/// Has instructions shown to the tracer and to `coverage`, from when either wants them.
pub fn start(vm: &Vm, trace: bool, coverage: Option<Rc<Coverage>>) {
    vm.is_tracing.set(trace);
    if trace || coverage.is_some() {
        vm.start_observing();
    }
    let observer = move |vm: &Vm, frame: Frame, pc: Pc| {
        coverage.as_ref().inspect(|coverage| coverage.count(frame, pc));
        if vm.is_tracing.get() {
            print_op(vm, frame, pc);
        }
    };
    vm.observer.get_or_init(|| Box::new(observer));
}

fn print_op(vm: &Vm, frame: Frame, pc: Pc) {
    let index = frame.code.index_of(pc);
    let Some(op) = frame.code.source().code.get(index) else { return };
    let sub = frame.sub.get().cast::<Sub>().map(|sub| sub.full_name()).unwrap_or_default();
    let (file, line) = frame.code.location(pc);
    // The program may have put an object of its own in the place of standard error.
    vm.io.write_diagnostic(&format!("{index:04} {:<18} {sub} ({file}:{line})\n", op.name()));
}

/// How often the instructions of one sub have run.
struct SubCounts {
    program: Rc<Program>,
    sub: usize,
    counts: Vec<u64>,
}

/// The count of each executable line of each file.
type Lines = BTreeMap<String, BTreeMap<u32, u64>>;

#[derive(Default)]
pub struct Coverage {
    /// The lines of every program that has been loaded, all at 0.
    lines: RefCell<Lines>,
    /// By the number of the code.
    subs: RefCell<hashbrown::HashMap<u32, SubCounts>>,
}

impl Coverage {
    /// Arranges for `file` to be written however the run ends.
    pub fn start(vm: &Vm, file: &Path) -> Rc<Coverage> {
        let coverage = Rc::<Coverage>::default();
        let (loading, ending) = (coverage.clone(), coverage.clone());
        // The program may change folder.
        let file = std::path::absolute(file).unwrap_or(file.into());
        let add_program = move |program: &Program| {
            for sub in &program.subs {
                add_lines(&mut loading.lines.borrow_mut(), program, sub, &[]);
            }
        };
        vm.loader.on_load.get_or_init(|| Box::new(add_program));
        vm.io.at_exit(move |_| save::write_with(&file, |out| write_lcov(&ending.totals(), out)));
        coverage
    }

    fn count(&self, frame: Frame, pc: Pc) {
        let code = frame.code;
        let mut subs = self.subs.borrow_mut();
        let entry = subs.entry(code.id).or_insert_with(|| SubCounts {
            program: code.program.clone(),
            sub: code.index,
            counts: vec![0; code.source().code.len()],
        });
        if let Some(count) = entry.counts.get_mut(code.index_of(pc)) {
            *count += 1;
        }
    }

    fn totals(&self) -> Lines {
        let mut files = self.lines.take();
        for SubCounts { program, sub, counts } in self.subs.borrow().values() {
            add_lines(&mut files, program, &program.subs[*sub], counts);
        }
        files
    }
}

/// A line has run as often as the busiest of its instructions.
fn add_lines(files: &mut Lines, program: &Program, sub: &pir::Sub, counts: &[u64]) {
    let mut busiest = BTreeMap::new();
    for (index, op) in sub.code.iter().enumerate() {
        // The call itself binds the parameters.
        if index > 0 || !op.op.info().facts.takes_parameters {
            let most: &mut u64 = busiest.entry((op.location.file, op.location.line)).or_default();
            *most = counts.get(index).map_or(0, |&count| count).max(*most);
        }
    }
    for ((file, line), count) in busiest {
        let is_users =
            |path: &&String| !path.starts_with(BUNDLED) && *path != NO_FILE && *path != "-";
        if let Some(path) = program.files.get(file as usize).filter(is_users) {
            *files.entry(path.clone()).or_default().entry(line).or_default() += count;
        }
    }
}

pub fn report_statistics(vm: &Vm, started: Instant) {
    vm.io.at_exit(move |vm| {
        let heap = vm.heap.statistics();
        vm.io.write_diagnostic(&format!(
            "time: {:.3} s\ncollections: {} minor, {} major\nallocated: {} KiB\nlive after the last collection: {} KiB\n",
            started.elapsed().as_secs_f64(),
            heap.minor_collections,
            heap.major_collections,
            heap.allocated_bytes >> 10,
            heap.live_bytes >> 10,
        ));
        if let Some(jit) = vm.jit().statistics() {
            vm.io.write_diagnostic(&format!(
                "compiles: {} in {:.3} s, {} KiB of code, {} discarded\nbail-outs: {}\n",
                jit.compiles,
                jit.time.as_secs_f64(),
                jit.code_bytes >> 10,
                jit.discards,
                jit.bailouts,
            ));
        }
        Ok(())
    });
}
