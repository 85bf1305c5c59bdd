//! The procedures that users call. Each C parameter has one or more Fortran forms, and a function gets a
//! specific procedure for each combination of them.

use super::bindings::{number, raw_name};
use super::rules::{self, Extent};
use crate::header::{Function, Header, Variable};

const C_INT: &str = "integer(c_int)";

/// The parts of a wrapper, in order.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Dummy,
    OptionalDummy,
    Declare,
    Local,
    Look,
    Derive,
    Convert,
    Check,
    Argument,
    Release,
    Return,
}
use Part::*;

/// What one parameter adds to a wrapper.
#[derive(Clone, Default)]
struct Form(Vec<(Part, String)>);

impl Form {
    fn with(mut self, part: Part, text: impl Into<String>) -> Self {
        self.0.push((part, text.into()));
        self
    }

    fn dummy(self, name: &str, declaration: &str, shape: &str) -> Self {
        let part = if declaration.contains("optional") { OptionalDummy } else { Dummy };
        self.with(part, name).with(Declare, format!("{declaration} :: {name}{shape}"))
    }

    /// Passes the variable `c_name`.
    fn local(self, name: &str, declaration: &str, shape: &str) -> Self {
        self.with(Local, format!("{declaration} :: c_{name}{shape}")).with(Argument, format!("c_{name}"))
    }

    /// An array of the module's type. A kept one is a pointer, for which compilers never make a copy.
    fn array(self, name: &str, attributes: &str, kept: bool, optional: bool) -> Self {
        let attributes = if kept { "pointer, intent(in)" } else { attributes };
        let attribute = if optional { ", optional" } else { "" };
        let form = self.dummy(name, &format!("ELEMENT, {attributes}{attribute}"), "(..)");
        let guard = if optional { format!("if (present({name})) ") } else { String::new() };
        if kept {
            return form
                .with(Local, format!("type(array_view) :: v_{name}"))
                .with(Look, format!("{guard}call look_at_kept({name}, v_{name})"));
        }
        let form = if optional { form.with(Look, format!("v_{name}%copied = .false.")) } else { form };
        form.borrow(name, &format!("{guard}call look"), "", attributes)
    }

    /// The view of an array that is needed only during the call, so that a section may be copied.
    fn borrow(self, name: &str, look: &str, more: &str, attributes: &str) -> Self {
        let usage = if attributes.contains("inout") { "IS_WRITTEN" } else { "IS_READ" };
        self.with(Local, format!("type(array_view) :: v_{name}"))
            .with(Look, format!("{look}({name}, {usage}, v_{name}{more})"))
            .with(Release, format!("if (v_{name}%copied) call drop_copy(v_{name})"))
    }

    /// Checks the array against a layout. It is looked at closely only if it is not just like that.
    fn like(mut self, name: &str, layout: &str, kept: bool) -> Self {
        let look = self.0.iter().rposition(|item| item.0 == Look).expect("it follows `array`");
        let look = self.0.remove(look).1;
        let guard = if kept { format!(" .and. associated({name})") } else { String::new() };
        [
            format!("v_{name}%copied = .false."),
            format!("v_{name}%address = c_null_ptr"),
            format!(
                "if ({layout}%type == TYPE_CODE{guard}) v_{name}%address = address_if_like({name}, {layout}, VALUE_BYTES)"
            ),
            format!("if (.not. c_associated(v_{name}%address)) then"),
            format!("  {look}"),
            format!("  call fit_layout(v_{name}, {layout}, '{name}', ok)"),
            "end if".into(),
        ]
        .into_iter()
        .fold(self, |form, line| form.with(Check, line))
    }

    fn part(&self, part: Part) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |item| item.0 == part).map(|item| item.1.as_str())
    }

    fn is_typed(&self) -> bool {
        self.part(Declare).any(|line| line.starts_with("ELEMENT"))
    }
}

fn form() -> Form {
    Form::default()
}

/// One parameter in its function.
struct Site<'a> {
    header: &'a Header,
    function: &'a Function,
    parameter: &'a Variable,
}

