"""Each kind of worker, given a confinement. The coding agents are stand-ins that keep what they were started with."""

import json
import os
from pathlib import Path

import pytest

from fde_engine.errors import FdeError
from fde_engine.machine.open_shell import Confinement
from fde_engine.workers.coding_agents import coding_agent
from fde_engine.workers.command_worker import CommandWorker
from tests.sandbox.support import plant, skip_without_sandbox
from tests.workers.coding_agents.outputs import RUNS
from tests.workers.coding_agents.scripted import assignment, install, settings


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("home/agent/run.sh", ["home/agent/notes", "home/agent/lib/notes"]),
        ("home/shop/tools/run.sh", ["home/shop/tools/notes"]),
        ("home/shop/run.sh", ["home/shop/notes"]),
        ("home/shop/fde/acme/run.sh", []),
        ("home/run.sh", []),
        ("store/run.sh", []),
        ("run.sh", ["notes"]),
    ],
)
def test_a_script_and_its_neighbours_are_readable_but_never_the_home_store_or_mirror(tmp_path, script, shown):
    skip_without_sandbox()
    folders = ["", "store/", "home/", "home/agent/", "home/agent/lib/", "home/shop/", "home/shop/tools/"]
    names = [f"{folder}notes" for folder in (*folders, "home/shop/fde/acme/", "home/shop/.git/")]
    names += ["home/agent/.env", "home/shop/.env"]
    for name in names:
        plant(tmp_path / name)
    plant(tmp_path / script, f"cd {tmp_path}; grep -ls planted {' '.join(names)}; true")
    hidden = tuple(tmp_path / name for name in ("store", "home/shop", "home/shop/fde/acme"))
    task = assignment(tmp_path, "milestone", confinement=Confinement((tmp_path / "task",), (), hidden))
    typed = script.replace("home/", "~/") if script.startswith("home/") else tmp_path / script
    report = CommandWorker(f"sh {typed}").work(task)
    assert (report.status, report.output.split()) == ("submitted", shown)


@pytest.fixture
def start(fde, monkeypatch):
    monkeypatch.setattr(os, "environ", fde.env)

    def start(program, **run):
        seen = install(fde, program, **run or RUNS[program]["success"]._asdict())
        confinement = Confinement((fde.root / "task",), (fde.folder,), (fde.store,))
        coding_agent(program, "", settings()).work(assignment(fde.root, "milestone", confinement=confinement))
        return (seen / "arguments").read_text().splitlines(), (seen / "environment").read_text().splitlines()

    return start


def test_claude_must_use_its_sandbox(start, fde):
    arguments, _ = start("claude")
    sandbox = json.loads(arguments[arguments.index("--settings") + 1])["sandbox"]
    assert sandbox["enabled"] and sandbox["failIfUnavailable"] and not sandbox["allowUnsandboxedCommands"]
    assert {str(fde.store), str(Path.home() / ".aws")} <= set(sandbox["filesystem"]["denyRead"])


def test_codex_writes_to_no_folder_that_its_own_settings_add(start):
    arguments, _ = start("codex")
    assert {"--sandbox=workspace-write", "--config=sandbox_workspace_write.writable_roots=[]"} <= set(arguments)


def test_gemini_must_use_its_sandbox_whatever_the_environment_says(start, fde):
    fde.env |= {"GEMINI_SANDBOX": "false", "SANDBOX": "yes"}
    arguments, variables = start("gemini")
    assert "--sandbox" in arguments
    mounts = f"SANDBOX_MOUNTS={fde.root}/task:{fde.root}/task:rw,{fde.folder}:{fde.folder}:ro"
    assert {"GEMINI_SANDBOX=true", "SANDBOX=", mounts} <= set(variables)


def test_an_agent_whose_sandbox_cannot_start_spends_no_attempt(start):
    with pytest.raises(FdeError, match="cannot start its own sandbox") as raised:
        start("gemini", events=[], stderr="GEMINI_SANDBOX is true but failed to determine command", code=44)
    assert raised.value.code == "worker-missing"


def test_opencode_is_refused(start, fde):
    with pytest.raises(FdeError, match="has no sandbox"):
        start("opencode", events=[])
    assert not (fde.root / "opencode/arguments").exists()
