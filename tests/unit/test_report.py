from reports import inspection, report

from plugins.module_utils import checks
from plugins.plugin_utils.report import document, terminal


def odd(**inspections):
    return {host["name"]: " ".join(host["odd"]) for host in report(inspections)["hosts"] if host["odd"]}


def test_the_host_that_differs_from_most_is_odd():
    found = odd(
        a=inspection(),
        b=inspection(),
        c=inspection(driver="575.57.08"),
        d=inspection(gpus=7),
        e=inspection(rate=30.0),
        f=None,
    )
    assert list(found) == ["c", "d", "e"]
    assert found["c"] == "Driver: 575.57.08, where most have 580.105.08"
    assert found["d"].startswith("GPUs: 7 x")
    assert found["e"] == "Its slowest copy: 30.0 GB/s, where hosts with the same GPUs reach 54.0"


def test_without_a_majority_none_is_odd():
    assert odd(a=inspection(), b=inspection(driver="575.57.08")) == odd(a=inspection()) == odd(a=None) == {}


def test_a_roles_own_proof_joins_the_findings():
    roles = {
        "openmpi_cuda": {"checks": [checks.passed("a"), checks.not_provable("b", "Do c")]},
        "tf_source_build": {"msg": "d\ne"},
    }
    host = document.of_host("x", {"result": {"inspection": inspection()}, "roles": roles, "required": []})
    assert [(each["status"], each["evidence"], each["cure"][:18]) for each in host["findings"][2:]] == [
        ("passed", ["a"], ""),
        ("not_provable", ["Not tried: b"], "Do c"),
        ("failed", ["d"], "Run playbooks/tens"),
    ]


def test_the_table_of_many_hosts_is_short_and_holds_no_control_character():
    lines = terminal.lines(report({f"gpu{at}\x1b[2J": inspection() if at else None for at in range(50)}))
    assert len(lines) == 52
    assert "\x1b" not in "".join(lines)
