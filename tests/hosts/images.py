"""Root folders and guest disks for the test hosts, built once and cached.

Every image carries a small apt repository with the real packages that the roles install, so a
test host installs them as a server would while having no network.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, unquote
from urllib.request import urlretrieve

CACHE = Path(os.environ.get("GPUNODE_TEST_CACHE", Path.home() / ".cache" / "gpunode-tests"))
SUITES = {"12": "bookworm", "13": "trixie", "14": "forky", "sid": "sid"}

# No python3-apt and no python3-venv: a fresh server may have neither.
BASE = ["python3", "sudo", "git", "openssh-server", "procps", "iproute2", "tini"]
SYSTEMD = ["systemd-sysv", "dbus", "libpam-systemd"]
GUEST = [*SYSTEMD, "udev", "kmod", "linux-image-amd64", "tiny-initramfs"]
ENGINE = ["docker.io", "iptables", "apparmor"]
FOR_MPI = [
    *("gcc", "g++", "make", "perl", "patch", "ccache", "autoconf", "automake", "libtool", "python3-dev"),
    *("zlib1g-dev", "libnuma-dev", "libibverbs-dev", "librdmacm-dev", "openmpi-bin"),
]
FOR_SLURM = ["munge", "slurmd", "slurmctld", "slurm-client", "libpmix-dev", "logrotate", "slurmdbd", "mariadb-server"]
FOR_MODULES = ["dkms", "linux-headers-amd64"]
MIRRORED = [
    *SYSTEMD,
    *FOR_MPI,
    *("rdma-core", "ibverbs-providers", "ibverbs-utils", "rdmacm-utils", "infiniband-diags", "perftest", "opensm"),
    *("kmod", "dkms", "mokutil", "gpg", "ca-certificates", "libarchive-tools"),
    *("cmake", "tcl"),
    *FOR_SLURM,
    *("python3-mpi4py", "libopenmpi-dev"),
    *("python3-apt", "python3-pip-whl", "cron", "at"),
    *("prometheus", "prometheus-node-exporter", "nfs-kernel-server", "nfs-common"),
    *("apprise", "quota", "acl", "e2fsprogs", "bash-completion"),
]

# These are in the mirror too, but are downloaded separately because they conflict with each other.
RIVALS = ["lmod", "environment-modules"]

DPKG_SETTINGS = "force-unsafe-io\npath-exclude=/usr/share/doc/*\npath-exclude=/usr/share/locale/*\n"
# The index of sid expires within a week, and a mirror may serve a snapshot. Its signature is still checked.
APT_SETTINGS = 'Acquire::Check-Valid-Until "false";\n'
NETWORK = "[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\nLinkLocalAddressing=no\n"


def run(*argv, **options):
    """Run a build step. Its output goes to stderr, because molecule's playbooks parse stdout."""
    subprocess.run([str(word) for word in argv], check=True, stdout=sys.stderr, **options)


def inside(root, script):
    """Run a shell script in a root folder. Its mounts and processes end with it."""
    run(
        *("unshare", "--mount", "--pid", "--fork", f"--mount-proc={root}/proc", "chroot", root),
        *("sh", "-ec", script),
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive", **proxies()},
    )


def proxies():
    return {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}


