//! `--coverage`: how often each line ran.

use crate::Vm;
use crate::code::Pc;
use crate::harness::write_lcov;
use crate::loader::{BUNDLED, NO_FILE};
use crate::os::save;
use crate::vm::Frame;
use pir::Program;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// How often the instructions of one sub have run.
struct SubCounts {
    program: Rc<Program>,
    /// What the report calls the files of that.
    paths: Vec<String>,
    sub: usize,
    counts: Vec<u64>,
}

/// The count of each executable line of each file.
type Lines = BTreeMap<String, BTreeMap<u32, u64>>;

#[derive(Default)]
pub struct Coverage {
    /// The lines of every program that has been loaded, all at 0.
    lines: RefCell<Lines>,
    /// The full path for each that was relative to another folder than the first, as last loaded.
    moved: RefCell<hashbrown::HashMap<String, String>>,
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
        let first_folder = std::env::current_dir().ok();
        let add_program = move |program: &Program| {
            let folder = std::env::current_dir().ok();
            loading.add_program(program, folder.filter(|now| Some(now) != first_folder.as_ref()));
        };
        vm.loader.on_load.get_or_init(|| Box::new(add_program));
        vm.io.at_exit(move |_| save::write_with(&file, |out| write_lcov(&ending.totals(), out)));
        coverage
    }

    /// `other_folder` is the working folder, if the program has changed it.
    fn add_program(&self, program: &Program, other_folder: Option<PathBuf>) {
        for path in program.files.iter().filter(|path| is_users(path)) {
            let mut moved = self.moved.borrow_mut();
            match &other_folder {
                Some(folder) => moved.insert(path.clone(), folder.join(path).display().to_string()),
                None => moved.remove(path),
            };
        }
        let paths = self.paths_of(program);
        for sub in &program.subs {
            add_lines(&mut self.lines.borrow_mut(), &paths, sub, &[]);
        }
    }

    fn paths_of(&self, program: &Program) -> Vec<String> {
        let moved = self.moved.borrow();
        program.files.iter().map(|path| moved.get(path).unwrap_or(path).clone()).collect()
    }

    pub fn count(&self, frame: Frame, pc: Pc) {
        let code = frame.code;
        let mut subs = self.subs.borrow_mut();
        let entry = subs.entry(code.id).or_insert_with(|| SubCounts {
            program: code.program.clone(),
            paths: self.paths_of(&code.program),
            sub: code.index,
            counts: vec![0; code.source().code.len()],
        });
        if let Some(count) = entry.counts.get_mut(code.index_of(pc)) {
            *count += 1;
        }
    }

    fn totals(&self) -> Lines {
        let mut files = self.lines.take();
        for SubCounts { program, paths, sub, counts } in self.subs.borrow().values() {
            add_lines(&mut files, paths, &program.subs[*sub], counts);
        }
        files
    }
}

fn is_users(path: &str) -> bool {
    !path.starts_with(BUNDLED) && path != NO_FILE && path != "-"
}

/// A line has run as often as the busiest of its instructions.
fn add_lines(files: &mut Lines, paths: &[String], sub: &pir::Sub, counts: &[u64]) {
    let mut busiest = BTreeMap::new();
    for (index, op) in sub.code.iter().enumerate() {
        // The call itself binds the parameters.
        if index > 0 || !op.op.info().facts.takes_parameters {
            let most: &mut u64 = busiest.entry((op.location.file, op.location.line)).or_default();
            *most = counts.get(index).map_or(0, |&count| count).max(*most);
        }
    }
    for ((file, line), count) in busiest {
        // `.line 0` marks code that is from no line, and lcov has no such line.
        if let Some(path) = paths.get(file as usize).filter(|path| is_users(path) && line > 0) {
            *files.entry(path.clone()).or_default().entry(line).or_default() += count;
        }
    }
}
