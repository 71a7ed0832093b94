"""The planner of the role toolchain: it chooses each tool and its build tools, and lists the recipes to install."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from .. import values, versions
from ..build import summary as build_summary
from ..build.model import GivenPatch, GivenSource, Packages, Proof, Recipe
from . import binaries, checks, choice, compiled, tool_requests
from .choice import Need
from .model import Offer, Tool, ToolchainFacts, ToolchainFiles, ToolchainPlan, Tools
from .tool_requests import ToolRequest

# How many version components a package's name has, as in gcc12 or python3.11, so that two series can coexist.
VERSION_PLACES = {
    "gcc": 1,
    "clang": 1,
    "jdk": 1,
    "cmake": 1,
    "binutils": 2,
    "python": 2,
    "bazel": 2,
    "cuda": 2,
    "cudnn": 2,
}
# CUDA 13 has dropped the GPUs before Turing, and needs driver 580.
USUAL = {"cuda": "12"}
BAZEL_FIXES = {"3.1.0": "bazel-3.1.0-shell-environment.patch"}


class Toolchain:
    """Collects the tools that a role asks for with `take`, and the recipes of those that must be installed.

    `variable` is the name of the user's variable with settings for the tools. `files` has the role's folder and its
    lock file.
    """

    def __init__(
        self, variable: str, requested: Mapping[str, ToolRequest], host: ToolchainFacts, files: ToolchainFiles
    ) -> None:
        self.variable, self.requested, self.host, self.files = variable, requested, host, files
        self.tools: dict[str, Tool] = {}
        self.recipes: list[Recipe] = []

    def take(self, name: str, need: Need | None = None) -> Tool:
        need = need or Need(best=USUAL.get(name, ""))
        request = self.requested.get(name) or tool_requests.read_one(name, f"{self.variable}.{name}")
        if name == "cudnn" and "cuda" in self.tools:
            need = need._replace(cuda=versions.series(self.tools["cuda"]["version"], 1))
        if name not in self.tools:
            offer = choice.choose(request, need, self.host, self.files["lock"])
            offer["package"] = None
            self.tools[name] = offer if offer["origin"] == "host" else self.install(request, offer)
        if not choice.fits(self.tools[name], need):
            raise values.refuse(
                request.variable,
                self.tools[name]["version"],
                f"{need.by} needs {need.span}. Set a version in that range.",
            )
        return self.tools[name]

    def program(self, request: ToolRequest, name: str) -> str:
        if not self.host["programs"][name]:
            fix = f"compiling it needs {name}, which the host lacks. Install that, or take a version that has a binary."
            raise values.refuse(request.variable, request.span, fix)
        return str(self.host["programs"][name])

    def to_compile(self, request: ToolRequest) -> dict[str, Tool]:
        """Choose the tools that are needed to compile this one."""
        by = f"Compiling {request.name} {request.span}"
        # Old Bazel releases rely on headers that a newer gcc no longer includes indirectly.
        bazel_gcc = (
            "<=10" if versions.within(request.span, "<5") else "<=12" if versions.within(request.span, "<7") else ""
        )
        spans = {
            "gcc": {"binutils": ">=2.30"},
            "cmake": {"gcc": ">=7"},
            "clang": {"gcc": ">=7.4", "cmake": ">=3.20", "python": ">=3.8"},
            "bazel": {"gcc": f">=7,{bazel_gcc}", "python": "", "jdk": compiled.jdk_for_bazel(request.span)},
        }.get(request.name, {})
        spans = {"make": "", **({"patch": ""} if request.patches else {}), **spans}
        return {name: self.take(name, Need(span, by)) for name, span in spans.items()}

    def libraries(self, request: ToolRequest, env: Mapping[str, str], depends: list[str]) -> dict[str, Tool]:
        """Add recipes for Python's libraries whose headers the host lacks, or whose source the user gives."""
        names = [
            name
            for name in tool_requests.LIBRARIES["python"]
            if name in (*self.host["lacking_libraries"], *request.libraries)
        ]
        if "openssl" in names:
            self.program(request, "perl")
        made = {name: compiled.library(request, name, self.host["certificates"]) for name in names}
        self.recipes += [{**recipe, "env": env, "depends": depends} for recipe in made.values()]
        return {
            name: {"name": name, "package": each["name"], "home": f"@{each['name']}@"} for name, each in made.items()
        }

    def from_source(self, request: ToolRequest, source: GivenSource) -> Recipe:
        if request.name == "bazel":
            fixes = [f"{self.files['folder']}/{BAZEL_FIXES[request.span]}"] if request.span in BAZEL_FIXES else []
            request = request._replace(patches=[*(GivenPatch(path=path) for path in fixes), *request.patches])
            for name in ("zip", "unzip"):
                self.program(request, name)
        tools = self.to_compile(request)
        if "gcc" in tools:
            env = {"CC": tools["gcc"]["program"], "CXX": tools["gcc"]["cxx"]}
        else:
            env = {"CC": request.env.get("CC") or self.program(request, "gcc")}
            env.update({"CXX": request.env.get("CXX") or self.program(request, "g++")} if request.name == "gcc" else {})
        if request.name == "python":
            tools.update(self.libraries(request, env, packages(tools)))
        made = compiled.RECIPES[request.name](request, tools)
        own = made.get("env", {})
        flags = {name: f"{own[name]} {value}" for name, value in request.env.items() if name in own and "FLAGS" in name}
        return {
            **made,
            "sources": [source, *made.get("sources", [])],
            "patches": request.patches,
            "env": {**env, **own, **request.env, **flags},
            "depends": packages(tools),
        }

    def install(self, request: ToolRequest, offer: Offer) -> Tool:
        name, version = request.name, offer["version"]
        if offer["origin"] == "source":
            made = self.from_source(request._replace(span=version), offer["source"])
        else:
            made = binaries.recipe(name, offer, self.files["lock"])
        package = name + versions.series(version, VERSION_PLACES.get(name, 0))
        package += f"-cuda{offer['cuda']}" if "cuda" in offer else ""
        has_runtime = name in checks.COMPILERS and ("files" in offer or (name, offer["origin"]) == ("gcc", "source"))
        inside = installed(name, version, "@prefix@", has_runtime)
        made_files = filter(None, (inside.get("program"), inside.get("cxx"), inside.get("library")))
        creates = [path.replace("@prefix@/", "") for path in made_files]
        common: Recipe = {"name": package, "version": version, "system": "custom", "portable": True, "creates": creates}
        self.recipes.append({**common, **made, "test": [checks.command(inside, "@source@/../tmp")]})
        return {**installed(name, version, f"@{package}@", has_runtime), "origin": offer["origin"], "package": package}

    def planned(self, name: str, force_proof: bool) -> ToolchainPlan:
        prefix, tools, recipes = self.host["prefix"], dict(self.tools), list(self.recipes)
        return ToolchainPlan(name=name, prefix=prefix, force_proof=force_proof, tools=tools, recipes=recipes)


