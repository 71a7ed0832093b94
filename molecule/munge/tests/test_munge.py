import hashlib

KEY = "/etc/munge/munge.key"


def test_the_given_key_replaces_the_key_that_the_package_generated(host, host_folder):
    given = (host_folder / "key").read_text().strip().encode()
    assert host.file(KEY).sha256sum == hashlib.sha256(given).hexdigest()


def test_only_munge_reads_the_key(host, alice):
    key = host.file(KEY)
    assert (key.user, key.group, key.mode) == ("munge", "munge", 0o400)
    assert alice(f"cat {KEY}").failed


def test_the_running_daemon_uses_the_installed_key(host, alice):
    """A second munged, started now from the file, must accept what the first one signs."""
    credential = alice("munge -s hello").stdout.strip()
    folder = "/var/lib/second-munge"
    paths = " ".join(f"--{name}={folder}/{name}" for name in ("socket", "pid-file", "log-file", "seed-file"))
    host.check_output(f"install -d -o munge {folder} && sudo -u munge /usr/sbin/munged {paths}")
    try:
        decoded = host.check_output(f"echo '{credential}' | unmunge --socket={folder}/socket")
    finally:
        host.run(f"kill $(cat {folder}/pid-file); rm -rf {folder}")
    assert "alice" in decoded
    assert decoded.endswith("hello")


def test_munge_starts_at_boot(host, systemd):
    assert host.service("munge").is_enabled
