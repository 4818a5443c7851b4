"""`--branch`, and a run that stays on the branch where it began."""

import pytest

from tests import acme
from tests.git import client
from tests.git.client import files_on

BUILT = ["README", "m1", "m2", "spike"]


@pytest.fixture
def fde(fde):
    client.at_prototype(fde)
    return fde


def prototyped(fde):
    fde("run", "acme", "--branch", "work", "--worker", acme.worker(fde))


@pytest.mark.slow
def test_work_lands_on_its_branch_and_a_dirty_checkout_is_left_alone(fde):
    before = fde.git("rev-parse", "HEAD")
    fde.write("README", "Half an edit.")
    fde.write("m1", "A file of the user's with the same name.")
    client.build(fde, "--branch", "feature/orders")
    status = fde.json("status", "acme")
    assert (status["complete"], status["branch"]) == (True, "feature/orders")
    assert files_on(fde, "feature/orders") == BUILT
    assert (fde.git("rev-parse", "HEAD"), fde.git("branch", "--show-current")) == (before, "trunk")
    assert fde.git("status", "--porcelain") == "M README\n?? m1"
    assert fde.read("m1").startswith("A file")


def test_a_run_stays_on_the_branch_where_it_began(fde):
    switch = f"cd {fde.folder} && git switch -qc hotfix && git commit -qm Half --allow-empty"
    fde("run", "acme", "--worker", acme.worker(fde, prototype=f"echo good > spike; {switch}"))
    assert files_on(fde, "trunk") == ["README", "spike"]
    assert files_on(fde, "hotfix") == ["README"]
    assert not (fde.folder / "spike").exists()


@pytest.mark.slow
def test_only_commits_on_the_work_branch_count(fde):
    fde("run", "acme", "--branch", "work")
    assert "The work goes on the branch work" in fde("next", "acme").out
    fde.commit(spike="good")
    assert "Only the work branch work is verified, and not trunk" in fde("verify", "acme", code=1).err

    beside = fde.root / "beside"
    fde.git("worktree", "add", "--quiet", beside, "work")
    (beside / "spike").write_text("good")
    assert str(beside) in fde.error("verify", "acme")["message"]
    fde.git("add", "spike", cwd=beside)
    fde.git("commit", "--quiet", "-m", "Spike", cwd=beside)
    fde.write("README", "Half an edit.")
    fde("verify", "acme")
    parked = fde.json("park", "acme")
    assert (parked["commit"], parked["uncommitted"]) == (fde.git("rev-parse", "work"), [])


def test_work_lands_in_the_worktree_that_has_the_branch(fde):
    beside = fde.root / "beside"
    fde.git("worktree", "add", "--quiet", "-b", "work", beside)
    prototyped(fde)
    assert (beside / "spike").exists()
    assert fde.git("status", "--porcelain", cwd=beside) == ""


@pytest.mark.slow
def test_a_second_machine_gets_the_branch_and_the_first_takes_its_work(fde):
    prototyped(fde)
    other = client.second_machine(fde)
    assert "It is on the branch work." in other("resume", "acme", "--checkout", ".").out
    assert other.git("branch", "--show-current") == "work"
    other.commit(notes="By hand.")
    other("park", "acme")
    fde("verify", "acme")
    assert (files_on(fde, "work"), files_on(fde, "trunk")) == (["README", "notes", "spike"], ["README"])


@pytest.mark.slow
def test_a_checkout_into_a_clone_leaves_its_branch_alone(fde):
    prototyped(fde)
    other = client.second_machine(fde)
    other.git("clone", "--quiet", "--single-branch", fde.folder, ".")
    other.commit(later="The client moved on.")
    assert "left as it was" in other("resume", "acme", "--checkout", ".").out
    assert (files_on(other, "work"), files_on(other, "HEAD")) == (["README", "spike"], ["README", "later"])


