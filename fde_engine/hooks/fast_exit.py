"""Knowing at once that `context` has nothing to say, since it runs at the start of every agent's session.

A call that found nothing leaves a note of the files that its answer rested on. While none of them changes,
the same call ends before anything heavy is imported. Even pathlib and platformdirs would take too long.
"""
# ruff: noqa: PTH109, PTH111, PTH116, PTH123

import hashlib
import os
import sys
import time

MISS_SECONDS = 6 * 3600
_CHOOSE_THE_STORE = ("FDE_STORE", "FULCRA_API_BASE", "FULCRA_OIDC_AUDIENCE", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


def holds() -> bool:
    if {"--json", "--refresh"}.intersection(sys.argv):
        return False
    try:
        with open(_note(), "rb") as file:
            since, stamps = os.fstat(file.fileno()).st_mtime, os.fsdecode(file.read()).split("\0")
    except OSError:
        return False
    return 0 <= time.time() - since < MISS_SECONDS and all(stamp(s.partition(" ")[2]) == s for s in stamps)


def stamp(path: str | os.PathLike[str]) -> str:
    try:
        found = os.stat(path)
        return f"{found.st_mtime_ns}:{found.st_size} {path}"
    except OSError as error:
        return f"error:{error.errno} {path}"


def note(stamps: list[str], since: float) -> None:
    """`since` is when the store was last asked, so that the note lasts no longer than the miss."""
    from pathlib import Path

    from fde_engine.files import write_atomically

    write_atomically(Path(_note()), os.fsencode("\0".join(stamps)))
    os.utime(_note(), (since, since))


def _note() -> str:
    words = [word for word in sys.argv[1:] if word not in ("--hook", "--park")]
    call = ascii((os.getcwd(), words, [os.environ.get(name) for name in _CHOOSE_THE_STORE]))
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(default)
    return f"{cache}/fde-engine/context/v1/quiet/{hashlib.sha256(call.encode()).hexdigest()[:32]}"
