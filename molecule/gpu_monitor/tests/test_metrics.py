"""Debian's node exporter and promtool, which are installed after the role has run."""

import re
from pathlib import Path

import pytest
from hosts import jobs, standin
from hosts.base import wait_for
from hosts.monitor import cancel_all

RULES = Path(__file__).parents[3] / "examples/alert-rules.yml"
ADDRESS = "127.0.0.1:9101"
SCRAPE = f"""python3 -c 'import urllib.request as u; print(u.urlopen("http://{ADDRESS}/metrics").read().decode())'"""
EXPORTER = f"prometheus-node-exporter --web.listen-address={ADDRESS} --collector.disable-defaults --collector.textfile"
# The package of promtool holds a whole server too, which is not started.
INSTALL = """
printf '#!/bin/sh\\nexit 101\\n' | install /dev/stdin /usr/sbin/policy-rc.d
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends prometheus prometheus-node-exporter
rm /usr/sbin/policy-rc.d
"""


@pytest.fixture(scope="module")
def scraped(target):
    target.run(INSTALL)
    standin.show(target, 2)
    jobs.submit(target, "--gpus=1")
    exporter = target.run(f"setsid {EXPORTER} >/dev/null 2>&1 & echo $!", user="alice").stdout
    yield wait_for(lambda: "job_idle" in (text := target.run(SCRAPE, check=False).stdout) and text, 120, "the metrics")
    target.run(f"kill {exporter}")
    cancel_all(target)


def test_the_node_exporter_serves_the_metrics_and_promtool_accepts_them(target, scraped):
    assert "node_textfile_scrape_error 0" in scraped
    assert re.search(r'gpunode_job_idle_seconds{gpu="\d",model="NVIDIA H100.*",slurm_job="\d+",user="alice"', scraped)
    own = "".join(line for line in scraped.splitlines(keepends=True) if "gpunode_" in line)
    target.run("promtool check metrics", stdin=own.encode())


def test_promtool_accepts_the_example_rules_and_their_metrics_exist(target, scraped):
    target.write("/tmp/rules.yml", RULES.read_text())
    assert "7 rules found" in target.run("promtool check rules --lint-fatal /tmp/rules.yml").stdout
    assert set(re.findall(r"gpunode_\w+", RULES.read_text())) <= set(re.findall(r"gpunode_\w+", scraped))
