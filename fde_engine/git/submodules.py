"""Checking out submodules. A commit holds only a pointer to each, and a new worktree leaves their folders empty."""

from pathlib import Path

from fde_engine.git import versions
from fde_engine.git.command import ask, nul_split, try_git
from fde_engine.git.worktree import Worktree
from fde_engine.text import one_line

MODE = "160000"


def paths(worktree: Worktree) -> list[str]:
    return [path for path, entry in versions.files_of(worktree.repo, worktree.base).items() if entry.mode == MODE]


def check_out(folder: Path, users_checkout: Path) -> dict[str, str]:
    """Fill the submodules of a throw-away checkout, and return why each one that stays empty does.

    The user's copy of a submodule is tried first, since it needs no network and may hold commits that were never
    pushed. Settings are given to the one call, because a worktree shares its config with the user's repo.
    """
    missing = {}
    names = _names(folder)
    for path in _pointers(folder):
        if path not in names:
            missing[path] = ".gitmodules gives no address for it."
            continue
        active = ("-c", f"submodule.{names[path]}.active=true")
        update = ("--literal-pathspecs", "submodule", "--quiet", "update", "--", path)
        own_copy = users_checkout / path
        if _holds(own_copy, ask(folder, "rev-parse", f"HEAD:{path}") or ""):
            local = ("-c", f"submodule.{names[path]}.url={own_copy}")
            done = try_git(folder, *active, *local, *update, variables={"GIT_ALLOW_PROTOCOL": "file"})
        else:
            done = try_git(folder, *active, *update)
        if done.returncode:
            missing[path] = _first_line(done.stderr)
        elif (folder / path / ".git").exists():  # The repo may ask for one to be left out.
            missing |= {f"{path}/{inner}": why for inner, why in check_out(folder / path, own_copy).items()}
    return missing


def set_up_for_good(root: Path) -> dict[str, str]:
    """Fill the submodules of a repo that is to be the user's, and return why each one that stays empty does."""
    missing = {}
    for path in _pointers(root):
        done = try_git(
            root, "--literal-pathspecs", "submodule", "--quiet", "update", "--init", "--recursive", "--", path
        )
        if done.returncode:
            missing[path] = _first_line(done.stderr)
    return missing


def edited(folder: Path, modules: list[str]) -> list[str]:
    """Those of the submodules whose files differ from their own commit."""
    filled = [path for path in modules if (folder / path / ".git").exists()]
    return [path for path in filled if ask(folder / path, "status", "--porcelain", "--untracked-files=no")]


def _pointers(folder: Path) -> list[str]:
    entries = nul_split(ask(folder, "ls-files", "-z", "--stage") or "")
    return [entry.partition("\t")[2] for entry in entries if entry.startswith(MODE)]


def _names(folder: Path) -> dict[str, str]:
    """The name of each submodule, by its path."""
    listed = ask(folder, "config", "--null", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    pairs = (setting.partition("\n") for setting in nul_split(listed or ""))
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in pairs}


def _holds(copy: Path, commit: str) -> bool:
    return (copy / ".git").exists() and ask(copy, "cat-file", "-e", f"{commit}^{{commit}}") is not None


def _first_line(stderr: bytes) -> str:
    return one_line(stderr.decode(errors="replace").strip().partition("\n")[0])
