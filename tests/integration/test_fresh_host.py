"""Previews and wrong input, on a host that must stay untouched."""

import pytest
from hosts import standin
from hosts.playbook import play


@pytest.fixture(scope="module", autouse=True)
def gpus(host):
    standin.install(host, 2)


@pytest.fixture(autouse=True)
def untouched(footprint):
    before = footprint()
    yield
    assert footprint() == before


def test_the_preview_needs_no_python_apt(host):
    assert host.run("python3 -c 'import apt'", check=False).returncode
    run = play(host, "--check", "--diff").passed()
    for shown in (
        "Install mariadb-server, slurmctld",
        "+DefMemPerNode=",
        "+Name=gpu Type=h100 File=/dev/nvidia1",
        "ran no checks",
    ):
        assert shown in run.output


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"slurm_single_node_reserved_memory_mib": "9000G"}, "slurm_single_node_reserved_memory_mib is 9216000"),
        ({"munge_key": "a secret phrase!"}, "munge_key is not base64"),
        ({"munge_key_file": "/no/such.key"}, "munge_key_file is '/no/such.key'"),
        ({"slurm_single_node_config": {"Kill Wait": 1}}, "A key of slurm_single_node_config is 'Kill Wait'"),
        ({"slurm_single_node_memory_policy": "fair"}, "slurm_single_node_memory_policy is 'fair'"),
        ({"slurm_single_node_partitions": [{"name": "a\nb"}]}, "slurm_single_node_partitions[0].name is 'a\\nb'"),
        ({"slurm_single_node_prefix": "/opt/none"}, "slurm_single_node_prefix is '/opt/none'"),
        ({"slurm_single_node_gpu_timeout": "soon"}, "slurm_single_node_gpu_timeout is 'soon'"),
        ({"gpunode_force_proof": "perhaps"}, "gpunode_force_proof is 'perhaps'"),
        ({"gpunode_features": ["mip"]}, "gpunode_features is 'mip'"),
        ({"gpunode_hosts": "gpunodes"}, "gpunode_hosts is 'gpunodes'"),
        ({"ansible_become": False}, "This needs root"),
        ({"ansible_become_exe": "/bin/false"}, "This needs root"),
    ],
)
def test_wrong_input_stops_the_run(host, variables, message):
    assert "a secret phrase!" not in play(host, **variables).failed(message).output


@pytest.mark.parametrize("name", ["uninstall", "upgrade_driver", "upgrade_slurm", "container"])
def test_other_playbooks_also_say_how_to_get_root(host, name):
    play(host, playbook=f"playbooks/{name}.yml", ansible_become=False).failed("This needs root")


def test_a_truncated_snapshot_is_refused(host, tmp_path):
    (tmp_path / "play.yml").write_text("- {hosts: all, tasks: [{gpunode.hpc.gpu_info: {snapshot: /tmp/cut}}]}")
    host.write("/tmp/cut/nvidia-smi.xml", standin.report(2)[:-99])
    run = play(host, playbook=tmp_path / "play.yml", env={"ANSIBLE_COLLECTIONS_PATH": "collections"})
    run.failed("snapshot is '/tmp/cut'", "truncated")
