"""Time a job alone, and beside logins that keep every core busy, in a guest with systemd."""

from __future__ import annotations

import statistics
import sys

from hosts.guest import Guest, SmallGuest
from hosts.playbook import play

ROUNDS, LIMIT, USERS = 3, 0.9, ("bob", "carol", "dave")
# Each task counts for 15 seconds, and prints how far it got.
WORK = """import time
end, count = time.monotonic() + 15, 0
while time.monotonic() < end:
    count += sum(1 for _ in range(1000))
print(count)
"""
SPIN = "for i in $(seq $((2 * $(nproc)))); do setsid sh -c 'while :; do :; done' >/dev/null 2>&1 & done"


def speed(host: Guest) -> int:
    return sum(map(int, host.run("srun --ntasks=2 --mem=200 python3 /tmp/work.py", user="alice").stdout.split()))


def share_kept(host: Guest) -> float:
    """The median speed of a job on every core beside the logins, divided by its median speed alone."""
    alone, beside = [], []
    for _round in range(ROUNDS):
        alone.append(speed(host))
        for user in USERS:
            host.log_in(user, SPIN)
        beside.append(speed(host))
        host.run(f"pkill -KILL -u {','.join(USERS)} -x sh")
    return statistics.median(beside) / statistics.median(alone)


def main() -> int:
    with SmallGuest.temporary() as host:
        play(host).passed()
        host.write("/tmp/work.py", WORK)
        for user in USERS:
            host.run(f"useradd --create-home --password '*' {user}")
            host.authorize(user)
        limited = share_kept(host)
        play(host, login_limits_enabled=False).passed()
        unlimited = share_kept(host)
    print(f"Debian {host.release}: a job keeps {limited:.1%} of its speed (at least {LIMIT:.0%})")
    print(f"Without the limits, it keeps {unlimited:.1%}")
    return 0 if limited >= LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
