//! Writes the regular part of the Fortran module.

mod bindings;
mod rules;
mod wrappers;

use crate::header::Header;

const WIDTH: usize = 110;

/// The names and contents of the files in `fortran/generated`.
pub fn files(header: &Header) -> Result<Vec<(&'static str, String)>, String> {
    let [plain, typed] = wrappers::all(header)?;
    let files = [
        ("types.inc", bindings::types(header)?),
        ("raw.inc", bindings::interfaces(header)?),
        ("handles.inc", bindings::handles(header)),
        ("plain-generics.inc", plain.generics),
        ("plain.inc", plain.procedures),
        ("typed-generics.inc", typed.generics),
        ("typed.inc", typed.procedures),
    ];
    Ok(files.into_iter().map(|(name, text)| (name, finish(&text))).collect())
}

/// Adds the notice, and continues long lines after a comma.
fn finish(text: &str) -> String {
    let mut out = String::from("! Generated from halox.h by `cargo run -p halox-interfaces`.\n\n");
    for line in text.trim_end().lines() {
        let margin = " ".repeat(line.len() - line.trim_start().len() + 4);
        let mut line = line.to_string();
        while let Some(at) = line.get(..WIDTH - 1).and_then(|start| start.rfind(", ")) {
            out += &format!("{}, &\n", &line[..at]);
            line = format!("{margin}{}", &line[at + 2..]);
        }
        out += &format!("{line}\n");
    }
    out
}

#[cfg(test)]
mod tests {
    fn generate(declaration: &str) -> Result<String, String> {
        let text = format!("typedef struct hx_a hx_a;\ntypedef int hx_status;\n{declaration}");
        Ok(super::files(&crate::header::parse(&text)?)?.into_iter().map(|(_, text)| text).collect())
    }

    #[test]
    fn a_regular_function_needs_no_new_rule() {
        let text = generate("hx_status hx_a_resize(hx_a *a, int64_t cells, const char *name);").unwrap();
        assert!(text.contains("interface hx_a_resize"));
        assert!(text.contains("integer(c_int32_t), intent(in) :: cells"));
        assert!(text.contains("integer(c_int64_t), intent(in) :: cells"));
    }

    #[test]
    fn a_parameter_without_a_rule_is_named() {
        for parameter in ["void *stuff", "const int64_t *stuff", "int *stuff", "long stuff", "void **stuff"] {
            let error = generate(&format!("hx_status hx_a_fill(hx_a *a, {parameter});")).unwrap_err();
            assert!(error.contains("`stuff` of hx_a_fill") && error.contains("rules.rs"), "{error}");
        }
    }
}
