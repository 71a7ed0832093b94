"""A cluster's nodes install the controller's build, and are upgraded together."""

from types import SimpleNamespace

from hosts import Sandbox, built_slurm, jobs, lab, standin
from hosts.playbook import play
from hosts.sandbox import connect


def test_a_new_node_gets_the_controllers_build_and_both_are_upgraded(tmp_path):
    with Sandbox.temporary(release="13") as first, Sandbox.temporary(release="13", hostname="second") as second:
        connect(first, second)
        standin.install(first, 2)
        for each in (first, second):
            built_slurm.offer_packages(each)
        both = SimpleNamespace(
            inventory=lab.inventory(tmp_path / "hosts.ini", first, second, nodes=("gpu-test", "second"))
        )
        settings = {"slurm_single_node_config": jobs.WIDE}
        play(first, **settings, **built_slurm.variables()).passed()
        # With neither the source nor a cache, only the controller's artifact can serve the node.
        play(both, playbook="playbooks/cluster.yml", **settings).passed().said("second ran a batch job of alice")
        assert second.run("readlink /usr/bin/srun").stdout == first.run("readlink /usr/bin/srun").stdout

        built_slurm.offer_newest(second)
        newest = built_slurm.offer_newest(first)
        with jobs.none_lost(first, second):
            play(both, playbook="playbooks/upgrade_slurm.yml", **settings, **newest).passed()
        assert first.run("sinfo -h -N -o %v | cut -c1-5 | sort -u").stdout.split() == ["26.05"]
        assert "changed=0" in play(both, playbook="playbooks/cluster.yml", **settings).passed().output.splitlines()[-2]
