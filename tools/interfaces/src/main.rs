//! Writes the files that are generated from `src/ffi`. With `--check`, fails if one is stale instead.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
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

    let path = root.join("include/halox.h");
    if !check {
        std::fs::write(path, header)?;
    } else if std::fs::read_to_string(path)? != header {
        return Err("include/halox.h is stale; run `cargo run -p halox-interfaces`".into());
    }
    Ok(())
}
