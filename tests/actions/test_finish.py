"""What makes the command line pleasant: tables, the phase bar, completion and suggestions."""

import re

import pexpect
import pytest

from tests import acme
from tests.acme import put, reach
from tests.machine import COMMAND


def at_a_terminal(fde, *arguments, width=100, **env):
    environment = fde.env | {"TERM": "xterm-256color"} | env
    child = pexpect.spawn(COMMAND, list(arguments), cwd=fde.folder, env=environment, dimensions=(40, width))
    return child.read().decode()


def plain(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


@pytest.mark.slow
def test_status_has_a_phase_bar_whose_colour_can_be_turned_off(fde):
    reach(fde, "architecture")
    colour = r"\x1b\[(\d;)?3\d"
    shown, colourless = (
        at_a_terminal(fde, "status", "acme"),
        at_a_terminal(fde, "status", "acme", width=50, NO_COLOR="1"),
    )
    assert "✓ intake  ✓ interview  ● architecture  ○ plan" in plain(shown) and re.search(colour, shown)
    assert "✓ ✓ ● architecture ○ ○ ○ ○" in plain(colourless) and not re.search(colour, colourless)
    assert fde("status", "acme").out.startswith("acme — Acme Orders\nphase: architecture (updated ")


@pytest.mark.slow
def test_list_says_who_is_waited_on_filters_by_phase_and_stays_plain_in_a_pipe(fde, other, store):
    fde("init", "beta", "--title", "[red]Beta[/red]")
    reach(fde, "plan")
    put(fde, "plan", acme.PLAN)
    fde("sync", "acme", "push")
    rows = [re.split(r" {2,}", line.strip()) for line in plain(at_a_terminal(fde, "list")).splitlines()[2:]]
    assert all(re.fullmatch(r"\d+ min", row.pop()) for row in rows)
    assert rows == [
        ["acme", "Acme Orders", "plan", "engineer", "approve the plan"],
        ["beta", "[red]Beta[/red]", "intake", "engineer", "write the brief"],
    ]
    assert fde("list", "--phase", "Plan").out == "acme\tplan\tAcme Orders\n"
    assert len(fde.json("list", "--phase", "plan,intake")) == 2 and fde("list", "--phase", "build").out == ""

    reach(fde, "prototype")
    other("status", "acme")  # The plan is not trusted there, which is no fact about the engagement.
    assert fde.json("list")[0]["waiting_for"] == "build the prototype"
    fde("delegate", "acme", "--to", "builder")
    assert fde.json("list")[0]["waiting_on"] == "builder"


def test_the_shell_completes_commands_slugs_and_phases(fde, tmp_path):
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": line.count(" ")}
        return fde(_FDE_ENGINE_COMPLETE="complete_bash", **words).out.split()

    fde("init", "acme")
    fde("init", "apex")
    fde("init", "away", "--store", tmp_path / "elsewhere")
    assert complete("fde-engine prov") == ["provision"]
    assert complete("fde-engine status a") == ["acme", "apex"]
    assert complete(f"fde-engine --store {tmp_path}/elsewhere report ") == ["away"]
    assert complete("fde-engine phase acme p") == ["plan", "prototype"]


def test_a_near_miss_gets_a_suggestion(fde):
    fde("init", "acme")
    for arguments, meant in [
        (("stauts", "acme"), "status"),
        (("status", "acne"), "acme"),
        (("phase", "acme", "intervew"), "interview"),
        (("list", "--phase", "biuld"), "build"),
        (("run", "acme", "--worker", "cluade"), "claude"),
    ]:
        assert re.search(f"Did you mean '?{meant}", fde(*arguments, code=None).err), arguments


def test_help_is_grouped_and_has_examples(fde):
    assert all(words in fde("--help").out for words in ("Pass the gates", "fde-engine run acme --from deck.pdf"))
    assert "fde-engine list --phase build" in fde("list", "--help").out
