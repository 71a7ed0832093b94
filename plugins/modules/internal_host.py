#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_host
short_description: Take a step for which Ansible has no built-in module
description: Serves the roles for packages, the command gpunode, the sampler, logins, and the lab.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.access import logins, rules
from ..module_utils.command import install as command
from ..module_utils.lab import containers, homes, users
from ..module_utils.monitor import notifier
from ..module_utils.monitor import service as sampler
from ..module_utils.provision import signing
from ..module_utils.steps.entry import Step, run_step
from ..module_utils.storage import host as storage
from ..module_utils.system import last_settings, packages

STEPS = {
    "record_packages": Step(packages.remember),
    "add_repository": Step(signing.add),
    "install_command": Step(command.install, exclusive=True),
    "remove_command": Step(command.uninstall, in_check_mode=True),
    "start_sampler": Step(sampler.start),
    "stop_sampler": Step(sampler.stop),
    "notifier_facts": Step(notifier.gather, in_check_mode=True),
    "start_notifier": Step(notifier.start),
    "remove_notifier": Step(notifier.remove, in_check_mode=True),
    "load_rules": Step(rules.load),
    "load_login_limits": Step(logins.load),
    "stop_login_limits": Step(logins.stop),
    "read_settings": Step(last_settings.read, in_check_mode=True),
    "write_settings": Step(last_settings.write),
    "users_facts": Step(users.gather, in_check_mode=True),
    "finish_users": Step(users.finish),
    "homes_offer": Step(homes.offer, in_check_mode=True),
    "homes_facts": Step(homes.gather, in_check_mode=True),
    "mount": Step(homes.mount),
    "unmount": Step(homes.unmount),
    "apptainer_facts": Step(containers.gather, in_check_mode=True),
    "check_container": Step(containers.check),
    "storage_facts": Step(storage.gather, in_check_mode=True),
    "set_quotas": Step(storage.set_quotas),
    "add_scratch_folders": Step(storage.add_scratch_folders),
}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
