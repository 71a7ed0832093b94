import re
import subprocess

import pytest
from hosts import jobs
from hosts.base import wait_for

# Prints the status of a request without the token, and then what a cell prints.
CLIENT = """
import json, sys, requests, websocket
base, token = sys.argv[1].split("/lab?token=")
print(requests.get(f"{base}/api/kernels").status_code)
header = {"Authorization": f"token {token}"}
kernel = requests.post(f"{base}/api/kernels", headers=header).json()["id"]
channel = websocket.create_connection(f"ws{base[4:]}/api/kernels/{kernel}/channels", header=header, timeout=90)
code = "import os; print(*map(os.getenv, ('SLURM_JOB_ID', 'CUDA_VISIBLE_DEVICES', 'LD_LIBRARY_PATH')))"
head = {"msg_id": "1", "msg_type": "execute_request", "session": "1", "username": "", "version": "5.3"}
content = {"code": code, "silent": False}
channel.send(json.dumps({"header": head, "parent_header": {}, "metadata": {}, "content": content, "channel": "shell"}))
print(next(each["content"]["text"] for each in map(json.loads, channel) if each["msg_type"] == "stream"))
"""
NO_TOKEN = "mkdir -p .jupyter; echo \"c.IdentityProvider.token = ''\" >.jupyter/jupyter_server_config.py"


def test_without_jupyterlab_no_job_is_submitted(hosts):
    assert "pip install jupyterlab" in hosts[0].log_in("ann", "gpunode jupyter").stderr


@pytest.mark.parametrize(("at", "route"), [(0, r"cai@\S+"), (1, r"-J cai@\S+ cai@192\.0\.2\.2")])
def test_a_cell_sees_the_jobs_gpu_and_ctrl_c_frees_it(with_jupyter, tmp_path, at, route):
    login, node = with_jupyter[0], with_jupyter[at]
    node.run(NO_TOKEN, user="cai")
    command = f". /opt/env/bin/activate; LD_LIBRARY_PATH=/mine gpunode jupyter --nodelist={node.hostname}"
    ssh = [*login.ssh("-tt", "-l", "cai", "-o", "ControlPath=none"), command]
    with (
        open(tmp_path / "screen", "w") as screen,
        subprocess.Popen(ssh, stdin=subprocess.PIPE, stdout=screen) as terminal,
    ):
        try:
            shown = wait_for(lambda: "Ctrl-C" in (text := (tmp_path / "screen").read_text()) and text, 90, "the link")
            link, port = re.search(r"http://127\.0\.0\.1:(\d+)/lab\?token=\w+", shown).group(0, 1)
            assert re.search(rf"ssh -N -L {port}:127\.0\.0\.1:{port} (-p \d+ )?{route}$", shown, re.MULTILINE)
            listening = wait_for(lambda: node.run(f"ss -Hltn sport = {port}").stdout.split(), 90, "JupyterLab")
            assert listening[3::5] == [f"127.0.0.1:{port}"]
            assert link.partition("=")[2] not in node.run("ps -eww -o args", user="ben").stdout
            status, job, gpu, libraries = node.run(
                f"/opt/env/bin/python - '{link}'", stdin=CLIENT.encode()
            ).stdout.split()
            assert (status, [job], gpu.isdigit(), libraries) == ("403", jobs.queue(login, "%i"), True, "/mine")
            terminal.communicate(b"\x03", timeout=90)
        finally:
            terminal.kill()
    jobs.settle(login)


def test_a_detached_notebook_outlives_its_login_and_only_its_user_gets_the_token(with_jupyter):
    login = node = with_jupyter[0]
    command = ". /opt/env/bin/activate; gpunode jupyter --detach --output=/tmp/open --nodelist="
    # These two hosts do not share their homes.
    assert "does not share your home" in login.log_in("cai", command + with_jupyter[1].hostname).stderr
    assert login.log_in("cai", command + node.hostname, "-tt").returncode == 0
    shown = wait_for(
        lambda: "token" in (text := login.log_in("cai", "gpunode jupyter --link").stdout) and text, 90, "it"
    )
    link, port, token = re.search(r"http://127\.0\.0\.1:(\d+)/lab\?token=(\w+)", shown).group(0, 1, 2)
    tunnel = re.search(rf"ssh -N -L {port}:127\.0\.0\.1:{port} (-p \d+ )?cai@\S+\n", shown)[0]
    wait_for(lambda: node.run(f"ss -Hltn sport = {port}").stdout, 90, "JupyterLab")
    status, job, gpu, _libraries = node.run(f"/opt/env/bin/python - '{link}'", stdin=CLIENT.encode()).stdout.split()
    assert (status, [f"{job},8:00:00"], gpu.isdigit()) == ("403", jobs.queue(login, "%i,%l"), True)
    assert tunnel in login.log_in("cai", f"gpunode tunnel {port} {job}").stdout
    login.run("chmod 755 ~cai")
    for host in with_jupyter:
        search = "ps -eww -o args; scontrol show job; sacct -aP -o SubmitLine; grep -rhs token= /home/cai /tmp /var/log"
        assert token not in host.run(f"set +e; {search}", user="ben", check=False).stdout
    login.run(f"chmod 700 ~cai; scancel {job}")
    jobs.settle(login)
    assert "no detached JupyterLab" in login.log_in("cai", "gpunode jupyter --link").stderr
