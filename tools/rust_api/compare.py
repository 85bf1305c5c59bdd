"""Fails if a Rust program written for a release might not compile any more.

It takes rustdoc's JSON for the release and for the working tree. Whatever the release promises must be
there unchanged, so it also refuses a few changes that would do no harm.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Item = dict[str, Any]

# Programs can name these without a nightly compiler.
AUTO_TRAITS = {"Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"}


def shape(value: object) -> object:
    """A type or signature without what programs cannot see: ids, modules and the names of arguments."""
    if isinstance(value, list):
        return [shape(part) for part in value]
    if not isinstance(value, dict):
        return value
    parts = {key: shape(part) for key, part in value.items() if key != "id"}
    if "is_c_variadic" in value:
        parts["inputs"] = [shape(kind) for _, kind in value["inputs"]]
    if "path" in value and "id" in value:
        parts["path"] = value["path"].rsplit("::", 1)[-1]
    return parts


class Crate:
    def __init__(self, file: str) -> None:
        document = json.loads(Path(file).read_text(encoding="utf-8"))
        self.index: dict[str, Item] = document["index"]
        self.root = self.index[str(document["root"])]

    def items(self, ids: list[int | None]) -> list[Item]:
        return [self.index[str(number)] for number in ids if str(number) in self.index]

    def exported_names(self, kind: Item) -> list[str]:
        """A type may be renamed, if it is still exported by its old name too."""
        exports = (item["inner"].get("use") for item in self.items(self.root["inner"]["module"]["items"]))
        number = kind.get("resolved_path", {}).get("id")
        return [
            export["name"] for export in exports if export and number is not None and export["id"] == number
        ]

    def promises(self, item: Item, path: str) -> Iterator[tuple[str, str]]:
        """What programs may rely on about an item and its members, each with its description."""
        [(kind, details)] = item["inner"].items()
        members: list[Item] = []
        is_open = "non_exhaustive" in json.dumps(item["attrs"])
        if kind == "use":
            for target in self.items([details["id"]]):
                yield from self.promises(target, path + details["name"])
            return
        if kind == "module":
            for member in self.items(details["items"]):
                yield from self.promises(member, f"{path}::{member['name'] or ''}")
            return
        if kind in ("struct", "variant"):
            form = details["kind"]
            fields = next(iter(form.values())) if isinstance(form, dict) else []
            ids = fields["fields"] if isinstance(fields, dict) else fields
            members = self.items(ids)
            is_open |= len(members) < len(ids) or (isinstance(fields, dict) and fields["has_stripped_fields"])
        elif kind in ("enum", "trait"):
            members = self.items(details["variants" if kind == "enum" else "items"])
        if kind in ("struct", "variant", "enum", "trait") and not is_open:
            # Literals, matches and implementations must name these, so none may be added.
            needed = [m["name"] for m in members if not m["inner"].get("function", {}).get("has_body")]
            yield f"{path} has no further members", json.dumps(needed if kind == "enum" else sorted(needed))
        for block in self.items(details.get("impls", [])):
            block = block["inner"]["impl"]
            if block["trait"] is None:
                members += self.items(block["items"])
                continue
            trait = block["trait"]["path"].rsplit("::", 1)[-1]
            is_unstable = block["is_synthetic"] and trait not in AUTO_TRAITS
            if not (block["is_negative"] or block["blanket_impl"] or is_unstable):
                yield f"{path} implements {trait}", json.dumps(shape([block["trait"], block["generics"]]))
        for block in self.items(details.get("implementations", [])):
            target = block["inner"]["impl"]["for"]
            for name in self.exported_names(target) or [json.dumps(shape(target))]:
                yield f"{path} is implemented for a type", name
        lists = {"kind", "variants", "items", "impls", "implementations", "const", "value"}
        yield f"{kind} {path}", json.dumps(shape({k: v for k, v in details.items() if k not in lists}))
        for member in members:
            yield from self.promises(member, f"{path}::{member['name']}")


def main() -> None:
    release, present = (set(crate.promises(crate.root, "halox")) for crate in map(Crate, sys.argv[1:]))
    broken = sorted({name for name, _ in release - present})
    if broken:
        sys.exit("\n".join(["These have changed or are gone:", *broken]))
    print(f"All {len(release)} promises of the release hold.")


if __name__ == "__main__":
    main()
