from hosts.playbook import IN_CLONE, play


def test_a_job_runs_under_an_upper_case_dotted_host_name(alice):
    assert alice("srun printenv SLURMD_NODENAME").stdout == "GPU-Lab1\n"


def test_srun_works_inside_a_batch_job(alice):
    assert alice("sbatch -Q --wait --wrap 'srun id -un >out'; cat out").stdout == "alice\n"


def test_a_default_job_leaves_memory_for_the_other_cores(host, alice):
    cpus, memory = map(int, host.check_output("sinfo -h -o '%c %m'").split())
    assert int(alice("sbatch -Q -W --wrap 'printenv SLURM_MEM_PER_CPU >mem'; cat mem").stdout) == memory // cpus


def test_a_request_for_a_gpu_is_refused(alice):
    assert alice("srun --immediate=5 --gpus=1 true").failed


def test_slurm_listens_on_loopback_only(host):
    rows = host.check_output("ss -Hltn '( sport = 6817 or sport = 6818 )'").splitlines()
    assert sorted(row.split()[3] for row in rows) == ["127.0.1.1:6817", "127.0.1.1:6818"]


def test_both_logs_are_rotated_once(host):
    rehearsal = host.run("/usr/sbin/logrotate --debug /etc/logrotate.conf")
    assert "duplicate" not in rehearsal.stderr
    for daemon in ("slurmctld", "slurmd"):
        assert f"considering log /var/log/slurm/{daemon}.log" in rehearsal.stdout + rehearsal.stderr


def test_pmix_can_be_loaded(alice):
    assert alice("srun --mpi=pmix printenv PMIX_RANK").stdout == "0\n"


def test_a_key_was_generated_that_only_munge_can_read(host):
    key = host.file("/etc/munge/munge.key")
    assert (key.user, key.mode) == ("munge", 0o400)
    assert key.size >= 32


def test_the_hardware_roles_are_skipped_with_a_message(target):
    run = play(target, env=IN_CLONE).passed()
    run.said(
        "Skipping ofed, because the host has no RDMA adapter",
        "Skipping nvidia_driver, because the host has no NVIDIA GPU",
    )
    assert "Skipping gpudirect" in run.words
    assert run.changed == 0
