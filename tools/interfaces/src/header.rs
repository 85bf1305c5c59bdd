//! Reads declarations as cbindgen writes them.

/// A parameter, a member of a struct, or a function's name with its result.
pub struct Variable {
    pub name: String,
    pub base: String,
    pub constant: bool,
    pub pointers: usize,
    pub length: Option<String>,
    /// The whole declaration.
    pub text: String,
}

pub struct Function {
    pub head: Variable,
    pub parameters: Vec<Variable>,
}

/// The `base` of a member that points to a function.
const FUNCTION: &str = "(*)";

#[derive(Default)]
pub struct Header {
    pub constants: Vec<(String, String)>,
    /// Other names for `int`.
    pub integers: Vec<String>,
    pub handles: Vec<String>,
    pub structs: Vec<(String, Vec<Variable>)>,
    pub callbacks: Vec<Function>,
    pub functions: Vec<Function>,
}

impl Header {
    pub fn is_handle(&self, name: &str) -> bool {
        self.handles.iter().any(|handle| handle == name)
    }

    pub fn is_struct(&self, name: &str) -> bool {
        self.structs.iter().any(|(other, _)| other == name)
    }

    pub fn is_callback(&self, name: &str) -> bool {
        name == FUNCTION || self.callbacks.iter().any(|callback| callback.head.name == name)
    }

    fn add(&mut self, text: &str) -> Option<()> {
        let body = || text.split_once('{')?.1.split_once("} ");
        if text.starts_with("typedef enum {") {
            let (items, name) = body()?;
            for item in items.split_terminator(',').filter(|item| !item.trim().is_empty()) {
                let (name, value) = item.split_once('=')?;
                self.constants.push((name.trim().into(), value.trim().into()));
            }
            self.integers.push(name.into());
        } else if text.starts_with("typedef struct {") {
            let (members, name) = body()?;
            self.structs.push((name.into(), variables(members, ';')?));
        } else if let Some(names) = text.strip_prefix("typedef struct ") {
            self.handles.push(names.split_once(' ')?.1.into());
        } else if let Some(name) = text.strip_prefix("typedef int ").filter(|name| !name.starts_with('(')) {
            self.integers.push(name.into());
        } else if let Some(callback) = text.strip_prefix("typedef ") {
            self.callbacks.push(function(&callback.replacen("(*", "", 1).replacen(")(", "(", 1))?);
        } else {
            self.functions.push(function(text)?);
        }
        Some(())
    }
}

fn variable(whole: &str) -> Option<Variable> {
    let text = whole.trim().to_owned();
    if let Some((_, rest)) = whole.split_once(FUNCTION.trim_end_matches(')')) {
        let name = rest.split_once(')')?.0.into();
        return Some(Variable {
            name,
            base: FUNCTION.into(),
            constant: false,
            pointers: 0,
            length: None,
            text,
        });
    }
    let (start, length) = match whole.split_once('[') {
        Some((start, length)) => (start, Some(length.trim().strip_suffix(']')?.into())),
        None => (whole, None),
    };
    let words: Vec<_> = start.split([' ', '*']).filter(|word| !["", "const"].contains(word)).collect();
    let [base, name] = words[..] else { return None };
    Some(Variable {
        name: name.into(),
        base: base.into(),
        constant: text.starts_with("const "),
        pointers: start.matches('*').count(),
        length,
        text,
    })
}

fn variables(text: &str, separator: char) -> Option<Vec<Variable>> {
    text.split(separator).filter(|item| !["", "void"].contains(&item.trim())).map(variable).collect()
}

fn function(text: &str) -> Option<Function> {
    let (head, parameters) = text.strip_suffix(')')?.split_once('(')?;
    Some(Function { head: variable(head)?, parameters: variables(parameters, ',')? })
}

pub fn parse(text: &str) -> Result<Header, String> {
    let (mut header, mut words) = (Header::default(), Vec::new());
    for line in text.lines().filter(|line| !line.contains("extern \"C\"")) {
        let line = line.split("//").next().unwrap_or_default().trim();
        if let Some((name, value)) = line.strip_prefix("#define HX_").and_then(|rest| rest.split_once(' ')) {
            header.constants.push((format!("HX_{name}"), value.into()));
        } else if !line.starts_with('#') {
            words.extend(line.split_whitespace());
            let so_far = words.join(" ");
            if so_far.matches('{').count() == so_far.matches('}').count() {
                if let Some(declaration) = so_far.strip_suffix(';') {
                    header.add(declaration).ok_or(format!("cannot read `{declaration}` in halox.h"))?;
                    words.clear();
                }
            }
        }
    }
    Ok(header)
}
