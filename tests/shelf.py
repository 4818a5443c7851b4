"""What all the tests of a session share, on every xdist worker, so that none repeats another's work.

That is a copy of a new machine as it stood on entering each phase, and the compiled templates.
"""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from fde_engine.hashing import digest

root = None  # conftest.py sets it. Without it nothing is shared.


def share_compiled_templates(machine):
    """Each machine has a new home, and would otherwise compile every template that it uses."""
    own = machine.home / ".cache/fde-engine/templates"
    if root is None or own.exists():
        return
    (root / "templates").mkdir(exist_ok=True)
    with suppress(OSError):  # Another thread has just made the link, or the test has spoilt the cache on purpose.
        own.parent.mkdir(parents=True, exist_ok=True)
        own.symlink_to(root / "templates")


def is_new(machine):
    """Whether nothing has been done to the machine that a copy from the shelf would lack."""
    if root is None or machine.env != machine.first_env or machine.root.name != "ada":
        return False
    return not (machine.store.exists() or any(machine.folder.iterdir()) or any(machine.home.iterdir()))


def keep(machine, key):
    """The copy is renamed into place, so another worker sees all of it or none."""
    copy = Path(tempfile.mkdtemp(dir=root))
    for name, path in _parts(machine).items():
        if path.exists():
            shutil.copytree(path, copy / name)
    with suppress(OSError):  # Another worker got there first.
        copy.rename(root / digest(key))


def restore(machine, key):
    saved = root / digest(key)
    if not saved.exists():
        return False
    for name, path in _parts(machine, saved).items():
        if (saved / name).exists():
            shutil.copytree(saved / name, path, dirs_exist_ok=True)
    remembered_repo = _parts(machine)["memory"] / "repo"
    if remembered_repo.exists():
        remembered_repo.write_text(str(machine.folder))
    return True


def _parts(machine, saved=None):
    """The machine's memory of an engagement is filed under its store and its start."""
    (first,) = (saved / "store" if saved else machine.store).glob("fde/journals/acme/events/000001-*")
    key = digest(str(machine.store), json.loads(first.read_bytes())["at"])[:12]
    memory = machine.home / f".local/share/fde-engine/machine/v1/acme-{key}"
    return {"store": machine.store, "work": machine.folder, "memory": memory}
