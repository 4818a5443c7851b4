"""Machines whose commands run in this process, for the tests that need no other."""

import pytest

from fde_engine.cli import app
from tests import shelf
from tests.machine import Done, Machine, standing_in_for


class InProcess(Machine):
    def __call__(self, *arguments, code=0):
        shelf.share_compiled_templates(self)
        with standing_in_for(self) as printed:
            done = Done(app.execute([str(argument) for argument in arguments]), *printed())
        assert code is None or done.code == code, f"exit {done.code} from {arguments}:\n{done.all}"
        return done


@pytest.fixture
def ada(tmp_path, store):
    return InProcess(tmp_path, store)


@pytest.fixture
def bo(tmp_path, store):
    return InProcess(tmp_path, store, "bo")


@pytest.fixture
def views(store):
    return store / "fde/engagements/acme"
