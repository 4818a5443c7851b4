"""`python -m tests.compatibility` rewrites shapes.txt. With a name, it also freezes the tour's files under that name.

Freeze once for each new stored format. An archive that exists is never replaced.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from fde_engine.engagement import facts as ev
from fde_engine.store.folder import FolderStore
from fde_engine.store.journal import packs
from fde_engine.store.journal.journal import Journal
from tests.compatibility.tour import lines, tour
from tests.machine import Machine

HERE = Path(__file__).parent


def evidence_of_tests(journal):
    commit, test = "0" * 40, ["test_till.py::test_total", "passed", "test_till.py"]
    names = journal.blobs.stage(json.dumps({"format": 1, "tests": [test]}).encode())
    tests = ev.TestsRun(runners=("pytest",), passed=1, failed=0, skipped=0, names=names)
    return [
        ev.BaselineRecorded(item="V1", command="pytest", commit=commit, failed=("test_till.py::test_refund",)),
        ev.ResultRecorded(
            item="M1", item_hash="", covers={}, passed=True, commit=commit, tree="", tests=tests, by_suite="V1"
        ),
        ev.TestsWeakened(
            commit=commit, files=("test_till.py",), reasons=("It failed.",), diff=journal.blobs.stage(b"-6\n+3\n")
        ),
    ]


def freeze(name, root, fde, other):
    store = FolderStore(fde.store)
    rare = Journal(store, "done")
    rare.read(rare.listing())
    rare.append("ada", [ev.RemoteNamed(url="../remote.git", commits=("0" * 40,)), ev.LossAccepted(events=("gone",))])
    rare.append("ada", evidence_of_tests(rare))
    journal = Journal(store, "acme")
    journal.read(journal.listing())
    for file, data in packs.due(journal.raw, ()).items():
        store.write(f"{journal.root}/events/{file}", data)
    # An age grows while the archive lies there.
    cards = [{key: value for key, value in card.items() if key != "age"} for card in fde.json("list")]
    expected = {"status": fde.json("status", "acme"), "list": cards}
    expected |= {slug: [entry["fact"] for entry in fde.json("log", slug)] for slug in ("acme", "done", "small")}
    (root / "expected.json").write_text(json.dumps(expected))
    parts = {"store": fde.store, "mirror": fde.folder / "fde/acme", "project": other.folder}
    with tarfile.open(HERE / f"{name}.tar.gz", "x:gz") as archive:
        for part, path in {**parts, "expected.json": root / "expected.json"}.items():
            archive.add(path, part, filter=lambda entry: entry.replace(uname="", gname="", deep=False))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        machines = Machine(root, root / "store"), Machine(root, root / "store", "bo")
        (HERE / "shapes.txt").write_text("\n".join(lines(tour(*machines))) + "\n")
        for name in sys.argv[1:]:
            freeze(name, root, *machines)
