"""The stored formats that the archives do not hold, spelt out as they were first written."""

import json
import subprocess

import pytest

from fde_engine.errors import FdeError
from fde_engine.machine.live_folder import LiveFolder
from fde_engine.session import overview_links
from fde_engine.store.folder import FolderStore
from fde_engine.store.git.store import GitStore
from fde_engine.store.s3 import lease
from fde_engine.store.s3.store import S3Store

LEASE = "fde/.locks/v1/07fad54f7446269afc481e306a48f046.json"
LINK = {"kind": "invited", "name": "Ada", "token_hash": "0" * 64, "expires": "2030-01-01T00:00:00Z", "host": "a.test"}
LIVE_STATE = {
    "attempt": "a1",
    "task": "M1",
    "began": 1.5,
    "stage": "worker",
    "item": "",
    "base": "0" * 40,
    "worktree": "code",
    "before": "1" * 40,
    "document": "",
}


def git_store_in_format(number, git_host, cache):
    commit = f"""\
commit refs/fde/store
committer a <a@localhost> 0 +0000
data 0
M 100644 inline .fde-store
data 2
{number}
M 100644 inline fde/playbook.md
data 8
Lessons.
"""
    subprocess.run(["git", f"--git-dir={git_host.repo}", "fast-import", "--quiet"], input=commit.encode(), check=True)
    return GitStore(git_host.url, cache)


def test_a_git_store_in_format_1_opens(git_host, tmp_path):
    assert git_store_in_format(1, git_host, tmp_path / "cache").read("fde/playbook.md") == b"Lessons."


def test_a_git_store_in_a_later_format_says_to_upgrade(git_host, tmp_path):
    with pytest.raises(FdeError, match="newer fde-engine"):
        git_store_in_format(2, git_host, tmp_path / "cache").read("fde/playbook.md")


def test_a_lease_in_format_1_keeps_others_out_until_it_is_released(s3, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "PATIENCE_SECONDS", 0)
    store = S3Store(s3.url, tmp_path)
    s3.client().put(LEASE, b'{"holder": "another", "nonce": "1"}')
    with pytest.raises(FdeError, match="holds the lock"), store.lock("acme"):
        pass
    s3.client().put(LEASE, b'{"holder": "", "nonce": "2"}')
    with store.lock("acme"):
        assert json.loads(s3.files()[LEASE])["holder"]


@pytest.mark.parametrize(("number", "names"), [(1, ["Ada"]), (2, [])])
def test_links_to_the_overview_count_only_in_a_known_format(tmp_path, number, names):
    store = FolderStore(tmp_path)
    store.write("fde/overview-links/ec011555d6e0.json", json.dumps({"format": number, "links": [LINK]}).encode())
    assert [link.name for link in overview_links.read(store, overview_links.key_of("Ada"))] == names


def test_a_live_folder_is_read_only_in_a_known_format(tmp_path):
    file = tmp_path / "state.json"
    file.write_text(json.dumps({"format": 1, **LIVE_STATE, "usage": {"cost": 0.25}}))
    state = LiveFolder(tmp_path).state()
    assert {key: getattr(state, key) for key in LIVE_STATE} == LIVE_STATE
    assert state.usage.cost == 0.25
    file.write_text(json.dumps({"format": 2, **LIVE_STATE, "usage": {}}))
    assert LiveFolder(tmp_path).state() is None
