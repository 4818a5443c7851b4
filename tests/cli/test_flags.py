"""A flag does what it says. Where it can do nothing, the command says so."""

import pytest
import typer

from fde_engine.cli.app import NAMES, build
from tests.acme import reach


def test_run_gives_an_existing_engagement_its_title_and_platform_once(fde):
    fde("init", "acme", "--platform", "none")
    for _ in range(2):
        fde("run", "acme", "--worker", "none", "--title", "Acme Orders", "--platform", "fulcra")
    fde("run", "acme", "--worker", "none")
    status = fde.json("status", "acme")
    assert (status["title"], status["platform"]) == ("Acme Orders", "fulcra")
    assert "\ntitle: Acme Orders\n" in fde.read("fde/acme/engagement.md")
    assert [card["title"] for card in fde.json("list")] == ["Acme Orders"]
    changes = [entry["text"] for entry in fde.json("log", "acme") if entry["text"].startswith("changed")]
    assert changes == ["changed the platform to: fulcra", "changed the title to: Acme Orders"]


def test_a_platform_that_is_refused_changes_no_title(fde):
    fde("init", "acme", "--platform", "none")
    flags = ("--worker", "none", "--title", "Other", "--platform")
    assert "Did you mean fulcra?" in fde.error("run", "acme", *flags, "fulcr", code=2)["hint"]
    assert fde.error("run", "acme", *flags, "fulcra", FDE_TASK="task.json")["code"] == "worker-forbidden"
    assert fde.json("status", "acme")["title"] == "acme"


def test_a_flag_that_can_do_nothing_is_named(fde):
    reach(fde, "interview")
    not_kept = "The question as you put it is not kept"
    for arguments, said in [
        (("answer", "acme", "T1", "Later", "--park", "--asked", "Why?"), not_kept),
        (("answer", "acme", "A1", "--kills", "A1", "--asked", "Why?"), not_kept),
        (("answer", "acme", "--blank", "--asked", "Why?"), "--asked is ignored"),
        (("phase", "acme", "intake", "--waive", "No time"), "--waive is ignored"),
        (("stash", "push", fde.write("tool.sh", "true\n"), "--dir", "tools"), "--dir is ignored"),
        (("stash", "list", "tool.sh"), "FILE is ignored"),
        (("install", "--uninstall", "--hooks"), "--hooks is ignored"),
        (("context", "--park", "--refresh"), "--refresh is ignored"),
    ]:
        assert said in fde(*arguments).err, arguments


@pytest.mark.parametrize("flags", [("--kills", "A1"), ("--park",)])
def test_a_worker_s_question_takes_no_verdict_and_cannot_be_parked(fde, flags):
    assert "Q1 is a worker's question" in fde.error("answer", "acme", "q1", "Yes.", *flags, code=2)["message"]


def test_only_the_commands_that_read_lack_the_flag_for_secrets():
    commands = typer.main.get_command(build()).commands
    lacking = {name for name in NAMES if all("--unsafe-allow-secrets" not in p.opts for p in commands[name].params)}
    assert lacking == {"status", "next", "resume", "list", "log", "cost", "trace", "report", "serve"}


@pytest.mark.parametrize("command", [(), ("answer",)])
def test_help_shows_no_value_after_a_flag(fde, command):
    shown = fde(*command, "--help").out
    assert "bool" not in shown.lower()
    assert "--store STORE" in shown and "\n    fde-engine " in shown
