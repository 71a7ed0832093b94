"""Build one package from its sources, or unpack its artifact, and test it. `store.publish` then makes it current."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..errors import Refusal
from ..system import files, kernel, process
from . import activation, archives, fetch, job, logs, machine, plan, recipe, source, store
from .plan import Build
from .settings import Settings

COMPILERS = ("cc", "gcc", "c++", "g++", "clang", "clang++")
FULL_MIB = 16


class Builder:
    def __init__(self, build: Build, settings: Settings, report: Callable[..., None]) -> None:
        self.build, self.settings, self.report = build, settings, report
        self.work = Path(settings.work_folder(build.name))
        self.tree = self.work / "source"
        self.log = f"{settings.state}/logs/{build.label}.log"
        self.phase, self.jobs = "", 1
        self.warnings: list[str] = []

    def note(self, text: str) -> int:
        os.makedirs(os.path.dirname(self.log), exist_ok=True)
        with open(self.log, "ab") as log:
            log.write(f"==> {source.without_password(text)}\n".encode())
            return log.tell()

    def enter(self, phase: str) -> None:
        self.phase = phase
        offset = self.note(f"{time.strftime('%F %T')} {phase}")
        self.report(phase=f"{self.build.title}: {phase}", log=self.log, offset=offset)

    def environment(self, placeholders: dict[str, str]) -> dict[str, str]:
        """The environment of the build's commands.

        Only PATH and the proxy settings come from the login. Other variables could change the result without changing
        the build's identity.
        """
        env = {**fetch.network_environment(), "LC_ALL": "C", "TMPDIR": f"{self.work}/tmp"}
        for variable, folder in activation.install_paths(self.build.needs):
            env[variable] = ":".join(filter(None, (folder, env.get(variable))))
        own = {**self.build.recipe["env"], **self.build.recipe["tuning"]}
        env.update({name: recipe.expand(value, placeholders) for name, value in own.items()})
        return {
            **env,
            "PATH": f"{self.work}/ccache:{env['PATH']}",
            "CCACHE_DIR": f"{self.settings.cache}/ccache",
            job.MARK: job.Jobs(self.settings.state).mark,
        }

    def run(self, commands: Sequence[Sequence[str]]) -> None:
        placeholders = {**self.build.placeholders, "source": str(self.tree), "jobs": str(self.jobs)}
        for command in commands:
            argv = [recipe.expand(word, placeholders) for word in command]
            offset = self.note(shlex.join(argv))
            with open(self.log, "ab") as log:
                status = subprocess.call(  # pylint: disable=ansible-bad-function
                    argv, cwd=self.tree, env=self.environment(placeholders), stdout=log, stderr=log
                )
            if status:
                ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
                raise Refusal(f"{logs.first_error(job.output_since(self.log, offset))}\n({argv[0]} {ending})".strip())

    def run_phase(self, phase: str) -> None:
        if self.build.recipe["steps"][phase]:
            self.enter(phase)
            launcher = self.build.recipe["launcher"] if phase == "build" else []
            self.run([[*launcher, *command] for command in self.build.recipe["steps"][phase]])

    def fresh_work_folder(self) -> None:
        archives.remove(self.work)
        self.work.parent.mkdir(parents=True, exist_ok=True)
        self.work.mkdir(0o700)
        (self.work / "tmp").mkdir()
        # ccache is linked under the compilers' names, because CC="ccache gcc" would end up in wrappers such as mpicc.
        ccache = shutil.which("ccache", path=process.search_path())
        (self.work / "ccache").mkdir()
        for name in COMPILERS:
            if ccache and self.settings.ccache and shutil.which(name, path=process.search_path()):
                (self.work / "ccache" / name).symlink_to(ccache)

    def download(self) -> None:
        self.enter("fetch")
        for entry in self.build.recipe["sources"]:
            if entry["kind"] != "git":
                fetch.obtain(entry, self.settings.download(entry["digest"]), self.settings.mirror)

    def unpack(self) -> None:
        self.enter("unpack")
        for entry in self.build.recipe["sources"]:
            target = Path(os.path.normpath(self.tree / entry["into"]))
            if entry["kind"] == "git":
                self.tree.mkdir(exist_ok=True)
                self.run(fetch.checkout_commands(entry, str(target)))
            elif entry["unpack"]:
                archives.unpack_source(self.settings.download(entry["digest"]), entry["file"], target)
            else:
                target.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.settings.download(entry["digest"]), target / entry["file"])
        self.tree.mkdir(exist_ok=True)
        for patch in self.build.recipe["patches"]:
            self.enter(f"patch {patch['name']}")
            (self.work / "patch").write_bytes(patch["text"].encode("latin-1"))
            self.run([["patch", "-p1", "--batch", "--forward", "--input", f"{self.work}/patch"]])

    def compiled_mark(self) -> str:
        """The text that marks a tree as compiled. It has the boot id, because a power cut may damage the tree."""
        return f"{self.build.identity} {kernel.boot_id()}"

    def is_compiled(self) -> bool:
        marked = files.read_stripped(self.work / "compiled") == self.compiled_mark()
        return marked and self.work.lstat().st_uid == os.geteuid()

    def compile(self) -> None:
        """Compile in a clean tree, because make would trust the half-written files of a killed compiler.

        ccache saves most of the repeated work.
        """
        self.download()
        self.fresh_work_folder()
        self.unpack()
        self.run_phase("prepare")
        self.run_phase("configure")
        if self.build.recipe["trial"]:
            self.enter("trial")
            self.run(self.build.recipe["trial"])
        self.run_phase("build")
        (self.work / "compiled").write_text(self.compiled_mark())

    def test(self) -> None:
        self.run_phase("test")
        missing = store.missing_files(self.build)
        if missing or not os.listdir(self.build.path):
            raise Refusal(f"The install lacks {', '.join(missing) or 'any file'}.")

    def from_source(self) -> str:
        resumed = self.is_compiled()
        if not resumed:
            self.compile()
        archives.remove(self.build.path)
        os.makedirs(self.build.path)
        try:
            self.run_phase("install")
            self.test()
        except Refusal:
            # This compiled tree has now failed twice, so the next run compiles again.
            if resumed:
                (self.work / "compiled").unlink()
            raise
        if self.build.recipe["artifact"]:
            self.keep_artifact()
        return "built"

    def keep_artifact(self) -> None:
        self.enter("store the artifact")
        try:
            archives.pack_artifact(self.build.path, store.manifest_of(self.build), self.artifact)
        except OSError as error:
            self.warnings.append(f"{self.build.title} is not in the artifact cache: {error}")

    @property
    def artifact(self) -> str:
        return self.settings.artifact(self.build.label)

    def from_artifact(self) -> str | None:
        if not os.path.exists(self.artifact):
            return None
        self.enter("unpack the artifact")
        self.fresh_work_folder()
        self.tree.mkdir()
        archives.remove(self.build.path)
        try:
            archives.unpack_artifact(self.artifact, store.manifest_of(self.build), self.build.path)
            self.test()
        except Refusal as refusal:
            self.warnings.append(f"{self.artifact} cannot be used here, so {self.build.title} is compiled: {refusal}")
            return None
        return "unpacked"

    def failure(self, error: Exception) -> Refusal:
        """Remove the incomplete install, and return the error to show to the user."""
        disks = (self.work, self.build.path, self.log, self.settings.cache)
        full = next((str(path) for path in disks if machine.free_disk_mib(str(path)) < FULL_MIB), None)
        archives.remove(self.build.path)
        if full and not self.is_compiled():
            archives.remove(self.work)
        cause = f"The disk of {full} is full; make room. " if full else ""
        return Refusal(
            f"{self.build.title} failed at '{self.phase}':\n{error}\n"
            f"{cause}What was installed before is untouched. Log: {self.log}"
        )

    def attempt(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except (Refusal, OSError) as error:
            raise self.failure(error) from error

    def install(self) -> str:
        fitting = plan.parallelism(machine.cores(), machine.free_memory_mib(), self.build.recipe["job_memory_mib"])
        self.jobs = self.settings.jobs or fitting
        how = self.from_artifact() or self.from_source()
        store.write_manifest(self.build)
        archives.remove(self.work)
        return how
