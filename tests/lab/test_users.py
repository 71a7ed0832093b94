def test_each_user_logs_in_to_either_node_and_runs_a_job_on_either(hosts, users):
    job = "sbatch --quiet --wait --gpus=1 --nodelist={} --output=out --wrap 'id; hostname'"
    for user in users:
        for node in hosts:
            assert hosts[0].log_in(user, job.format(node.hostname)).returncode == 0
        identities, names = zip(*(node.log_in(user, "cat out").stdout.splitlines() for node in hosts), strict=True)
        assert (names, len(set(identities))) == (("gpu-test", "second"), 1)
        assert "(lab)" in identities[0]


def test_the_gpu_limit_applies_to_lab_users(hosts):
    assert "QOSMaxGRESPerUser" in hosts[0].log_in("Hal", "sbatch --gpus=3 --wrap true").stderr
