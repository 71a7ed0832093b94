"""The types of the build engine: recipes before and after validation, and the results of a build."""

from __future__ import annotations

from typing import Mapping, Sequence, TypedDict, Union

from ..checks import CheckResult

# A string is a shell script. A list is a program and its arguments.
Command = Union[str, Sequence[str]]


class GivenSource(TypedDict, total=False):
    """A source as a user writes it: `url` with `sha256`, `git` with `ref`, or `folder`."""

    url: str
    sha256: str
    git: str
    ref: str
    folder: str
    into: str
    unpack: bool
    variable: str  # the user's variable that it came from, for error messages


class GivenPatch(TypedDict, total=False):
    path: str
    variable: str


class Recipe(TypedDict, total=False):
    """What a planner gives to the module build, whose documentation describes the keys."""

    name: str
    version: str
    system: str
    sources: Sequence[GivenSource]
    patches: Sequence[str | GivenPatch]
    options: Sequence[str]
    depends: Sequence[str]
    inputs: Mapping[str, object]
    env: Mapping[str, str]
    tuning: Mapping[str, str]
    launcher: Sequence[str]
    prepare: Sequence[Command]
    configure: Sequence[Command]
    trial: Sequence[Command]
    build: Sequence[Command]
    install: Sequence[Command]
    test: Sequence[Command]
    creates: Sequence[str]
    files: Mapping[str, str]
    exports: Mapping[str, str]
    search_path: Sequence[str]
    modulefile: bool
    artifact: bool
    portable: bool
    disk_mib: int
    job_memory_mib: int


class Source(TypedDict):
    kind: str  # url, git or folder
    variable: str
    into: str
    url: str
    ref: str
    file: str
    digest: str  # the SHA-256 of a file, or a commit; empty until a branch or a tag has been looked up
    unpack: bool


class Patch(TypedDict):
    name: str
    text: str


class CheckedRecipe(TypedDict):
    name: str
    version: str
    sources: list[Source]
    patches: list[Patch]
    steps: dict[str, list[list[str]]]
    trial: list[list[str]]
    env: dict[str, str]
    depends: list[str]
    inputs: dict[str, object]
    creates: list[str]
    portable: bool
    disk_mib: int
    job_memory_mib: int
    files: dict[str, str]
    exports: dict[str, str]
    search_path: list[str]
    modulefile: bool
    tuning: dict[str, str]
    launcher: list[str]
    artifact: bool


class Machine(TypedDict):
    system: str
    architecture: str
    cpu: list[str]
    compilers: dict[str, str | None]


class Package(TypedDict):
    """What the module build returns for each package."""

    version: str
    path: str
    identity: str
    script: str | None
    artifact: str | None
    cached: bool
    state: str


Packages = Mapping[str, Package]


class Survey(TypedDict):
    pending: bool
    request: str
    commits: dict[str, str]
    wanted_sources: dict[str, str]  # file names by checksum
    packages: dict[str, Package]


class Outcome(TypedDict, total=False):
    """How a background job ended. It has `states` and `notes` after a success, and otherwise `failure`."""

    states: dict[str, str]
    notes: list[str]
    failure: str


class JobStatus(TypedDict, total=False):
    request: str
    started: float
    host: str
    pid: int
    phase: str
    log: str
    offset: int
    outcome: Outcome


class Proof(TypedDict, total=False):
    """The result of a build role's last step. In check mode it has no `checks`."""

    changed: bool
    checks: list[CheckResult]
    python: str
    set_aside: str | None
