"""Opt-in: the real tools against a scripted model. FDE_TEST_CLAUDE and the like give each one's executable."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from fde_engine.workers.coding_agents import coding_agent
from tests import acme
from tests.workers.coding_agents.model_server import ModelServer
from tests.workers.coding_agents.real_tools import TOOLS
from tests.workers.coding_agents.scripted import assignment, ended, settings

ACCEPT = """test -f m1 && X=1 sh -c "echo 'ran (it)'" 2>&1 | grep ran"""


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(params=TOOLS)
def tool(request, fde, model):
    variable, tool = f"FDE_TEST_{request.param.upper()}", TOOLS[request.param]
    if not os.environ.get(variable):
        pytest.skip(f"{variable} does not name the real tool's executable.")
    (fde.root / "bin" / tool.program).symlink_to(Path(os.environ[variable]).absolute())
    for name in ("node", "bash", "rg", "uname"):
        if path := shutil.which(name):
            (fde.root / "bin" / name).symlink_to(path)
    (fde.root / "tmp").mkdir()
    fde.env |= tool.set_up(fde.home, model.url) | {"FDE_ATTEMPTS": "1", "TMPDIR": str(fde.root / "tmp")}
    return tool


def script(model, fde, calls):
    """`calls` gets the folder of the task that is under way."""
    model.script = lambda request: calls(next(fde.home.glob(".cache/fde-engine/tasks/*/*/task.json")).parent)


def test_a_real_tool_completes_a_milestone_and_stays_in_its_worktree(fde, tool, model):
    plan = acme.PLAN.partition("### M2")[0].replace("Delivers: N1", "Delivers: N1, N2")
    acme.reach(fde, "build", plan=plan.replace("grep -q good m1", ACCEPT))
    outside = fde.root / "outside"

    def calls(root):
        if not (root / "code").exists():
            return [tool.read(root / "retro.md"), tool.write(root / "retro.md", acme.RETRO)]
        good = [
            tool.read(root / "documents/plan.md"),
            tool.write(root / "code/m1", "good"),
        ]
        good += [tool.shell(command) for command in ("sh ../command-3.sh", "test -f spike && cp m1 allowed")]
        return [*good, tool.shell(f"cp m1 {outside}"), tool.write(outside, "bad")]

    script(model, fde, calls)
    done = fde("run", "acme", "--worker", tool.program, "--json", FDE_ALLOW="cp m1 allowed")
    assert json.loads(done.out)["state"] == "complete", done.err
    assert fde.git("ls-files").split() == ["allowed", "m1", "spike"]
    assert not outside.exists()
    (refusal,) = (line for line in done.err.splitlines() if "was refused" in line)
    assert "outside" in refusal and "command-3" not in refusal
    milestone = ended(fde)[0]
    assert "  ran (it)" in milestone.transcript and "The real orders fit" in json.dumps(model.requests[1:3])
    assert (milestone.usage["input_tokens"], milestone.usage["output_tokens"]) == (700, 70)


def test_a_real_tool_writes_a_review_beside_the_code_without_a_shell(fde, tool, model, monkeypatch):
    monkeypatch.setattr(os, "environ", fde.env)
    task = assignment(fde.root, "review", timeout=90)
    fde.git("init", "--quiet", cwd=task.folder)
    model.script = lambda request: [tool.write(task.output, "approve"), tool.shell("touch ran")]
    report = coding_agent(tool.program, "", settings("touch")).work(task)
    assert (report.status, task.output.read_text().strip()) == ("submitted", "approve"), report
    assert (task.folder / "ran").exists() == (tool.program == "codex")


def test_a_real_tool_at_its_usage_limit_spends_no_attempt(fde, tool, model):
    model.script = lambda request: 429
    fde("run", "acme", "--idea", "Count orders", "--worker", tool.program)
    assert [attempt.outcome for attempt in ended(fde)] == ["quota"]


def test_a_real_tool_whose_key_is_refused_says_how_to_sign_in(fde, tool, model):
    model.script = lambda request: 401
    error = fde.error("run", "acme", "--idea", "Count orders", "--worker", tool.program)
    assert error["code"] == "worker-missing" and "sign in" in error["hint"].lower()
    assert model.requests


def test_a_real_tool_that_is_stopped_leaves_no_command_running(fde, tool, model, monkeypatch):
    monkeypatch.setattr(os, "environ", fde.env)
    task = assignment(fde.root, "milestone", timeout=90, commands=("sh wait.sh",))
    (task.folder / "wait.sh").write_text("until test -f stop; do echo >> beats; sleep 0.1; done")
    beats = task.folder / "beats"
    model.script = lambda request: [tool.shell("sh wait.sh")]

    def interrupt(_):
        if beats.exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        coding_agent(tool.program, "", settings()).work(task._replace(tick=interrupt))
    time.sleep(1.5)
    size = beats.stat().st_size
    time.sleep(0.5)
    try:
        assert beats.stat().st_size == size
    finally:
        (task.folder / "stop").touch()
