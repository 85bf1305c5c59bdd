//! Holds the source to the layers of docs/architecture.md. It reads tokens, so it sees into macros too.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Lowest first. A module may use only those before it.
const ORDER: &[&str] = &[
    "error",
    "size",
    "limits",
    "reuse",
    "element",
    "settings",
    "diagnosis",
    "plan",
    "kernels",
    "transport",
    "device",
    "exchange",
    "collectives",
    "irregular",
    "indexed",
    "grid",
    "checkpoint",
    "publisher",
    "particles",
    "petavision",
    ROOT,
    "raw",
    "ffi",
];

/// Stands for whatever `lib.rs` exports, and for the crate as a whole.
const ROOT: &str = "lib";

fn is(token: Option<&TokenTree>, text: &str) -> bool {
    token.is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text)
}

/// Follows the path that `tokens` start with from the module `from`, and notes the top-level modules it leads to.
fn follow(tokens: &[TokenTree], mut from: Vec<String>, used: &mut BTreeSet<String>) {
    match tokens.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            let paths = inner.split(|token| is(Some(token), ",")).filter(|path| !path.is_empty());
            return paths.for_each(|path| follow(path, from.clone(), used));
        }
        Some(TokenTree::Ident(name)) => match name.to_string().trim_start_matches("r#") {
            "crate" => from.clear(),
            "super" => _ = from.pop(),
            "self" => {}
            name => from.push(name.to_owned()),
        },
        _ => {}
    }
    if is(tokens.get(1), ":") && is(tokens.get(2), ":") {
        return follow(&tokens[3..], from, used);
    }
    used.insert(from.into_iter().next().filter(|top| ORDER.contains(&&**top)).unwrap_or(ROOT.to_owned()));
}

/// Notes what the code of `module` uses: top-level modules, "MPI", and "another file".
fn scan(code: TokenStream, module: &[String], used: &mut BTreeSet<String>) {
    let tokens: Vec<_> = code.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let before = |steps: usize| at.checked_sub(steps).map(|at| &tokens[at]);
        let continues_path = is(before(1), ":") && is(before(2), ":");
        match token {
            // Neither a visibility nor the rest of a path starts one.
            TokenTree::Group(_) if is(before(1), "pub") || continues_path => {}
            TokenTree::Group(group) => {
                let inline = before(1).filter(|_| is(before(2), "mod")).map(ToString::to_string);
                scan(group.stream(), &module.iter().cloned().chain(inline).collect::<Vec<_>>(), used);
                if is(before(1), "#") && is(group.stream().into_iter().next().as_ref(), "path") {
                    used.insert("another file".to_owned());
                }
            }
            TokenTree::Ident(name) => match &*name.to_string() {
                "crate" | "super" | "self" if !continues_path => follow(&tokens[at..], module.to_vec(), used),
                "include" if is(tokens.get(at + 1), "!") => _ = used.insert("another file".to_owned()),
                "mpi_sys" => _ = used.insert("MPI".to_owned()),
                _ => {}
            },
            _ => {}
        }
    }
}

/// What `code` must not use, if it is the file `path` under `src`.
fn trespasses(path: &Path, code: &str) -> Vec<String> {
    let parts = path.with_extension("");
    let module: Vec<_> =
        parts.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
    let own =
        ORDER.iter().position(|top| *top == module[0]).expect("every module has its place in the order");
    let mut used = BTreeSet::new();
    scan(code.parse().unwrap(), &module, &mut used);
    let is_allowed =
        |name: &String| ORDER[..=own].contains(&&**name) || (name == "MPI" && module[0] == "transport");
    used.into_iter().filter(|name| !is_allowed(name)).collect()
}

fn sources(directory: &Path) -> Vec<PathBuf> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension() == Some("rs".as_ref())).collect()
}

#[test]
fn no_module_reaches_up_and_only_transport_calls_mpi() {
    let (root, mut found) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for path in sources(&root) {
        let names = trespasses(path.strip_prefix(&root).unwrap(), &std::fs::read_to_string(&path).unwrap());
        found.extend(names.into_iter().map(|name| format!("{} uses {name}", path.display())));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_planted_dependency_shows_however_it_is_written() {
    for (file, code, found) in [
        ("plan/mod.rs", "use crate::grid::Grid;", "grid"),
        ("plan/mod.rs", "use crate::{error::Result, grid::Grid};", "grid"),
        ("plan/mod.rs", "use crate::{{size, {grid as g}}};", "grid"),
        ("plan/mod.rs", "use {crate::grid::Grid, std::rc::Rc};", "grid"),
        ("plan/mod.rs", "use crate\n :: /* why not */ r#grid;", "grid"),
        ("plan/mod.rs", "use super::grid::Grid;", "grid"),
        ("plan/mod.rs", "use self::super::{grid};", "grid"),
        ("plan/cuts.rs", "use super::{super::grid};", "grid"),
        ("plan/grid/line.rs", "fn f(_: super::super::super::grid::Grid) {}", "grid"),
        ("size.rs", "mod inner { use super::super::grid; }", "grid"),
        ("size.rs", "macro_rules! m { () => { $crate::grid::Grid::new() } }", "grid"),
        ("size.rs", "fn f() { g::<crate::grid::Grid>() }", "grid"),
        ("grid/mod.rs", "use crate::publisher::Publisher;", "publisher"),
        ("publisher/mod.rs", "use crate::petavision::Border;", "petavision"),
        ("plan/mod.rs", "use crate::Grid;", ROOT),
        ("plan/mod.rs", "use super::*;", ROOT),
        ("plan/mod.rs", "use crate as root;", ROOT),
        ("plan/mod.rs", "use crate::{self as root};", ROOT),
        ("plan/mod.rs", "extern crate self as root;", ROOT),
        ("plan/mod.rs", "#[path = \"../grid/mod.rs\"] mod tiles;", "another file"),
        ("plan/mod.rs", "include!(\"../grid/mod.rs\");", "another file"),
        ("grid/mod.rs", "fn f() { ::mpi_sys::MPI_Abort() }", "MPI"),
    ] {
        assert_eq!(trespasses(file.as_ref(), code), [found], "{code}");
    }
}

#[test]
fn what_only_looks_like_one_passes() {
    for (file, code) in [
        ("plan/cuts.rs", "use super::grid::Line; pub(crate) fn f(&self) { self.grid }"),
        ("plan/mod.rs", "mod tests { use super::*; } use crate::{error::{self, Result}, size};"),
        ("plan/mod.rs", "/// See [`crate::Grid`].\nconst NAME: &str = \"crate::grid\";"),
    ] {
        assert_eq!(trespasses(file.as_ref(), code), [""; 0], "{code}");
    }
}
