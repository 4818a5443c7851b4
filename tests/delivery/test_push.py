"""`deliver --push`, to bare remotes on this machine. `gh` and `glab` are stand-ins."""

import pytest

from tests.delivery.shop import built, with_remote
from tests.machine import Machine

STAND_IN = """#!/bin/sh
if [ "$1" = auth ]; then [ "$*" = "auth status --hostname {host}" ]; exit; fi
printf '%s\\n' "$@" > "$0.arguments"
cat > "$0.input"
{answer}
"""


def stand_in(fde, program, host, answer):
    file = fde.root / "bin" / program
    file.write_text(STAND_IN.format(host=host, answer=answer))
    file.chmod(0o755)
    return file


def on_a_forge(fde, remote, url):
    """Give the remote a forge's address, which git then rewrites to the folder."""
    fde.git("remote", "set-url", "origin", url)
    fde.git("config", f"url.{remote}.insteadOf", url)


@pytest.mark.slow
def test_only_the_branch_is_pushed_only_when_asked_and_it_only_moves_forward(fde):
    base = fde.commit(readme="Acme")
    remote = with_remote(fde)
    built(fde, **{"spikes/try.py": "pass"})
    fde.git("tag", "--annotate", "--message", "Private", "private")
    fde.git("config", "push.followTags", "true")
    fde("deliver", "acme")
    assert fde.git("for-each-ref", "--format=%(refname)", cwd=remote) == "refs/heads/trunk"

    first = fde.json("deliver", "acme", "--push")["commit"]
    fde.commit(more="code")
    fde("verify", "acme")
    second = fde.json("deliver", "acme", "--push")["commit"]
    refs = fde.git("for-each-ref", "--format=%(refname:short) %(objectname)", cwd=remote).split("\n")
    assert refs == [f"fde-acme {second}", f"trunk {base}"]
    assert first in fde.git("rev-list", "fde-acme", cwd=remote)
    assert "spikes" not in fde.git("ls-tree", "fde-acme", cwd=remote)


@pytest.mark.slow
def test_a_refusal_is_shown_in_the_remotes_words_and_the_pack_stands(fde):
    built(fde)
    with_remote(fde, hook="git log -1 --format=%s $3 | grep -q SHOP || { echo Subjects need a ticket number; exit 1; }")
    error = fde.error("deliver", "acme", "--push")
    assert error["code"] == "push-refused" and "Subjects need a ticket number" in error["message"]
    assert (fde.folder / "acme-delivery/acme.zip").exists() and "pushed" not in fde("log", "acme").out

    fde.git("commit", "--amend", "--quiet", "-m", "SHOP-1 Count orders")
    done = fde.json("deliver", "acme", "--push")
    assert (done["commit"], done["branch"], done["unfinished"]) == (fde.git("rev-parse", "HEAD"), "fde-acme", [])


@pytest.mark.slow
def test_a_machine_with_no_checkout_pushes_the_work_branch_in_the_repos_style(fde, tmp_path):
    fde.commit(**{"hello.txt": "helo", ".commitlintrc.json": '{"extends": ["@commitlint/config-conventional"]}'})
    remote = with_remote(fde, hook="! git log --format=%s $3 --not --all | grep -Ev '^(feat|fix|chore): '")
    fde("change", "acme", "Fix the greeting", "--accept", "grep -q hello hello.txt", "--branch", "greeting")
    fde("approve", "acme", "plan", "--by", "Client")
    fde("run", "acme", "--worker", "cmd:sh -c 'echo hello > hello.txt; mkdir spikes; touch spikes/try'")
    assert Machine(tmp_path, fde.store, "bo").json("deliver", "acme", "--push")["branch"] == "greeting"
    assert fde.git("diff", "--name-only", "trunk", "greeting", cwd=remote) == "hello.txt"


def test_someone_elses_commit_on_the_branch_is_not_forced_away(fde):
    built(fde)
    remote = with_remote(fde)
    theirs = fde.git("commit-tree", "trunk^{tree}", "-p", "trunk", "-m", "Theirs", cwd=remote)
    fde.git("branch", "fde-acme", theirs, cwd=remote)
    assert "Merge them" in fde.error("deliver", "acme", "--push")["hint"]
    assert fde.git("rev-parse", "fde-acme", cwd=remote) == theirs


def test_the_clients_main_branch_is_never_pushed(fde):
    built(fde)
    assert fde.error("deliver", "acme", "--push")["code"] == "no-remote"
    remote = with_remote(fde)
    fde.git("branch", "--move", "trunk", "live", cwd=remote)
    fde.git("branch", "--move", "live")
    fde("run", "acme", "--branch", "live", "--worker", "none")
    assert fde.error("deliver", "acme", "--push")["code"] == "wrong-branch"


@pytest.mark.slow
def test_gh_opens_the_request_with_the_packs_text(fde):
    built(fde)
    on_a_forge(fde, with_remote(fde), "git@hub.example:shop/orders.git")
    stand_in(fde, "gh", "other.example", "exit 9")
    assert "neither gh nor glab is signed in to hub.example" in fde("deliver", "acme", "--push").err

    gh = stand_in(fde, "gh", "hub.example", "echo https://hub.example/shop/orders/pull/7")
    assert fde.json("deliver", "acme", "--push")["request"] == "https://hub.example/shop/orders/pull/7"
    asked = [
        "pr",
        "create",
        "--repo=hub.example/shop/orders",
        "--head=fde-acme",
        "--body-file=-",
        "--title=Acme Orders",
    ]
    assert gh.with_suffix(".arguments").read_text().splitlines() == asked
    assert gh.with_suffix(".input").read_text() == fde.read("acme-delivery/PULL_REQUEST.md")

    stand_in(fde, "gh", "hub.example", "echo 'already exists: https://hub.example/shop/orders/pull/7' >&2; exit 1")
    assert fde.json("deliver", "acme", "--push")["request"].endswith("/pull/7")


@pytest.mark.slow
def test_glab_opens_the_request_and_its_failure_does_not_undo_the_push(fde):
    built(fde)
    on_a_forge(fde, with_remote(fde), "https://lab.example/shop/team/orders.git")
    stand_in(fde, "glab", "lab.example", "echo '403 Forbidden' >&2; exit 1")
    done = fde("deliver", "acme", "--push")
    assert "403 Forbidden" in done.err and "pushed to fde-acme on origin" in done.out

    glab = stand_in(fde, "glab", "lab.example", "echo https://lab.example/shop/team/orders/-/merge_requests/3")
    assert fde.json("deliver", "acme", "--push")["request"].endswith("/merge_requests/3")
    asked = glab.with_suffix(".arguments").read_text().splitlines()
    assert asked[:4] == ["mr", "create", "--repo=https://lab.example/shop/team/orders", "--source-branch=fde-acme"]
