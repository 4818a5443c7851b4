"""A copy of the engine in which every message is reworded opens what was stored, and no waiver lapses."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fde_engine
from tests.compatibility.released import unpack
from tests.compatibility.test_released_engagements import STATUSES, meaning

MARK = "In other words: "
# Where the message stands among the arguments of each call that takes one.
MESSAGES = {"Blocker": 1, "Flaw": 1, "Problem": 2}
STATUS_OF_EACH = (
    "import sys; from fde_engine.cli.app import execute; [execute(['status', s, '--json']) for s in sys.argv[1:]]"
)


class Reword(ast.NodeTransformer):
    def visit_Call(self, call):
        self.generic_visit(call)
        if (position := MESSAGES.get(getattr(call.func, "id", None))) is not None:
            said = ast.unparse(call.args[position])
            call.args[position] = ast.parse(f"{MARK!r} + ({said}).upper()", mode="eval").body
        return call


def reworded_engine(folder):
    package = Path(fde_engine.__file__).parent
    shutil.copytree(package, folder / "fde_engine", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "templates").symlink_to(package.parent / "templates")
    for part in ("documents", "rules", "platforms"):
        for file in (folder / "fde_engine" / part).rglob("*.py"):
            file.write_text(ast.unparse(Reword().visit(ast.parse(file.read_text()))))
    return folder


@pytest.mark.slow
def test_no_waiver_lapses_whether_the_first_release_stored_it_or_this_one(fde, tmp_path):
    assert unpack("store", tmp_path) == fde.store
    fde("init", "today")
    fde.write("fde/today/intake/brief.md", "### G1: TODO\n\n```\n")
    assert len(fde.json("phase", "today", "interview", "--waive", "It can wait.")["waived"]) == 3
    expected = STATUSES | {"today": fde.json("status", "today")}

    env = fde.env | {"PYTHONPATH": str(reworded_engine(tmp_path / "reworded"))}
    out = subprocess.check_output([sys.executable, "-c", STATUS_OF_EACH, *expected], env=env, cwd=fde.home, text=True)
    statuses = json.loads("[" + out.replace("}\n{", "},{") + "]")
    for now in statuses:
        assert meaning(now)["blockers"] == meaning(expected[now["slug"]])["blockers"], now["slug"]
    messages = [blocker["message"] for now in statuses for blocker in now["blockers"]]
    assert len(statuses) == len(expected) and messages and all(message.startswith(MARK) for message in messages)
