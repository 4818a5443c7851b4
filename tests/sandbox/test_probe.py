"""Where the sandbox cannot work, the engine refuses and says why."""

import os
import sys

import pytest

from fde_engine.errors import FdeError
from fde_engine.machine.open_shell import Confinement, open_shell
from fde_engine.machine.sandbox import probe
from tests.sandbox.support import plant

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux.")


@pytest.fixture(autouse=True)
def probe_again():
    probe._obstacle.cache_clear()
    yield
    probe._obstacle.cache_clear()


def refusal():
    with pytest.raises(FdeError) as raised, open_shell(Confinement((), (), ()), network=True):
        pass
    assert raised.value.code == "no-sandbox"
    return f"{raised.value.message} {raised.value.remedy.advice}"


def test_another_system_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "needs Linux" in refusal()


@linux_only
def test_a_missing_bubblewrap_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "defpath", str(tmp_path))
    assert "apt install bubblewrap" in refusal()


@linux_only
@pytest.mark.parametrize(("switch", "advice"), [("0", "user.max_user_namespaces"), ("1", "apparmor_parser")])
def test_a_refusal_is_quoted_and_the_probe_runs_once(monkeypatch, tmp_path, switch, advice):
    plant(tmp_path / "bwrap", f"#!/bin/sh\necho >> {tmp_path}/calls; echo 'bwrap: Not permitted' >&2; exit 1", 0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(probe, "APPARMOR_SWITCH", plant(tmp_path / "switch", switch))
    assert "bwrap: Not permitted" in refusal()
    assert advice in refusal()
    assert (tmp_path / "calls").read_text() == "\n"
