"""Proxy settings, and the other environment variables that programs need for network access."""

from __future__ import annotations

import os
import re

from .. import values

NETWORK_SETTINGS = re.compile(r"(?i:\w+_proxy)|SSL_CERT_\w+|\w+_CA_BUNDLE|GIT_SSL_\w+|GIT_SSH\w*|SSH_AUTH_SOCK|HOME")
VARIABLES = ("gpunode_proxy", "gpunode_no_proxy")


def inherited() -> dict[str, str]:
    """Return this process's network settings, to pass to a program that is started in a clean environment."""
    return {name: value for name, value in os.environ.items() if NETWORK_SETTINGS.fullmatch(name)}


def environment(proxy: object, exceptions: object) -> dict[str, str]:
    """Convert gpunode_proxy to environment variables. Some programs read only lower-case names, others upper-case."""
    if values.unset(proxy):
        return {}
    url = values.trimmed(proxy)
    if not re.fullmatch(r"(?i:https?)://([\w.~%!*+=:-]+@)?[\w.:\[\]-]+/?", url):
        fix = "give a URL such as http://proxy.example.org:3128. In a password, write special characters as %XX."
        raise values.refuse("gpunode_proxy", re.sub(r"(^|(?<=://))[^/]*@", "", url), fix)
    direct = [values.trimmed(name) for name in values.word_list("gpunode_no_proxy", exceptions)]
    for name in direct:
        if not re.fullmatch(r"[\w.:/*-]+", name):
            raise values.refuse("An entry of gpunode_no_proxy", name, "give a host name, a domain or an address.")
    lower = {"http_proxy": url, "https_proxy": url, "no_proxy": ",".join(["localhost", "127.0.0.1", *direct])}
    return {**lower, **{name.upper(): value for name, value in lower.items()}}
