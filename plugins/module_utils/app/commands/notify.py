"""`gpunode notify`: manage the URLs that get the messages about your jobs, and send a test message."""

from __future__ import annotations

import getpass
import os
import pwd
import sys
from argparse import ArgumentParser, Namespace

from ... import values
from ...errors import Refusal
from ...system import network, proxy
from ..notify import sending, settings, user_urls
from ..shared import cli

SUMMARY = "get a message when your jobs end, or send a test message"
HOW_TO_ADD = "You have no URL. Add one with: gpunode notify add"


def add(urls: list[str]) -> list[str]:
    """The URL is not an argument, because other users can see those."""
    asked = "Apprise URL, such as ntfys://ntfy.sh/TOPIC (it is not shown): "
    url = values.trimmed(getpass.getpass(asked) if sys.stdin.isatty() else sys.stdin.read(user_urls.MAX_LENGTH + 1))
    if not sending.URL.fullmatch(url) or len(url) >= user_urls.MAX_LENGTH:
        raise Refusal(f"Give one URL of the form SERVICE://..., with fewer than {user_urls.MAX_LENGTH} characters.")
    if url not in urls and len(urls) == user_urls.MAX_URLS:
        raise Refusal(f"You have {user_urls.MAX_URLS} URLs already. Remove one with: gpunode notify remove NUMBER")
    failure = sending.check(sending.Receiver("", url))
    if failure:
        raise Refusal(f"{failure}. This lists the services and their URLs: apprise --details")
    return list(dict.fromkeys([*urls, url]))


def remove(urls: list[str], number: int) -> list[str]:
    if not 1 <= number <= len(urls):
        raise values.refuse("NUMBER", number, "give a number from: gpunode notify list")
    return urls[: number - 1] + urls[number:]


def test(asked: Namespace, user: str, urls: list[str]) -> None:
    """Only root can read the admin's URLs, and so only root's test goes to them too."""
    chosen = settings.load()
    receivers = [
        *sending.numbered("notifications_urls", chosen["urls"] if chosen else []),
        *sending.numbered(user, urls),
    ]
    if not receivers:
        raise Refusal(HOW_TO_ADD)
    title, body = f"{network.short_hostname()}: Test message", f"{user} ran: gpunode notify test"
    environment = chosen["proxy"] if chosen else proxy.inherited()
    failures = {each.name: sending.send(each, title, body, "info", environment) for each in receivers}
    rows = [{"receiver": name, "error": failure} for name, failure in failures.items()]
    cli.show(asked, {"results": rows}, [f"{name}: {failure or 'sent'}" for name, failure in failures.items()])
    if any(failures.values()):
        raise Refusal("The test message did not reach every receiver.")


def add_options(parser: ArgumentParser) -> None:
    summaries = {
        "add": "add an Apprise URL, which is asked for or read from standard input",
        "list": "list your URLs, without their secrets",
        "remove": "remove one of your URLs",
        "test": "send a test message to your URLs, and as root also to the admin's",
    }
    actions = cli.add_actions(parser, summaries)
    actions["remove"].add_argument("number", type=int, metavar="NUMBER", help="its number in the list")


def run(asked: Namespace) -> None:
    if not os.path.exists(settings.FILE):
        raise Refusal("Notifications are not set up here. The admin can set notifications_urls, and run site.yml.")
    account = pwd.getpwuid(os.geteuid())
    urls = user_urls.read(account)
    if asked.action == "test":
        test(asked, account.pw_name, urls)
        return
    if asked.action != "list":
        urls = add(urls) if asked.action == "add" else remove(urls, asked.number)
        user_urls.write(account, urls)
    names = [each.name for each in sending.numbered(account.pw_name, urls)]
    hints = ["Try them with: gpunode notify test", "Get a message when a job ends with: sbatch --mail-type=END"]
    cli.show(asked, {"urls": names}, [*names, *hints] if urls else [HOW_TO_ADD])
