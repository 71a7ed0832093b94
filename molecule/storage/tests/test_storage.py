"""The tests depend on their order."""

import pytest
from hosts import disk
from hosts.base import wait_for
from hosts.monitor import gpunode
from hosts.playbook import IN_CLONE, play, role

DATA = "/srv/data"
LOGIN = "sh -lc 'echo $SCRATCH $HF_HOME $PIP_CACHE_DIR'"
WITH_QUOTAS = """
apt-get install -y --no-install-recommends e2fsprogs
truncate -s 200M /srv/quotas.img; mkfs.ext4 -q -O quota /srv/quotas.img
modprobe --all loop quota_v2; mkdir /srv/quotas; mount -o loop,usrquota /srv/quotas.img /srv/quotas
"""


def job(target, script, user="alice"):
    return target.run(f"srun --quiet sh -ec '{script}'", user=user).stdout.split()


def works(target, script, user):
    return target.run(script, user=user, check=False).returncode == 0


def test_a_later_user_gets_a_private_scratch_folder_with_the_first_job(target):
    target.run("useradd -m -s /bin/bash -p '*' -G users bob; usermod -aG users alice")
    scratch = f"{DATA}/scratch/bob"
    assert job(target, "echo $SCRATCH $HF_HOME", "bob") == [scratch, f"{scratch}/.cache/huggingface"]
    assert target.run(f"stat -c '%U %a' {scratch} {scratch}/.cache").stdout == "bob 700\nbob 700\n"
    assert not works(target, f"ls {scratch}", "alice")


def test_a_later_user_gets_one_with_the_first_login(target, systemd):
    target.run("useradd -m -s /bin/bash -p '*' carol")
    target.authorize("carol")
    assert target.log_in("carol", LOGIN).stdout.split()[0] == f"{DATA}/scratch/carol"


def test_a_login_keeps_the_cache_that_it_already_has(target):
    scratch = f"{DATA}/scratch/alice"
    shown = target.run(f"mkdir -p .cache/pip; {LOGIN}", user="alice").stdout
    assert shown.split() == [scratch, f"{scratch}/.cache/huggingface"]


def test_a_jobs_tmpdir_is_private_and_is_removed_without_following_links(target):
    target.run("mkdir kept; touch kept/file", user="alice")
    script = "cd $TMPDIR; mkdir -p a/b; ln -s ~/kept a/b/link; chmod 500 a/b; echo $TMPDIR; stat -c %U:%a ."
    tmpdir, owner = job(target, script)
    assert (tmpdir.startswith(f"{DATA}/job-tmp/"), owner) == (True, "alice:700")
    left = f"find {DATA}/job-tmp -mindepth 1 ! -name .trash"
    wait_for(lambda: not target.run(left, check=False).stdout, 60, "the removal")
    assert works(target, "test -e kept/file", "alice")


def test_a_batch_job_and_its_steps_share_one_and_a_job_that_it_submits_gets_another(target):
    # In a container, Slurm 22.05 prints errors about the root cgroup at the end of each step.
    inner = "sbatch --quiet -o inner -e inner.err --wrap 'echo \\$TMPDIR'"
    target.run(f'sbatch -o outer -e outer.err --wrap "echo \\$TMPDIR; srun printenv TMPDIR; {inner}"', user="alice")
    other = wait_for(lambda: target.run("cat inner", user="alice", check=False).stdout, 90, "the inner job")
    first, second = target.run("cat outer", user="alice").stdout.split()
    assert first == second != other.strip()
    assert other.startswith(f"{DATA}/job-tmp/")


def test_a_group_shares_files_whatever_the_umask(target):
    target.run(f"umask 077; mkdir {DATA}/shared/users/set; echo a >{DATA}/shared/users/set/file", user="alice")
    assert works(target, f"echo b >>{DATA}/shared/users/set/file", "bob")
    assert not works(target, f"cat {DATA}/shared/users/set/file", "nobody")


def test_the_sampler_starts_the_scan_and_the_clean_up(target):
    target.run(f"mkdir -p {DATA}/job-tmp/9999/left; rm -f /run/gpunode-monitor/disk-care-started")
    # The first scan may still be running, and is slow on purpose.
    wait_for(lambda: works(target, f"test ! -e {DATA}/job-tmp/9999", "root"), 1200, "the clean-up")
    assert gpunode(target, "disk")["disks"][0]["use"]["source"] == "scan"


def test_the_scan_finds_a_users_files(target):
    target.run(f"head -c 30M /dev/urandom >{DATA}/scratch/bob/big", user="bob")
    rows = [row for each in gpunode(target, "disk --scan", "root")["disks"] for row in each["use"]["users"]]
    assert sum(row["used_mib"] for row in rows if row["user"] == "bob") == 30


def test_on_a_full_disk_jobs_use_tmp_and_verify_fails(target, tmp_path):
    target.run(f"mount -t tmpfs -o size=16m,mode=755 tmpfs {DATA}; mkdir -p {DATA}/job-tmp {DATA}/scratch")
    disk.fill(target, DATA)
    assert job(target, "mktemp")[0].startswith("/tmp/")
    full = f"The disk {DATA}, with the storage folder, is full"
    play(target, playbook="playbooks/verify.yml", env=IN_CLONE, host_report_dir=str(tmp_path)).failed(full)
    metric = f'gpunode_disk_filling{{mountpoint="{DATA}"}} 1'
    wait_for(lambda: metric in target.run("cat /run/gpunode-monitor/gpunode.prom").stdout, 90, "the metric")
    target.run(f"umount --lazy {DATA}")


def test_without_the_disk_jobs_run_and_the_node_stays_up(target):
    target.run(f"mv {DATA} {DATA}.away")
    shown = target.run(f"HF_HOME={DATA}/scratch/alice/.cache/huggingface srun env", user="alice").stdout.splitlines()
    target.run(f"mv {DATA}.away {DATA}")
    assert [line for line in shown if line.startswith(("TMPDIR=", "HF_HOME="))] == ["TMPDIR=/tmp"]
    assert target.run("sinfo --noheader --list-reasons").stdout == ""


def test_real_quotas_stop_a_user_and_are_lifted_again(target):
    if not (target.folder / "qemu.process").exists():
        pytest.skip("real quotas need a kernel of the host's own: run with GPUNODE_TEST_HOST=qemu")
    target.run(WITH_QUOTAS)
    limited = {"storage_dir": "/srv/quotas", "storage_quota": "10M", "storage_user_quotas": {"bob": "unlimited"}}
    role(target, "storage", **limited).passed()
    assert role(target, "storage", **limited).passed().changed == 0
    target.run("useradd -m dave; gpunode new-scratch $(id -u dave)")
    write = "head -c 20M /dev/zero >/srv/quotas/scratch/$USER/big"
    assert [works(target, write, user) for user in ("alice", "dave", "bob")] == [False, False, True]
    disks = gpunode(target, "disk --scan", "root")["disks"]
    use = next(each["use"] for each in disks if each["path"] == "/srv/quotas")
    limits = {row["user"]: row["limit_mib"] for row in use["users"]}
    assert (use["source"], limits["alice"], limits["bob"]) == ("quotas", 10, None)
    role(target, "storage", storage_dir="/srv/quotas").passed()
    assert works(target, write, "alice")


def test_uninstall_keeps_the_users_files(target):
    play(target, playbook="playbooks/uninstall.yml", env=IN_CLONE).passed()
    assert target.run("find /etc -name '*storage*' -path '*gpunode*'").stdout == ""
    target.run(f"test -s {DATA}/scratch/bob/big; test -s {DATA}/shared/users/set/file")
