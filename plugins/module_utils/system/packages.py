"""Query apt or dnf for installed, available and held packages, and simulate changes. Needs no Python bindings."""

from __future__ import annotations

import fnmatch
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..errors import Refusal
from . import files, managed, process, proxy, records

SECONDS = 300
RECORD = "packages"


def manager() -> str:
    return "apt" if shutil.which("dpkg-query", path=process.SYSTEM_PATH) else "dnf"


def installed(patterns: Sequence[str]) -> dict[str, str]:
    """Return the installed versions by package name. Half-configured packages are left out."""
    if manager() == "apt":
        query = ["dpkg-query", "--show", "--showformat=${Package} ${Version} ${db:Status-Status}\\n"]
    else:
        query = ["rpm", "--query", "--all", "--queryformat=%{NAME} %{VERSION}-%{RELEASE} installed\\n"]
    listed = process.run([*query, *patterns]).stdout if patterns else ""
    return dict(re.findall(r"^(\S+) (\S+) installed$", listed, re.MULTILINE))


def missing(names: Sequence[str]) -> list[str]:
    present = installed(names)
    return [name for name in names if name not in present]


def brought() -> list[str]:
    """Return the packages that the collection has installed."""
    return list(records.load(RECORD).get("names", []))


def remember(names: Sequence[str], given_up: Sequence[str] = ()) -> dict[str, bool]:
    """Record which of these packages the collection is about to install, for a later uninstall."""
    records.save(RECORD, names=sorted({*brought(), *missing(names)} - set(missing(given_up))))
    return {"changed": True}


def repoquery(patterns: Sequence[str]) -> str:
    """Run dnf repoquery without version locks and module filtering, which would hide versions that an upgrade needs."""
    everything = ["--disableplugin=versionlock", "repoquery", "--disable-modular-filtering"]
    command = ["dnf", "--assumeyes", *everything, "--qf=%{name} | %{version}-%{release} |", *patterns]
    said = process.run(command, SECONDS, env=proxy.inherited())
    if not said.ok:
        raise Refusal(f"dnf cannot read its repositories. Correct that, or set gpunode_proxy.\n{said.text}")
    return said.stdout


def offered(patterns: Sequence[str]) -> dict[str, list[str]]:
    """Return the available versions by package name, without updating the apt cache."""
    if manager() == "apt":
        known = process.run(["apt-cache", "pkgnames"], SECONDS).stdout.split()
        names = [name for pattern in patterns for name in fnmatch.filter(known, pattern)]
        listed = process.run(["apt-cache", "madison", *names], SECONDS).stdout if names else ""
    else:
        listed = repoquery(patterns)
    found: dict[str, list[str]] = {}
    for name, version in re.findall(r"^ *(\S+) \| +(\S+) \|(?!.*Sources$)", listed, re.MULTILINE):
        found.setdefault(name, []).append(version)
    return found


def held() -> list[str]:
    if manager() == "apt":
        return re.findall(r"^([^\s:]+)\S*\s+hold$", process.run(["dpkg", "--get-selections"]).stdout, re.MULTILINE)
    return re.findall(r"^([^#!\s]\S*)-\d+:", files.read_stripped("/etc/dnf/plugins/versionlock.list"), re.MULTILINE)


def is_as_packaged(path: str) -> bool:
    """Whether the file came with an RPM package, and has not been edited. Debian's Slurm ships no configuration."""
    if manager() == "apt":
        return False
    listed = process.run(["rpm", "--query", "--dump", "--file", path]).stdout
    recorded = re.search(rf"^{re.escape(path)} \d+ \d+ (\w+) ", listed, re.MULTILINE)
    return bool(recorded and recorded[1] == managed.sha256(Path(path).read_bytes()))


def lost_by_install(names: Sequence[str]) -> list[str]:
    """Return the packages that installing these would remove. dnf removes none without --allowerasing."""
    return simulate("install", names) if manager() == "apt" else []


def lost_by_removal(names: Sequence[str]) -> list[str]:
    """Return these packages and those that depend on them. rpm reports only direct dependents."""
    if manager() == "apt" or not names:
        return sorted({*names, *simulate("remove", names)})
    said = process.run(["rpm", "--erase", "--test", *names], SECONDS).stderr
    return sorted({*names, *re.findall(r"needed by \(installed\) (\S+)-[^-\s]+-[^-\s]+$", said, re.MULTILINE)})


def simulate(action: str, names: Sequence[str]) -> list[str]:
    writing_nothing = ["Dir::Log::Planner=/dev/null", "Dir::Cache::pkgcache=", "Dir::Cache::srcpkgcache="]
    options = ["--simulate", "--no-install-recommends", "--ignore-hold", *map("--option={}".format, writing_nothing)]
    command = ["apt-get", *options, action, *names]
    return sorted(re.findall(r"^Remv ([^\s:]+)", process.run(command, SECONDS).stdout if names else "", re.MULTILINE))
