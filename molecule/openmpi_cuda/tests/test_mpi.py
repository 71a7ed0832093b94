import re
import shlex
from pathlib import Path

import pytest
from hosts.mpi import PREFIX, PYTHON_RING, ROUTE

MPI = f"{PREFIX}/pkg/openmpi-cuda/current"
ACTIVATE = f". {PREFIX}/env/openmpi-cuda.sh; "
# The sandbox has no network card, without which Open MPI 4.1 does not start.
TWO_LOCAL = "--oversubscribe --bind-to none -n 2"
LOOPBACK = "--mca oob_tcp_if_include lo"
FOR_OURS = LOOPBACK if ROUTE == "4.1" else ""
LAUNCHERS = [f"{MPI}/bin/mpiexec {FOR_OURS} {TWO_LOCAL}", "srun --mpi=pmix --overcommit -n 2"]
RING = """
#include <mpi.h>
#include <stdio.h>
int main(void) {
  int rank, sent, received;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  sent = 40 + rank;
  MPI_Sendrecv(&sent, 1, MPI_INT, !rank, 0, &received, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  printf("%d got %d\\n", rank, received);
  return MPI_Finalize();
}
"""


@pytest.fixture(scope="module")
def user(host):
    def run(script):
        done = host.run(f"sudo -H -u operator1 bash -ec {shlex.quote('cd; ' + script)}")
        assert done.succeeded, done.stdout + done.stderr
        return done

    run(f"echo {shlex.quote(RING)} >ring.c; {ACTIVATE} mpicc ring.c -o ring")
    return run


def swapped(done):
    return sorted(done.stdout.splitlines()) == ["0 got 41", "1 got 40"]


@pytest.mark.parametrize("launcher", LAUNCHERS, ids=["mpiexec", "srun"])
@pytest.mark.parametrize("python", [None, "venv/bin/python", "/usr/bin/python3"])
def test_two_ranks_exchange_data_with_no_variable_set(user, launcher, python):
    done = user(f"{launcher} " + (f"{python} -c {shlex.quote(PYTHON_RING)}" if python else "./ring"))
    assert swapped(done)


@pytest.mark.parametrize("launcher", [LAUNCHERS[0], "srun --overcommit -n 2"], ids=["mpiexec", "plain srun"])
def test_with_the_activation_script_nothing_warns(user, launcher):
    done = user(f"{ACTIVATE} {launcher} ./ring")
    assert swapped(done)
    # In a container, Slurm 22.05 ends each job with two lines about the top cgroup.
    assert [line for line in done.stderr.splitlines() if not re.match("slurmstepd.*cgroup", line)] == []


def test_ranks_exchange_data_through_our_ucx(user):
    done = user(f"{LAUNCHERS[0]} --mca pml_base_verbose 10 ./ring")
    assert swapped(done)
    assert "component ucx selected" in done.stderr


def test_open_mpi_and_ucx_have_cuda(user):
    assert "mpi_built_with_cuda_support:value:true" in user(f"{MPI}/bin/ompi_info --parsable --all").stdout
    modules = re.search(r"uct_MODULES\s+(.*)", user(f"{ACTIVATE} ucx_info -b").stdout)[1]
    assert {"cuda", "ib", "rdmacm"} <= set(re.findall(r"\w+", modules))


@pytest.mark.skipif(ROUTE not in ("prebuilt", "ucc"), reason="an MPI with a compiled UCX has no UCC")
@pytest.mark.parametrize(("count", "is_declined"), [(1000, True), (1000000, False)])
def test_ucc_gets_only_the_large_sums(user, count, is_declined):
    code = (
        f"from array import array; from mpi4py import MPI; values = array('f', [1]) * {count};"
        " MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, values); assert set(values) == {2}"
    )
    done = user(f"{LAUNCHERS[0]} --mca coll_ucc_verbose 3 venv/bin/python -c {shlex.quote(code)} 2>&1")
    assert ("running ucc allreduce" in done.stdout, "ERROR" in done.stdout) == (True, False)
    assert ("running fallback allreduce" in done.stdout) == is_declined


def test_the_script_shadows_none_of_the_hosts_programs_headers_or_libraries(user):
    program = (
        '#include <iconv.h>\n#include <iostream>\n#include <mpi.h>\nint main() { std::cout << !iconv_open("", ""); }'
    )
    user(f"echo {shlex.quote(program)} >text.cc; {ACTIVATE} mpicxx text.cc -o text; ./text")
    assert PREFIX not in user(f"{ACTIVATE} command -v gcc openssl xmllint python3 || true").stdout


def test_nothing_would_load_the_toolkits_stubs(user):
    paths = user(f"find {PREFIX}/pkg -type f -name '*.so*' -exec readelf -d {{}} + 2>&1 | grep PATH").stdout
    assert ("$ORIGIN" if ROUTE == "prebuilt" else "ucx-cuda") in paths
    assert "stubs" not in paths


def test_root_owns_no_installed_file(user):
    assert user(f"find {PREFIX} venv ! -user operator1").stdout == ""


def test_mpi4py_keeps_our_mpi_when_the_library_path_offers_another(user):
    maps = "import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; print(open('/proc/self/maps').read())"
    shown = user(f'LD_LIBRARY_PATH=$(dirname /usr/lib/*/libmpi.so.40) venv/bin/python -c "{maps}"').stdout
    loaded = {Path(path).parents[2] for path in re.findall(r"\S+/libmpi\.so\S*", shown)}
    assert loaded == {Path(MPI).parent}


def test_the_distributions_mpi_still_works_even_with_ours_active(user):
    done = user(f"{ACTIVATE} /usr/bin/mpiexec.openmpi {LOOPBACK} {TWO_LOCAL} printenv OMPI_COMM_WORLD_SIZE")
    assert done.stdout == "2\n2\n"
    assert PREFIX not in user(f"{ACTIVATE} ldd /usr/bin/mpiexec.openmpi").stdout
