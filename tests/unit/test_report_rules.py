"""A site's own acceptance rules."""

import pytest

from plugins.module_utils.errors import Refusal
from plugins.module_utils.report import gpus as report_gpus
from plugins.plugin_utils.report import rules

HOST = {"hardware": {"gpus": [{"name": "NVIDIA H100"}] * 2, "adapters": []}}


@pytest.mark.parametrize(
    ("test", "status", "words"),
    [
        ("length(hardware.gpus) == `2`", "passed", "is true"),
        ("length(hardware.adapters)", "passed", "is 0"),
        ("hardware.gpus[?contains(name, 'A100')]", "failed", "is []"),
        ("hardware.gpsu", "failed", "is null"),
        ("length(hardware.gpsu) > `1`", "failed", "cannot be evaluated"),
    ],
)
def test_a_rule(test, status, words):
    (finding,) = rules.apply(rules.read([{"name": "Ours", "test": test}]), HOST)
    assert (finding["status"], finding["title"], words in finding["evidence"][0]) == (status, "Ours", True)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"name": "a", "test": "length(hardware.gpus) == 8"}, r"rules\[0\].test.*backticks"),
        ({"name": "a", "test": "size(hardware)"}, "Unknown function: size"),
        ({"name": "a", "test": "(" * 999 + "a" + ")" * 999}, "not a JMESPath expression"),
        ({"name": "a", "test": "a" * 9999}, "at most 2000"),
        ({"test": "hardware"}, r"rules\[0\].name"),
    ],
)
def test_a_wrong_rule(rule, message):
    with pytest.raises(Refusal, match=message):
        rules.read([rule])


@pytest.mark.parametrize(("with_module", "statuses"), [("", []), ("12", ["passed"]), ("1", ["failed"])])
def test_the_kernel_that_boots_next_must_have_the_module(monkeypatch, with_module, statuses):
    monkeypatch.setattr(report_gpus.host, "in_container", bool)
    monkeypatch.setattr(report_gpus.kernel, "installed", lambda: [{"release": "1"}, {"release": "2"}])
    monkeypatch.setattr(report_gpus.kernel, "module_file", lambda release, _pattern: release in with_module)
    assert [each["status"] for each in report_gpus.next_boot()] == statuses
