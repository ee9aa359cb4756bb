//! Source files, and the lines that instructions come from.
//!
//! An instruction has a line of PIR. With `.annotate` it also has a line of the language that the
//! PIR was compiled from.

use crate::loader::{NO_FILE, bundled_file};
use hashbrown::HashMap;
use pir::{Operand, Program};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct SourceFile {
    /// As the program names it.
    pub name: String,
    /// `None` if it is not on the disk.
    pub path: Option<PathBuf>,
    text: OnceCell<Vec<String>>,
    lines_with_code: RefCell<BTreeSet<u32>>,
}

impl SourceFile {
    /// Empty if it cannot be read.
    pub fn lines(&self) -> &[String] {
        self.text.get_or_init(|| {
            let bytes = self.path.as_ref().and_then(|path| std::fs::read(path).ok());
            let bytes =
                bytes.or_else(|| Some(bundled_file(&self.name)?.into())).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            text.trim_start_matches('\u{feff}').lines().map(String::from).collect()
        })
    }

    /// Whether the user means this file by its path, or by the end of that.
    fn is_called(&self, wanted: &str, canonical: Option<&Path>) -> bool {
        let is_path = |path: &PathBuf| Some(&**path) == canonical || path.ends_with(wanted);
        self.path.as_ref().is_some_and(is_path) || Path::new(&self.name).ends_with(wanted)
    }
}

#[derive(Clone)]
pub struct Place {
    pub file: Rc<SourceFile>,
    pub line: u32,
}

impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        Rc::ptr_eq(&self.file, &other.file) && self.line == other.line
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.name, self.line)
    }
}

/// Where one instruction comes from.
#[derive(Clone)]
pub struct Origin {
    pub pir: Place,
    pub annotated: Option<Place>,
}

impl Origin {
    /// The place to show: the annotated one if that is wanted, unless only the PIR is at hand.
    pub fn shown(&self, follows_annotations: bool) -> &Place {
        let is_useful = |place: &&Place| place.file.path.is_some() || self.pir.file.path.is_none();
        self.annotated
            .as_ref()
            .filter(|it| follows_annotations && is_useful(it))
            .unwrap_or(&self.pir)
    }
}

/// The files of the programs that have been loaded.
#[derive(Default)]
pub struct Sources {
    files: RefCell<Vec<Rc<SourceFile>>>,
    /// By a name and the PIR file that gives it.
    named: RefCell<HashMap<(String, String), Rc<SourceFile>>>,
}

impl Sources {
    /// A name is relative to the current folder, or else to the PIR file that gives it.
    fn file(&self, name: &str, given_by: &str) -> Rc<SourceFile> {
        let find = || {
            let paths = [name.into(), Path::new(given_by).with_file_name(name)];
            let path = paths.iter().filter(|it| it.is_file()).find_map(|it| it.canonicalize().ok());
            let mut files = self.files.borrow_mut();
            let is_same =
                |it: &&Rc<SourceFile>| it.path == path && (path.is_some() || it.name == name);
            files.iter().find(is_same).cloned().unwrap_or_else(|| {
                let (text, lines_with_code) = Default::default();
                let file = Rc::new(SourceFile { name: name.into(), path, text, lines_with_code });
                files.push(file.clone());
                file
            })
        };
        self.named.borrow_mut().entry((name.into(), given_by.into())).or_insert_with(find).clone()
    }

    /// One for each instruction of a sub.
    pub fn origins(&self, program: &Program, sub: &pir::Sub) -> Vec<Origin> {
        let pir_name = |file: u32| program.files.get(file as usize).map_or(NO_FILE, String::as_str);
        let own_name = pir_name(sub.location.file);
        let mut pir_files = HashMap::new();
        let mut file = None;
        let (mut annotations, mut line) = (sub.annotations.iter().peekable(), None);
        let origin = |(op, index): (&pir::Instruction, u32)| {
            while let Some(annotation) = annotations.next_if(|it| it.start <= index) {
                match (program.text(annotation.key).bytes, &annotation.value) {
                    (b"line", &Operand::Int(number)) => line = u32::try_from(number).ok(),
                    (b"file", &Operand::Str(name)) => {
                        let name = String::from_utf8_lossy(program.text(name).bytes);
                        file = Some(self.file(&name, own_name));
                    }
                    _ => {}
                }
            }
            let pir::Location { file: number, line: pir_line } = op.location;
            let pir_file =
                pir_files.entry(number).or_insert_with(|| self.file(pir_name(number), ""));
            let annotated = file.clone().zip(line).map(|(file, line)| Place { file, line });
            Origin { pir: Place { file: pir_file.clone(), line: pir_line }, annotated }
        };
        sub.code.iter().zip(0..).map(origin).collect()
    }

    /// Notes which lines have code. Gives where the main sub starts.
    pub fn add(&self, program: &Program) -> Option<Origin> {
        let mut main = None;
        for sub in program.subs.iter() {
            // A leading `get_params` never runs as an instruction.
            let takes_parameters =
                sub.code.first().is_some_and(|it| it.op.info().facts.takes_parameters);
            let origins = &self.origins(program, sub)[usize::from(takes_parameters)..];
            for place in origins.iter().flat_map(|it| it.annotated.iter().chain([&it.pir])) {
                place.file.lines_with_code.borrow_mut().insert(place.line);
            }
            if main.is_none() || sub.flags.main {
                main = origins.first().cloned();
            }
        }
        main
    }

    /// The files that the user may mean by a name.
    pub fn called(&self, name: &str) -> Vec<Rc<SourceFile>> {
        let canonical = Path::new(name).canonicalize().ok();
        let files = self.files.borrow();
        files.iter().filter(|it| it.is_called(name, canonical.as_deref())).cloned().collect()
    }

    /// In each of those, the first line from this one on that has code.
    pub fn resolve(&self, name: &str, line: u32) -> Vec<Place> {
        let first = |file: Rc<SourceFile>| {
            let line = *file.lines_with_code.borrow().range(line..).next()?;
            Some(Place { file, line })
        };
        self.called(name).into_iter().filter_map(first).collect()
    }
}
