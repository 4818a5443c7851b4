"""Copies of a new machine as it stood on entering a phase, so that the way there is not walked in every test."""

import json
import shutil

from fde_engine.hashing import digest

root = None  # Set for a session of tests.


def is_new(machine):
    is_usual = machine.env == machine.first_env and machine.root.name == "ada"
    return (
        bool(root)
        and is_usual
        and not (machine.store.exists() or any(machine.folder.iterdir()) or any(machine.home.iterdir()))
    )


def keep(machine, key):
    for name, path in _parts(machine).items():
        if path.exists():
            shutil.copytree(path, root / digest(key) / name)


def restore(machine, key):
    if not (saved := root / digest(key)).exists():
        return False
    for name, path in _parts(machine, saved).items():
        if (saved / name).exists():
            shutil.copytree(saved / name, path, dirs_exist_ok=True)
    if (repo := _parts(machine)["memory"] / "repo").exists():
        repo.write_text(str(machine.folder))
    return True


def _parts(machine, saved=None):
    """The machine's memory of an engagement is filed under its store and its start."""
    (first,) = (saved / "store" if saved else machine.store).glob("fde/journals/acme/events/000001-*")
    key = digest(str(machine.store), json.loads(first.read_bytes())["at"])[:12]
    memory = machine.home / f".local/share/fde-engine/machine/v1/acme-{key}"
    return {"store": machine.store, "work": machine.folder, "memory": memory}
