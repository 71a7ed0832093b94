"""Read slurm_single_node_files: the site's own files for Slurm's folder."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from ...module_utils import values
from ...module_utils.slurm import paths
from ...module_utils.slurm.model import SiteFile
from ...module_utils.system.files import decode

VARIABLE = f"{paths.ROLE}_files"
LARGEST = 1 << 20
GENERATED = (*paths.KEY_VALUE_FILES, "slurmdbd.conf")
# Reads a file on Ansible's controller. The arguments are a variable's name (for errors), the path and a size limit.
ReadFile = Callable[[str, str, int], bytes]


def site_file(variable: str, given: object, read_file: ReadFile) -> SiteFile:
    entry = values.record(variable, given, ("name", "src", "content", "include"))
    source, content = entry.get("src"), entry.get("content")
    if values.unset(source) == (content is None) or not isinstance(source or content, str):
        raise values.refuse(variable, given, "give either src, a file on the controller, or content, its text.")
    name = values.identifier(f"{variable}.name", entry.get("name") or posixpath.basename(source or "") or None)
    if name.lower() in GENERATED or name.startswith("gpunode-"):
        fix = f"the role generates that file. Choose another name, or set its keys in {paths.ROLE}_config."
        raise values.refuse(f"{variable}.name", name, fix)
    data = read_file(f"{variable}.src", values.trimmed(source), LARGEST) if source else str(content).encode()
    text = decode(data)
    if len(data) > LARGEST or "\0" in text or "\ufffd" in text:
        raise values.refuse(f"{variable}.name", name, "its content must be UTF-8 text of at most 1 MiB.")
    include = values.flag(f"{variable}.include", entry.get("include"))
    return SiteFile(name=name, content=text if text.endswith("\n") else f"{text}\n", include=include)


def read(given: object, read_file: ReadFile, variable: str = VARIABLE) -> list[SiteFile]:
    found: dict[str, SiteFile] = {}
    for at, entry in enumerate(values.sequence(variable, given)):
        file = site_file(f"{variable}[{at}]", entry, read_file)
        if found.setdefault(file["name"], file) is not file:
            raise values.refuse(f"{variable}[{at}].name", file["name"], "that name is listed twice. Keep one.")
    return list(found.values())
