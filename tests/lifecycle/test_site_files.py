"""A site's own files in Slurm's folder. The tests depend on their order."""

from hosts import jobs

PROLOG = {"name": "task-prolog.sh", "content": "#!/bin/sh\necho export LAB={{ '{{' }}lab{{ '}}' }}\n"}
LIMITS = {"name": "limits.conf", "content": "MaxJobCount=4321\nTaskProlog=/etc/slurm/task-prolog.sh", "include": True}
LUA = """
function slurm_job_submit(job) job.comment = "seen" return slurm.SUCCESS end
function slurm_job_modify() return slurm.SUCCESS end
"""
FILES = [PROLOG, LIMITS, {"name": "job_submit.lua", "content": LUA}]
ASIDE = {"cores": 2, "memory_mib": 1024}


def test_site_files_take_effect_beside_the_roles_own_lua(host, site, tmp_path):
    (tmp_path / "job_submit.lua").write_text(LUA, newline="\r\n")
    site(files=[PROLOG, LIMITS, {"src": str(tmp_path / "job_submit.lua")}], cpu_jobs=ASIDE).passed()
    job = "srun sh -c 'echo $LAB; squeue -h -j $SLURM_JOB_ID -o \"%k %P\"'"
    assert host.run(job, user="alice").stdout == "{{lab}}\nseen cpu\n"
    assert site(files=FILES, cpu_jobs=ASIDE).passed().changed == 0


def test_a_syntax_error_in_any_site_file_changes_nothing(site):
    for file, message in [
        (PROLOG | {"content": "#!/bin/sh\nif true"}, "task-prolog.sh has a syntax error"),
        (LIMITS | {"content": "MaxJobKount=1"}, "MaxJobKount"),
        ({"name": "job_submit.lua", "content": "function ("}, "job_submit.lua has a syntax error"),
    ]:
        files = [file if each["name"] == file["name"] else each for each in FILES]
        assert site(files=files, cpu_jobs=ASIDE).failed(message).changed == 0


def test_a_changed_site_file_is_loaded_and_rolled_back_if_it_breaks_jobs(host, site):
    with jobs.none_lost(host):
        site(files=[PROLOG, LIMITS | {"content": "MaxJobCount=999"}, FILES[2]], cpu_jobs=ASIDE).passed()
        host.run("scontrol show config | grep -q 'MaxJobCount *= 999$'")
    before = host.run("grep -r . /etc/slurm | sort").stdout
    broken = [PROLOG | {"content": "#!/bin/sh\nexit 1"}, *FILES[1:], {"name": "new.sh", "content": "#!/bin/sh"}]
    site(files=broken, cpu_jobs=ASIDE).failed("The previous files are back, and Slurm runs on them")
    assert host.run("grep -r . /etc/slurm | sort").stdout == before


def test_a_site_file_that_is_no_longer_listed_is_removed(host, site):
    site().passed()
    assert host.run("ls /etc/slurm | grep -E 'lua|limits|prolog'").stdout.split() == [
        "gpunode-prolog.sh",
        "gpunode-task-prolog.sh",
        "job_submit.lua",
    ]
    assert "dofile" not in host.run("cat /etc/slurm/job_submit.lua").stdout
