"""The first release itself, beside this one on one store. RELEASED_FDE names its command."""

import json
import os
import subprocess

import pytest

from tests import acme

pytestmark = pytest.mark.skipif(
    "RELEASED_FDE" not in os.environ, reason="RELEASED_FDE does not name the first release."
)

COMMANDS = [
    ("status", "acme"),
    ("next", "acme"),
    ("resume", "acme"),
    ("log", "acme"),
    ("decide", "acme", "x"),
    ("run", "acme"),
    ("sync", "acme", "pull"),
    ("doctor", "acme", "--accept-loss"),
]


def released(fde, *arguments):
    command = [os.environ["RELEASED_FDE"], *arguments]
    return subprocess.run(
        command, cwd=fde.folder, env=fde.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def started_on_no_platform(fde):
    fde("init", "acme", "--platform", "none")


def waived(fde):
    released(fde, "init", "acme")
    fde("phase", "acme", "interview", "--waive", "The brief can wait.")


def retitled(fde):
    released(fde, "init", "acme")
    fde("run", "acme", "--title", "Acme Orders")


def steered(fde):
    released(fde, "init", "acme")
    fde("steer", "acme", "brief", "--cancel")


def cut_short(fde):
    released(fde, "init", "acme")
    fde("run", "acme", "--worker", acme.worker(fde, brief='echo Half >> "$OUTPUT"; exit 75'))


@pytest.mark.parametrize("write", [steered, cut_short, started_on_no_platform, waived, retitled])
def test_given_a_newer_journal_it_says_to_upgrade_and_changes_nothing(fde, store, write):
    write(fde)
    events = set(store.glob("fde/journals/acme/events/*"))
    for command in COMMANDS:
        said = released(fde, *command).stdout
        assert "Upgrade" in said and "corrupt" not in said and "Traceback" not in said, (command, said)
    assert set(store.glob("fde/journals/acme/events/*")) == events


def test_it_still_reads_what_needs_no_newer_format(fde):
    fde("init", "acme", "--platform", "fulcra")
    acme.reach(fde, "prototype")
    status = json.loads(released(fde, "status", "acme", "--json").stdout)
    assert (status["phase"], status["incomplete"]) == ("prototype", False)
    assert [approval["status"] for approval in status["approvals"]] == ["current", "current", "missing"]
