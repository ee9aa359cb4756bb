//! Parrot's loadable ops and types, which `loadlib` and `.loadlib` name.

/// Those that Corella has built in.
const BUILT_IN: [&str; 13] = [
    "bit_ops",
    "debug_ops",
    "io_ops",
    "math_ops",
    "obscure_ops",
    "sys_ops",
    "trans_ops",
    "dynlexpad",
    "file",
    "gziphandle",
    "os",
    "rational",
    "select",
];

/// Parrot's other libraries. Their types are missing, which only matters once a program uses one.
const NOT_BUILT: [&str; 1] = ["subproxy"];

fn among(libraries: &[&'static str], name_or_path: &str) -> Option<&'static str> {
    let stem = std::path::Path::new(name_or_path).file_stem()?;
    libraries.iter().copied().find(|&known| stem == known)
}

/// Defines the types of a built-in library, and gives its plain name.
pub fn load(rt: &pmc::Runtime, name_or_path: &str) -> Option<&'static str> {
    let library = among(&BUILT_IN, name_or_path)?;
    rt.define_types_of(library);
    Some(library)
}

/// Checks the name or path in a `.loadlib`.
pub(super) fn check_required(name: &str) -> Result<(), String> {
    if among(&BUILT_IN, name).or(among(&NOT_BUILT, name)).is_some() {
        return Ok(());
    }
    Err(format!("loadlib directive could not find library `{name}'"))
}
