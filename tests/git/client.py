"""A client's repo with history, and an engagement that is about to work in it."""

from tests import acme
from tests.machine import Machine

GIT_CONFIG = "[user]\nname = Example\nemail = example@example.com\n[init]\ndefaultBranch = trunk\n"


def at_prototype(fde, **texts):
    """The approved engagement comes from the shelf, so the repo's history is made afterwards."""
    acme.reach(fde, "prototype", **texts)
    (fde.home / ".gitconfig").write_text(GIT_CONFIG)
    fde.commit(README="The client's own.")


def build(fde, *flags, **scripts):
    """Have a worker take it from the prototype to its end."""
    worker = acme.worker(fde, **scripts)
    fde("run", "acme", "--worker", worker, *flags)
    fde("approve", "acme", "verification", "--by", "Client")
    return fde("run", "acme", "--worker", worker)


def with_remote(fde):
    remote = fde.root / "remote.git"
    fde.git("clone", "--quiet", "--bare", ".", remote)
    fde.git("remote", "add", "origin", remote)
    return remote


def files_on(fde, branch, **options):
    return fde.git("ls-tree", "-r", "--name-only", branch, **options).split("\n")


def second_machine(fde):
    other = Machine(fde.root.parent, fde.store, "bo")
    (other.home / ".gitconfig").write_text((fde.home / ".gitconfig").read_text())
    return other
