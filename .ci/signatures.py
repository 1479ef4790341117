"""Compare the types in a crate's public interface, and its re-exports, with a release's.

cargo-semver-checks looks at neither. The arguments are two of rustdoc's JSON files, the release's
first. Any change to a released signature counts, even one that accepts more.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


class Crate:
    def __init__(self, file: str) -> None:
        described = json.loads(Path(file).read_text())
        self.items = {int(key): item for key, item in described["index"].items()}
        self.paths = {int(key): entry["path"] for key, entry in described["paths"].items()}
        root = self.items[described["root"]]
        self.signatures = dict(self.members(root["name"], root["inner"]["module"]["items"]))

    def name(self, key: int) -> str:
        """Name an item by its crate alone, since private modules may be rearranged."""
        path = self.paths.get(key, ["?"])
        return f"{path[0]}::{path[-1]}"

    def plain(self, node: Any) -> Any:
        """Replace the numbers and local spellings of items by their names."""
        if isinstance(node, list):
            return [self.plain(inner) for inner in node]
        if not isinstance(node, dict):
            return node
        if "id" in node:
            return [self.name(node["id"]), self.plain(node["args"])]
        return {key: self.plain(inner) for key, inner in node.items()}

    def members(self, owner: str, keys: list[int]) -> Iterator[tuple[str, Any]]:
        for item in map(self.items.__getitem__, keys):
            hidden = "doc(hidden)" in json.dumps(item["attrs"])
            if hidden or item["visibility"] not in ("public", "default"):
                continue
            if (use := item["inner"].get("use")) is None:
                yield from self.entries(f"{owner}::{item['name']}", item)
            elif use["id"] in self.items:
                yield from self.entries(f"{owner}::{use['name']}", self.items[use["id"]])
            else:
                yield f"{owner}::{use['name']}", self.name(use["id"])

    def entries(self, path: str, item: Any) -> Iterator[tuple[str, Any]]:
        [(kind, inner)] = item["inner"].items()
        if kind == "function":
            inputs = [named[1] for named in inner["sig"]["inputs"]]
            yield path, self.plain([inputs, inner["sig"]["output"], inner["generics"]])
        elif kind == "struct_field":
            yield path, self.plain(inner)
        elif kind in ("constant", "static", "type_alias", "assoc_const", "assoc_type"):
            yield path, self.plain([inner["type"], inner.get("bounds")])
        elif kind in ("module", "trait", "enum"):
            yield from self.members(path, inner.get("items", []) + inner.get("variants", []))
        elif kind in ("struct", "variant") and isinstance(inner["kind"], dict):
            [fields] = inner["kind"].values()
            yield from self.members(path, fields if isinstance(fields, list) else fields["fields"])
        for key in inner["impls"] if kind in ("struct", "enum") else []:
            block = self.items[key]["inner"]["impl"]
            if block["trait"] is None:
                yield from self.members(path, block["items"])


def main() -> int:
    released, current = (Crate(file).signatures for file in sys.argv[1:])
    broken = [path for path in released if current.get(path) != released[path]]
    for path in broken:
        print(f"{path} {'has another type' if path in current else 'is gone'}")
    print(f"{len(released) - len(broken)} of {len(released)} released signatures hold")
    return int(bool(broken) or not released)


if __name__ == "__main__":
    sys.exit(main())
