# Turns a distribution's image into a fresh server: systemd, Python, sudo and two accounts.
ARG BASE=debian:12
FROM ${BASE}

RUN if command -v apt-get; then \
      apt-get update && \
      DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        systemd-sysv dbus libpam-systemd python3 sudo openssh-server procps iproute2 && \
      rm -f /usr/sbin/policy-rc.d; \
    else \
      dnf install -y systemd systemd-pam dbus-daemon python3 sudo openssh-server procps-ng iproute; \
    fi && \
    ssh-keygen -A && \
    for user in operator1 alice; do id "$user" || useradd -m -s /bin/bash -p '*' "$user"; done && \
    echo 'operator1 ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/operator1 && \
    systemctl mask --force ssh.service sshd.service getty.target systemd-udevd.service systemd-sysctl.service \
      systemd-binfmt.service systemd-modules-load.service

# Enterprise Linux gives /etc/shadow the mode 000. In a privileged container, the AppArmor profile that an Ubuntu 24.04
# machine has for unix_chkpwd does not let root override that, and sudo fails.
RUN chmod u+r /etc/shadow

STOPSIGNAL SIGRTMIN+3
CMD ["/sbin/init"]
