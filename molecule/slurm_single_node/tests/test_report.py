from hosts.report import assert_only_failure, verify


def test_the_report_tells_a_confined_host_from_one_that_is_not(target, confined):
    assert verify(target).passed().findings["slurm.confinement"]["status"] == "passed"
    target.run("sed -i.kept s/ConstrainDevices=yes/ConstrainDevices=no/ /etc/slurm/cgroup.conf")
    try:
        assert_only_failure(verify(target), "slurm.confinement", "can open every GPU", "ConstrainDevices=yes")
    finally:
        target.run("mv /etc/slurm/cgroup.conf.kept /etc/slurm/cgroup.conf")
