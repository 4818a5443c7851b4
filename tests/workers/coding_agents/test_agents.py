import json
import subprocess
import sys
import time
import tomllib

import pytest

from fde_engine.errors import FdeError
from fde_engine.workers.coding_agents import AGENTS, coding_agent
from tests import acme
from tests.workers.coding_agents.scripted import ended, every_tool, install, play, run, settings


@every_tool
def test_a_success_is_accepted_with_its_calls_shown_and_its_transcript_and_usage_stored(fde, tool):
    then = f"test -f brief.md && cp {fde.write('brief', acme.BRIEF)} brief.md && cp $SEEN/prompt $SEEN/first"
    program, seen = play(fde, tool, "success", then=then)
    done = run(fde, program)
    attempt = ended(fde)[0]
    assert attempt.outcome == "accepted"
    assert "Count orders" in (seen / "first").read_text()
    call = attempt.transcript.splitlines()[0].removeprefix("> ")
    assert call.endswith(" ls") and done.err.count(f"brief: {call}\n") == 1
    assert attempt.transcript.split()[3:] == ["429", "quota.txt", "Done."]
    assert (attempt.usage["input_tokens"], attempt.usage["output_tokens"]) == (100, 10)
    assert attempt.usage.get("cost") == (0.25 if tool in ("claude", "opencode1") else None)


@every_tool
def test_a_refused_tool_is_named_when_the_work_then_fails(fde, tool):
    run(fde, play(fde, tool, "refused")[0])
    (attempt,) = ended(fde)
    assert attempt.outcome == "failed" and "FDE_ALLOW" in attempt.detail
    assert ("was refused: a patch" if tool == "codex" else " make.") in attempt.detail


@every_tool
@pytest.mark.parametrize("code", [0, 1])
def test_a_usage_limit_is_quota_whatever_the_exit_code_and_its_usage_is_unknown(fde, work, tool, code):
    report = work(play(fde, tool, "limit", code=code)[0])
    assert (report.status, report.usage.input_tokens, report.usage.cost) == ("quota", None, None)


def test_each_tool_at_its_limit_gives_way_to_the_next(fde):
    tired = [play(fde, tool, "limit")[0] for tool in ("claude", "codex", "gemini", "opencode2")]
    run(fde, *tired, acme.worker(fde))
    assert [attempt.outcome for attempt in ended(fde)][:5] == [*["quota"] * 4, "accepted"]


@every_tool
def test_an_error_result_fails_even_on_exit_0(fde, work, tool):
    report = work(play(fde, tool, "error", code=0)[0])
    assert report.status == "failed" and "ended with an error" in report.cause and "too long" in report.cause


@every_tool
def test_garbled_output_fails_and_is_kept(fde, work, tool):
    wrong = [{"type": kind, "part": 1, "usage": 2} for kind in ("result", "text", "turn.completed", "tool_use")]
    report = work(play(fde, tool, "success", events=["<html>", '{"type": "res', "[1]", "null", *wrong])[0])
    assert report.status == "failed" and "no result that could be read" in report.cause
    assert "<html>" in report.output


@every_tool
def test_a_hang_fails_after_showing_its_calls_and_leaves_nothing_running(fde, work, tool):
    alone = f'{sys.executable} -S -c \'import os; os.setsid(); os.execvp("sleep", ["sleep", "30"])\''
    then = f"sleep 30 & echo $! > pids; {alone} & echo $! >> pids; wait"
    said = []
    report = work(play(fde, tool, "success", then=then)[0], timeout=0.6, say=said.append)
    assert report.status == "failed" and "timed out after 0.6 s" in report.cause
    assert said[0].endswith(" ls")
    listing = ["/bin/ps", "-o", "stat=", "-p", ",".join((fde.root / "task/pids").read_text().split())]
    deadline = time.monotonic() + 5
    while any(not state.startswith(b"Z") for state in subprocess.run(listing, capture_output=True).stdout.split()):
        assert time.monotonic() < deadline


@every_tool
def test_a_signed_out_tool_says_how_to_sign_in(fde, work, tool):
    with pytest.raises(FdeError, match="is not signed in") as caught:
        work(play(fde, tool, "signed out")[0])
    assert caught.value.code == "worker-missing" and "sign in" in caught.value.remedy.advice.lower()


@pytest.mark.parametrize("program", AGENTS)
def test_a_missing_tool_says_how_to_install_it_and_spends_no_attempt(fde, program):
    error = fde.error("run", "acme", "--idea", "Count orders", "--worker", program)
    assert error["code"] == "worker-missing" and "npm install -g" in error["hint"]
    assert "failed" not in [attempt.outcome for attempt in ended(fde)]


def test_a_tool_without_its_runtime_cannot_start(fde, work):
    install(fde, "gemini", [], "env: node: No such file or directory", 127)
    with pytest.raises(FdeError, match="Cannot start gemini: env: node"):
        work("gemini")


