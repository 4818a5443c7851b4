"""The files of coord's ATC, as people and other engines write them."""

import re
from datetime import timedelta

import pytest

from fde_engine.coord import ledger, wire
from fde_engine.coord.accounts import Account, Window, read_accounts
from fde_engine.errors import FdeError
from fde_engine.store.folder import FolderStore

ACCOUNTS = '{"accounts": [\n{"id": "équipe", "plan": "max", "harnesses": null, "windows": [{"hours": 5, "cap": 9}]}]}'
DECLARED = [Account(id="équipe", windows=[Window(hours=5, cap=9)])]


def read(tmp_path, data):
    store = FolderStore(tmp_path)
    store.write("team/demo/atc/accounts.json", data)
    return read_accounts(store, "demo")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accounts_are_read_as_editors_save_them(tmp_path, encoding):
    assert read(tmp_path, ACCOUNTS.replace("\n", "\r\n").encode(encoding)) == DECLARED


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "it is empty"),
        ("[]", "at the top, it should be an object"),
        ('{"accounts": [{"windows": []}]}', "at accounts[0].id, field required"),
        ('{"accounts": [{"id": "a"}, {"id": "a"}]}', "2 accounts have the id 'a'"),
        (ACCOUNTS.replace("9", '"9"'), "at accounts[0].windows[0].cap, input should be a valid number"),
        (ACCOUNTS.replace("9", "NaN"), "at accounts[0].windows[0].cap, input should be a finite number"),
        (ACCOUNTS.replace("5", "1e30"), "at accounts[0].windows[0].hours, input should be less than"),
        (ACCOUNTS[:-3], "it is not JSON"),
    ],
)
def test_a_damaged_accounts_file_is_refused_with_the_place_of_the_damage(tmp_path, text, problem):
    with pytest.raises(FdeError, match=re.escape(problem)):
        read(tmp_path, text.encode())


def test_entries_that_cannot_be_read_are_passed_over_and_old_ones_are_not_opened(lead):
    now = wire.now()

    def write(name, **changed):
        fields = {"account": "équipe", "ts": wire.iso(now), "units": 2} | changed
        lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
        lead.store.write(lead.path(f"atc/usage/{name}"), f"---\n{lines}---\n".encode())

    write("harvest-pr-7.md")
    write(f"{wire.stamp(now)}-bo.md")
    write(f"{wire.stamp(now - timedelta(hours=6))}-bo.md")  # It would count if it were opened.
    write("words.md", units="many", throttled="true")
    write("negative.md", units=-5)
    write("undated.md", ts="today")
    write("notes.txt")
    lead.store.write(lead.path("atc/usage/empty.md"), b"\xff")
    assert ledger.headroom(lead.store, "demo", DECLARED) == [("équipe", 5, 9, 4, 5, 55.6, False)]
