"""Telling whether a test started this process. node.cjs does the same for Node."""

from __future__ import annotations

import os

IN_TEST = "in-test"
# These runners set a variable while a test runs, even where no hook is loaded.
TEST_VARIABLES = ("PYTEST_CURRENT_TEST", "JEST_WORKER_ID", "VITEST_WORKER_ID")


def processes() -> str:
    """The ids of the hooked processes above this one, and last a new id for this one."""
    ids = os.environ.get("FDE_PROCESSES", "").split()
    marks = "".join(os.environ.get(name, "") for name in TEST_VARIABLES)
    if marks not in ("", os.environ.get("FDE_OUTER_TEST")) or _parent_is_compiled_test():
        ids.append(IN_TEST)
    return " ".join([*ids, os.urandom(6).hex()])


def _parent_is_compiled_test() -> bool:
    """Go and cargo set no variable, but their test programs are known by name. Only Linux tells it so cheaply."""
    try:
        folder, name = os.path.split(os.readlink(f"/proc/{os.getppid()}/exe"))
    except OSError:
        return False
    return name.endswith(".test") or folder.endswith("/deps")