@pytest.mark.slow
def test_delegated_work_lands_on_the_branch(fde):
    fde("run", "acme", "--branch", "work", "--worker", "bus:bo")
    other = client.second_machine(fde)
    other("trust", "acme", "--yes")
    other("work", "--once", "--worker", acme.worker(other))
    fde("collect", "acme")
    assert (files_on(fde, "work"), files_on(fde, "trunk")) == (["README", "spike"], ["README"])


@pytest.mark.slow
def test_a_deleted_branch_keeps_its_evidence_and_is_made_again(fde):
    prototyped(fde)
    tip = fde.git("rev-parse", "work")
    fde.git("branch", "-D", "work")
    status = fde.json("status", "acme")
    assert {check["status"] for check in status["checks"]} == {"passed"}
    assert not any("lacks the newest" in warning for warning in status["warnings"])
    fde("verify", "acme")
    assert fde.git("rev-parse", "work") == tip


def next_round(fde):
    fde("stop", "acme", "--reason", "That will do for now.")
    acme.put(fde, "retro", acme.RETRO)
    return fde("change", "acme", "One more thing", "--accept", "test -f more").err


@pytest.mark.parametrize(
    "steps",
    [
        [("merge", "--no-ff", "-m", "Take it", "work")],
        [("merge", "--squash", "work"), ("commit", "-m", "Take it")],
        [("merge", "--squash", "work"), ("commit", "-m", "Take it"), ("branch", "-D", "work")],
        [("cherry-pick", "-x", "work")],
    ],
    ids=["merged", "squashed", "squashed and deleted", "rebased"],
)
@pytest.mark.slow
def test_the_branch_takes_in_a_base_that_took_its_work_and_edited_it(fde, steps):
    prototyped(fde)
    tip = fde.git("rev-parse", "work")
    fde.commit(other="Someone else's.")
    for step in steps:
        fde.git(*step)
    fde.commit(spike="good, and improved by the client")
    next_round(fde)
    assert fde.git("diff", "trunk", "work") == ""
    assert fde.git("merge-base", tip, "work") == tip
    assert fde.git("merge-base", "trunk", "work") == fde.git("rev-parse", "trunk")


@pytest.mark.slow
def test_a_base_that_was_fetched_but_not_pulled_is_merged(fde):
    prototyped(fde)
    fde.git("update-ref", "refs/remotes/origin/trunk", fde.commit(other="Someone else's."))
    fde.git("reset", "--quiet", "--hard", "HEAD~")
    next_round(fde)
    assert files_on(fde, "work") == ["README", "other", "spike"]


@pytest.mark.slow
def test_a_base_that_conflicts_is_left_out_with_a_warning(fde):
    prototyped(fde)
    tip = fde.git("rev-parse", "work")
    fde.commit(spike="Something else.")
    assert "because the two conflict" in next_round(fde)
    assert fde.git("rev-parse", "work") == tip


@pytest.mark.parametrize("name", ["two words", "@{-1}", "HEAD", "refs/heads/x", "fde/acme", "trunk/x"])
def test_a_name_that_git_cannot_use_is_refused(fde, name):
    assert fde.error("run", "acme", "--branch", name, code=2)["code"] == "usage"
    assert fde.json("status", "acme")["branch"] is None


def test_a_worktree_of_a_bare_repo_works_and_the_bare_repo_is_named_as_such(fde):
    bare, tree = fde.root / "bare.git", fde.root / "tree"
    fde.git("clone", "--quiet", "--bare", ".", bare)
    fde.git("worktree", "add", "--quiet", "-b", "mine", tree, cwd=bare)
    assert "is a bare repo" in fde.error("run", "acme", "--repo", bare)["message"]
    fde("run", "acme", "--repo", tree, "--branch", "trunk", "--worker", acme.worker(fde))
    assert (files_on(fde, "trunk", cwd=tree), files_on(fde, "mine", cwd=tree)) == (["README", "spike"], ["README"])