impl Site<'_> {
    fn forms(&self) -> Option<Vec<Form>> {
        let Variable { name, base, pointers, constant, .. } = self.parameter;
        let (header, extent) = (self.header, self.extent(self.parameter));
        Some(match (base.as_str(), pointers) {
            (_, 1 | 2) if header.is_handle(base) => vec![self.handle()],
            (_, 1) if header.is_struct(base) => self.structure(extent)?,
            (_, 0) if header.is_callback(base) => vec![form()
                .dummy(name, &format!("procedure({base}), optional"), "")
                .local(name, "type(c_funptr)", "")
                .with(Look, format!("c_{name} = c_null_funptr"))
                .with(Look, format!("if (present({name})) c_{name} = c_funloc({name})"))],
            ("void", 1) if rules::ADDRESSES.contains(&name.as_str()) => vec![form()
                .dummy(name, "type(c_ptr), intent(in), optional", "")
                .local(name, "type(c_ptr)", "")
                .with(Look, format!("c_{name} = c_null_ptr"))
                .with(Look, format!("if (present({name})) c_{name} = {name}"))],
            ("char", 1) if *constant => vec![form()
                .dummy(name, "character(*), intent(in)", "")
                .with(Argument, format!("trim({name}) // c_null_char"))],
            ("hx_type", 0) => vec![form().with(Argument, "int(TYPE_CODE, c_int)")],
            ("void" | "float", 1) => self.buffer(extent?),
            (_, 0) => self.input()?,
            ("int" | "int64_t" | "double", 1) if extent.is_some() => self.list(extent?)?,
            (_, 1) if !constant && rules::RESULTS.contains(&name.as_str()) => self.result()?,
            _ => return None,
        })
    }

    fn extent(&self, parameter: &Variable) -> Option<Extent> {
        rules::extent(&self.function.head.name, &parameter.name).filter(|_| parameter.pointers == 1)
    }

    fn is_optional(&self) -> bool {
        rules::is_optional(&self.function.head.name, &self.parameter.name)
    }

    fn intent(&self) -> &'static str {
        if self.parameter.constant {
            "intent(in)"
        } else {
            "intent(inout)"
        }
    }

    /// Whether the library still uses the array when the call has returned.
    fn is_kept(&self) -> bool {
        self.function.parameters.iter().any(|other| other.base == "hx_request")
            && (!self.parameter.constant || self.parameter.name == "arrays")
    }

    /// The type that C has, and those that callers may use.
    fn types(&self) -> Option<(String, Vec<String>)> {
        let (class, kind) = number(self.header, &self.parameter.base)?;
        let kinds = if kind == "c_int64_t" { vec!["c_int32_t", kind] } else { vec![kind] };
        Some((format!("{class}({kind})"), kinds.iter().map(|kind| format!("{class}({kind})")).collect()))
    }

    /// The same for a single number. C's `int` is a default integer, which a compiler's option may widen.
    fn single_types(&self) -> Option<(String, Vec<String>)> {
        let (in_c, accepted) = self.types()?;
        let accepted = if in_c == C_INT { vec!["integer".to_owned()] } else { accepted };
        Some((in_c, accepted))
    }

    fn give(&self, count: &str, length: &str) -> Option<String> {
        let count = self.function.parameters.iter().find(|other| other.name == count)?;
        Some(format!("c_{} = int({length}, {})", count.name, number(self.header, &count.base)?.1))
    }

    fn handle(&self) -> Form {
        let Variable { name, base, pointers, .. } = self.parameter;
        let destroys = self.function.head.name == format!("{base}_destroy");
        let intent = if destroys || *pointers == 2 { "inout" } else { "in" };
        let form = form()
            .dummy(name, &format!("type({base}), intent({intent})"), "")
            .with(Argument, format!("{name}%ptr"));
        if destroys {
            form.with(Return, format!("{name} = {base}()"))
        } else {
            form
        }
    }

    fn structure(&self, extent: Option<Extent>) -> Option<Vec<Form>> {
        let Variable { name, base, .. } = self.parameter;
        let declaration = format!("type({base}), {}", self.intent());
        let count = match extent {
            Some(Extent::Gives(count)) => count,
            None if base == "hx_positions" => return Some(vec![self.positions()]),
            None if self.is_optional() => {
                return Some(vec![form()
                    .dummy(name, &format!("{declaration}, optional"), "")
                    .local(name, &format!("type({base})"), "")
                    .with(Look, format!("if (present({name})) c_{name} = {name}"))])
            }
            // One that is too short stays unallocated, and so reaches C as null.
            Some(Extent::Values(need)) => {
                let holds = format!("holds(ubound({name}, 1, int64), {need}, '{name}', ok)");
                let form = form().dummy(name, &declaration, "(:)").local(
                    name,
                    &format!("type({base}), allocatable"),
                    "(:)",
                );
                return Some(vec![match self.parameter.constant {
                    true => form.with(Convert, format!("if ({holds}) c_{name} = {name}")),
                    false => form
                        .with(Convert, format!("if ({holds}) allocate (c_{name}({need}))"))
                        .with(Return, format!("if (ok) {name}(:{need}) = c_{name}")),
                }]);
            }
            // A count beside it means that it may be an array.
            None if rules::RESULTS.contains(&name.as_str())
                || self.function.parameters.iter().all(|other| other.name != "count") =>
            {
                return Some(vec![form().dummy(name, &declaration, "").with(Argument, name)])
            }
            _ => return None,
        };
        let many = form()
            .dummy(name, &declaration, "(:)")
            .with(Look, self.give(count, &format!("ubound({name}, 1, int64)"))?)
            .with(Argument, name);
        let one = form().local(name, &format!("type({base})"), "(1)").with(Look, format!("c_{count} = 1"));
        let (attributes, kept) = ("target, intent(inout)", self.is_kept());
        let one = match base.as_str() {
            "hx_grid_array" => one
                .dummy("field", "type(hx_field), intent(in)", "")
                .array("array", attributes, kept, false)
                .like("array", "field%layout", kept)
                .with(Check, format!("c_{name}(1) = hx_grid_array(field%ptr, v_array%address)")),
            "hx_halo_array" if self.function.parameters[0].base == "hx_halo" => {
                one.array("owned", attributes, kept, false).array("ghosts", attributes, kept, true).with(
                    Check,
                    format!(
                        "call describe_halo_array(halo, v_owned, v_ghosts, present(ghosts), c_{name}(1), ok)"
                    ),
                )
            }
            _ => return Some(vec![many]),
        };
        Some(vec![many, one])
    }

    /// If they are optional and absent, C gets a pointer that is not associated, and so null.
    fn positions(&self) -> Form {
        let (attribute, guard) =
            if self.is_optional() { (", optional", "if (present(positions)) ") } else { ("", "") };
        let has_arrays = self.function.parameters.iter().any(|other| other.name == "arrays");
        let need = if has_arrays { "room_of(particles)" } else { "c_count" };
        form()
            .dummy("positions", &format!("type(hx_coordinates), target, intent(in){attribute}"), "")
            .local("positions", "type(hx_positions), pointer", "")
            .with(Look, "c_positions => null()")
            .with(Check, format!("{guard}call fit_positions(particles, positions, {need}, c_positions, ok)"))
    }

    fn buffer(&self, extent: Extent) -> Vec<Form> {
        let name = &self.parameter.name;
        let attributes = format!("target, {}", self.intent());
        let typed = form().array(name, &attributes, self.is_kept(), false);
        let fit = |form: Form, check: &str, need: &str| {
            form.with(Check, format!("call {check}(v_{name}, {need}, '{name}', ok)"))
                .with(Argument, format!("v_{name}%address"))
        };
        match extent {
            Extent::Gives(count) => {
                vec![typed
                    .with(Look, format!("call fit_whole(v_{name}, '{name}', ok)"))
                    .with(Look, format!("c_{count} = v_{name}%count"))
                    .with(Argument, format!("v_{name}%address"))]
            }
            Extent::Values(need) => vec![fit(typed, "fit_values", need)],
            // Only a variable has members.
            Extent::Like(layout) if layout.ends_with(')') => vec![fit(typed, "fit_layout", layout)],
            Extent::Like(layout) => {
                vec![typed.like(name, layout, self.is_kept()).with(Argument, format!("v_{name}%address"))]
            }
            // An array of any type cannot be a pointer, so the caller gives its address.
            Extent::Bytes(need) if self.is_kept() => vec![
                fit(typed, "fit_bytes", need),
                form().dummy(name, "type(c_ptr), intent(in)", "").with(Argument, name),
            ],
            Extent::Bytes(need) => {
                let any = form().dummy(name, &format!("type(*), {attributes}"), "(..)").borrow(
                    name,
                    "call look_at_any",
                    ", ASK_SIZE",
                    &attributes,
                );
                vec![fit(any, "fit_bytes", need)]
            }
        }
    }

    fn input(&self) -> Option<Vec<Form>> {
        let name = &self.parameter.name;
        let (in_c, accepted) = self.single_types()?;
        let local = form().local(name, &in_c, "");
        let value = if in_c == C_INT { format!("as_c_int({name})") } else { name.clone() };
        let gives = |other| matches!(self.extent(other), Some(Extent::Gives(count)) if count == name);
        if self.function.parameters.iter().any(gives) {
            return Some(vec![local]);
        }
        if let Some(value) = rules::derived(&self.function.head.name, name) {
            return Some(vec![local.with(Derive, format!("c_{name} = {value}"))]);
        }
        if rules::LOGICAL.contains(&name.as_str()) {
            let set = format!("c_{name} = merge(1, 0, {name})");
            return Some(vec![local.dummy(name, "logical, intent(in)", "").with(Look, set)]);
        }
        let form = |of: &String| match self.is_optional() {
            true => local
                .clone()
                .dummy(name, &format!("{of}, intent(in), optional"), "")
                .with(Look, format!("c_{name} = 0"))
                .with(Look, format!("if (present({name})) c_{name} = {value}")),
            false => local
                .clone()
                .dummy(name, &format!("{of}, intent(in)"), "")
                .with(Look, format!("c_{name} = {value}")),
        };
        Some(accepted.iter().map(form).collect())
    }

    fn result(&self) -> Option<Vec<Form>> {
        let name = &self.parameter.name;
        let (in_c, accepted) = self.single_types()?;
        let given = if in_c == C_INT { format!("as_c_int({name})") } else { name.clone() };
        let start = if rules::UPDATED.contains(&name.as_str()) { &given } else { "0" };
        let local = form().local(name, &in_c, "").with(Look, format!("c_{name} = {start}"));
        if rules::LOGICAL.contains(&name.as_str()) {
            let set = format!("{name} = c_{name} /= 0");
            return Some(vec![local.dummy(name, "logical, intent(inout)", "").with(Return, set)]);
        }
        let form = |of: &String| {
            let set = match *of == in_c || in_c == C_INT {
                true => format!("{name} = c_{name}"),
                false => format!("call narrow(c_{name}, {name}, '{name}', ok)"),
            };
            local.clone().dummy(name, &format!("{of}, intent(inout)"), "").with(Return, set)
        };
        Some(accepted.iter().map(form).collect())
    }

    /// A list of integers. One that is too short stays unallocated, and so reaches C as null.
    fn list(&self, extent: Extent) -> Option<Vec<Form>> {
        let Variable { name, constant, .. } = self.parameter;
        let (in_c, accepted) = self.types()?;
        let length = format!("ubound({name}, 1, int64)");
        let (start, need) = match extent {
            Extent::Gives(count) => (form().with(Look, self.give(count, &length)?), length.as_str()),
            Extent::Values(need) => (form(), need),
            _ => return None,
        };
        let form = |of: &String| {
            if self.is_optional() {
                return start
                    .clone()
                    .dummy(name, &format!("{of}, {}, optional", self.intent()), "(:)")
                    .with(Convert, format!("if (present({name})) then"))
                    .with(Convert, format!("  if (.not. holds({length}, {need}, '{name}', ok)) {need} = -1"))
                    .with(Convert, "end if")
                    .with(Argument, name);
            }
            let form = start.clone().dummy(name, &format!("{of}, {}", self.intent()), "(:)");
            if *of == in_c && need == length {
                return form.with(Argument, name);
            }
            let form = form
                .local(name, &format!("{in_c}, allocatable"), "(:)")
                .with(Local, format!("integer(int64) :: n_{name}"))
                .with(Convert, format!("n_{name} = {need}"))
                .with(Convert, format!("if (holds({length}, n_{name}, '{name}', ok)) then"))
                .with(Convert, format!("  allocate (c_{name}(n_{name}))"));
            let form = match (constant, *of == in_c) {
                (true, _) => form.with(Convert, format!("  c_{name}(:) = {name}(:n_{name})")),
                (false, true) => form.with(Return, format!("if (ok) {name}(:n_{name}) = c_{name}")),
                (false, false) => {
                    form.with(Return, format!("if (ok) call narrow(c_{name}, {name}, '{name}', ok)"))
                }
            };
            form.with(Convert, "end if")
        };
        Some(accepted.iter().map(form).collect())
    }
}

