"""What is particular to a store in a git repo."""

import shutil
import subprocess
from pathlib import Path

import pytest

from fde_engine.errors import FdeError, Unreachable
from fde_engine.store.batching import Overtaken
from fde_engine.store.git import process
from fde_engine.store.git.address import OWN_REF, parse
from fde_engine.store.git.store import GitStore
from tests import acme
from tests.machine import Machine

PASSWORD = "tr0ub4dor"


@pytest.fixture
def new(git_host, tmp_path):
    """A store as the named machine would open it."""
    return lambda machine="ada", url=git_host.url: GitStore(url, tmp_path / "caches" / machine)


@pytest.fixture
def host(git_host, fde, other):
    fde.env |= git_host.env
    other.env |= git_host.env
    return git_host


def in_clone(store):
    command = ["git", f"--git-dir={store.cache}/clone.git", "cat-file", "--batch", "--batch-all-objects"]
    return subprocess.check_output(command)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def failure(call, *arguments):
    with pytest.raises(FdeError) as raised:
        call(*arguments)
    return raised.value


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (f"git+https://ada:{PASSWORD}@127.0.0.1/x.git/", "git+https://127.0.0.1/x.git"),
        (f"git+https://ada:{PASSWORD}#/@?@127.0.0.1/x#notes", "git+https://127.0.0.1/x#notes"),
        (f"git+https://{PASSWORD}@127.0.0.1/x", "git+https://127.0.0.1/x"),
        (f"git+ssh://git:{PASSWORD}@127.0.0.1:22/x", "git+ssh://git@127.0.0.1:22/x"),
        ("git+git@127.0.0.1:team/x.git", "git+git@127.0.0.1:team/x.git"),
        ("git+file:///srv/x.git", "git+/srv/x.git"),
    ],
)
def test_a_store_s_name_holds_no_login_and_names_the_same_store(typed, name):
    assert parse(typed).name == name == parse(name).name


@pytest.mark.parametrize(
    "url", ["", "-x", "ext::true", "ftp://127.0.0.1/x", "/x#", "/x#a..b", f"http://127.0.0.1/x?t={PASSWORD}"]
)
def test_an_address_of_another_form_is_refused_and_not_repeated(url):
    error = failure(parse, f"git+{url}")
    assert error.code == "bad-setting"
    assert PASSWORD not in error.message


def test_a_missing_repo_a_refused_login_a_refused_push_and_an_outage_are_four_errors(fde, host):
    codes = [fde.error("status", "acme", "--store", host.url + "x")["code"]]
    host.git("config", "http.receivepack", "false")
    codes.append(fde.error("init", "acme")["code"])
    host.login = f"ada:{PASSWORD}"
    codes.append(fde.error("status", "acme")["code"])
    host.is_down = True
    codes.append(fde.error("status", "acme")["code"])
    assert codes == ["no-store", "push-refused", "signed-out", "unreachable"]
    assert not (fde.folder / "fde").exists()


@pytest.mark.slow
def test_a_password_in_the_url_logs_in_and_is_neither_printed_nor_stored(fde, host):
    host.login = f"ada:{PASSWORD}"
    url = fde.env["FDE_STORE"] = host.url.replace("//", f"//{host.login}@")
    fde.git("config", "--global", "credential.helper", "store")
    said = fde("init", "acme").all + fde("doctor").all + fde("copy", "acme", "--to", url, code=2).all
    host.login = "ada:changed"
    said += fde("status", "acme", code=1).all + fde("list", "--store", url.replace("ada:", ""), code=1).all
    assert "Everyone who can read the repo" in said
    kept = b"".join(file.read_bytes() for file in fde.root.rglob("*") if file.is_file() and not file.is_symlink())
    assert PASSWORD.encode() not in said.encode() + kept + host.objects()


@pytest.mark.slow
def test_the_plan_s_commands_get_the_url_without_its_password(git_host, tmp_path):
    fde, seen = Machine(tmp_path, tmp_path / "store"), tmp_path / "seen"
    acme.reach(fde, "prototype", plan=acme.PLAN.replace("grep -q good spike", f"env > {seen}"))
    git_host.login = f"ada:{PASSWORD}"
    url = git_host.url.replace("//", f"//{git_host.login}@")
    fde("copy", "acme", "--to", url)
    fde.commit(spike="good")
    fde("verify", "acme", FDE_STORE=url)
    assert git_host.url in seen.read_text()
    assert PASSWORD not in seen.read_text()


