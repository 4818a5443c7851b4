"""What users stored and scripted against must go on working. A failure here is mended in the product."""

import json
import tarfile
from pathlib import Path
from typing import get_args

import pytest

from fde_engine.cli.app import COMMANDS
from fde_engine.engagement.event import FORMAT
from fde_engine.engagement.facts import KnownFact
from tests import acme
from tests.compatibility.tour import lines, tour
from tests.standin import StandIn

HERE = Path(__file__).parent


def holds(now, then):
    """Later versions may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def unpack(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text())


def test_the_json_of_every_command_keeps_its_shape(fde, other):
    shapes = tour(fde, other)
    without_json = {"mcp", "serve", "watch"}
    assert shapes.keys() == {"error", *(name for names in COMMANDS.values() for name in names)} - without_json
    now, promised = set(lines(shapes)), set((HERE / "shapes.txt").read_text().splitlines())
    assert promised - now == set(), "These were promised."
    assert now - promised == set(), "To promise these too, run `python -m tests.compatibility`."


def test_the_current_format_has_an_archive_with_every_kind_of_fact(tmp_path):
    expected = unpack(HERE / f"format-{FORMAT}.tar.gz", tmp_path)
    assert {fact["kind"] for fact in expected["acme"] + expected["done"] + expected["small"]} == {
        fact.model_fields["kind"].default for fact in get_args(KnownFact)
    }


@pytest.mark.parametrize("archive", sorted(HERE.glob("*.tar.gz")), ids=lambda path: path.name)
@pytest.mark.slow
def test_a_stored_engagement_opens_whole_and_can_be_finished(fde, other, tmp_path, archive):
    expected = unpack(archive, tmp_path)
    assert holds(fde.json("list"), expected["list"])
    for slug in expected.keys() - {"status", "list"}:
        assert holds([entry["fact"] for entry in fde.json("log", slug)][: len(expected[slug])], expected[slug])
    status = fde.json("status", "acme")
    for key in ("phase_history", "artifacts", "data_mode", "checks", "milestones", "waivers", "cost"):
        assert holds(status[key], expected["status"][key]), key
    assert [approval["status"] for approval in status["approvals"]] == ["current"] * 3

    with StandIn() as standin:  # Where the packs are read.
        for file in filter(Path.is_file, fde.store.glob("fde/journals/acme/**/*")):
            standin.put(file.relative_to(fde.store).as_posix(), file.read_bytes())
        assert other.sign_in(standin).json("status", "acme")["milestones"] == status["milestones"]
        assert sum(entry.path.endswith("/download") for entry in standin.log) < 32

    (tmp_path / "mirror/notes.md").write_text("An edit in the old mirror.")
    (tmp_path / "mirror/intake/notes.txt.md").unlink()
    assert fde.json("sync", "acme", "push", "--dir", tmp_path / "mirror")["pushed"] == [
        "intake/notes.txt.md",
        "notes.md",
    ]
    fde("resume", "acme", "--checkout", ".")
    assert fde.read("m1") == "good"
    fde("trust", "acme", "--yes")
    assert fde.json("run", "acme", "--worker", acme.worker(fde), "--retry", "M2")["state"] == "complete"
    assert "seen in 2 engagements: acme, done" in (fde.store / "fde/playbook.md").read_text()

    fde("install", "--uninstall", cwd=tmp_path / "project")
    assert not list((tmp_path / "project").iterdir())
