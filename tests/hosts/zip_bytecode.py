"""Runs at the start of a test host's Python, and keeps the bytecode of what it imports from zip files.

Ansible sends each module as zipped source, and compiling that again is half of a short task. The key is the
source itself, so changed code is never served from here.
"""

import _imp
import marshal
import os
import sys
import zipimport


def keeping(compile_source):
    def compiled(path, source, *more):
        digest = _imp.source_hash(sys.hexversion + sys.flags.optimize, source).hex()
        kept = f"/dev/shm/bytecode-{os.geteuid()}-{digest}"
        try:
            with open(kept, "rb") as file:
                code = marshal.loads(file.read())
        except (OSError, EOFError, ValueError):
            code = compile_source(path, source, *more)
            try:
                with open(f"{kept}.{os.getpid()}", "wb") as file:
                    file.write(marshal.dumps(code))
                os.replace(file.name, kept)
            except OSError:
                pass
        _imp._fix_co_filename(code, path)
        return code

    return compiled


if hasattr(zipimport, "_compile_source"):
    zipimport._compile_source = keeping(zipimport._compile_source)
