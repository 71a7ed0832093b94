import json
import re
from collections import Counter

import pytest
from hosts import jobs
from hosts.base import wait_for

# Prints the error from opening each GPU. A stand-in has no driver, so an allowed GPU gives ENXIO.
TRY_DEVICES = (
    'for n in 0 1 2 3 4 5 6 7; do if cat /dev/nvidia$n 2>&1 | grep -q "not permitted"; then echo EPERM;'
    ' elif cat /dev/nvidia$n 2>&1 | grep -q "No such device"; then echo ENXIO $n; fi; done'
)


def states(host):
    return Counter(host.check_output("squeue -h -o %T").split())


@pytest.fixture(autouse=True)
def empty_queue(host):
    yield
    host.run("scancel -u alice")
    wait_for(lambda: not states(host), 180, "the queue to empty")


@pytest.fixture(scope="module")
def node(host):
    cpus, threads, memory = map(int, host.check_output("sinfo -h -o '%c %Z %m'").split())
    return {"cores": cpus // threads, "threads": threads, "memory": memory}


def test_eight_jobs_run_on_eight_devices_and_a_ninth_waits(host, alice, node):
    if node["cores"] < 8:
        pytest.skip("eight confined jobs need eight cores")
    job = f"echo granted $SLURM_JOB_GPUS; {TRY_DEVICES}; echo ready; sleep 900"
    assert alice(f"rm -f *.out; for i in $(seq 9); do sbatch --gpus=1 --wrap '{job}'; done").succeeded
    wait_for(lambda: alice("cat *.out").stdout.count("ready") == 8, 300, "eight jobs to start")
    output = alice("cat *.out").stdout
    assert states(host) == {"RUNNING": 8, "PENDING": 1}
    assert sorted(re.findall(r"granted (\d)", output)) == list("01234567")
    if host.file("/run/systemd/system").exists:
        assert sorted(re.findall(r"ENXIO (\d)", output)) == list("01234567")


@pytest.mark.parametrize(("option", "shares"), [("--gpus=1", 1), ("--gpus=2", 2), ("--gres=gpu:h100:2", 2)])
def test_a_job_gets_one_share_for_each_gpu(alice, node, option, shares):
    shown = alice(f"srun {option} sh -c 'scontrol -d show job $SLURM_JOB_ID'").stdout
    assert int(re.search(r"\bMem=(\d+)", shown)[1]) == shares * ((node["memory"] - node["memory"] // 16) // 8)
    cores = int(re.search(r"NumCPUs=(\d+)", shown)[1]) // node["threads"]
    if node["cores"] < 8:
        assert cores == 1
    else:
        assert cores in [shares * max(1, node["cores"] // 8 - spare) for spare in (0, 1)]


def test_a_job_without_gpus_takes_no_memory_from_their_shares(alice, node):
    per_cpu = int(alice("sbatch -Q -W --wrap 'printenv SLURM_MEM_PER_CPU >mem'; cat mem").stdout)
    assert 0 < per_cpu * node["threads"] <= node["memory"] // 16


def test_one_job_can_have_all_gpus(host, alice):
    # Without confinement, Slurm's numbers are translated into those of nvidia-smi, whose order differs.
    expected = "0,1,2,3,4,5,6,7" if host.file("/run/systemd/system").exists else "7,1,2,3,4,5,6,0"
    assert alice("srun --gpus=8 printenv CUDA_VISIBLE_DEVICES").stdout == f"{expected}\n"


def test_a_job_cannot_open_the_other_gpus(alice, confined):
    assert alice(TRY_DEVICES).stdout.count("ENXIO") == 8
    inside = alice(f"srun --gpus=1 sh -c '{TRY_DEVICES}'").stdout
    assert (inside.count("EPERM"), inside.count("ENXIO")) == (7, 1)
    assert alice(f"srun sh -c '{TRY_DEVICES}'").stdout.count("EPERM") == 8


def test_a_job_that_requests_a_gpu_type_gets_that_models_device_file(alice, confined):
    assert re.findall(r"ENXIO (\d)", alice(f"srun --gpus=rtx_3090:1 sh -c '{TRY_DEVICES}'").stdout) == ["1"]


def test_a_job_past_its_memory_is_killed(alice, node, confined):
    fill = 'srun --gpus=1 --mem=200 python3 -c \'b"x" * ({} << 20); print("survived")\''
    assert alice(fill.format(50)).stdout == "survived\n"
    greedy = alice(fill.format(400))
    assert "survived" not in greedy.stdout
    assert re.search(r"oom.kill|Out Of Memory", greedy.stderr)
    batch = alice("""sbatch --wait --parsable --mem=200 --wrap 'python3 -c "b\\"x\\" * (400 << 20)"'""").stdout.strip()
    told = json.loads(alice(f"gpunode job {batch} --json").stdout)
    assert (told["state"], told["cause"], "--mem=1G" in told["explanation"]) == ("OUT_OF_MEMORY", "memory", True)


def test_gpus_are_tied_to_their_socket(host, alice, guest):
    lines = re.findall(r"nvidia(\d) Cores=(\S+)", host.file("/etc/slurm/gres.conf").content_string)
    assert dict(lines) == {minor: "0-3" if minor in "1234" else "4-7" for minor in "01234567"}
    inside = alice(f"srun --gpus=1 sh -c '{TRY_DEVICES}; taskset -cp $$'").stdout
    assert (int(inside.split()[-1]) < 4) == (re.search(r"ENXIO (\d)", inside)[1] in "1234")


def test_an_unannounced_reboot_keeps_the_waiting_jobs_and_jobs_run_after_it(alice, guest):
    alice("rm -f started; sbatch --gpus=8 --wrap 'touch started; sleep infinity'")
    wait_for(lambda: alice("ls started").rc == 0, 90, "the job to start")
    waiting = jobs.submit(guest, "--gpus=8", 3)
    guest.reboot()
    wait_for(lambda: alice("squeue -h -t running -o %i").stdout.split() == waiting[:1], 300, "the first waiting job")
    assert jobs.queue(guest, "%i") == waiting
    assert jobs.release(guest) == sorted(waiting)
    wait_for(lambda: alice("sinfo -h -o %T").stdout == "idle\n", 600, "the node to be idle")
    inside = alice(f"srun --gpus=1 sh -c '{TRY_DEVICES}'").stdout
    assert (inside.count("EPERM"), inside.count("ENXIO")) == (7, 1)