fn procedure(function: &str, specific: &str, form: &Form) -> String {
    let dummies: Vec<_> = form.part(Dummy).chain(form.part(OptionalDummy)).chain(["status"]).collect();
    let arguments: Vec<_> = form.part(Argument).collect();
    let call = format!("code = {}({})", raw_name(function), arguments.join(", "));
    let returns: Vec<_> = rules::hook(function).into_iter().chain(form.part(Return)).collect();

    let mut lines: Vec<String> = form.part(Declare).map(Into::into).collect();
    lines.push("integer, intent(out), optional :: status".into());
    lines.extend(
        form.part(Local).chain(["integer(c_int) :: code", "logical :: ok", "ok = .true."]).map(Into::into),
    );
    lines.extend([Look, Derive, Convert, Check].into_iter().flat_map(|part| form.part(part)).map(Into::into));
    lines.push(call);
    lines.extend(form.part(Release).map(Into::into));
    if !returns.is_empty() {
        lines.push("if (code == HX_OK) then".into());
        lines.extend(returns.iter().map(|line| format!("  {line}")));
        lines.push("end if".into());
    }
    lines.push("if (code == HX_OK .and. ok .and. .not. present(status)) return".into());
    lines.push(format!("call finish(code, ok, '{function}', status)"));
    format!("subroutine {specific}({})\n  {}\nend subroutine\n\n", dummies.join(", "), lines.join("\n  "))
}

