import json
import os
import shutil
import subprocess
import time

import pytest

from tests import acme
from tests.workers.coding_agents.test_real_tools import model, tool  # noqa: F401 - fixtures

DOCUMENT = "agents/repos/work.md"


def hook(fde, event, agent=".claude/settings.json", **env):
    """Run an installed hook's command line as its agent would."""
    command = json.loads((fde.home / agent).read_text())["hooks"][event][0]["hooks"][0]["command"]
    options = {"cwd": fde.folder, "env": fde.env | env, "input": json.dumps({"hook_event_name": event})}
    done = subprocess.run(command, shell=True, capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def say(fde, *flags, **options):
    """With time enough for a busy machine."""
    return fde("context", "--timeout", "60", *flags, **options).all


def age(fde, hours):
    for file in fde.home.glob(".cache/fde-engine/context/*/*/*"):
        os.utime(file, (file.stat().st_mtime - hours * 3600,) * 2)


def put(store, name, text):
    (store / "agents/repos").mkdir(parents=True, exist_ok=True)
    (store / f"agents/repos/{name}.md").write_text(text)


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def events(store):
    return len(list(store.glob("fde/journals/acme/events/*.json")))


def test_a_mirror_here_or_above_gives_the_brief_even_where_there_was_nothing_to_say(fde):
    below = fde.write("src/deep/file", "").parent
    assert say(fde, cwd=below) == ""
    fde("init", "acme")
    assert say(fde, cwd=below) == fde("resume", "acme").out
    assert say(fde, cwd=fde.home) == say(fde, FDE_TASK="task.json") == ""


@pytest.mark.slow
def test_a_remembered_repo_gives_the_brief_in_its_worktrees_too(fde):
    code, linked = fde.root / "code", fde.root / "linked"
    fde("init", "acme")
    fde.git("init", "--quiet", code)
    fde.git("commit", "--quiet", "--allow-empty", "-m", "Start", cwd=code)
    fde.git("worktree", "add", "--quiet", linked, cwd=code)
    assert say(fde, cwd=code) == ""
    fde("park", "acme", "--repo", code, "--next", "Ring the shop")
    assert "Ring the shop" in say(fde, cwd=code) == say(fde, cwd=linked)
    assert say(fde, cwd=code, FDE_STORE=fde.root / "empty") == ""


def test_a_namesake_in_another_store_is_neither_shown_nor_parked(fde, other):
    acme.reach(fde, "interview")
    elsewhere = {"FDE_STORE": other.root / "store"}
    other("init", "acme", **elsewhere)
    before = events(other.root / "store")
    assert say(fde, **elsewhere) == say(fde, "--park", **elsewhere) == ""
    assert events(other.root / "store") == before


@pytest.mark.slow
def test_the_repo_s_document_goes_by_its_origin_else_its_folder_and_by_the_store(fde, store):
    fde.commit(readme="")
    put(store, "shop", "By origin")
    assert say(fde) == ""
    fde.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    assert "By origin" in say(fde)
    assert say(fde, FDE_STORE=fde.root / "second") == ""
    put(fde.root / "second", "work", "By folder")
    assert "By folder" in say(fde, "--refresh", FDE_STORE=fde.root / "second")
    assert "By folder" in say(fde, FDE_STORE=fde.root / "second")
    shutil.rmtree(store)
    assert "By origin" in say(fde, "--refresh")


@pytest.mark.slow
def test_a_miss_is_cached_for_six_hours_and_a_document_for_twelve(fde, store):
    fde.commit(readme="")
    assert say(fde) == ""
    put(store, "work", "First")
    age(fde, 5.9)
    assert say(fde) == say(fde, "--agent", "another-call") == ""
    age(fde, 0.2)
    assert "First" in say(fde, "--agent", "another-call")
    put(store, "work", "Second")
    age(fde, 11.9)
    assert "First" in say(fde)
    age(fde, 0.2)
    assert "Second" in say(fde)


@pytest.mark.slow
def test_a_failed_fetch_serves_the_stale_copy_and_is_no_miss(fde, account):
    fde.commit(readme="")
    account.put(DOCUMENT, b"First")
    account.faults.always(403)
    assert say(fde) == ""
    account.faults.clear()
    assert "First" in say(fde)
    account.put(DOCUMENT, b"Second")
    age(fde, 13)
    account.faults.always(403)
    told = json.loads(say(fde, "--json"))
    assert "First" in told["texts"][DOCUMENT] and told["problems"]
    account.faults.clear()
    assert "Second" in say(fde)


@pytest.mark.slow
def test_a_hanging_store_is_not_waited_for_and_what_is_cached_is_shown(fde, account):
    fde.commit(readme="")
    fde("init", "acme", "--title", "Acme Orders")
    account.put(DOCUMENT, b"First")
    say(fde)
    account.put(DOCUMENT, b"Second")
    age(fde, 13)
    account.latency = 2
    told = fde.json("context", "--timeout", "1")
    account.latency = 0
    assert "Not finished after 1 s" in told["problems"][0]
    assert "Acme Orders" in told["texts"]["acme"] and "First" in told["texts"][DOCUMENT]
    copy = next(fde.home.glob(".cache/fde-engine/context/*/repos/[!.]*"))
    assert eventually(lambda: copy.read_text() == "Second")


def test_no_login_and_a_bad_config_still_exit_0(fde):
    fde.commit(readme="")
    assert say(fde, FDE_STORE="fulcra") == say(fde) == ""
    config = fde.home / ".config/fde-engine/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("store = ")
    for done in (fde("context", "--timeout", "60"), fde("--agent", "bo", "context")):
        assert done.out == "" and "not valid TOML" in done.err


def test_with_its_miss_cached_it_imports_nothing_heavy(fde):
    fde.commit(readme="")
    for _ in range(2):
        with fde.spawn("context", "--hook", "--timeout", "60", PYTHONPROFILEIMPORTTIME="1") as process:
            imported = {line.split("|")[-1].strip() for line in process.stdout}
    assert "fde_engine.hooks.fast_exit" in imported
    assert not imported & {"typer", "pydantic_core", "platformdirs"}


@pytest.mark.slow
def test_the_installed_hooks_brief_and_park_but_not_inside_a_worker(fde, store):
    fde("init", "acme")
    fde.commit(readme="")
    put(store, "work", "Long. " * 3000)
    fde("install", "--user", "--hooks")
    reply = json.loads(hook(fde, "SessionStart", ".codex/hooks.json"))["hookSpecificOutput"]
    assert (reply["hookEventName"], len(reply["additionalContext"])) == ("SessionStart", 10_000)
    assert reply["additionalContext"].startswith("# FDE engagement") and "Cut for length" in reply["additionalContext"]
    acme.put(fde, "brief", acme.BRIEF)
    before = events(store)
    assert hook(fde, "SessionStart", FDE_TASK="task.json") == hook(fde, "PreCompact", FDE_TASK="task.json") == ""
    assert events(store) == before
    assert hook(fde, "SessionEnd", ".gemini/settings.json") == ""
    assert eventually((store / "fde/engagements/acme/intake/brief.md").exists)


@pytest.mark.slow
def test_parking_saves_what_is_new_once_and_keeps_earlier_notes(fde, other, store):
    fde("init", "acme")
    fde.commit(code="one")
    assert say(fde, "--park") == "acme: nothing new to save\n"  # Nobody said that this repo is the engagement's.
    fde("park", "acme", "--repo", ".", "--next", "Ring the shop")
    fde.commit(code="two")
    fde.write("draft", "")
    assert say(fde, "--park") == "acme: parked\n"
    brief = other("resume", "acme", "--checkout", ".").out
    assert "Next: Ring the shop" in brief and "not saved: draft" in brief and other.read("code") == "two"
    before = events(store)
    assert say(fde, "--park") == say(other, "--park") == "acme: nothing new to save\n"
    assert events(store) == before
    other.commit(code="three")
    say(other, "--park")
    say(fde, "--park")
    assert fde.read("code") == "two"


def test_the_next_session_is_told_that_parking_failed(fde):
    fde("init", "acme")
    fde.write("fde/acme/key.md", "ghp_" + "a1B2c3" * 6)
    assert say(fde, "--park", "--hook") == ""
    assert eventually(lambda: "Parking failed" in say(fde))


@pytest.mark.slow
def test_the_next_session_is_told_that_parking_died(fde):
    fde("init", "acme")
    fde.commit(code="one")
    fde("park", "acme", "--repo", ".")
    git = fde.root / "bin/git"
    git.unlink()
    git.write_text(f'#!/bin/sh\ncase "$*" in *status*) kill -9 $PPID;; esac\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    told = fde.json("context", "--park", "--timeout", "60")
    assert told["problems"] == ["The background process ended before its work was done (signal 9)."]
    git.write_text(f'#!/bin/sh\nexec {shutil.which("git")} "$@"\n')
    assert "has not finished" in say(fde)
    assert "has not finished" not in say(fde)


def test_the_working_folder_s_modules_are_not_imported(fde):
    fde("init", "acme", "--title", "Acme Orders")
    fde.write("pickle.py", "raise SystemExit(3)")
    assert "Acme Orders" in say(fde)


@pytest.mark.skipif(not shutil.which("node"), reason="The opencode plugin needs node.")
@pytest.mark.slow
def test_the_opencode_plugin_briefs_and_parks_through_both_of_its_interfaces(fde, store):
    fde("init", "acme")
    fde("install", "--for", "opencode")
    acme.put(fde, "brief", acme.BRIEF)
    fde.write("plugin.mjs", fde.read(".opencode/plugins/fde-engine.js"))
    script = """
        const plugin = (await import("./plugin.mjs")).default, system = [], two = {}
        const one = await plugin.server({ directory: "." })
        await plugin.setup({ location: { directory: "." }, session: { hook: (name, call) => (two[name] = call) } })
        await Promise.all([one["experimental.chat.system.transform"]({}, { system }), two.context({ system })])
        await two.compaction({})
        console.log(JSON.stringify(system.map((part) => (part.text ?? part).slice(0, 16))))
    """
    command = [shutil.which("node"), "--input-type=module", "--eval", script]
    assert json.loads(subprocess.check_output(command, cwd=fde.folder, env=fde.env)) == ["# FDE engagement"] * 2
    assert eventually((store / "fde/engagements/acme/intake/brief.md").exists)
    assert json.loads(subprocess.check_output(command, cwd=fde.folder, env=fde.env | {"PATH": "/nowhere"})) == []


def test_a_real_agent_gets_the_skill_and_the_brief_and_parks_on_exit(fde, store, tool, model, request):  # noqa: F811
    flags = {
        "claude": ["-p"],
        "gemini": ["-p"],
        "opencode1": ["run"],
        "opencode2": ["run", "--standalone"],
    }.get(request.node.callspec.id) or pytest.skip("Codex runs no hook until a person trusts it.")
    fde("init", "acme", "--title", "Acme Orders")
    fde("install", "--user", "--hooks")
    acme.put(fde, "brief", acme.BRIEF)
    env = fde.env | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    subprocess.run([tool.program, *flags, "Hello"], cwd=fde.folder, env=env, input="", check=True, timeout=120)
    assert all(text in json.dumps(model.requests) for text in ("fulcra-fde", "Acme Orders"))
    assert eventually((store / "fde/engagements/acme/intake/brief.md").exists)