def cached(name, inputs, build):
    """Return the folder that `build` fills for these inputs; a half-built one is never returned."""
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:10]
    done = CACHE / f"{name}-{digest}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            partial = CACHE / f"{name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            build(partial)
            partial.rename(done)
    return done


def ssh_key():
    """The private key that logs in to every test host; the public half lies beside it."""
    folder = cached("ssh", "ed25519", lambda new: run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", new / "key"))
    return folder / "key"


def authorize_script():
    """Shell commands that let the key log in as the account that Ansible uses."""
    public = ssh_key().with_suffix(".pub").read_text().strip()
    return f"mkdir -p /home/operator1/.ssh; echo '{public}' >/home/operator1/.ssh/authorized_keys"


def install(root, packages):
    """Install from the distribution's archive without starting any service."""
    policy = root / "usr/sbin/policy-rc.d"
    policy.write_text("#!/bin/sh\nexit 101\n")
    policy.chmod(0o755)
    inside(root, f"apt-get update; apt-get install -y --no-install-recommends {' '.join(packages)}; apt-get clean")
    policy.unlink()


def bootstrapped(release):
    def build(root):
        # An empty mirror selects debootstrap's default. All suites use sid's script, which is named here because
        # an older debootstrap does not know the newer suites.
        source = [SUITES[release], root, os.environ.get("GPUNODE_TEST_MIRROR", ""), "sid"]
        run("unshare", "--mount", "debootstrap", "--variant=minbase", *source)
        (root / "etc/dpkg/dpkg.cfg.d/test-host").write_text(DPKG_SETTINGS)
        (root / "etc/apt/apt.conf.d/test-host").write_text(APT_SETTINGS * (release == "sid"))
        install(root, BASE)
        inside(root, "useradd -m -s /bin/bash -p '*' operator1; useradd -m -s /bin/bash -p '*' alice")
        (root / "etc/sudoers.d/operator1").write_text("operator1 ALL=(ALL) NOPASSWD: ALL\n")

    return cached(f"bootstrap{release}", BASE, build)


def archive_url(release):
    return (bootstrapped(release) / "etc/apt/sources.list").read_text().split()[1]


def go_offline(root):
    """Download the packages that tests install, and make them the root's only apt source."""
    (root / "srv/mirror/partial").mkdir(parents=True)
    inside(
        root,
        f"apt-get update; for rival in {' '.join(RIVALS)}; do apt-get install -y --download-only "
        f"--no-install-recommends -o Dir::Cache::Archives=/srv/mirror {' '.join(MIRRORED)} $rival; done",
    )
    with open(root / "srv/mirror/Packages", "w") as index:
        subprocess.run(["apt-ftparchive", "packages", "."], cwd=root / "srv/mirror", stdout=index, check=True)
    (root / "etc/apt/sources.list").write_text("deb [trusted=yes] file:/srv/mirror ./\n")
    inside(root, "rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin")


def partial_mirror(release, packages):
    """The distribution's signed index, with the files that these packages need beyond a fresh host's."""
    base = bootstrapped(release)
    suite, url = SUITES[release], archive_url(release)
    components = ["main", "contrib", "non-free", "non-free-firmware"]

    def build(folder):
        root = folder / "root"
        run("cp", "-a", base, root)
        (root / "etc/apt/sources.list").write_text(f"deb {url} {suite} {' '.join(components)}\n")
        wanted = f"apt-get install --print-uris -qq --no-install-recommends {' '.join(packages)}"
        inside(root, f"apt-get update; {wanted} >/uris")
        files = [unquote(line.split("'")[1])[len(url) + 1 :] for line in (root / "uris").read_text().splitlines()]
        indexes = ["InRelease", *(f"{component}/binary-amd64/Packages.xz" for component in components)]
        for path in [*files, *(f"dists/{suite}/{index}" for index in indexes)]:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            urlretrieve(f"{url}/{quote(path)}", folder / path)
        shutil.rmtree(root)

    return cached(f"mirror{release}", (base.name, packages), build)


def keep_as_repository(root, folder):
    """Move the packages that a root has downloaded into a flat repository, and remove the root."""
    for package in root.glob("var/cache/apt/archives/*.deb"):
        package.rename(folder / package.name)
    shutil.rmtree(root)
    with open(folder / "Packages", "w") as index:
        subprocess.run(["apt-ftparchive", "packages", "."], cwd=folder, stdout=index, check=True)


def upgrade_mirror(release, newer, packages):
    """A flat repository with these packages from a newer release, and the dependencies that the upgrade needs."""
    base, listed = bootstrapped(release), " ".join(packages)

    def build(folder):
        root = folder / "root"
        run("cp", "-a", base, root)
        install(root, packages)
        (root / "etc/apt/sources.list").write_text(f"deb {archive_url(release)} {SUITES[newer]} main\n")
        (root / "etc/apt/apt.conf.d/test-host").write_text(APT_SETTINGS * (newer == "sid"))
        inside(root, f"apt-get update; apt-get install -y --download-only --no-install-recommends {listed}")
        keep_as_repository(root, folder)

    return cached(f"upgrade{release}-{newer}", (base.name, packages), build)


def extra_packages(release, packages):
    """A folder with these packages, and with those that they need beyond a fresh host's."""
    base = bootstrapped(release)

    def build(folder):
        root = folder / "root"
        run("cp", "-a", base, root)
        inside(root, f"apt-get update; apt-get install -y --download-only --no-install-recommends {' '.join(packages)}")
        keep_as_repository(root, folder)

    return cached(f"extra{release}", (base.name, packages), build)


def root_folder(release):
    """A minimal Debian with no systemd."""
    base = bootstrapped(release)

    def build(root):
        run("cp", "-a", f"{base}/.", root)
        go_offline(root)

    return cached(f"root{release}", (base.name, MIRRORED, RIVALS), build)


def root_with_dependencies(release):
    """The same with what Slurm's packages depend on, which takes a quarter of a first run to install."""
    base = root_folder(release)

    def build(root):
        run("cp", "-a", f"{base}/.", root)
        script = (
            f"apt-get update; needed=$(apt-get install --simulate --no-install-recommends {' '.join(FOR_SLURM)} |"
            f" awk '/^Inst/ {{print $2}}' | grep -vxE 'slurm.*|dbus.*|{'|'.join(FOR_SLURM)}');"
            " apt-get install -y --no-install-recommends python3-apt $needed"
        )
        inside(root, script)

    return cached(f"prepared{release}", (base.name, FOR_SLURM), build)


def guest_disk(release, name, extra):
    """A folder with `disk.img`, `vmlinuz` and `initrd.img` of a Debian with systemd and the `extra` packages."""
    base = bootstrapped(release)
    packages = GUEST + extra

    def build(folder):
        root = folder / "root"
        run("cp", "-a", base, root)
        (root / "etc/fstab").write_text("/dev/vda / ext4 defaults,nobarrier 0 0\n")
        # The kernel's own hook would look for the build machine's root device.
        inside(
            root, "mkdir -p /etc/kernel/postinst.d; dpkg-divert --divert /hook /etc/kernel/postinst.d/tiny-initramfs"
        )
        install(root, packages)
        go_offline(root)
        inside(root, authorize_script())
        (root / "etc/systemd/network/guest.network").write_text(NETWORK)
        inside(
            root,
            "mktirfs -o /initrd -m no -M no --include-modules=virtio_pci,virtio_blk,ext4,crc32c_generic"
            ' "$(ls /lib/modules)"; systemctl enable systemd-networkd;'
            " systemctl mask systemd-networkd-wait-online.service apt-daily.timer apt-daily-upgrade.timer",
        )
        shutil.copy(next(root.glob("boot/vmlinuz-*")), folder / "vmlinuz")
        shutil.move(root / "initrd", folder / "initrd.img")
        run("mkfs.ext4", "-q", "-d", root, folder / "disk.img", "12G")
        shutil.rmtree(root)

    inputs = (base.name, packages, MIRRORED, RIVALS, authorize_script())
    return cached(f"{name}{release}", inputs, build)