def packages(tools: Tools) -> list[str]:
    return [tool["package"] for tool in tools.values() if tool["package"]]


def installed(name: str, version: str, home: str, has_runtime: bool) -> Tool:
    if name == "cudnn":
        library = f"{home}/lib/libcudnn.so.{versions.series(version, 1)}"
        return {"name": name, "version": version, "home": home, "include_dir": f"{home}/include", "library": library}
    tool = checks.tool(name, version, f"{home}/bin/{checks.PROGRAM.get(name, name)}")
    return {**tool, "runtime": home} if has_runtime else tool


def together(name: str, tools: Tools) -> Recipe:
    """The recipe of one modulefile for all tools. It also makes a host tool such as gcc-12 available as gcc."""
    links = {
        plain: path
        for tool in tools.values()
        for path, plain in (
            (tool.get("program"), checks.PROGRAM.get(tool["name"], tool["name"])),
            (tool.get("cxx"), checks.COMPILERS.get(tool["name"])),
        )
        if path and not tool["package"]
    }
    scripts = [binaries.wrapper(str(plain), f"exec {shlex.quote(path)}") for plain, path in links.items()]
    return {
        "name": name,
        "version": "1",
        "system": "custom",
        "install": ["mkdir @prefix@/bin", *scripts],
        "depends": packages(tools),
        "env": {"CC": ""},
        "portable": True,
        "artifact": False,
        "disk_mib": 1,
    }


def plan(variables: values.Variables, host: ToolchainFacts, files: ToolchainFiles) -> ToolchainPlan:
    name = values.identifier("toolchain_name", variables.get("name") or "toolchain")
    requested, *further = tool_requests.read_several("toolchain_tools", variables.get("tools"))
    chain = Toolchain("toolchain_tools", requested, host, files)
    for tool in requested:
        chain.take(tool)
    chain.recipes.append(together(name, chain.tools))
    for others in further:
        beside = Toolchain("toolchain_tools", {**requested, **others}, host, files)
        chain.tools.update({f"{tool} {request.span}": beside.take(tool) for tool, request in others.items()})
        chain.recipes += [recipe for recipe in beside.recipes if recipe not in chain.recipes]
    return chain.planned(name, values.flag("gpunode_force_proof", variables.get("force_proof")))


def kept(planned: ToolchainPlan) -> list[str]:
    hosts = (tool for tool in planned["tools"].values() if not tool["package"])
    return [f"{tool['name']} {tool['version']}: the host's, {tool.get('program', tool['home'])}" for tool in hosts]


def summary(planned: ToolchainPlan, built: Packages, proof: Proof) -> list[str]:
    name, prefix = planned["name"], planned["prefix"]
    after = [f"Next: . {prefix}/env/{name}.sh", build_summary.module_hint(prefix, name)]
    own = {package: built[package] for package in packages(planned["tools"])}
    return [*kept(planned), *build_summary.report(own, proof, [], after)]