@pytest.mark.parametrize(
    ("program", "status", "line"),
    [
        ("claude", "echo '{\"loggedIn\": true}'", "Version 2.1.358, signed in."),
        ("claude", "echo '{\"loggedIn\": false}'; false", "claude 2.1.358 is not signed in."),
        ("codex", "echo Logged in using ChatGPT >&2", "Version 0.177.3, signed in."),
        ("codex", "echo Not logged in >&2; false", "codex 0.177.3 is not signed in."),
        ("gemini", "", "Version 0.72.0, sign-in not checked."),
        ("opencode", "", "Version 1.19.5, sign-in not checked."),
    ],
)
def test_doctor_gives_the_version_and_the_sign_in(fde, program, status, line):
    seen = install(fde, program, [], status=status)
    assert line in fde("doctor", "--json", code=None).out
    assert not (seen / "prompt").exists()


def test_codex_needs_no_login_with_a_provider_of_the_user_s_own(fde, work):
    install(fde, "codex", [], status="echo Not logged in >&2; false")
    (fde.home / ".codex").mkdir()
    (fde.home / ".codex/config.toml").write_text('model_provider = "ollama"')
    assert coding_agent("codex", "", settings()).check().endswith("sign-in not checked.")


def allowed(fde, program, seen):
    """The commands in the rules that the tool was given."""
    if program == "claude":
        arguments = (seen / "arguments").read_text().splitlines()
        rules = json.loads(arguments[arguments.index("--settings") + 1])["permissions"]["allow"]
        return [rule[5:-3] for rule in rules if rule.startswith("Bash(")]
    if program == "gemini":
        rules = tomllib.loads((fde.root / "task/gemini-policy.toml").read_text())["rule"]
        assert rules[0] == {"toolName": "*", "decision": "deny", "priority": 0}
        return [words for rule in rules for words in rule.get("commandPrefix", [])]
    config = json.loads((seen / "environment").read_text().partition("OPENCODE_CONFIG_CONTENT=")[2].splitlines()[0])
    first, *rules = config["agent"]["fde-engine"]["permission"]["bash"].items()
    assert first == ("*", "deny")
    return [pattern[:-2] for pattern, _ in rules]


@pytest.mark.parametrize("tool", ["claude", "gemini", "opencode1"])
def test_only_code_gets_a_shell_and_only_for_the_plan_s_and_the_user_s_commands(fde, work, tool):
    program, seen = play(fde, tool, "success")
    given = {"commands": ("uv sync && pytest -q", "cat x | sh"), "allow": "make, npm test,"}
    for kind in ("document", "review"):
        work(program, kind, **given)
        assert allowed(fde, program, seen) == [] and "You have no shell" in (seen / "prompt").read_text()
    work(program, "milestone", **given)
    expected = ["uv sync", "pytest -q", "sh ../command-2.sh", "make", "npm test", "git status"]
    assert allowed(fde, program, seen)[:6] == expected
    assert allowed(fde, program, seen)[-3:] == ["uv lock", "uv add", "uv remove"]
    assert "`pytest -q`, `sh ../command-2.sh` (use it to run `cat x | sh`)" in (seen / "prompt").read_text()
    assert (fde.root / "task/command-2.sh").read_text() == "cat x | sh\n"
    assert not list((fde.root / "task/code").iterdir()) and not list(fde.home.iterdir())


@every_tool
def test_the_model_and_the_budget_are_passed_and_no_bypass_is(fde, work, tool):
    program, seen = play(fde, tool, "success")
    work(program, "milestone", model="big", budget=1.5)
    arguments = (seen / "arguments").read_text()
    assert "--model=big\n" in arguments
    assert ("--max-budget-usd=1.5000" in arguments) == (tool == "claude")
    assert ("--standalone" in arguments) == (tool == "opencode2")
    assert not [word for word in ("bypass", "danger", "yolo", "auto", "approve-for-me") if word in arguments]


@every_tool
def test_a_code_task_may_write_its_question(fde, work, tool):
    program, seen = play(fde, tool, "success")
    work(program, "milestone")
    folder = fde.root / "task/ask"
    permission = {
        "claude": f"Edit(/{folder}/question.md)",
        "codex": f"--add-dir={folder}\n",
        "gemini": f"--include-directories={folder}\n",
        "opencode": f'"{folder}/*": "allow"',
    }
    assert permission[program] in (seen / "arguments").read_text() + (seen / "environment").read_text()


def test_a_long_call_is_shown_on_one_line_with_no_part_of_a_secret(fde, work):
    fde.env["SHOP_TOKEN"] = secret = "tOpSeCrEt" * 5
    command = f"echo \x1b[2J\n{'x' * 90} {secret} {'y' * 50}"
    call = {"type": "tool_use", "tool_name": "shell", "tool_id": "1", "parameters": {"command": command}}
    install(fde, "gemini", [call])
    said = []
    work("gemini", say=said.append)
    assert len(said[0]) == 120 and said[0].isprintable() and "tOp" not in said[0]
