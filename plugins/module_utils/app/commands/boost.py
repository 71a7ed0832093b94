"""`gpunode boost`: give users priority and a higher GPU limit until a deadline."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ... import text, values
from ...errors import Refusal
from ...slurm import paths, user_limits
from ...slurm.client import Slurm
from ...system import host
from ..monitor import boosts, settings
from ..monitor.boosts import Boost
from ..monitor.node import Node
from ..shared import cli, dates

SUMMARY = "give users priority and more GPUs until a deadline (root only)"


def require_support(node: Node) -> None:
    if "slurmdbd" not in node.slurm.daemons():
        raise Refusal(f"A boost needs accounting. Set {paths.ROLE}_accounting=true, and run this on the controller.")
    if not (settings.load() or (node.name and node.has_health_check)):
        raise Refusal("Nothing would end the boost, because the sampler is off here. Set gpu_monitor_enabled=true.")


def read_limit(slurm: Slurm, given: str, users: list[str]) -> int:
    gpus = paths.UNLIMITED if given.strip().lower() == "unlimited" else values.count("--gpus", given, 1)
    if "limits" not in slurm.config().settings.get("accountingstorageenforce", ""):
        raise values.refuse("--gpus", given, "there is no GPU limit to raise. Leave this option out.")
    defaults, limits = slurm.default_qos(), slurm.gpus_by_qos()
    for user in users:
        own = defaults.get(user) or "normal"
        if own != "normal" and not own.startswith(user_limits.PERSONAL):
            raise values.refuse("--gpus", given, f"{user} has the default QOS {own}. Raise its limit with sacctmgr.")
        usual = user_limits.ordinary_limit(user_limits.usual_qos(user, limits), limits)
        if usual is None or gpus < usual:
            held = "any number" if usual is None else usual
            raise values.refuse(
                "--gpus", given, f"{user} may already hold {held}. Give a higher limit, or leave this option out."
            )
    return min(gpus, paths.UNLIMITED)


def add(node: Node, asked: Namespace) -> None:
    users, until = values.user_names("USER", asked.users), dates.ahead("--until", asked.until)
    for user in (user for user in users if not host.has_account(user)):
        raise values.refuse("USER", user, "there is no such user on this host. Check the spelling.")
    require_support(node)
    slurm = node.slurm
    gpus = None if asked.gpus is None else read_limit(slurm, asked.gpus, users)
    for user in sorted(set(users) - set(slurm.default_qos())):
        slurm.accounting("add", "user", user, f"account={paths.USERS_ACCOUNT}", slurm.cluster_filter)
    for user in users:
        boosts.begin(slurm, Boost(user=user, until=until, gpus=gpus))


def cancel(node: Node, users: list[str]) -> None:
    for user in sorted(set(users) - {each["user"] for each in boosts.stored()}):
        raise values.refuse("USER", user, "this user has no boost. List them with: gpunode boost list")
    boosts.end(node.slurm, users)


def add_options(parser: ArgumentParser) -> None:
    summaries = {"add": "boost users, or change their boost", "list": "list the boosts", "cancel": "end boosts now"}
    actions = cli.add_actions(parser, summaries)
    for name in ("add", "cancel"):
        actions[name].add_argument("users", nargs="+", metavar="USER")
    actions["add"].add_argument("--until", required=True, metavar="TIME", help=f"the deadline: {dates.AHEAD}")
    actions["add"].add_argument("--gpus", metavar="N", help="the GPUs that each user may hold meanwhile, or unlimited")


def run(asked: Namespace) -> None:
    if asked.action != "list":
        cli.act_as_root()
        node = Node(Slurm.find())
        add(node, asked) if asked.action == "add" else cancel(node, asked.users)
    listed = boosts.current()
    lines = [line for each in listed for line in text.paragraph(boosts.describe(each))]
    cli.show(asked, {"boosts": listed}, lines or ["No user has a boost."])
