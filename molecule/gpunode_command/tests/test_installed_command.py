def test_a_user_can_copy_the_examples(alice):
    assert "one-gpu.sbatch" in alice("gpunode examples").stdout


def test_without_slurm_the_status_says_so(alice):
    assert "No Slurm is set up" in alice("gpunode status").stderr


def test_only_root_can_change_the_code(host):
    assert host.check_output("find /usr/local/*/gpunode ! -user root -o ! -type l -perm /022") == ""


def test_sudo_finds_the_command_without_usr_local(host):
    assert "one-gpu.sbatch" in host.check_output("env PATH=/usr/sbin:/usr/bin gpunode examples")
