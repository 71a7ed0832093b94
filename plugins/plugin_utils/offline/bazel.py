"""Read from a source tree which archives Bazel will download. Starlark parses as Python; none of it is run."""

from __future__ import annotations

import ast
import re
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

RULE_FILE = re.compile(r"(^|/)(WORKSPACE|workspace\d*\.bzl|[\w-]*(repo|repositories|deps)\w*\.bzl)$")
OTHER_SYSTEMS = re.compile(
    r"android|darwin|osx|mac_?os|windows|win(32|64)|ios_|arm(hf|_compiler)|aarch64_|raspberry", re.I
)


def value(node: ast.AST | None, names: Mapping[str, Any]) -> Any:
    """Evaluate an expression to a string or a list of strings. Raise KeyError if only Bazel could evaluate it."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, (ast.List, ast.Tuple)):
        return [value(each, names) for each in node.elts]
    if isinstance(node, ast.BinOp):
        left, right = value(node.left, names), value(node.right, names)
        return left + right if isinstance(node.op, ast.Add) else left % (right if isinstance(right, str) else (*right,))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
        named = {str(each.arg): value(each.value, names) for each in node.keywords}
        return value(node.func.value, names).format(*(value(each, names) for each in node.args), **named)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "tf_mirror_urls":
        return [value(node.args[0], names)]
    raise KeyError(node)


def declared(text: str) -> Iterator[dict[str, str]]:
    try:
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, (ast.Assign, ast.Call))]
    except (SyntaxError, ValueError):
        return
    names: dict[str, Any] = {}
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        try:
            if isinstance(node, ast.Assign):
                names[ast.unparse(node.targets[0])] = value(node.value, names)
                continue
            given = {each.arg: each.value for each in node.keywords}
            urls, sha256 = value(given.get("urls") or given.get("url"), names), value(given.get("sha256"), names)
            # Mirrors come first, and upstream last.
            url = urls if isinstance(urls, str) else urls[-1]
        except (LookupError, TypeError, AttributeError, ValueError):
            continue
        if re.fullmatch(r"[0-9a-f]{64}", str(sha256)) and not OTHER_SYSTEMS.search(
            f"{ast.unparse(given.get('name', node))} {url}"
        ):
            yield {"url": url, "sha256": sha256}


def rule_files(source: Path) -> Iterator[bytes]:
    if source.is_dir():
        yield from (
            path.read_bytes() for path in sorted(source.rglob("*")) if RULE_FILE.search(path.name) and path.is_file()
        )
    elif source.is_file() and tarfile.is_tarfile(source):
        with tarfile.open(source) as archive:
            streams = (
                archive.extractfile(member) for member in archive if member.isfile() and RULE_FILE.search(member.name)
            )
            yield from (stream.read() for stream in streams if stream)


def archives(source: Path) -> list[dict[str, str]]:
    """The archives that the source tree declares. Those archives may declare more, which are not found."""
    return [record for data in rule_files(source) for record in declared(data.decode(errors="replace"))]
