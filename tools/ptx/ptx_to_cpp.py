"""Translates kernels.ptx into C++ for the pretend GPU, so that tests run what the driver is given.

usage: ptx_to_cpp.py KERNELS.PTX OUTPUT.CPP

An instruction that it does not know is an error. c_tests/device/ptx.hpp has what the output builds on.
"""

import re
import sys
from pathlib import Path

SPECIAL = {"%tid.x": "thread", "%ntid.x": "threads", "%ctaid.x": "block", "%nctaid.x": "blocks"}
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^"}
TESTS = {"eq": "==", "ne": "!=", "neu": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def c_type(name: str) -> str:
    special = {"f32": "float", "f64": "double", "pred": "bool"}
    return special.get(name) or f"{'' if name[0] == 's' else 'u'}int{name[1:]}_t"


def operand(text: str) -> str:
    """Every operand becomes an expression of 64 bits."""
    if text in SPECIAL:
        return f"place.{SPECIAL[text]}"
    text = re.sub(r"^0[fd]([0-9A-F]{8,16})$", r"0x\1ull", text.strip("[]"))
    text = re.sub(r"^\w+_param_(\d+)", r"Register(parameters[\1])", text)
    return re.sub(r"%([a-z]+)(\d+)", r"\1[\2]", text)


def access(name: str, parts: list[str], operands: list[str]) -> str:
    kind, count = c_type(parts[-1]), len(operands) - 1
    address, values = (operands[-1], operands[:-1]) if name == "ld" else (operands[0], operands[1:])
    pointer = f"({kind} *)({address})" if parts[0] == "param" else f"at<{kind}>({address}, {count})"
    form = "{value} = put(p_[{index}]);" if name == "ld" else "p_[{index}] = get<{kind}>({value});"
    moves = " ".join(form.format(value=value, index=index, kind=kind) for index, value in enumerate(values))
    return f"{{ {kind} *p_ = {pointer}; {moves} }}"


def result(code: str, raw: list[str]) -> str:
    name, *parts = code.split(".")
    kind = c_type(parts[-1])
    x = [f"get<{kind}>({text})" for text in raw]
    match name, parts[:-1]:
        case ("mov", []) | ("cvta", ["to", "global"]):
            return x[0]
        case "cvt", [to] if "f" not in code:
            return f"{c_type(to)}({x[0]})"
        case "selp", []:
            return f"{raw[2]} ? {x[0]} : {x[1]}"
        case "setp", ["nan"]:
            return f"{x[0]} != {x[0]} || {x[1]} != {x[1]}"
        case "setp", [test] if test in TESTS and (test != "ne" or parts[1][0] != "f"):
            return f"{x[0]} {TESTS[test]} {x[1]}"
        case "neg", []:
            return f"{kind}(-{x[0]})"
        case "not", []:
            return f"!{x[0]}" if kind == "bool" else f"{kind}(~{x[0]})"
        case ("min" | "max", []) if "f" not in parts[0]:
            return f"std::{name}({x[0]}, {x[1]})"
        case ("shl" | "shr", []):
            return f"{name}({x[0]}, uint32_t({raw[1]}))"
        case "bfi", []:
            return f"{kind}(insert_bits({', '.join(raw)}))"
        case "shf", ["r", "wrap"]:
            return f"uint32_t((Register({x[1]}) << 32 | {x[0]}) >> ({x[2]} & 31))"
        case "mul", ["wide"] if parts[1] == "u32":
            return f"Register({x[0]}) * {x[1]}"
        case _, [] | ["lo"] if name in OPERATORS:
            return f"{kind}({x[0]} {OPERATORS[name]} {x[1]})"
    sys.exit(f"unknown instruction: {code}")


def statement(line: str) -> str:
    if guard := re.match(r"@(!?)(\S+) (.*)", line):
        return f"if ({guard[1]}{operand(guard[2])}) {{ {statement(guard[3])} }}"
    if declared := re.match(r"\.reg \S+ %(\w+)(?:<(\d+)>)?", line):
        return f"Register {declared[1]}[{declared[2]}];" if declared[2] else "Register unused;"
    if line in ("", "{", "}") or line.startswith(".pragma"):
        return line if len(line) == 1 else ""
    code, _, rest = line.partition(" ")
    name, *parts = code.split(".")
    if line.endswith(":") or name in ("ret", "bra"):
        return {"ret": "return;", "bra": f"goto {rest.lstrip('$')};"}.get(name, line.lstrip("$") + ";")
    operands = [operand(text.replace("%dummy", "unused")) for text in re.findall(r"[^{}, ]+", rest)]
    if name in ("ld", "st"):
        return access(name, parts, operands)
    if code == "mov.b64" and rest.startswith("{"):
        return f"{operands[0]} = uint32_t({operands[2]}); {operands[1]} = {operands[2]} >> 32;"
    if code == "mov.b64" and "{" in rest:
        return f"{operands[0]} = uint32_t({operands[1]}) | {operands[2]} << 32;"
    return f"{operands[0]} = put({result(code, operands[1:])});"


def translate(ptx: str) -> str:
    lines, entries = ['#include "ptx.hpp"', "namespace ptx {"], []
    for kernel, parameters, body in re.findall(r"\.entry (\w+)\((.*?)\)\s*\{(.*?)\n\}", ptx, re.DOTALL):
        lines.append(f"static void {kernel}(const Place &place, const void *const *parameters) {{")
        lines += [statement(" ".join(text.split("//")[0].split()).rstrip(";")) for text in body.splitlines()]
        lines.append("}")
        sizes = [size or "8" for size in re.findall(r"\.param (?:\.u64|.*\[(\d+)\])", parameters)]
        entries.append(f'{{"{kernel}", {{{kernel}, {{{", ".join(sizes)}}}}}}}')
    lines += [f"const std::map<std::string, Kernel> kernels = {{{', '.join(entries)}}};", "}"]
    return "\n".join(line for line in lines if line) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).write_text(translate(Path(sys.argv[1]).read_text()))
