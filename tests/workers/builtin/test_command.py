"""The built-in worker through the real command."""

import json
import re
import signal
import subprocess
import sys
import tempfile
import threading
from multiprocessing import forkserver
from pathlib import Path

import pytest

from tests import acme
from tests.actions.test_verify import wait_until
from tests.workers.builtin.server import Refusal, Reply, call, calling, turns
from tests.workers.coding_agents.scripted import ended

EXAMPLE = Path(__file__).parents[3] / "templates/example"
RUN = "run", "acme", "--worker", "model:scripted"
LOADED = forkserver.ForkServer()
LOADED.set_forkserver_preload(
    ["tests.warm", "fde_engine.workers.builtin.agent_run", "openai.resources.chat", "keyring"]
)


@pytest.fixture
def loaded(monkeypatch):
    """Commands fork from a process that has imported the extra, which takes each of them two seconds otherwise."""
    monkeypatch.setattr(forkserver, "connect_to_new_process", LOADED.connect_to_new_process)


def example_model(request):
    """Writes, by tool calls, what the example's own script would leave. Then it runs the plan's first command."""
    (instructions,), prompt = request.texts("system"), request.texts("user")[0]
    if request.turn:
        commands = re.findall(r"(?m)^- `(.*)`$", instructions)
        return calling(call("shell", command=commands[0])) if commands and request.turn == 1 else Reply("Finished.")
    root = re.search(r"reach nothing outside (.*)\.", instructions)[1]
    task = json.loads(Path(root, "task.json").read_text())
    with tempfile.TemporaryDirectory() as name:
        described, draft = Path(name, "task.json"), Path(name, "draft")
        draft.mkdir()
        described.write_text(json.dumps(task | {"output": task["output"] and str(draft / Path(task["output"]).name)}))
        script = [sys.executable, "-S", EXAMPLE / "scripted_agent.py"]
        subprocess.run(script, input=prompt, text=True, cwd=draft, env={"FDE_TASK": described}, check=True)
        calls = [
            call("create_directory", path=str(path.relative_to(draft)))
            if path.is_dir()
            else call("write_file", path=str(path.relative_to(draft)), content=path.read_text())
            for path in sorted(draft.rglob("*"))
            if "__pycache__" not in path.parts
        ]
    return calling(*calls, text="Here it is.")


@pytest.mark.slow
def test_the_example_goes_from_source_to_retro_through_a_429_and_a_broken_stream(fde, server, loaded):
    key = fde.env["FDE_API_KEY"] = "a-key-of-no-known-shape"
    fde.env["FDE_ATTEMPTS"] = "1"
    server.script = example_model
    server.faults = {
        1: Refusal(429, headers=(("Retry-After", "0"),)),
        2: calling(call("write_file", path="brief.md", content="Half a brief"), ending="reset"),
    }

    def approve(document):
        fde("approve", "acme", document, "--by", "The example client")

    sources = [word for file in sorted((EXAMPLE / "sources").iterdir()) for word in ("--from", file)]
    shown = fde(*RUN, "--title", "Toolshed", "--platform", "fulcra", *sources, "--repo", "code").all
    assert "brief: write_file brief.md" in shown and shown.count("A request failed") == 2
    fde("answer", "acme", "--confirm", "all", "--by", "The example client")
    answers = "### T3\nOnly the shed.\n\n### T6\nOn the laptop.\n\n### A2\n- Verdict: parked\n\nNobody checked.\n"
    fde("answer", "acme", "--file", fde.write("../answers.md", answers))
    for document in ("architecture", "plan"):
        fde(*RUN)
        approve(document)
    fde(*RUN, code=None)
    assert acme.statuses(fde)["V1"] == "failed"
    fde("phase", "acme", "plan", "--reason", "Two tools are called Drill. Tell them apart by tag number.")
    for document in ("plan", "verification"):
        fde(*RUN)
        approve(document)
    fde("phase", "acme", "build", "--waive", "No Fulcra account is in use.")
    assert fde.json(*RUN)["state"] == "complete"

    assert [acme.statuses(fde)[milestone] for milestone in ("M1", "M2")] == ["passed", "passed"]
    assert fde.read("code/overdue.py") == (EXAMPLE / "work/M2/overdue.py").read_text()
    assert (EXAMPLE / "work/retro.md").read_text().strip() in fde.read("fde/acme/retro.md")
    attempts = ended(fde)
    assert any("Result of shell: Exit code 0." in attempt.transcript for attempt in attempts)
    assert sum(attempt.usage["input_tokens"] for attempt in attempts) == 100 * (len(server.requests) - 2)
    assert {(request.key, request.body["stream"]) for request in server.requests} == {(key, True)}
    assert not [file for file in fde.store.rglob("*") if file.is_file() and key.encode() in file.read_bytes()]


