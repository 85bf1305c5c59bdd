//! The header's declarations as they are: constants, types and `bind(C)` interfaces.

use super::rules;
use crate::header::{Function, Header, Variable};

/// The Fortran type of a C number, and its kind.
pub fn number(header: &Header, base: &str) -> Option<(&'static str, &'static str)> {
    Some(match base {
        "int64_t" => ("integer", "c_int64_t"),
        "uint32_t" => ("integer", "c_int32_t"),
        "float" => ("real", "c_float"),
        "double" => ("real", "c_double"),
        _ if base == "int" || header.integers.iter().any(|name| name == base) => ("integer", "c_int"),
        _ => return None,
    })
}

pub fn raw_name(function: &str) -> String {
    function.replacen("hx_", "raw_", 1)
}

/// The type of a value, and its zero.
fn value(header: &Header, base: &str, pointers: usize) -> Option<(String, String)> {
    Some(if pointers > 0 {
        ("type(c_ptr)".into(), "c_null_ptr".into())
    } else if header.is_callback(base) {
        ("type(c_funptr)".into(), "c_null_funptr".into())
    } else if header.is_struct(base) {
        (format!("type({base})"), format!("{base}()"))
    } else {
        let (class, kind) = number(header, base)?;
        (format!("{class}({kind})"), "0".into())
    })
}

fn dummy(header: &Header, function: &str, parameter: &Variable) -> Option<String> {
    let Variable { name, base, pointers, .. } = parameter;
    if *pointers == 0 || (*pointers == 1 && (base == "void" || header.is_handle(base))) {
        return Some(format!("{}, value :: {name}", value(header, base, *pointers)?.0));
    }
    if base == "float" && rules::extent(function, name).is_some() {
        return Some(format!("type(c_ptr), value :: {name}"));
    }
    let intent = if parameter.constant { "in" } else { "inout" };
    if base == "char" && *pointers == 1 {
        return Some(format!("character(kind=c_char), intent({intent}) :: {name}(*)"));
    }
    let of = value(header, base, pointers - 1)?.0;
    let is_list = if *pointers == 1 {
        rules::extent(function, name).is_some()
    } else {
        rules::ADDRESS_LISTS.contains(&name.as_str())
    };
    let shape = if is_list { "(*)" } else { "" };
    // What is absent reaches C as null.
    Some(format!("{of}, intent({intent}), optional :: {name}{shape}"))
}

fn interface(header: &Header, function: &Function, name: &str, binding: &str) -> Result<String, String> {
    let Function { head, parameters } = function;
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    let returns = head.base != "void" || head.pointers > 0;
    let sort = if returns { "function" } else { "subroutine" };
    let mut out = format!("  {sort} {name}({}) bind({binding})\n    import\n", names.join(", "));
    for parameter in parameters {
        let dummy = dummy(header, &head.name, parameter);
        out += &format!("    {}\n", dummy.ok_or_else(|| rules::uncovered(&head.name, &parameter.name))?);
    }
    if returns {
        let result = value(header, &head.base, head.pointers);
        out += &format!(
            "    {} :: {name}\n",
            result.ok_or_else(|| rules::uncovered(&head.name, "the result"))?.0
        );
    }
    Ok(out + &format!("  end {sort}\n"))
}

pub fn types(header: &Header) -> Result<String, String> {
    let mut out = String::new();
    for (name, value) in &header.constants {
        out += &format!("integer, parameter, public :: {name} = {value}\n");
    }
    for (owner, members) in &header.structs {
        out += &format!("\ntype, bind(C), public :: {owner}\n");
        for Variable { name, base, pointers, length, .. } in members {
            let (of, zero) = value(header, base, *pointers).ok_or_else(|| rules::uncovered(owner, name))?;
            let default = rules::DEFAULTS.iter().find(|row| row.0 == name).map_or(zero.as_str(), |row| row.1);
            // Fortran lists the fastest dimension first.
            let shape = |length: &String| format!("({})", length.rsplit("][").collect::<Vec<_>>().join(", "));
            let length = length.as_ref().map(shape).unwrap_or_default();
            out += &format!("  {of} :: {name}{length} = {default}\n");
        }
        out += "end type\n";
    }
    for callback in &header.callbacks {
        let name = &callback.head.name;
        let body = interface(header, callback, name, "C")?;
        out += &format!("\npublic :: {name}\nabstract interface\n{body}end interface\n");
    }
    Ok(out)
}

pub fn interfaces(header: &Header) -> Result<String, String> {
    let mut out = String::from("interface\n");
    for function in &header.functions {
        let name = &function.head.name;
        if !rules::LEFT_OUT.contains(&name.as_str()) {
            out += &interface(header, function, &raw_name(name), &format!("C, name='{name}'"))?;
        }
    }
    Ok(out + "end interface\n")
}

pub fn handles(header: &Header) -> String {
    let mut out = String::new();
    for handle in &header.handles {
        out += &format!("type, public :: {handle}\n  type(c_ptr) :: ptr = c_null_ptr\n");
        for (_, note) in rules::NOTES.iter().filter(|row| row.0 == handle) {
            out += &format!("  {note}\n");
        }
        out += "end type\n\n";
    }
    out
}
