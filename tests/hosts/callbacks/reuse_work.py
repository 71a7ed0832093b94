"""An Ansible callback that saves the controller's CPU time in the tests' many short runs.

The runs share the zip file of each module and the bytecode of the collection's plugins. Both are stored under a digest
of their source, so changed code is never served from here.
"""

import hashlib
import importlib
import marshal
import os
import shutil
import sys
import time
from pathlib import Path

from ansible import constants, release
from ansible.plugins import loader
from ansible.plugins.callback import CallbackBase
from ansible.utils.collection_loader import _collection_finder

CACHE = Path(os.environ.get("GPUNODE_TEST_CACHE", Path.home() / ".cache" / "gpunode-tests")) / "controller"
KEEP_SECONDS = 24 * 3600


def digest(*parts):
    return hashlib.sha256(repr((sys.version, release.__version__, parts)).encode()).hexdigest()[:24]


def store(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{os.getpid()}")
    unfinished.write_bytes(data)
    unfinished.replace(path)


def compile_once(source, filename, **options):
    path = CACHE / "bytecode" / digest(source, filename)
    if not path.exists():
        store(path, marshal.dumps(compile(source, filename, **options)))
    return marshal.loads(path.read_bytes())


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "reuse_work"

    def v2_playbook_on_start(self, _playbook):
        _collection_finder.compile = compile_once
        # Ansible looks for a task's result a thousand times a second.
        constants.DEFAULT_INTERNAL_POLL_INTERVAL = 0.01
        # Each task runs in a fork of this process, and would load the built-in filters and tests again.
        loader.filter_loader.get("bool")
        loader.test_loader.get("truthy")
        (collection,) = importlib.import_module("ansible_collections.gpunode.hpc").__path__
        sources = sorted(Path(collection).resolve().glob("plugins/module*/**/*.py"))
        self.kept = CACHE / f"modules-{digest([(str(path), path.read_bytes()) for path in sources])}"
        self.own = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")
        self.own.mkdir(exist_ok=True)
        for path in self.kept.glob("[!.]*"):
            (self.own / path.name).symlink_to(path)

    def v2_playbook_on_stats(self, _stats):
        for path in self.own.iterdir():
            if not path.is_symlink() and not path.name.endswith((".lock", "-part")):
                store(self.kept / path.name, path.read_bytes())
        for folder in CACHE.glob("modules-*"):
            if folder != self.kept and folder.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
