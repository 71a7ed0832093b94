#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: build
short_description: Build and install packages from source
description:
  - Builds each package whose inputs have changed into a folder of its own, tests it, and then makes it the current one.
  - The build goes on if the connection or the controller is lost, and a later run joins it. It needs no root.
  - >-
    It reads the variables C(gpunode_prefix), C(gpunode_mirror), C(gpunode_downloads), C(gpunode_controller_cache),
    C(gpunode_build_cache), C(gpunode_build_dir), C(gpunode_build_jobs), C(gpunode_build_ccache),
    C(gpunode_proxy) and C(gpunode_no_proxy); see C(docs/builds.md).
  - >-
    In commands, options, variables and files, C(@prefix@) is the install's folder and C(@NAME@) that of a dependency.
    Commands and O(packages[].env) also have C(@source@) and C(@jobs@).
options:
  packages:
    description: The recipes of the packages. List each package after its dependencies.
    type: list
    elements: dict
    required: true
    suboptions:
      name: {description: The name of its folder and modulefile., type: str, required: true}
      version: {description: Its version., type: str, required: true}
      sources:
        description:
          - Each has C(url) with C(sha256), C(git) with C(ref), or C(folder), a source tree on the controller.
          - C(into) puts one into a subfolder of the tree. With C(unpack=false) an archive is put there as it is.
        type: list
        elements: dict
      patches: {description: "Files on the controller, applied with C(patch -p1).", type: list, elements: raw}
      system:
        description: Supplies the commands of the phases that the recipe leaves out.
        type: str
        choices: [autotools, cmake, custom]
        default: autotools
      options: {description: Arguments for C(configure) or C(cmake)., type: raw}
      prepare: {description: "Commands. Each is a shell script, or a list of arguments.", type: raw}
      configure: {description: "Commands, as for O(packages[].prepare).", type: raw}
      trial:
        description: Commands that try the configured tree before a long build. A change does not rebuild.
        type: raw
      build: {description: "Commands, as for O(packages[].prepare).", type: raw}
      install: {description: "Commands, as for O(packages[].prepare).", type: raw}
      test:
        description: Commands that try the install. They also run on an artifact, so they cannot use the sources.
        type: raw
      env: {description: Environment variables for all commands., type: dict}
      tuning: {description: Environment variables that do not affect the result. A change does not rebuild., type: dict}
      launcher:
        description: A command, such as srun, that runs each command of O(packages[].build). A change does not rebuild.
        type: raw
      depends: {description: Names of earlier packages., type: list, elements: str}
      inputs: {description: "Anything else whose change must rebuild it, such as a toolkit's version.", type: dict}
      creates: {description: Paths in the install. A missing one causes a reinstall., type: list, elements: str}
      portable:
        description: Whether it runs on any CPU of its architecture. If not, its artifact suits only similar CPUs.
        type: bool
        default: false
      disk_mib: {description: The disk space that the build needs., type: int, default: 256}
      job_memory_mib: {description: Memory that one compiler needs., type: int, default: 1024}
      files: {description: "Text to put into the install, by path. A change does not rebuild.", type: dict}
      exports: {description: Variables that its modulefile and script set. A change does not rebuild., type: dict}
      search_path:
        description: More folders that its modulefile and script put first on PATH. A change does not rebuild.
        type: list
        elements: str
      artifact: {description: Whether to keep an archive of the install in the cache., type: bool, default: true}
      modulefile: {description: Whether it gets a modulefile and a script., type: bool, default: true}
extends_documentation_fragment: gpunode.hpc.traits
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Install LibYAML
  gpunode.hpc.build:
    packages:
      - name: libyaml
        version: 0.2.5
        sources:
          - git: https://github.com/yaml/libyaml
            ref: 0.2.5
        options: [--disable-static]
        creates: [lib/libyaml.so]
"""

RETURN = r"""
packages:
  description: Each package, by name.
  returned: success
  type: dict
  contains:
    version: {description: Its version., type: str}
    path: {description: The install's folder., type: str}
    identity: {description: The hash of all its inputs., type: str}
    script: {description: The script to source., type: str}
    artifact: {description: Its place in the host's artifact cache., type: str}
    cached: {description: Whether that artifact was there before this run., type: bool}
    from_source: {description: "Whether it was missing, with an artifact in neither cache.", type: bool}
    state:
      description:
        - V(built), V(unpacked) from an artifact, or V(present).
        - V(switched) if only links and files changed. V(missing) in check mode.
      type: str
"""
