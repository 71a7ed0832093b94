"""Slurm's releases: their order, their sources, and what is known about their security."""

from __future__ import annotations

from typing import NamedTuple

from .. import versions

# The checksums of upstream's archives, newest first. The two older ones are the steps of an upgrade from 21.08.
# That of 23.02.7 is from Spack's recipe, and the others are from Debian's source packages.
SOURCES = {
    "26.05.5": "42cc1177e14db84a0f1407ed1e01f7d0e5e12a3cb1a12da3ce00d63e17021bb3",
    "24.11.5": "e1a5547edd212c38b5e3230a284133f777b32746551f094aaa81cc4af375e332",
    "23.02.7": "3f60ad5b5a492312d1febb9f9167caa3aee7f8438bb032590a993f5a65c5e4db",
}
CURRENT = next(iter(SOURCES))
# The releases from protocol number 31 on. From 24.05, which has number 41, there is one every May and November.
EARLY = ("17.02", "17.11", "18.08", "19.05", "20.02", "20.11", "21.08", "22.05", "23.02", "23.11")
FIRST_NUMBER, SUPPORT_MONTHS = 31, 18
# The last month in which a distribution's security team looks after its Slurm packages.
PACKAGES_SUPPORTED = {"debian 12": "2026-06", "debian 13": "2028-08"}
UPGRADE = "bin/setup upgrade_slurm"


class Hole(NamedTuple):
    name: str
    fixed: tuple[str, ...]  # the first version of each release that has the fix, oldest first
    backports: dict[str, str]  # the first package of each distribution that has it


HOLES = (
    Hole("CVE-2022-29500, which lets any user become root", ("20.11.9", "21.08.8"), {}),
    Hole("CVE-2023-41914", ("22.05.10", "23.02.6"), {"debian 12": "22.05.8-4+deb12u1"}),
    Hole("CVE-2023-49933 and others", ("22.05.11", "23.02.7", "23.11.1"), {"debian 12": "22.05.8-4+deb12u2"}),
    Hole("CVE-2025-43904", ("23.11.11", "24.05.8", "24.11.5"), {"debian 12": "22.05.8-4+deb12u3"}),
    Hole("CVE-2026-65107 and others", ("25.05.9", "25.11.8", "26.05.4"), {"debian 13": "24.11.5-4+deb13u1"}),
)


def release(version: str) -> str:
    """Return the release that a version belongs to, such as 22.05 for 22.05.8."""
    return "{}.{:02}".format(*versions.numbers(version))


def release_of(number: int) -> str:
    """Return the release with this protocol number, which its state files begin with."""
    early = dict(enumerate(EARLY, FIRST_NUMBER))
    return early.get(number, f"{24 + (number - 41) // 2}.{'05' if number % 2 else '11'}")


def number_of(version: str) -> int | None:
    return next((number for number in range(FIRST_NUMBER, 100) if release_of(number) == release(version)), None)


def can_follow(version: str, earlier: str) -> bool:
    """Whether a Slurm can take over the state, the database and the running jobs of an earlier one."""
    new, old = number_of(version), number_of(earlier)
    return not (new and old) or 0 <= new - old <= (3 if versions.within(version, ">=24.11") else 2)


def steps(version: str, target: str) -> list[str]:
    """Return the versions to install one after the other, ending with `target`. It is empty if there is no way."""
    if can_follow(target, version):
        return [target]
    between = (each for each in SOURCES if release(version) < release(each) < release(target))
    step = next((each for each in between if can_follow(each, version)), None)
    rest = steps(step, target) if step else []
    return [step, *rest] if step and rest else []


def has_hole(hole: Hole, version: str, system: str, package: str | None) -> bool:
    if package and system in hole.backports and versions.order(package) >= versions.order(hole.backports[system]):
        return False
    fix = next((each for each in hole.fixed if release(each) >= release(version)), "")
    return versions.numbers(version) < versions.numbers(fix)


def concerns(version: str, system: str, package: str | None, month: str) -> str | None:
    """Say why this Slurm should be upgraded. `package` is its package's version, and `month` is such as 2027-01."""
    year, number = versions.numbers(version)[:2]
    years, months = divmod(number - 1 + SUPPORT_MONTHS, 12)
    end = max(f"{2000 + year + years}-{months + 1:02}", PACKAGES_SUPPORTED.get(system, "") if package else "")
    holes = [hole.name for hole in HOLES if has_hole(hole, version, system, package)]
    said = [f"has known security holes ({'; '.join(holes)})"] * bool(holes)
    said += [f"has been out of support since {end}"] * (month > end)
    return f"Slurm {version} {', and '.join(said)}." if said else None


def advice(version: str) -> str:
    is_newest = versions.numbers(version) >= versions.numbers(CURRENT)
    how = "Update this collection, and then" if is_newest else "To upgrade it with its jobs and history,"
    return f"{how} run: {UPGRADE}"
