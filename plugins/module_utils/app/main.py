"""The command gpunode. Each subcommand imports its own code, so that `status` starts quickly."""

from __future__ import annotations

import argparse
import json
import os
import signal
import sys
import time
from collections.abc import Iterable, Sequence

from ..errors import Refusal
from ..slurm.install import Install
from .monitor.node import Node

CLEAR_SCREEN = "\x1b[H\x1b[2J"
# Subcommands that only Slurm, systemd and the placeholder jobs run. They are not listed in the help.
INTERNAL = ("sampler", "health", "boot", "settle")
SESSIONS = {
    "jupyter": "start your JupyterLab in a job",
    "editor": "open an SSH session inside a job (for use as a ProxyCommand)",
}


def parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")
    main = argparse.ArgumentParser(
        "gpunode", description="Show who uses the GPUs, and start work on them.", parents=[common]
    )
    commands = main.add_subparsers(dest="command", metavar="COMMAND")

    def add(to: argparse._SubParsersAction[argparse.ArgumentParser], name: str, text: str) -> argparse.ArgumentParser:
        return to.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.", parents=[common])

    status = add(commands, "status", "show each GPU with its job, and who waits (the default)")
    status.add_argument("--watch", nargs="?", type=int, const=5, metavar="SECONDS", help="repeat every 5 seconds")
    usage = add(commands, "usage", "show the GPU hours that each user has held and used on this host")
    usage.add_argument("--since", default="30d", help="such as 12h, 7d, 4w or 2026-03-01 (default: 30d)")
    usage.add_argument("--until", help="the end, in the same forms (default: now)")
    usage.add_argument("--user", help="show only this user")
    formats = usage.add_mutually_exclusive_group()
    formats.add_argument("--csv", action="store_true", help="print CSV")
    formats.add_argument("--chart", action="store_true", help="draw a bar for each user")
    add(commands, "job", "show how well a job has used its GPUs and memory").add_argument("id", metavar="ID")
    add(commands, "help", "show a guide for this server, with its GPUs, queues and limits")
    examples = add(commands, "examples", "copy job scripts to start from")
    examples.add_argument("folder", nargs="?", default="gpunode-examples", help="(default: %(default)s)")
    for name, text in SESSIONS.items():
        add(commands, name, text).epilog = "Other options, such as --time=2:00:00, go to srun. The default is --gpus=1."
    actions = add(commands, "gpu", "take a GPU out of service or put it back (root only)").add_subparsers(
        dest="action", metavar="ACTION", required=True
    )
    offline = add(actions, "offline", "keep new jobs off a GPU; running jobs go on")
    offline.add_argument("--reason", default="", help="what gpunode status shows")
    for each in (offline, add(actions, "online", "put a GPU back into service")):
        each.add_argument("gpu", metavar="GPU", help="its index, UUID or PCI address")
    return main


def show(asked: argparse.Namespace, data: object, lines: Iterable[str], indent: int | None = 2) -> None:
    shown = [json.dumps(data, indent=indent)] if "json" in asked else lines
    sys.stdout.buffer.write("".join(f"{line}\n" for line in shown).encode(sys.stdout.encoding, "replace"))
    sys.stdout.buffer.flush()


def show_status(slurm: Install, asked: argparse.Namespace) -> None:
    """Show the status once, or repeatedly with --watch. --watch with --json prints one JSON object per line."""
    from .commands import status as status_text
    from .monitor import status

    pause = getattr(asked, "watch", None)
    while True:
        found = status.gather(Node(slurm))
        first, *others = status_text.lines(found)
        prefix = CLEAR_SCREEN if pause is not None and sys.stdout.isatty() else ""
        show(asked, found, [prefix + first, *others], 2 if pause is None else None)
        if pause is None:
            return
        time.sleep(max(1, pause))


def show_usage(_slurm: Install, asked: argparse.Namespace) -> None:
    from .commands import usage

    found = usage.gather(asked.since, asked.until, asked.user, time.time())
    show(asked, found, (usage.as_csv if asked.csv else usage.chart if asked.chart else usage.table)(found))


def show_job(_slurm: Install, asked: argparse.Namespace) -> None:
    from .commands import job

    found = job.gather(asked.id)
    show(asked, found, job.lines(found))


def show_guide(slurm: Install, asked: argparse.Namespace) -> None:
    from .commands import help as guide

    found = guide.gather(slurm)
    show(asked, found, guide.lines(found))


def copy_examples(_slurm: Install, asked: argparse.Namespace) -> None:
    from .commands import help as guide

    copied = guide.copy_examples(asked.folder)
    show(asked, {"copied": copied}, copied or [f"{asked.folder} has all of the examples already."])


def run_session(slurm: Install, name: str, options: Sequence[str]) -> None:
    from .shared import sessions

    if name in SESSIONS:
        sessions.submit(slurm, name, options)
    (sessions.run_jupyter if name == "jupyter-in-job" else sessions.run_sshd)(slurm)


def act_as_root() -> None:
    from ..system import login_scope

    if os.geteuid():
        raise Refusal("Only root can do this. Run it with sudo.")
    login_scope.leave_login()


def change_service(slurm: Install, asked: argparse.Namespace) -> None:
    from .commands import gpu as service

    act_as_root()
    node = Node(slurm)
    done = (
        service.offline(node, asked.gpu, asked.reason) if asked.action == "offline" else service.online(node, asked.gpu)
    )
    show(asked, done, service.lines(done))


def run_internal(slurm: Install, name: str) -> None:
    from .monitor import dead_jobs, health, sampler, state

    act_as_root()
    if name == "sampler":
        sampler.run(slurm)
        return
    node = Node(slurm)
    if node.devices:
        with state.locked():
            if name == "boot":
                health.restore_after_boot(node)
            else:
                health.act(node, health.examine(node) if name == "health" else state.health())
    # The placeholders are queued first, so that no waiting job gets an offline GPU that a dead job held.
    # The health check covers a controller that was not yet running at boot.
    if name in ("boot", "health"):
        dead_jobs.clear(node)


def main(argv: Sequence[str]) -> int:
    """Run the command. The launcher passes Slurm's prefix and configuration folder before the user's arguments."""
    prefix, config_dir, *words = argv
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    try:
        slurm = Install(prefix, config_dir)
        if len(words) == 1 and words[0] in INTERNAL:
            run_internal(slurm, words[0])
        elif words and words[0].replace("-in-job", "") in SESSIONS and not {"-h", "--help"} & set(words):
            run_session(slurm, words[0], words[1:])
        else:
            asked = parser().parse_args(words)
            commands = {"usage": show_usage, "job": show_job, "gpu": change_service}
            commands.update(help=show_guide, examples=copy_examples)
            commands.get(asked.command, show_status)(slurm, asked)
    except (Refusal, OSError) as error:
        sys.stderr.write(f"gpunode: {error}\n")
        return 1
    return 0
