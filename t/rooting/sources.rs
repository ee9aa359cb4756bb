//! The collector cannot see into a plain Rust collection, so the sources may keep no `Pmc`, `Str`,
//! `Value` or `Ref` in one. Code uses `Rooted` instead, with two exceptions:
//!
//! - a `Boxed` field, or a field of a struct that its file implements `Trace` or `Data` for;
//! - what follows a comment of the form `// Unrooted: <why that is safe>`, up to the end of that
//!   statement, field or item.
//!
//! In the folders whose code calls PIR most freely, a vector must also say what it holds.

use std::fs;
use std::path::{Path, PathBuf};

const CHECKED: [&str; 2] = ["pmc/src", "src"];
/// The collector itself, and the folders whose `Value` is Cranelift's or the embedding API's.
const EXEMPT: [&str; 6] =
    ["pmc/src/heap", "pmc/src/string/cell", "src/jit/emit", "src/capi", "src/harness", "src/cli"];
const EXPLICIT: [&str; 6] =
    ["pmc/src/types", "pmc/src/vtable", "src/types", "src/ops", "src/loader", "src/embed"];

const COLLECTIONS: [&str; 10] = [
    "Vec",
    "SmallVec",
    "VecDeque",
    "HashMap",
    "HashSet",
    "HashTable",
    "BTreeMap",
    "IndexMap",
    "Table",
    "Queue",
];
const HANDLES: [&str; 5] = ["Pmc", "Str", "Value", "Ref", "FiberRef"];
const EMBEDDING_HANDLES: [&str; 5] = ["Pmc", "Str", "Raw", "Ref", "FiberRef"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The type arguments of each collection on the line that is not borrowed or `Boxed`.
fn owned_collections(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices('<').filter_map(move |(open, _)| {
        let before = line[..open].trim_end_matches("::");
        let name = words(before).last().filter(|name| COLLECTIONS.contains(name))?;
        let context = before.strip_suffix(name)?;
        let lenders = ["&", "&mut ", "Boxed<", "&RefCell<", "Ref<'static, "];
        let is_impl = line.trim_start_matches("unsafe ").starts_with("impl");
        if is_impl || lenders.iter().any(|it| context.ends_with(it)) {
            return None;
        }
        let mut depth = 0;
        let close = line[open..].find(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0
        });
        Some(&line[open..close.map_or(line.len(), |close| open + close)])
    })
}

fn hides_its_items(line: &str) -> bool {
    let is_inferred = ["= Vec::new()", "= vec![", "= Vec::with_capacity("].iter().any(|start| {
        line.split_once(start).is_some_and(|(left, _)| left.contains("let ") && !left.contains(':'))
    });
    is_inferred || owned_collections(line).any(|items| words(items).eq(["_"]))
}

/// Whether the line, or a line that encloses it, is one of the two exceptions.
fn is_excused(lines: &[&str], at: usize, source: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_preamble = |line: &&str| line.starts_with("//") || line.starts_with("#[");
    let mut depth = usize::MAX;
    for (index, line) in lines[..=at].iter().enumerate().rev() {
        if line.trim().is_empty() || indent(line) >= depth {
            continue;
        }
        // A line such as `) -> T {` belongs to one further up at the same depth.
        depth = indent(line) + usize::from(line.trim_start().starts_with(')'));
        let above = lines[..index].iter().rev().map(|line| line.trim_start());
        let has_reason = above.take_while(is_preamble).any(|it| it.starts_with("// Unrooted: "));
        let is_traced =
            words(line).skip_while(|&word| word != "struct").nth(1).is_some_and(|name| {
                ["Trace", "Data"].iter().any(|it| source.contains(&format!("{it} for {name} ")))
            });
        if has_reason || is_traced {
            return true;
        }
    }
    false
}

/// The numbers of the lines that break the rule.
fn faults(source: &str, handles: &[&str], must_be_explicit: bool) -> Vec<usize> {
    let lines: Vec<&str> = source.lines().take_while(|&line| line != "#[cfg(test)]").collect();
    let is_suspect = |line: &str| {
        // A fast path's `M::Value` is a word of whichever tier runs it, and no PIR runs there.
        let code = &line.split("//").next().unwrap_or_default().replace("M::Value", "Word");
        owned_collections(code).flat_map(words).any(|word| handles.contains(&word))
            || must_be_explicit && hides_its_items(code)
    };
    let is_fault = |&at: &usize| is_suspect(lines[at]) && !is_excused(&lines, at, source);
    (0..lines.len()).filter(is_fault).map(|at| at + 1).collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") => vec![path.into()],
        Err(_) => Vec::new(),
    }
}

#[test]
fn no_plain_collection_holds_a_reference() {
    let paths: Vec<PathBuf> = CHECKED.iter().flat_map(|folder| sources(folder.as_ref())).collect();
    assert!(paths.len() > 100);
    let mut found = Vec::new();
    for path in paths {
        let is_in = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
        if !is_in(&EXEMPT) {
            let handles = if is_in(&["src/embed"]) { EMBEDDING_HANDLES } else { HANDLES };
            let lines = faults(&fs::read_to_string(&path).unwrap(), &handles, is_in(&EXPLICIT));
            found.extend(lines.iter().map(|line| format!("{}:{line}", path.display())));
        }
    }
    let advice = "use `Rooted`, name the items' type, or write `// Unrooted: <why>` above";
    assert!(found.is_empty(), "{advice}:\n{}", found.join("\n"));
}

#[test]
fn the_scan_tells_faults_from_exceptions() {
    let source = "\
struct Loose {
    items: Vec<(usize, Pmc)>,
    owned: Boxed<Vec<Pmc>>,
}
struct Seen {
    items: VecDeque<Value>,
}
impl Trace for Seen {}
// Unrooted: no PIR runs.
fn excused() {
    let all: Vec<Str> = make();
}
fn careless(lent: &Table<Str, Pmc>) {
    let few = SmallVec::<[Ref<Sub>; 2]>::new();
    let unknown = iter.collect::<Vec<_>>();
    let mut inferred = Vec::new();
    let names: Vec<String> = Vec::new();
}";
    assert_eq!(faults(source, &HANDLES, true), [2, 14, 15, 16]);
    assert_eq!(faults(source, &HANDLES, false), [2, 14]);
}
