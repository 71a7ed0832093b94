"""Download one URL to a file, retrying and resuming after network errors and on busy servers."""

from __future__ import annotations

import email.utils
import http.client
import re
import shutil
import socket
import time
import urllib.error
from pathlib import Path
from urllib.parse import unquote

from ansible.module_utils import urls

from . import source

ERRORS = (OSError, http.client.HTTPException, urls.ConnectionError)
SILENCE_SECONDS = 60
# Seconds to wait between attempts that bring no data. An unreachable server is retried only twice.
PAUSES = (1, 2, 4, 8, 16, 32)
LONGEST_PAUSE = 300
BUSY = (408, 429, 500, 502, 503, 504)
PARTIAL_CONTENT, RANGE_NOT_SATISFIABLE = 206, 416


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def attempt(url: str, path: Path) -> None:
    """Make one request. Append to a partial file if the server supports ranges, and otherwise start again."""
    login, have = re.match(r"(?i:https?)://([^/@:]*):([^/@]*)@", url), size_of(path)
    response = urls.open_url(
        source.without_password(url) if login else url,
        url_username=login and unquote(login[1]),
        url_password=login and unquote(login[2]),
        headers={"Range": f"bytes={have}-"} if have else {},
        http_agent="gpunode.hpc",
        timeout=SILENCE_SECONDS,
        decompress=False,
    )
    with response, path.open("ab" if response.getcode() == PARTIAL_CONTENT else "wb") as file:
        shutil.copyfileobj(response, file)
        if getattr(response, "length", 0):
            raise ConnectionError("the download broke off")


def retry_after(error: urllib.error.HTTPError) -> float:
    """The seconds to wait according to the Retry-After header, which holds a number or a date."""
    said = error.headers.get("Retry-After", "").strip()
    date = email.utils.parsedate_tz(said)
    return int(said) if said.isdecimal() else email.utils.mktime_tz(date) - time.time() if date else 0


def pause_after(error: Exception, failures: int) -> float | None:
    """The seconds to wait before the next attempt, or None to give up."""
    if failures >= len(PAUSES):
        return None
    if isinstance(error, urllib.error.HTTPError):
        wanted = max(retry_after(error), PAUSES[failures])
        return wanted if error.code in BUSY and wanted <= LONGEST_PAUSE else None
    if isinstance(error, urllib.error.URLError):
        is_unreachable = isinstance(error.reason, (ConnectionError, socket.gaierror, socket.timeout))
        return PAUSES[failures] if is_unreachable and failures < 2 else None
    return PAUSES[failures] if isinstance(error, (ConnectionError, socket.timeout, http.client.HTTPException)) else None


def save(origin: str, path: Path) -> None:
    """Copy `origin`, a URL or a path, to `path`. An existing `path` is treated as a partial download."""
    if origin.startswith("/"):
        shutil.copyfile(origin, path)
        return
    failures, most = 0, size_of(path)
    while True:
        try:
            attempt(origin, path)
            return
        except ERRORS as error:
            if isinstance(error, urllib.error.HTTPError) and error.code == RANGE_NOT_SATISFIABLE:
                return
            failures, most = 0 if size_of(path) > most else failures, max(most, size_of(path))
            seconds = pause_after(error, failures)
            if seconds is None:
                raise
        time.sleep(seconds)
        failures += 1
