"""An engagement in which an invented password has got everywhere, and the search for what is left of it."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests import acme

# Every escape changes its middle and none changes its ends, so a search for those finds it in any form.
SECRET = "Kestrel7<é>&\"'\\|Marmot9"
ENDS = (b"Kestrel7", b"Marmot9")
TEXTS = {
    "brief": f"{acme.BRIEF}\nThe till's log-in is {SECRET} for now.\n",
    "architecture": acme.ARCHITECTURE.replace("Take an order", f"Take an order as {SECRET}"),
    "plan": acme.PLAN.replace("real orders fit", f"real orders of {SECRET} fit"),
    "retro": f"{acme.RETRO}\nNobody changed {SECRET} in time.\n",
}


def redact(machine, text=SECRET, flags=("--yes",), slug="acme", **options):
    file = machine.root / "text"
    file.write_bytes(text if isinstance(text, bytes) else f"{text}\n".encode())
    return machine("redact", slug, *flags, STDIN=file, **options)


def small(fde):
    fde("init", "acme", "--idea", f"Log in with {SECRET} and count.")
    acme.put(fde, "brief", TEXTS["brief"])
    fde("decide", "acme", f"Use {SECRET} for the till.")
    fde("sync", "acme", "push")


def everywhere(fde, other):
    """It ends complete, with approvals and results that cover the text, and with work on the bus behind it."""
    small(fde)
    acme.reach(fde, "architecture", **TEXTS)
    fde("delegate", "acme", "--to", "bo")
    worker = acme.worker(other)
    (other.root / "worker/architecture.md").write_text(TEXTS["architecture"])
    other("work", "--once", "--worker", worker)
    fde("collect", "acme")
    acme.reach(fde, "retro", **TEXTS)
    fde("park", "acme", "--next", f"Change {SECRET} soon.")
    fde("invite", "acme", "--name", "The client")
    acme.put(fde, "retro", TEXTS["retro"])
    fde("sync", "acme", "push")
    other("sync", "acme", "pull")


@contextmanager
def while_working(machine, *command):
    """The block runs while the command's worker is writing a brief that holds the text."""
    started, go, brief = (machine.root / name for name in ("started", "go", "brief.md"))
    brief.write_text(TEXTS["brief"])
    script = f'touch {started}; while [ ! -e {go} ]; do sleep 0.05; done; cat {brief}; cp {brief} "$OUTPUT"'
    process = machine.spawn(*command, "--worker", acme.worker(machine, brief=script))
    try:
        while not started.exists():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.05)
        yield
    finally:
        go.touch()
        process.communicate(timeout=60)


def files_in(*folders):
    """Every file's bytes, with the objects of git repos unpacked."""
    found = {}
    for top in folders:
        for folder, folders_below, names in os.walk(top):
            found |= {str(file): file.read_bytes() for name in names if (file := Path(folder, name)).is_file()}
            if "HEAD" in names and "objects" in folders_below:
                command = ["git", "--git-dir", folder, "cat-file", "--batch-all-objects", "--batch"]
                found[f"{folder} (objects)"] = subprocess.run(command, capture_output=True, check=True).stdout
    return found


def holding(files, words=ENDS):
    return sorted(path for path, data in files.items() if any(word in data + path.encode() for word in words))


def standing(machine):
    status = machine.json("status", "acme")
    results = {item["id"]: item["status"] for item in status["checks"] + status["milestones"]}
    return status["phase"], status["complete"], status["approvals"], results, status["blockers"]
