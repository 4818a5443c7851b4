import os
import subprocess
import sys
from pathlib import Path

import pytest
from fulcra_api.credentials import FulcraCredentials
from fulcra_api.oidc import FulcraOIDCProvider, FulcraReauthRequired

from fde_engine.fulcra.login import credentials_path
from fde_engine.store.fulcra import FulcraStore
from tests.standin import StandIn
from tests.standin.traffic import Entry, Traffic


@pytest.fixture
def standin(tmp_path, monkeypatch):
    with StandIn() as standin:
        for name, value in standin.sign_in(tmp_path / "home").items():
            monkeypatch.setenv(name, value)
        yield standin


def fulcra(*arguments) -> bytes:
    command = [Path(sys.executable).with_name("fulcra"), "file", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=60).stdout


@pytest.mark.slow
def test_the_official_command_and_the_store_share_files_and_a_login(standin, tmp_path):
    store = FulcraStore(tmp_path / "cache")
    (tmp_path / "theirs.md").write_bytes(b"# Theirs\n")
    standin.auth.reject_access_tokens()

    fulcra("upload", tmp_path / "theirs.md", "/fde/theirs.md")
    assert store.read("fde/theirs.md") == b"# Theirs\n"
    assert standin.auth.refreshes == 1

    standin.auth.reject_access_tokens()
    store.write("fde/ours é.md", b"\x00ours\xff")
    store.write("fde/below/more.md", b"more")
    assert fulcra("download", "/fde/ours é.md", "-") == b"\x00ours\xff"
    listed = fulcra("list", "/fde").decode()
    assert all(name in listed for name in ("below/", "theirs.md", "ours é.md"))

    fulcra("delete", "/fde/ours é.md")
    assert store.read("fde/ours é.md") is None
    assert standin.paths("fde/") == ["fde/below/more.md", "fde/theirs.md"]
    assert standin.auth.refreshes == 2
    store.client.close()


def test_spending_a_refresh_token_twice_revokes_the_session(standin):
    provider = FulcraOIDCProvider(os.environ["FULCRA_OIDC_DOMAIN"], "client", "scope", standin.api.url)
    first = FulcraCredentials.from_json(credentials_path().read_text())
    second = provider.refresh_credentials(first)
    for credentials in (first, second):
        with pytest.raises(FulcraReauthRequired):
            provider.refresh_credentials(credentials)


def test_the_hook_sees_each_write_once_it_is_readable(standin, tmp_path):
    seen = []
    standin.files.after_write = lambda path: seen.append((path, standin.get(path)))
    store = FulcraStore(tmp_path / "cache")
    store.write("a/b.md", b"text")
    store.client.close()
    assert seen == [("a/b.md", b"text")]


def test_requests_that_overlap_are_one_round_trip():
    traffic = Traffic()
    spans = [(0, 2), (1, 3), (1, 2), (3, 5), (4, 6), (6, 7)]
    traffic.log += [Entry("api", "GET", "/", {}, True, start, end) for start, end in spans]
    assert (traffic.round_trips(), traffic.round_trips(0, 3), traffic.round_trips(3)) == (3, 1, 2)
