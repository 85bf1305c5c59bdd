//! Holds the source to the layers of docs/architecture.md.

use std::path::{Path, PathBuf};

/// Lowest first. A module may use those in its own row and in the rows before it.
const LAYERS: &[&[&str]] = &[
    &["error", "size", "element", "settings"],
    &["plan"],
    &["kernels", "transport", "device", "diagnosis"],
    &["exchange"],
    &["block", "border", "publisher", "grid", "indexed", "irregular", "collectives"],
    &["ffi", "lib"],
];

fn sources(directory: &Path) -> Vec<PathBuf> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension() == Some("rs".as_ref()) && !path.ends_with("tests.rs")).collect()
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

#[test]
fn no_module_reaches_up_and_only_transport_calls_mpi() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in sources(&root) {
        let top = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        let own = layer(module).unwrap_or_else(|| panic!("{module} is in no layer"));
        let text = std::fs::read_to_string(&path).unwrap();
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for after in code.split("crate::").skip(1) {
            let used = after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            // Any other name is one that lib.rs exports.
            let theirs = layer(used).unwrap_or(LAYERS.len() - 1);
            assert!(theirs <= own, "{} uses crate::{used}", path.display());
        }
        let calls_mpi = code.contains("mpi_sys") || code.contains("call!(");
        assert!(module == "transport" || !calls_mpi, "{} calls MPI", path.display());
    }
}
