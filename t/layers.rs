//! The folders of `src/` import one way, in the order that the table in the manual gives.

use std::fs;
use std::path::{Path, PathBuf};

/// What the crate's root lends to every folder, with the folder that defines it.
const REEXPORTED: [(&str, &str); 2] = [("Vm", "vm"), ("Standard", "os")];
/// The types of the core. A method that another folder added would be a hidden import.
const CORE_TYPES: [&str; 4] = ["Vm", "Frame", "Code", "Instruction"];
const SYSTEM: [&str; 3] = ["libc::", "nix::", "os::unix"];

fn root() -> &'static Path {
    env!("CARGO_MANIFEST_DIR").as_ref()
}

/// The folders on each line of the table.
fn layers() -> Vec<Vec<String>> {
    let manual = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = manual.lines().skip_while(|line| !line.starts_with("| in `src/`")).skip(2);
    let folders = |line: &str| {
        line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).map(String::from).collect()
    };
    table.take_while(|line| line.starts_with('|')).map(folders).collect()
}

fn sources(folder: &Path, into: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            sources(&path, into);
        } else if path.extension() == Some("rs".as_ref()) {
            into.push(path);
        }
    }
}

/// Each source file of a folder, with that folder and the file's text less its comments.
fn files() -> Vec<(String, PathBuf, String)> {
    let (src, mut paths) = (root().join("src"), Vec::new());
    sources(&src, &mut paths);
    let describe = |path: PathBuf| {
        let folder = path.strip_prefix(&src).unwrap().parent()?.iter().next()?.to_str()?.to_owned();
        let text = fs::read_to_string(&path).unwrap();
        let code: Vec<_> =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        Some((folder, path, code.join("\n")))
    };
    paths.into_iter().filter_map(describe).filter(|file| file.0 != "capi").collect()
}

/// The first name of each path that starts at the crate's root.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let group = rest.strip_prefix('{').map(|group| group.split('}').next().unwrap());
        let paths: Vec<&str> = group.map_or(vec![rest], |group| group.split(',').collect());
        for path in paths.into_iter().map(str::trim).filter(|path| !path.is_empty()) {
            names.extend(path.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        }
    }
    names
}

#[test]
fn no_folder_imports_a_later_one() {
    let layers = layers();
    let level = |folder: &str| layers.iter().position(|layer| layer.iter().any(|it| it == folder));
    let mut faults = Vec::new();
    for (folder, path, code) in files() {
        let own = level(&folder).unwrap_or_else(|| panic!("the manual does not list {folder}"));
        for name in imports(&code) {
            let lent = REEXPORTED.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
            // All else at the root is the embedding API.
            let imported = level(lent.unwrap_or(name)).or(level("embed"));
            if imported > Some(own) || folder == "os" && lent.unwrap_or(name) != "os" {
                faults.push(format!("{} imports {name}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_core_gives_its_types_methods_for_the_crate() {
    let layers = layers();
    let core = layers.iter().find(|layer| layer.iter().any(|folder| folder == "vm")).unwrap();
    let mut faults = Vec::new();
    // `interpreter` has the constructor, since that needs both tiers.
    for (_, path, code) in
        files().iter().filter(|it| !core.contains(&it.0) && it.0 != "interpreter")
    {
        for name in CORE_TYPES {
            for block in code.split(&format!("\nimpl {name} {{")).skip(1) {
                let block = block.split("\n}").next().unwrap();
                if block.contains("pub fn") || block.contains("pub(crate) fn") {
                    faults.push(format!("{} extends {name}", path.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_os_touches_the_system() {
    let touches = |code: &str| SYSTEM.iter().any(|path| code.contains(path));
    let faults: Vec<_> =
        files().into_iter().filter(|it| it.0 != "os" && touches(&it.2)).map(|it| it.1).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_root_knows_whether_there_is_a_jit() {
    let faults: Vec<_> = files()
        .into_iter()
        .filter(|it| it.2.contains("feature = \"jit\""))
        .map(|it| it.1)
        .collect();
    assert!(faults.is_empty(), "{faults:#?}");
}
