//! Writes the files that are generated from `src/ffi`. With `--check`, fails if one is stale instead.

mod fortran;
mod header;

use std::error::Error;
use std::path::Path;

fn main() {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let check = match std::env::args().nth(1).as_deref() {
        None => false,
        Some("--check") => true,
        Some(other) => return Err(format!("unknown argument {other:?}; the only option is --check").into()),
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
    deliver("include/halox.h", &header)?;
    for (name, text) in fortran::files(&header::parse(&header)?)? {
        deliver(&format!("fortran/generated/{name}"), &text)?;
    }
    Ok(())
}
