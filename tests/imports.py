"""Read which of the collection's Python files import which."""

import ast

from hosts.playbook import ROOT

PLUGINS = ROOT / "plugins"


def imported_by(path):
    """The files that a file imports with a relative import, also inside a function."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            yield from (base / f"{each.name}.py" for each in node.names) if base.is_dir() else [base.with_suffix(".py")]


def closure(paths):
    found, waiting = set(), list(paths)
    while waiting:
        path = waiting.pop()
        if path not in found:
            found.add(path)
            waiting += imported_by(path)
    return found
