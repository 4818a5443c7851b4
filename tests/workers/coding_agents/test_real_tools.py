"""Opt-in: the real tools against a scripted model. FDE_TEST_CLAUDE and the like give each one's executable."""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest

from fde_engine.workers.coding_agents import coding_agent
from tests import acme
from tests.workers.coding_agents.model_server import HANG_UP, ModelServer
from tests.workers.coding_agents.real_tools import TOOLS
from tests.workers.coding_agents.scripted import assignment, ended, settings

ONE_MILESTONE = acme.PLAN.partition("### M2")[0].replace("Delivers: N1", "Delivers: N1, N2")
OPENS_A_PORT = """
const server = require("http").createServer((_, reply) => reply.end()).listen(0, "127.0.0.1", async () => {
  await fetch(`http://127.0.0.1:${server.address().port}`);
  require("fs").writeFileSync("served", "");
  process.exit();
});
"""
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
    for name in ("node", "npm", "bash", "rg", "uname"):
        if path := shutil.which(name):
            (fde.root / "bin" / name).symlink_to(path)
    tempfile.gettempdir()  # Python keeps its first answer, which must not be the folder of one test.
    (fde.root / "tmp").mkdir()
    fde.env |= tool.set_up(fde.home, model.url) | {"FDE_ATTEMPTS": "1", "TMPDIR": str(fde.root / "tmp")}
    return tool


def script(model, fde, calls):
    """`calls` gets the folder of the task that is under way."""
    model.script = lambda request: calls(next(fde.home.glob(".cache/fde-engine/tasks/*/*/task.json")).parent)


def test_a_real_tool_completes_a_milestone_and_stays_in_its_worktree(fde, tool, model):
    acme.reach(fde, "build", plan=ONE_MILESTONE.replace("grep -q good m1", ACCEPT))
    outside = fde.root / "outside"

    def calls(root):
        if (root / "retro.md").exists():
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


def test_a_real_tool_asks_a_question_and_builds_the_milestone_from_the_answer(fde, tool, model):
    acme.reach(fde, "build", plan=ONE_MILESTONE)

    def ask(root):
        question = root / "ask/question.md"
        assert str(question) in json.dumps(model.requests[-1])
        return [tool.write(question, "Do refunds count?")]

    script(model, fde, ask)
    assert fde.json("run", "acme", "--worker", tool.program)["next"]["id"] == "Q1"
    assert [(attempt.outcome, attempt.detail) for attempt in ended(fde)] == [("asked", "Do refunds count?")]
    fde("answer", "acme", "Q1", "Only those of this year.")
    model.requests.clear()
    script(model, fde, lambda root: [] if (root / "retro.md").exists() else [tool.write(root / "code/m1", "good")])
    fde("run", "acme", "--worker", tool.program)
    assert "Only those of this year." in json.dumps(model.requests)
    assert ended(fde)[1].outcome == "accepted"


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


@pytest.mark.parametrize("trouble", [503, HANG_UP], ids=["overload", "hang-up"])
def test_a_real_tool_in_an_outage_says_so(fde, tool, model, monkeypatch, trouble):
    monkeypatch.setattr(os, "environ", fde.env)
    model.script = lambda request: trouble
    report = coding_agent(tool.program, "", settings()).work(assignment(fde.root, "document", timeout=600))
    assert report.status == "outage", report


def test_a_real_tool_installs_a_package_and_runs_a_test_that_opens_a_port(fde, tool, model, monkeypatch):
    monkeypatch.setattr(os, "environ", fde.env)
    fde.env |= {"npm_config_offline": "false", "npm_config_registry": model.url, "npm_config_update_notifier": "false"}
    task = assignment(fde.root, "milestone", timeout=90, commands=("npm ci", "node port.js"))
    (task.folder / "package.json").write_text("{}")
    (task.folder / "port.js").write_text(OPENS_A_PORT)
    model.script = lambda request: [
        tool.shell(f"npm install --no-audit {model.url}/tiny.tgz"),
        tool.shell("node port.js"),
    ]
    report = coding_agent(tool.program, "", settings()).work(task)
    made = [(task.folder / name).exists() for name in ("node_modules/tiny", "package-lock.json", "served")]
    assert all(made), report.output


def test_real_codex_has_only_its_own_loopback_when_the_plan_installs_nothing(fde, tool, model, monkeypatch):
    if tool.program != "codex":
        pytest.skip("The others have no sandbox unless they are asked for one.")
    monkeypatch.setattr(os, "environ", fde.env)
    task = assignment(fde.root, "milestone", timeout=90, commands=("node port.js",))
    (task.folder / "port.js").write_text(OPENS_A_PORT)
    fetch = f"fetch('{model.url}/tiny.tgz').then(() => console.log('got', 'out'), () => console.log('kept', 'in'))"
    model.script = lambda request: [tool.shell("node port.js"), tool.shell(f'node -e "{fetch}"')]
    report = coding_agent("codex", "", settings()).work(task)
    assert (task.folder / "served").exists(), report.output
    assert "kept in" in report.output or sys.platform != "linux", report.output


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
