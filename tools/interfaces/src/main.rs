//! Writes the files that are generated from `src/ffi`. With `--check`, fails if one is stale instead.
//! With `--freeze`, also writes the test that holds later versions to this one.

mod fortran;
mod header;
mod release;
mod sections;

use std::error::Error;
use std::path::Path;

fn main() {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let (check, freeze) = match std::env::args().nth(1).as_deref() {
        None => (false, false),
        Some("--check") => (true, false),
        Some("--freeze") => (false, true),
        Some(other) => return Err(format!("unknown argument {other:?}; expected --check or --freeze").into()),
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml"))?;
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/ffi/mod.rs"))
        .generate()?
        .write(&mut header);
    let header = String::from_utf8(header)?;
    let declarations = header::parse(&header)?;
    let manifest = std::fs::read_to_string(root.join("Cargo.toml"))?;
    let version = manifest.lines().find_map(|line| line.strip_prefix("version = ")).ok_or("no version")?;
    let version: Vec<_> = version.trim_matches('"').split('.').collect();

    let deliver = |name: &str, text: &str| -> Result<(), Box<dyn Error>> {
        let path = root.join(name);
        if std::fs::read_to_string(&path).is_ok_and(|old| old == text) {
            Ok(())
        } else if check {
            Err(format!("{name} is stale; run `cargo run -p halox-interfaces`").into())
        } else {
            Ok(std::fs::write(path, text)?)
        }
    };
    deliver("include/halox.h", &sections::arrange(&header, &root.join("src/ffi"), &version)?)?;
    if freeze {
        deliver(
            &format!("c_tests/releases/{}.c", version[..2].join("_")),
            &release::program(&declarations)?,
        )?;
    }
    for (name, text) in fortran::files(&declarations)? {
        deliver(&format!("fortran/generated/{name}"), &text)?;
    }
    Ok(())
}
