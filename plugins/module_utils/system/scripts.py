"""Find syntax errors in shell and Lua scripts without running them."""

from __future__ import annotations

import contextlib
import ctypes
import re

from . import process


def lua_error(text: str) -> str:
    """Return the Lua syntax error, if any. Without a Lua library on the host, the script is not checked."""
    for name in ("liblua5.4.so.0", "liblua-5.4.so", "liblua5.3.so.0", "liblua5.2.so.0", "liblua5.1.so.0"):
        with contextlib.suppress(OSError):
            lua = ctypes.CDLL(name)
            lua.luaL_newstate.restype, lua.lua_tolstring.restype = ctypes.c_void_p, ctypes.c_char_p
            state = ctypes.c_void_p(lua.luaL_newstate())
            return lua.lua_tolstring(state, -1, None).decode() if lua.luaL_loadstring(state, text.encode()) else ""
    return ""


def syntax_error(name: str, text: str) -> str:
    shell = re.match(r"#! ?\S*(?:/|/env +)((?:ba|da)?sh)\b", text)
    if shell:
        return process.run([shell[1], "-n"], stdin=text).stderr
    return lua_error(text) if name.endswith(".lua") else ""