def test_the_user_s_credential_helper_is_asked_and_one_that_hangs_is_given_up(git_host, new, monkeypatch):
    git_host.login = f"ada:{PASSWORD}"
    helper = Path.home() / "helper"
    script(helper, f"echo username=ada; echo password={PASSWORD}")
    (Path.home() / ".gitconfig").write_text(f"[credential]\nhelper = {helper}\n")
    new().write("a", b"one")
    script(helper, "sleep 600")
    monkeypatch.setattr(process, "SILENT_SECONDS", 0.3)
    assert "credential helper" in failure(new().read, "a").message


def test_the_user_s_settings_and_variables_change_nothing(git_host, new, monkeypatch):
    script(Path.home() / "hooks/pre-push", "exit 1")
    script(Path.home() / "hooks/reference-transaction", "exit 1")
    (Path.home() / ".gitconfig").write_text(
        "[core]\nhooksPath = ~/hooks\nautocrlf = true\nignoreCase = true\nlogAllRefUpdates = always\n"
        "[commit]\ngpgSign = true\n[push]\ngpgSign = true\npushOption = x\nrecurseSubmodules = only\n"
        "[user]\nuseConfigOnly = true\n[safe]\nbareRepository = explicit\n[fetch]\nprune = true\npruneTags = true\n"
    )
    with monkeypatch.context() as hostile:
        for name in ("DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "NAMESPACE", "COMMON_DIR", "CONFIG"):
            hostile.setenv(f"GIT_{name}", "/nowhere")
        hostile.setenv("GIT_DEFAULT_HASH", "sha256")
        new().write('a "b"', b"one\r\n")
        new().write('A "b"', b"two\n")
        assert [new("bo").read(path) for path in ('a "b"', 'A "b"')] == [b"one\r\n", b"two\n"]
    assert git_host.git("for-each-ref", "--format=%(refname)") == OWN_REF


def test_it_lives_beside_code_and_never_takes_a_branch_of_code_for_a_store(fde, git_host, new):
    code = fde.commit(readme="The shop\n")
    fde.git("push", "--quiet", git_host.address, "trunk")
    new().write("a", b"one")
    new().drop_old_versions()
    assert b"The shop" not in in_clone(new())
    assert failure(new(url=f"{git_host.url}#trunk").drop_old_versions).code == "bad-setting"
    assert git_host.git("for-each-ref", "--format=%(objectname)", "refs/heads") == code


def test_a_host_that_takes_only_branches_is_given_one_on_request(git_host, new):
    script(git_host.repo / "hooks/update", 'case "$1" in refs/heads/*) ;; *) exit 1;; esac')
    url = f"{git_host.url}#fde-store"
    assert url in failure(new().write, "a", b"one").remedy.advice
    new(url=url).write("a", b"one")
    assert git_host.git("show", "fde-store:a") == "one"


def test_a_ref_that_was_deleted_is_no_empty_store_and_can_be_put_back(git_host, new):
    new().write("a", b"one")
    git_host.git("update-ref", "-d", OWN_REF)
    restore = failure(new().read, "a").remedy.advice.split("`")[1]
    subprocess.run(restore, shell=True, check=True, capture_output=True)
    assert new("bo").read("a") == b"one"


def test_a_host_that_hides_the_ref_is_found_out_by_the_first_write(git_host, new):
    git_host.git("config", "uploadpack.hideRefs", "refs/fde")
    assert "hides" in failure(new().write, "a", b"one").message


def test_a_push_whose_reply_is_lost_is_found_to_have_landed(git_host, new):
    git_host.replies_to_lose = 1
    new().write("a", b"one")
    assert (git_host.git("rev-list", "--count", OWN_REF), git_host.replies_to_lose) == ("1", 0)


def test_dropped_text_leaves_the_history_and_every_clone_and_is_not_pushed_back(git_host, new):
    ada, bo, cy = new("ada"), new("bo"), new("cy")
    ada.write("kept", b"kept")
    ada.write("a", b"the old text")
    assert bo.read("a") == b"the old text"
    with pytest.raises(Overtaken), cy.lock("acme"):
        cy.write("copy", cy.read("a"))
        ada.write("a", b"the new text")
        assert "garbage" in ada.drop_old_versions()
    bo.write("b", b"more")
    cy.clear_cache()
    assert list(bo.listing("").files) == ["a", "b", "kept"]
    for objects in (git_host.objects(), *map(in_clone, (ada, bo, cy))):
        assert b"the new text" in objects
        assert b"the old text" not in objects


def test_a_store_of_a_later_format_is_left_alone(git_host, new, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("fde_engine.store.git.store.FORMAT", b"2\n")
        new().write("a", b"one")
    assert "newer" in failure(new().write, "a", b"two").message


def test_a_clone_that_was_deleted_is_made_again(git_host, new):
    new().write("a", b"one")
    shutil.rmtree(new().cache)
    assert new().read("a") == b"one"
    git_host.is_down = True
    assert isinstance(failure(new().read, "a"), Unreachable)


@pytest.mark.slow
def test_a_command_makes_one_push_and_a_read_makes_one_fetch(fde, host):
    fde.commit(readme="The shop\n")
    for words in (
        ["init", "acme", "--idea", "Count orders."],
        ["sync", "acme", "push"],
        ["park", "acme", "--next", "Go"],
    ):
        host.requests.clear()
        fde(*words)
        assert host.count("pushes") == 1, words
        fde.write("fde/acme/notes.md", f"After {words[0]}\n")
    for words in (["status", "acme"], ["resume", "acme"], ["list"]):
        host.requests.clear()
        fde(*words)
        assert (host.count("fetches"), host.count("pushes")) == (1, 0), words


@pytest.mark.slow
def test_after_a_refused_push_nothing_counts_and_the_edit_is_still_to_be_pushed(fde, host):
    fde("init", "acme")
    fde.write("fde/acme/notes.md", "First\n")
    fde("sync", "acme", "push")
    before = fde("log", "acme").out
    fde.write("fde/acme/notes.md", "Second\n")
    script(host.repo / "hooks/pre-receive", "exit 1")
    assert fde("sync", "acme", "push", code=1).out == ""
    assert fde("log", "acme").out == before
    (host.repo / "hooks/pre-receive").unlink()
    fde("sync", "acme", "push")
    assert host.git("show", f"{OWN_REF}:fde/engagements/acme/notes.md") == "Second"


@pytest.mark.slow
def test_it_is_read_where_it_is_read_only_and_from_the_cache_when_it_is_down(fde, other, host, new):
    fde("init", "acme", "--idea", "Count orders.")
    new().delete("fde/index/acme.json")
    new().write("fde/engagements/acme/intake/brief.md", acme.BRIEF.encode())
    host.git("config", "http.receivepack", "false")
    assert "acme" in other("list").out
    assert "[x] intake/brief.md" in other("status", "acme").out
    other("sync", "acme", "pull")
    assert other.read("fde/acme/intake/brief.md") == acme.BRIEF
    host.is_down = True
    assert "Cannot reach" in fde("status", "acme").err
    assert fde.error("decide", "acme", "Later")["code"] == "unreachable"


@pytest.mark.slow
def test_edits_that_cross_are_merged_in_the_push_that_comes_second(fde, other, host):
    fde("init", "acme")
    fde.write("fde/acme/notes.md", "one\n\ntwo\n\nthree\n")
    fde("sync", "acme", "push")
    other("sync", "acme", "pull")
    fde.write("fde/acme/notes.md", "ONE\n\ntwo\n\nthree\n")
    other.write("fde/acme/notes.md", "one\n\ntwo\n\nTHREE\n")
    host.before_push.append(lambda: other("sync", "acme", "push"))
    fde("sync", "acme", "push")
    assert host.git("show", f"{OWN_REF}:fde/engagements/acme/notes.md") == "ONE\n\ntwo\n\nTHREE"


@pytest.mark.slow
def test_a_start_a_move_or_a_claim_that_is_overtaken_is_decided_again(fde, other, host):
    host.before_push.append(lambda: other("init", "acme", "--idea", "Count orders."))
    assert fde.error("init", "acme")["code"] == "exists"

    host.before_push.append(lambda: other("delegate", "acme", "--to", "cy"))
    fde("delegate", "acme", "--to", "di", code=None)
    claims = [entry for entry in fde.json("log", "acme") if entry["fact"]["kind"] == "attempt-started"]
    assert [claim["actor"] for claim in claims] == ["bo"]

    acme.put(fde, "brief", acme.BRIEF)
    host.before_push.append(lambda: other("stop", "acme", "--reason", "No budget"))
    assert fde.error("phase", "acme", "interview")["code"] == "invalid-transition"
    assert not fde.json("status", "acme")["contested"]


def test_a_push_is_given_up_when_its_time_to_race_has_run_out(git_host, new, monkeypatch):
    new().write("a", b"one")
    monkeypatch.setattr("fde_engine.store.git.store.RACING_SECONDS", 0)
    assert "this was not saved" in failure(new().write, "a", b"two").message
    assert new().read("a") == b"one"
