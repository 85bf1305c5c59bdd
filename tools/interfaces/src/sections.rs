//! cbindgen sorts declarations by kind. This sorts them by subject: a section for each file of `src/ffi`.

use std::error::Error;
use std::path::Path;

/// The order in which a new user needs them. A type must come before its use.
const SECTIONS: &[&str] = &[
    "status",
    "element",
    "context",
    "request",
    "grid",
    "field",
    "grid_exchange",
    "tiles",
    "transfer",
    "distribution",
    "halo",
    "irregular",
    "particles",
    "block",
    "border",
    "mpi_requests",
    "publisher",
    "checkpoint",
    "collectives",
    "plan",
    "process_grid",
    "space",
];

const OPENING: &str = "#ifdef __cplusplus\nextern \"C\" {\n#endif";

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The public items of a Rust file, in order.
fn items(source: &str) -> impl Iterator<Item = &str> {
    let is_c_name = |word: &&str| word.starts_with("hx_") || word.starts_with("HX_");
    source.lines().filter(|line| line.starts_with("pub ")).filter_map(move |line| words(line).find(is_c_name))
}

/// What a paragraph of the header declares, if anything.
fn declared(paragraph: &str) -> Option<&str> {
    let is_code = |line: &&str| !["//", "#if", "#endif"].iter().any(|start| line.starts_with(start));
    let mut code = paragraph.lines().filter(is_code);
    let first = code.next()?;
    let name = if let Some(constant) = first.strip_prefix("#define ") {
        words(constant).next()
    } else if let Some((_, callback)) = first.split_once("(*") {
        words(callback).next()
    } else if first.starts_with("typedef ") {
        words(code.next_back().unwrap_or(first)).next_back()
    } else {
        words(first.split_once('(')?.0).next_back()
    };
    name.filter(|name| name.to_lowercase().starts_with("hx_"))
}

/// Gives a struct or enum its name as a tag too. In C++20, nvcc crashes on a vector of one without.
fn tagged(text: &str, name: &str) -> String {
    let tag = |text: String, kind| {
        text.replace(&format!("typedef {kind} {{"), &format!("typedef {kind} {name} {{"))
    };
    ["struct", "enum"].into_iter().fold(text.into(), tag)
}

pub fn arrange(header: &str, sources: &Path, version: &[&str]) -> Result<String, Box<dyn Error>> {
    let paragraphs = || header.split("\n\n").map(str::trim_end);
    let mut out: Vec<_> =
        paragraphs().take_while(|text| declared(text).is_none()).map(String::from).collect();
    let mut unplaced: Vec<_> = paragraphs().filter_map(|text| Some((declared(text)?, text))).collect();
    let parts = ["MAJOR", "MINOR", "PATCH"].iter().zip(version);
    let parts: Vec<_> =
        parts.map(|(part, number)| format!("#define HALOX_VERSION_{part} {number}")).collect();
    out.extend([parts.join("\n"), OPENING.into()]);

    for section in SECTIONS {
        let source = std::fs::read_to_string(sources.join(section).with_extension("rs"))?;
        let heading: Vec<_> = source.lines().map_while(|line| line.strip_prefix("//!")).collect();
        let rule = format!("// {}", "=".repeat(107));
        out.push(format!("{rule}\n//{}\n{rule}", heading.join("\n//")));
        for item in items(&source) {
            let at = unplaced.iter().position(|(name, _)| *name == item);
            let text = unplaced.remove(at.ok_or(format!("cbindgen has left out {item}"))?).1;
            // Constants without a comment stand close together.
            match out.last_mut().filter(|last| last.starts_with("#define") && text.starts_with("#define")) {
                Some(last) => *last += &format!("\n{text}"),
                None => out.push(tagged(text, item)),
            }
        }
        if let Ok(inline) = std::fs::read_to_string(sources.join(section).with_extension("h")) {
            out.push(inline.trim_end().into());
        }
    }
    if let Some((name, _)) = unplaced.first() {
        return Err(format!("{name} is in no section; add its file to {}", file!()).into());
    }
    Ok(out.join("\n\n") + "\n\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n")
}
