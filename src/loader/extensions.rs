//! Parrot's loadable ops and types, which `loadlib` and `.loadlib` name.

/// Those that are always there in Corella.
pub const BUILT_IN: [&str; 9] = [
    "bit_ops",
    "debug_ops",
    "io_ops",
    "math_ops",
    "obscure_ops",
    "sys_ops",
    "trans_ops",
    "file",
    "os",
];

/// Parrot's other libraries. Their types are missing, which only matters once a program uses one.
const NOT_BUILT: [&str; 5] = ["dynlexpad", "gziphandle", "rational", "select", "subproxy"];

/// Checks the name or path in a `.loadlib`.
pub(super) fn check_required(name: &str) -> Result<(), String> {
    let stem = std::path::Path::new(name).file_stem().unwrap_or_default();
    if BUILT_IN.iter().chain(&NOT_BUILT).any(|known| stem == *known) {
        return Ok(());
    }
    Err(format!("loadlib directive could not find library `{name}'"))
}
