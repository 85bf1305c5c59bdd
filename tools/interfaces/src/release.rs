//! Writes a C program that compiles, links and passes only while a release's interface holds.

use crate::header::{Function, Header, Variable};

const OPENING: &str = r#"/* Every constant, struct and function of a release. It was written by
 * `cargo run -p halox-interfaces -- --freeze`, and never changes. */
/* clang-format off */
#include "release.h"
"#;

/// The size and alignment of a member on 64-bit Linux.
fn measure(header: &Header, member: &Variable) -> Option<(usize, usize)> {
    let (size, alignment) = match member.base.as_str() {
        base if member.pointers > 0 || header.is_callback(base) => (8, 8),
        "int64_t" | "double" => (8, 8),
        base => match header.structs.iter().find(|(name, _)| name == base) {
            Some((_, members)) => lay_out(header, members).map(|(_, whole)| whole)?,
            None => (4, 4),
        },
    };
    let lengths = member.text.split('[').skip(1).filter_map(|rest| rest.split(']').next());
    let count = lengths.map(|length| {
        let named = header.constants.iter().find(|(name, _)| name == length);
        named.map_or(length, |(_, value)| value).parse::<usize>().ok()
    });
    Some((size * count.product::<Option<usize>>()?, alignment))
}

/// The offsets of `members`, and the size and alignment of them all.
fn lay_out(header: &Header, members: &[Variable]) -> Option<(Vec<usize>, (usize, usize))> {
    let (mut offsets, mut end, mut strictest) = (Vec::new(), 0usize, 1);
    for member in members {
        let (size, alignment) = measure(header, member)?;
        let offset = end.next_multiple_of(alignment);
        offsets.push(offset);
        (end, strictest) = (offset + size, strictest.max(alignment));
    }
    Some((offsets, (end.next_multiple_of(strictest), strictest)))
}

/// Declares `p` as a pointer to what `variable` is.
fn pointer_to(variable: &Variable) -> String {
    let (text, name) = (&variable.text, &variable.name);
    let at = text.find(&format!("(*{name})")).map(|at| at + 2).or(text.rfind(name.as_str())).unwrap_or(0);
    format!("{}(*p){}", &text[..at], &text[at + name.len()..])
}

fn signature(Function { head, parameters }: &Function) -> String {
    let list: Vec<_> = parameters.iter().map(|parameter| parameter.text.as_str()).collect();
    format!("{}({})", pointer_to(head), if list.is_empty() { "void".into() } else { list.join(", ") })
}

pub fn program(header: &Header) -> Result<String, String> {
    let mut out = format!("{OPENING}\nint main(void) {{\n");
    for (name, value) in &header.constants {
        out += &format!("  SAME({name}, {value});\n");
    }
    for name in header.integers.iter().filter(|name| name.starts_with("hx_")) {
        out += &format!("  SAME(sizeof({name}), 4);\n");
    }
    for (owner, members) in &header.structs {
        let (offsets, (size, _)) = lay_out(header, members).ok_or(format!("cannot lay out {owner}"))?;
        out += &format!("  SAME(sizeof({owner}), {size});\n");
        // Later members take their room from the reserved part.
        for (member, offset) in members.iter().zip(offsets).filter(|(member, _)| member.name != "reserved") {
            out += &format!("  MEMBER({owner}, {}, {offset}, {});\n", member.name, pointer_to(member));
        }
    }
    for callback in &header.callbacks {
        out += &format!("  CALLBACK({}, {});\n", callback.head.name, signature(callback));
    }
    for function in &header.functions {
        out += &format!("  FUNCTION({}, {});\n", function.head.name, signature(function));
    }
    Ok(out + "  return changes != 0;\n}\n")
}
