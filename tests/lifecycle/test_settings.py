"""Real Slurm does what the variables promise."""

import pytest
from hosts import standin
from hosts.base import wait_for
from hosts.playbook import play

TWELVE_CORES = {"Sockets": 2, "CoresPerSocket": 6, "ThreadsPerCore": 2, "SlurmdParameters": "config_overrides"}


def queue(host):
    return sorted(host.run("squeue -h -o '%P:%T'").stdout.split())


@pytest.fixture(autouse=True)
def empty_queue(host):
    yield
    host.run("scancel -u alice")
    wait_for(lambda: not queue(host), 90, "the queue to empty")


def test_cpu_only_jobs_cannot_idle_the_gpus(host):
    standin.install(host, 4)
    aside = {"cores": 2, "memory_mib": 1024}
    play(host, slurm_single_node_config=TWELVE_CORES, slurm_single_node_cpu_jobs=aside).passed()
    submit = "for i in $(seq 5); do sbatch {} --wrap 'sleep 600'; done"
    host.run(f"{submit.format('')}; {submit.format('--gres=gpu:1')}", user="alice")
    expected = ["cpu:PENDING"] * 3 + ["cpu:RUNNING"] * 2 + ["gpu:PENDING"] + ["gpu:RUNNING"] * 4
    wait_for(lambda: queue(host) == expected, 60, f"the queue to be {expected}")
    assert host.run("srun --immediate=3 --mem=2000 true", user="alice", check=False).returncode


def test_mixed_models_partitions_and_special_characters_in_a_value(host, tmp_path):
    standin.install(host, 4, mixed=True)
    (tmp_path / "vars.yml").write_bytes(
        b"\xef\xbb\xbfslurm_single_node_partitions:\r\n- {name: short, maxtime: '10'}\r\n- {name: long}\r\n"
        b"slurm_single_node_config: {MailDomain: !unsafe 'a #b {{ 1 + 1 }} $(id)'}\r\n"
    )
    play(host, "-e", f"@{tmp_path}/vars.yml").passed()
    assert host.run("srun --gpus=rtx_3090:1 printenv CUDA_VISIBLE_DEVICES", user="alice").stdout == "0\n"
    assert "= a #b {{ 1 + 1 }} $(id)\n" in host.run("scontrol show config").stdout
    assert host.run("sinfo -h -o '%P %l'").stdout == "short* 10:00\nlong infinite\n"
    assert "GRES=gpu:rtx_3090:1(" in host.run("srun --gpus=rtx_3090:1 scontrol -d show job", user="alice").stdout
    assert 'job.partition = "cpu"' not in host.run("cat /etc/slurm/job_submit.lua").stdout


def test_open_ports_are_named_when_the_host_name_is_not_on_loopback(host):
    host.write("/etc/hosts", "127.0.0.1 localhost\n198.51.100.1 gpu-test\n")
    assert "TCP 6817, 6818 and 6819 accept connections from the network" in play(host).passed().words