@pytest.mark.parametrize("during", [pytest.param("a reply", marks=pytest.mark.slow), "a command"])
@pytest.mark.slow
def test_ctrl_c_stops_it_cleanly_and_spends_no_attempt(fde, server, during):
    asked, pid = threading.Event(), fde.root / "pid"
    command = f"sh -c 'echo $$ > {pid}; kill -INT $(cat {fde.root}/engine); exec sleep 60'"
    reply = Reply("Thinking", ending="hang") if during == "a reply" else calling(call("shell", command=command))

    def script(_):
        (fde.root / "engine").write_text(str(process.pid))
        asked.set()
        return reply

    server.script = script
    with fde.spawn(*RUN, "--idea", "Count orders", FDE_ALLOW="sh", FDE_ATTEMPTS="1") as process:
        try:
            assert asked.wait(60)
            if during == "a reply":
                process.send_signal(signal.SIGINT)
            output = process.communicate(timeout=30)[0]
        finally:
            process.kill()
    assert process.returncode == 130 and "Interrupted" in output and "Traceback" not in output, output
    if during == "a command":
        state = subprocess.run(["/bin/ps", "-o", "stat=", "-p", pid.read_text().strip()], capture_output=True).stdout
        assert state[:1] in (b"", b"Z")
    fde("run", "acme", "--worker", acme.worker(fde), FDE_ATTEMPTS=1)
    assert acme.calls(fde) == ["brief:1"]


@pytest.mark.slow
def test_a_weak_model_fails_at_the_attempt_cap_and_is_never_done(fde, server, loaded):
    ways = iter(
        [
            turns(Reply("I have written the brief. All done!")),
            turns(calling(call("write_file", path="brief.md", content="# Brief\n\nIt is a good idea.\n"))),
            lambda _: calling(call("read_file", path="brief.md")),
        ]
    )

    def script(request):
        nonlocal way
        way = way if request.turn else next(ways)
        return way(request)

    way, server.script = None, script
    result = fde.json(*RUN, "--idea", "Count orders")
    assert (result["state"], result["phase"], result["next"]["kind"]) == ("waiting", "intake", "stuck")
    assert result["failures"][0].startswith("brief: 3 failed") and "--retry brief" in result["next"]["command"]
    boast, malformed, loop = attempts = ended(fde)
    assert {attempt.outcome for attempt in attempts} == {"failed"}
    assert "as it was given" in boast.detail and "goal" in malformed.detail and "6 times in a row" in loop.detail


@pytest.mark.slow
def test_ordinary_commands_import_nothing_of_the_extra(fde):
    extra = {"pydantic_ai", "pydantic_ai_harness", "openai", "fastmcp", "mcp", "keyring"}
    for arguments in (("run", "acme", "--idea", "Count orders", "--worker", acme.worker(fde)), ("status", "acme")):
        with fde.spawn(*arguments, PYTHONPROFILEIMPORTTIME="1") as process:
            imported = set(re.findall(r"(?m)^import time:.*\| +(\w+)", process.communicate()[0]))
        assert process.returncode == 0 and "fde_engine" in imported
        assert not imported & extra


@pytest.mark.slow
def test_a_cancel_stops_it_in_a_command_and_keeps_its_transcript(fde, server):
    began = fde.root / "began"
    server.script = lambda _: calling(call("shell", command=f"sh -c 'touch {began}; exec sleep 60'"))
    with fde.spawn(*RUN, "--idea", "Count orders", FDE_ALLOW="sh") as process:
        try:
            wait_until(began.exists)
            fde("steer", "acme", "brief", "--cancel")
            output = process.communicate(timeout=30)[0]
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in output, output
    (attempt,) = ended(fde)
    assert attempt.outcome == "interrupted" and "Call shell" in attempt.transcript
