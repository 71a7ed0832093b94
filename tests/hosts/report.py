"""Run verify.yml, and read its report."""

import json
import tempfile
from pathlib import Path

from .playbook import play


def verify(host, *arguments, **options):
    """Return the run, with the report's `hosts` by name, and the first host's `findings` and `failures` by check."""
    with tempfile.TemporaryDirectory() as folder:
        run = play(host, *arguments, playbook="playbooks/verify.yml", host_report_dir=folder, **options)
        assert Path(folder, "report.json").exists(), run.output
        run.page = Path(folder, "report.html").read_text()
        run.hosts = {each["name"]: each for each in json.loads(Path(folder, "report.json").read_text())["hosts"]}
    found = next(iter(run.hosts.values()))["findings"]
    run.findings = {each["check"]: each for each in reversed(found)}
    run.failures = {each["check"]: each for each in found if each["status"] == "failed"}
    assert run.ok == all(each["status"] == "passed" for each in run.hosts.values()), run.output
    return run


def assert_only_failure(run, check, evidence, fix):
    """Assert that only this check failed, and that both the report and the error have the evidence and the fix."""
    assert list(run.failures) == [check], run.output
    assert evidence in " ".join(run.failures[check]["evidence"])
    assert fix in run.failures[check]["cure"]
    run.failed(evidence, fix)