/// The text for a module's two parts.
#[derive(Default)]
pub struct Wrappers {
    pub generics: String,
    pub procedures: String,
}

/// The wrappers that exist once, and those that exist for each type of array.
pub fn all(header: &Header) -> Result<[Wrappers; 2], String> {
    let mut modules = [Wrappers::default(), Wrappers::default()];
    for function in &header.functions {
        let name = function.head.name.as_str();
        if rules::BY_HAND.contains(&name) || rules::LEFT_OUT.contains(&name) {
            continue;
        }
        if function.head.base != "hx_status" {
            return Err(rules::uncovered(name, "the result"));
        }
        let mut combinations = vec![form()];
        for parameter in &function.parameters {
            let forms = Site { header, function, parameter }.forms();
            let forms = forms.ok_or_else(|| rules::uncovered(name, &parameter.name))?;
            combinations = combinations
                .iter()
                .flat_map(|before| forms.iter().map(|form| Form([&before.0[..], &form.0[..]].concat())))
                .collect();
        }
        for (module, typed) in modules.iter_mut().zip([false, true]) {
            let mut specifics = Vec::new();
            for (at, form) in combinations.iter().enumerate().filter(|(_, form)| form.is_typed() == typed) {
                let specific = format!("{}_{}", name.trim_start_matches("hx_"), at + 1);
                module.procedures += &procedure(name, &specific, form);
                specifics.push(specific);
            }
            if !specifics.is_empty() {
                let specifics = specifics.join(", ");
                module.generics += &format!(
                    "public :: {name}\ninterface {name}\n  module procedure {specifics}\nend interface\n\n"
                );
            }
        }
    }
    Ok(modules)
}
