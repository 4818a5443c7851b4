import os
import re
import sys
import time
from pathlib import Path

import pytest

import fde_engine.store
from fde_engine.hooks import fast_exit
from fde_engine.hooks.fast_exit import SETTINGS_VARIABLES, STORE_VARIABLES
from fde_engine.settings import FOLDERS
from fde_engine.store.open_store import open_store
from tests.standin import StandIn
from tests.store.s3_server import Place

STORE_SETTINGS = {
    "FolderStore": "",
    "GitStore": "git+/repo.git",
    "FulcraStore": "fulcra",
    "S3Store": "s3://example/firm",
}


class WatchedEnvironment(dict):
    def __init__(self, values):
        super().__init__(values)
        self.asked = set()

    def get(self, name, default=None):
        self.asked.add(name)
        return super().get(name, default)

    def __getitem__(self, name):
        self.asked.add(name)
        return super().__getitem__(name)


def test_every_class_of_store_names_the_variables_that_choose_it():
    sources = "\n".join(path.read_text() for path in Path(fde_engine.store.__file__).parent.rglob("*.py"))
    assert set(re.findall(r"^class (\w+Store)\b", sources, re.M)) == STORE_VARIABLES.keys()


@pytest.mark.parametrize("kind", STORE_VARIABLES)
def test_opening_a_store_reads_no_other_variable(kind, monkeypatch):
    with StandIn() as account:
        signed_in = account.sign_in(Path.home()) if kind == "FulcraStore" else {}
        if kind == "S3Store":
            signed_in = Place.fresh("http://127.0.0.1").env  # Opening a store makes no request.
        environment = WatchedEnvironment({**os.environ, **signed_in})
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment)
            open_store(STORE_SETTINGS[kind])
            environment.asked.clear()  # Libraries read variables of their own while they are imported.
            assert FOLDERS.user_config_path
            assert type(open_store(STORE_SETTINGS[kind])).__name__ == kind
    assert set(STORE_VARIABLES[kind]) <= environment.asked <= {*SETTINGS_VARIABLES, *STORE_VARIABLES[kind]}


@pytest.mark.parametrize("variable", sorted(set(SETTINGS_VARIABLES).union(*STORE_VARIABLES.values())))
def test_a_note_does_not_hold_once_such_a_variable_changes(variable, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["fde-engine", "context"])
    fast_exit.leave_note([fast_exit.stamp(tmp_path / "absent")], time.time() - 1)
    assert fast_exit.has_nothing_to_say()
    monkeypatch.setenv(variable, str(tmp_path / "another"))
    assert not fast_exit.has_nothing_to_say()
