import json
import subprocess
import sys
from datetime import timedelta

import pytest

from fde_engine.coord import events, wire
from fde_engine.coord.team import Team
from fde_engine.errors import FdeError, UsageError
from tests.standin import LOST

CONFIG = "_coord/bus-v3/records.json"
CHANNEL = "MomentAnnotation/00000000-0000-4000-8000-000000000001"


def slugs(team):
    return [note.slug for note in events.receive(team).notes]


def finish(team):
    inbox = events.receive(team)
    inbox.advance(inbox.notes)


@pytest.mark.parametrize("name", ["", "..", "a/b", ".hidden", "a\nb", "all"])
def test_a_name_cannot_leave_its_folder(name):
    for names in ((name, "lead"), ("demo", name)):
        with pytest.raises(UsageError):
            Team(None, *names)


@pytest.mark.parametrize(
    "config",
    [[], {"data_type": "x/../y"}, *({"data_type": CHANNEL, "protocol_version": version} for version in (1, 2))],
)
def test_a_bad_configuration_is_left_alone(lead, config):
    lead.store.write(lead.path(CONFIG), data := json.dumps(config).encode())
    with pytest.raises(FdeError) as caught:
        lead.set_up()
    assert (caught.value.code, lead.store.read(lead.path(CONFIG))) == ("bad-bus", data)


def test_setting_up_again_after_a_lost_reply_or_a_crash_reuses_the_channel(remote, standin):
    standin.put("team/demo/_coord/summaries.json", b"theirs")
    standin.faults.add(LOST, method="POST", path="annotation")
    Team(remote, "demo", "lead").set_up()
    standin.remove(f"team/demo/{CONFIG}")
    Team(remote, "demo", "lead").set_up()
    assert (len(standin.records.definitions), standin.get("team/demo/_coord/summaries.json")) == (1, b"theirs")


def test_a_note_returns_until_it_is_done_however_old(lead, builder, monkeypatch):
    finish(builder)
    for to, slug in [("builder", "one"), ("other", "two"), ("all", "three")]:
        events.send(lead, "directive", to, slug)
    for junk in ({"v": 2}, {"slug": "../x"}, {"kind": []}, {"fyi": True}):
        lead.record(lead.channel(), {"v": 1, "kind": "directive", "to": "all", "slug": "junk", **junk})
    inbox = events.receive(builder)
    assert [(note.slug, note.sender) for note in inbox.notes] == [("one", "lead"), ("three", "lead")]
    inbox.advance(inbox.notes[1:])
    later = wire.now() + timedelta(days=30)
    monkeypatch.setattr(wire, "now", lambda: later)
    events.receive(builder).advance([])
    assert slugs(builder) == ["one"]
    finish(builder)
    assert slugs(builder) == []


def test_late_and_repeated_records_arrive_once_and_idling_is_cheap(remote, standin):
    team = Team(remote, "demo", "lead")
    standin.records.lag, standin.records.repeat = 600, True
    events.send(team, "claim", "lead", "late")
    assert slugs(team) == []
    finish(team)
    standin.records.lag = 0
    assert slugs(team) == ["late"]
    finish(team)
    before = len(standin.log)
    finish(Team(remote, "demo", "lead"))
    assert [entry.method for entry in standin.log[before:]] == ["GET"] * 3


def test_a_folder_needs_no_http_client(tmp_path):
    code = """
import pathlib, sys
from fde_engine.coord import checkpoints, events, presence, reviews, stash, team
from fde_engine.store.folder import FolderStore
events.send(team.Team(FolderStore(pathlib.Path(sys.argv[1])), "t", "a"), "claim", "a", "s")
assert "httpx" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
