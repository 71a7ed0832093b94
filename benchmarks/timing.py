"""Helpers that several benchmarks share. Only the standard library is used, so that builds.py runs with any Python."""

from __future__ import annotations

REPEATS = 5


def ping_playbook(hosts: str) -> str:
    """A playbook with one ping task. Its run time is the baseline for other playbooks."""
    return "- {hosts: " + hosts + ", gather_facts: false, tasks: [{ansible.builtin.ping: {}}]}"


def ratio(what: str, seconds: float, baseline: float, limit: float) -> bool:
    """Print the ratio of a time to its baseline, and return whether it is within the limit."""
    print(f"{what:<56}{seconds:6.2f} s /{baseline:5.2f} s = {seconds / baseline:5.2f}   (limit {limit})")
    return seconds / baseline <= limit
