"""Executables that stand in for the coding agents, and what the tests need around them."""

import json
import os
from types import SimpleNamespace

import pytest

from fde_engine.settings import Settings
from fde_engine.workers.protocol import Assignment
from tests.workers.coding_agents.outputs import RUNS

VERSIONS = {"claude": "2.1.358 (Claude Code)", "codex": "codex-cli 0.177.3", "gemini": "0.72.0", "opencode": "1.19.5"}
every_tool = pytest.mark.parametrize("tool", RUNS)


def settings(allow=""):
    return Settings(allow=allow)


def assignment(parent, kind, **changes):
    root = parent / "task"
    for name in ("documents", "code", "ask"):
        (root / name).mkdir(parents=True, exist_ok=True)
    return Assignment(
        prompt="Do the task.",
        root=root,
        folder=root if kind == "document" else root / "code",
        documents=root / "documents",
        output=None if kind == "milestone" else root / "output.md",
        question=root / "ask/question.md",
        commands=(),
        environment=dict(os.environ),
        timeout=30,
        budget=None,
        tick=lambda _: None,
        say=lambda _: None,
        confirm=None,
    )._replace(**changes)


def ended(machine):
    """Each attempt in the journal, with its outcome, usage and transcript."""
    journal, attempts = machine.store / "fde/journals/acme", {}
    for file in sorted(journal.glob("events/*")):
        for fact in json.loads(file.read_text())["facts"]:
            if fact["kind"] in ("attempt-submitted", "attempt-ended"):
                attempt = attempts.setdefault(fact["attempt"], SimpleNamespace(usage={}, transcript=""))
                attempt.outcome, attempt.detail = fact.get("outcome"), fact.get("detail", "")
                if fact.get("output"):
                    attempt.usage = fact["usage"]
                    attempt.transcript = next(journal.glob(f"blobs/**/{fact['output']}*")).read_text()
    return list(attempts.values())


def install(machine, program, events, stderr="", code=0, then="", version="", status=""):
    """A tool that keeps its arguments, environment and prompt, prints `events`, runs `then` and exits with `code`."""
    seen = machine.root / program
    seen.mkdir(exist_ok=True)
    lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
    (seen / "stdout").write_text("".join(f"{line}\n" for line in lines))
    (seen / "stderr").write_text(stderr)
    script = f"""#!/bin/sh
        case "$1" in
            --version) echo '{version or VERSIONS[program]}'; exit;;
            auth|login) {status or ":"}; exit;;
        esac
        SEEN={seen}
        printf '%s\\n' "$@" > $SEEN/arguments; env > $SEEN/environment; cat > $SEEN/prompt
        cat $SEEN/stdout; cat $SEEN/stderr >&2
        {then}
        exit {code}
    """
    executable = machine.root / "bin" / program
    executable.write_text(script)
    executable.chmod(0o755)
    return seen


def play(fde, tool, case, **changes):
    """Install the tool so that it plays one of its runs. Gives its name and the folder of what it saw."""
    program, version = tool.rstrip("12"), "opencode v2.2.5" if tool == "opencode2" else ""
    return program, install(fde, program, version=version, **RUNS[tool][case]._asdict() | changes)


def run(fde, *workers, **options):
    flags = [word for worker in workers for word in ("--worker", worker)]
    return fde("run", "acme", "--idea", "Count orders", *flags, FDE_ATTEMPTS=1, **options)
