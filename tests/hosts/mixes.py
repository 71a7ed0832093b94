"""Random job requests in their common spellings, with the resources that the manual promises to each."""

import shlex
from typing import NamedTuple

# Prints one line for each mix: its number, what Slurm said, and each job's state and allocation.
TRY = """
try() {{
  printf '%s|' "$1"; shift
  for options in "$@"; do {submit} 2>&1 | grep -v 'Granted\\|Submitted\\|are ready\\|Waiting for' | tr '\\n' ' '; done
  for tenth in $(seq {patience}); do [ -n "$(squeue -h -t PENDING)" ] || break; sleep 0.1; done
  echo "|$(squeue -h --sort=i -O 'State: ,Reason: ,tres-alloc:;' | tr -d '\\n')"
  scancel --me
  while [ -n "$(squeue -h)" ]; do sleep 0.05; done
}}
"""
SUBMIT = {
    "sbatch": "sbatch --output=/dev/null $options --wrap 'exec sleep 600'",
    "salloc": "salloc --no-shell --immediate=3 $options",
}


class Request(NamedTuple):
    options: str
    gpus: int
    cores: int
    memory_mib: int


class Outcome(NamedTuple):
    said: str
    jobs: list[str]

    def started(self):
        return sum(job.startswith("RUNNING") for job in self.jobs)


class Defaults(NamedTuple):
    """The default resources of a job on one server, as the manual's table gives them."""

    cores: int
    memory_mib: int
    memory_per_cpu_mib: int

    @classmethod
    def of(cls, server):
        """These servers' cores divide evenly among their GPUs, so one core is left over for each GPU."""
        spare = server.memory_mib // 16
        per_core = min(spare // server.gpus, server.memory_mib // server.cores)
        return cls(
            server.cores // server.gpus - 1, (server.memory_mib - spare) // server.gpus, per_core // server.threads
        )


def gpu_and_task_options(rng, gpus):
    """The options, and the number of tasks."""
    tasks = rng.choice([0, 0, 0, 1, 2, gpus or 3, 2 * gpus or 4, 16, 32])
    of_tasks = rng.choice(["-n {}", "--ntasks={}", "--ntasks-per-node={}", "-N 1 -n {}"]).format(tasks) * bool(tasks)
    spellings = ["--gpus={}", "-G {}", "--gres=gpu:{}", "--gpus-per-node={}", "--gres=gpu:h100:{}", "--gpus=h100:{}"]
    choices = [(f"{each.format(gpus) * bool(gpus)} {of_tasks}", tasks or 1) for each in spellings]
    if gpus:
        choices += [(f"-n {gpus} --gpus-per-task=1", gpus), (f"--gpus={gpus} --ntasks-per-gpu=2", 2 * gpus)]
        choices += [(f"-n {2 * gpus} --ntasks-per-gpu=2", 2 * gpus), (f"-n 1 --gpus-per-task={gpus}", 1)]
    return rng.choice(choices)


def request(rng, server):
    usual, gpus = Defaults.of(server), rng.choice([n for n in (0, 1, 1, 1, 2, 2, 4, 8) if n <= server.gpus])
    options, tasks = gpu_and_task_options(rng, gpus)
    names_gpus = "gpu" in options.replace("--ntasks-per-gpu", "") or "-G" in options
    one_thread = rng.choice(["", "", "", "", "--hint=nomultithread", "--threads-per-core=1"])
    threads = 1 if one_thread else server.threads
    number, mib = rng.choice([1, 2, 4, 8, 12]), rng.choice([500, 2048, 10240, 51200, 204800])
    memory_options = {"": None, f"--mem={mib}": mib, f"--mem={mib}M": mib, f"--mem-per-cpu={mib // 10}": None}
    memory_options |= {f"--mem-per-gpu={mib}": mib * gpus} if names_gpus else {}
    of_memory = rng.choice(["", *memory_options])
    cpu_options = {f"-c {number}": number * tasks, f"--cpus-per-task={number}": number * tasks}
    cpu_options |= {f"--cpus-per-gpu={number}": number * gpus} if names_gpus and number * gpus >= tasks else {}
    of_cpus = rng.choice(["", "", "", *cpu_options])
    share = 0 if "per-cpu" in of_memory else usual.cores * threads * gpus
    cpus = cpu_options.get(of_cpus) or max(1, share // tasks) * tasks
    if "per-gpu" in of_cpus and one_thread:
        cpus = -(-cpus // tasks) * tasks
    cores = -(-cpus // threads)
    per_cpu = mib // 10 if "per-cpu" in of_memory else 0 if gpus else usual.memory_per_cpu_mib
    memory_mib = memory_options[of_memory] or per_cpu * cores * threads or usual.memory_mib * gpus
    return Request(" ".join(f"{options} {of_cpus} {of_memory} {one_thread}".split()), gpus, cores, memory_mib)


def mix(rng, server):
    """Requests that fit the server together."""
    chosen, capacity = [], (server.gpus, server.cores, server.memory_mib)
    for candidate in (request(rng, server) for _attempt in range(14)):
        _options, *used = zip(*chosen, candidate, strict=True)
        if all(sum(each) <= most for each, most in zip(used, capacity, strict=True)):
            chosen.append(candidate)
    return chosen


def try_each(host, mixes, command="sbatch"):
    """Submit each list of options to an empty node, and return the outcome of each list."""
    calls = (f"try {number} {shlex.join(options)}\n" for number, options in enumerate(mixes))
    script = TRY.format(submit=SUBMIT[command], patience=100) + "".join(calls)
    host.write("/tmp/mixes.sh", script)
    rows = (line.split("|") for line in host.run("sh /tmp/mixes.sh", user="alice").stdout.splitlines())
    return [Outcome(said.strip(), jobs.split(";")[:-1]) for _number, said, jobs in rows]
