"""Render the environment variables of an installed package, as a modulefile and as a script to source.

Neither sets LD_LIBRARY_PATH, which would make the distribution's programs load our libraries.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable

from . import recipe
from .plan import Build

NOTICE = "Written by gpunode.hpc, which replaces it when it differs."
PATHS = {"PATH": "/bin", "PKG_CONFIG_PATH": "/lib/pkgconfig", "CMAKE_PREFIX_PATH": ""}


def install_paths(builds: Iterable[Build]) -> list[tuple[str, str]]:
    return [(variable, build.path + folder) for build in builds for variable, folder in PATHS.items()]


def paths(build: Build) -> list[tuple[str, str]]:
    """The (variable, folder) pairs to prepend, in order.

    A dependency is listed by its path instead of being loaded as a module, whose default may be another build.
    """
    return install_paths((*build.needs, build)) + [("PATH", folder) for folder in build.recipe["search_path"]]


def exports(build: Build) -> dict[str, str]:
    return {
        variable: recipe.expand(value, each.placeholders)
        for each in (*build.needs, build)
        for variable, value in each.recipe["exports"].items()
    }


def tcl_word(text: str) -> str:
    return '"' + re.sub(r'[\\"$\[\]{}]', r"\\\g<0>", text).replace("\n", "\\n") + '"'


def modulefile(build: Build) -> str:
    """A modulefile in Tcl, which both Lmod and Environment Modules read."""
    lines = [
        "#%Module1.0",
        f"# {NOTICE}",
        f"module-whatis {tcl_word(f'{build.title}, in {build.path}')}",
        f"conflict {build.name}",
        *(f"prepend-path {variable} {tcl_word(folder)}" for variable, folder in paths(build)),
        *(f"setenv {variable} {tcl_word(value)}" for variable, value in exports(build).items()),
    ]
    return "\n".join(lines) + "\n"


def script(build: Build) -> str:
    lines = [
        f"# {NOTICE}",
        *(
            f'export {variable}={shlex.quote(folder)}"${{{variable}:+:${variable}}}"'
            for variable, folder in paths(build)
        ),
        *(f"export {variable}={shlex.quote(value)}" for variable, value in exports(build).items()),
    ]
    return "\n".join(lines) + "\n"


def script_path(build: Build, prefix: str) -> str:
    return f"{prefix}/env/{build.name}.sh"


def published_files(build: Build, prefix: str) -> dict[str, str]:
    """The text of each file that can change without a rebuild, by path."""
    files = {
        f"{build.path}/{path}": recipe.expand(text, build.placeholders) for path, text in build.recipe["files"].items()
    }
    if build.recipe["modulefile"]:
        modules, version = f"{prefix}/modulefiles/{build.name}", build.recipe["version"]
        files[f"{modules}/{version}"] = modulefile(build)
        files[f"{modules}/.version"] = f'#%Module1.0\nset ModulesVersion "{version}"\n'
        files[script_path(build, prefix)] = script(build)
    return files
