"""Ends `context` within milliseconds in a folder where it has nothing to say.

`context` runs at the start of every agent's session, in any folder. A call that finds nothing leaves a note that
lists the files on which its answer depended. While none of them changes, the same call ends before the rest of the
engine is imported. For the same reason this module does without pathlib and platformdirs.
"""
# ruff: noqa: PTH109, PTH111, PTH116, PTH123

import hashlib
import os
import sys
import time

MISS_SECONDS = 6 * 3600

# A note holds only for the store that was asked, so its name depends on the variables that choose one.
SETTINGS_VARIABLES = ("FDE_STORE", "HOME", "XDG_CONFIG_HOME")
# Importing the stores to ask them would take too long. A test fails until each class of store has its row here.
STORE_VARIABLES = {
    "FolderStore": ("XDG_DATA_HOME",),
    "GitStore": ("XDG_CACHE_HOME",),
    "FulcraStore": ("FULCRA_OIDC_AUDIENCE", "XDG_CACHE_HOME"),
    "S3Store": (
        *("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_CONFIG_FILE"),
        *("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT", "AWS_CA_BUNDLE"),
        *("AWS_REGION", "AWS_DEFAULT_REGION"),
        *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
        "XDG_CACHE_HOME",
    ),
}


def has_nothing_to_say() -> bool:
    """Whether this same call left a note lately, and none of the files in it has changed."""
    if "--json" in sys.argv or "--refresh" in sys.argv:
        return False
    try:
        with open(_note_path(), "rb") as file:
            age = time.time() - os.fstat(file.fileno()).st_mtime
            stamps = os.fsdecode(file.read()).split("\0")
    except OSError:
        return False
    return 0 <= age < MISS_SECONDS and all(map(_is_current, stamps))


def stamp(path: str | os.PathLike[str]) -> str:
    """A word that changes when the file does, or appears or goes, and then the file's path."""
    try:
        found = os.stat(path)
    except OSError as error:
        return f"error:{error.errno} {path}"
    return f"{found.st_mtime_ns}:{found.st_size} {path}"


def leave_note(stamps: list[str], asked_at: float) -> None:
    """The note is dated when the store was last asked, so that it expires together with the cached miss."""
    from pathlib import Path

    from fde_engine.files import write_atomically

    path = _note_path()
    write_atomically(Path(path), os.fsencode("\0".join(stamps)))
    os.utime(path, (asked_at, asked_at))


def _is_current(earlier: str) -> bool:
    _, _, path = earlier.partition(" ")
    return stamp(path) == earlier


def _note_path() -> str:
    words = [word for word in sys.argv[1:] if word not in ("--hook", "--park")]
    variables = list(SETTINGS_VARIABLES)
    for names in STORE_VARIABLES.values():
        variables += names
    call = ascii((os.getcwd(), words, [os.environ.get(name) for name in variables]))
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(default)
    return f"{cache}/fde-engine/context/v1/quiet/{hashlib.sha256(call.encode()).hexdigest()[:32]}"
