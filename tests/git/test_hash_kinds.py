"""Each command that makes a repo for saved code gives it that code's kind of hash, whatever git would choose."""

import pytest

from tests import acme
from tests.machine import Machine


@pytest.fixture(params=[("sha256", "sha1"), ("sha1", "sha256")], ids="-on-".join)
def kind(request, fde, other):
    """The hash kind of an engagement in its build, whose second machine prefers the opposite kind."""
    saved, preferred = request.param
    if saved == "sha256":
        acme.reach(fde, "prototype")
        fde.git("init", "--quiet", "--object-format=sha256")
    acme.reach(fde, "build")
    other.env["GIT_DEFAULT_HASH"] = preferred
    (other.home / ".gitconfig").write_text(f"[init]\ndefaultObjectFormat = {preferred}\n")
    other("trust", "acme", "--yes")
    return saved


def kind_of(machine, folder):
    return machine.git("rev-parse", "--show-object-format", cwd=machine.folder / folder)


def test_code_parked_from_a_linked_worktree_is_checked_out(fde, other, kind):
    fde.git("worktree", "add", "--quiet", linked := fde.root / "linked")
    fde.git("commit", "--quiet", "--allow-empty", "-m", "In the linked worktree", cwd=linked)
    fde("park", "acme", "--repo", linked, cwd=linked)
    other("resume", "acme", "--checkout", "shop")
    assert other.git("rev-parse", "HEAD", cwd=other.folder / "shop") == fde.git("rev-parse", "HEAD", cwd=linked)
    assert (kind_of(other, "shop"), other.read("shop/spike")) == (kind, "good")


@pytest.mark.slow
def test_a_run_on_a_new_machine_builds_on_the_saved_code(other, kind):
    assert other.json("run", "acme", "--worker", acme.worker(other))["state"] == "complete"
    assert (kind_of(other, "acme"), other.read("acme/spike")) == (kind, "good")


@pytest.mark.slow
def test_delegated_work_is_done_and_collected_on_new_machines(fde, other, kind, tmp_path, store):
    fde("delegate", "acme", "--to", "bo")
    other("work", "--once", "--worker", acme.worker(other))
    collector = Machine(tmp_path, store, "cy")
    collector.env |= {"FDE_AGENT": "ada", "GIT_DEFAULT_HASH": other.env["GIT_DEFAULT_HASH"]}
    collector("trust", "acme", "--yes")
    collector("collect", "acme")
    assert (kind_of(collector, "acme"), collector.read("acme/m1")) == (kind, "good")
