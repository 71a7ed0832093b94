"""Read progress and errors out of what build tools print."""

from __future__ import annotations

import re

# CMake's percentage, and the counters of Ninja and Bazel.
COUNTER = re.compile(r"^\[ *(\d+%|[\d,]+ ?/ ?[\d,]+)\]", re.MULTILINE)
AUTOMAKE_FILE = re.compile(r"^  (?:CC|CXX|FC|PPFC|NVCC) ", re.MULTILINE)
ERROR = re.compile(
    r"\b(?:[Ee]rror|ERROR|FAILED)(?: #?[\w-]+)?:|^CMake Error|^\w+(?:Error|Exception)\b|undefined reference to"
    r"|ld[\w.]*: cannot find|No space left on device|Disk quota exceeded|Killed signal|No rule to make target"
    r"|Hunk #\d+ FAILED|can't find file to patch"
)
# Successful builds print these too, so they count only if no line matches ERROR.
WEAK_ERROR = re.compile(r"not found$|No such file or directory|Permission denied|\*\*\* ")
HARMLESS = re.compile(r"^(?:checking|libtool: (?:compile|link):|\s*\d* +\| )|\b(?:warning|note|WARNING):|\(ignored\)$")
CONTEXT_LINES = 6
BAZEL_DOWNLOAD = re.compile(r"Error downloading \[([^\]]+)\]")


def progress(output: str) -> str:
    counters = COUNTER.findall(output)
    if counters:
        return str(counters[-1])
    compiled = len(AUTOMAKE_FILE.findall(output))
    return f"{compiled} files compiled" if compiled else ""


def missing_downloads(output: str) -> list[str]:
    """The upstream URL of each failed download. Bazel lists the mirrors that it tried, with upstream last."""
    return list(dict.fromkeys(mirrors.split(", ")[-1] for mirrors in BAZEL_DOWNLOAD.findall(output)))


def first_error(output: str) -> str:
    """The first error and the lines after it, or the last lines if no error is recognised.

    The last lines alone rarely help, because a parallel make ends with pages of output from its other jobs.
    """
    lines = [line[:400] for line in re.sub(r"\x1b\[[0-9;]*[mK]", "", output).splitlines() if line.strip()]
    missing = missing_downloads(output)
    if missing:
        fix = (
            "Give the host network access, or put each file into Bazel's distdir. "
            "For TensorFlow, that is the folder bazel in gpunode_downloads."
        )
        return "\n".join(["Bazel could not download these files:", *missing, fix])
    # A configure script prints errors for optional parts and goes on, so its last error is the real cause.
    if lines and lines[-1].startswith("configure: error:"):
        return "\n".join(lines[-CONTEXT_LINES:])
    for pattern in (ERROR, WEAK_ERROR):
        for at, line in enumerate(lines):
            if pattern.search(line) and not HARMLESS.search(line):
                return "\n".join(lines[at : at + CONTEXT_LINES])
    return "\n".join(lines[-CONTEXT_LINES:])


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
