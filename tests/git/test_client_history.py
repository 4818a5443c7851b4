"""What a client's repo takes to the store, what it leaves out, and what the next machine gets."""

import os
import shutil

import pytest

from fde_engine.git import origin
from fde_engine.git.repo import Repo
from tests import acme
from tests.git import client

needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


def stored(fde):
    return b"".join(file.read_bytes() for file in fde.store.rglob("*") if file.is_file())


def with_all_tools(machine):
    """`git submodule` is a shell script, and git-lfs a program of its own."""
    machine.env["PATH"] += f":{os.defpath}"


def test_the_mirror_stays_out_of_a_repo_that_is_made_later(fde):
    acme.reach(fde, "interview")
    fde.git("init", "--quiet")
    assert fde.git("status", "--porcelain", "--untracked-files=all") == ""
    assert fde.json("sync", "acme", "push")["skipped"] == []


def test_approving_the_plan_says_what_will_be_saved_and_the_remote_keeps_it_out(fde):
    acme.reach(fde, "plan")
    fde.commit(README="The client's own.")
    client.with_remote(fde)
    acme.put(fde, "plan", acme.PLAN)
    told = fde("approve", "acme", "plan", "--by", "Client").err
    assert "1 file(s) and 1 commit(s)" in told
    assert "park acme --remote origin" in told
    assert "Saving" not in fde("park", "acme", "--remote", "origin").err
    assert b"git bundle" not in stored(fde)


def test_the_first_save_is_announced_and_the_remote_comes_back_without_credentials(fde):
    client.at_prototype(fde)
    fde.git("remote", "add", "origin", "https://ada:hunter2hunter2@127.0.0.1:9/shop.git")
    assert f"Saving all of {fde.folder}" in fde("park", "acme").err
    assert "Saving" not in fde("park", "acme").err
    assert b"hunter2" not in stored(fde)
    other = client.second_machine(fde)
    other("resume", "acme", "--checkout", ".")
    assert other.git("remote", "get-url", "origin") == "https://127.0.0.1:9/shop.git"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("https://token@example.com/a.git?private_token=x", "https://example.com/a.git"),
        ("https://ada:p@ss@example.com/a.git", "https://example.com/a.git"),
        ("ssh://git:word@example.com:22/a.git", "ssh://git@example.com:22/a.git"),
        ("git@example.com:team/a.git", "git@example.com:team/a.git"),
        ("helper::address", ""),
    ],
)
def test_an_address_is_kept_only_in_a_plain_form(fde, written, kept):
    fde.git("init", "--quiet")
    fde.git("remote", "add", "upstream", written)
    assert origin.address(Repo(fde.folder, "acme")) == kept


def with_submodule(fde):
    with_all_tools(fde)
    client.at_prototype(fde, plan=acme.PLAN.replace("good spike", "good vendor/lib"))
    fde.git("config", "--global", "protocol.file.allow", "always")
    library = fde.root / "library"
    fde.git("init", "--quiet", library)
    (library / "lib").write_text("good")
    fde.git("add", "lib", cwd=library)
    fde.git("commit", "--quiet", "-m", "Library", cwd=library)
    fde.git("submodule", "--quiet", "add", library, "vendor")
    fde.commit(spike="")
    return library


@pytest.mark.slow
def test_a_submodule_comes_from_the_users_copy_and_another_machine_is_told_of_its_absence(fde):
    shutil.rmtree(with_submodule(fde))
    config = fde.read(".git/config")
    assert "only a pointer to each submodule: vendor" in fde("verify", "acme").err
    assert fde.read(".git/config") == config
    other = client.second_machine(fde)
    with_all_tools(other)
    assert "The submodule vendor will be missing" in other("resume", "acme", "--checkout", ".").err


@pytest.mark.slow
def test_another_machine_fetches_a_submodule_and_an_edit_inside_it_is_not_kept(fde):
    with_submodule(fde)
    fde("run", "acme", "--worker", "bus:bo")
    other = client.second_machine(fde)
    with_all_tools(other)
    other("trust", "acme", "--yes")
    worker = acme.worker(other, prototype="cp vendor/lib copy; echo more >> vendor/lib")
    assert "inside the submodule vendor are not kept" in other("work", "--once", "--worker", worker).err
    fde("collect", "acme")
    assert fde.read("copy") == "good"
    other("resume", "acme", "--checkout", ".")
    assert other.read("vendor/lib") == "good"


@needs_lfs
@pytest.mark.slow
def test_files_in_lfs_are_whole_where_they_can_be_had_and_named_where_not(fde):
    with_all_tools(fde)
    client.at_prototype(fde, plan=acme.PLAN.replace("good spike", "good old.bin"))
    fde.git("lfs", "install")
    fde.commit(**{".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "old.bin": "good"})
    remote = fde.root / "remote.git"
    fde.git("init", "--quiet", "--bare", remote)
    fde.git("remote", "add", "origin", remote.as_uri())
    fde.git("push", "--quiet", "origin", "trunk")
    worker = acme.worker(fde, prototype="touch spike; echo new > new.bin")
    assert "only a pointer to each file in Git LFS: old.bin" in fde("run", "acme", "--worker", worker).err
    assert acme.statuses(fde)["V1"] == "passed"
    assert fde.read("new.bin") == "new\n"
    assert fde.git("show", "HEAD:new.bin").startswith("version https://git-lfs")

    other = client.second_machine(fde)
    with_all_tools(other)
    assert "Git LFS will be missing: new.bin." in other("resume", "acme", "--checkout", ".").err
    assert other.read("old.bin") == "good"
