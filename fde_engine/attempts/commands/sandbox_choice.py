"""Whether an engagement's commands and workers run in the sandbox on this machine, and what they may touch there."""

import re
from pathlib import Path

from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.git.command import ask, git, nul_split
from fde_engine.git.repo import Repo
from fde_engine.machine.confinement import Confinement, real
from fde_engine.machine.sandbox.probe import require_sandbox
from fde_engine.session.context import Context
from fde_engine.session.session import Session

# What git needs to read the history. The rest of its folder may name a remote with its password.
_GIT_PARTS = ("HEAD", "objects", "refs", "packed-refs", "reftable", "shallow", "info", "worktrees")
_HARMLESS_SETTING = re.compile(
    r"(core\.(?!sshcommand|askpass|gitproxy)|extensions\.|user\.|branch\.|remote\..*\.fetch\n).*"
    r"|remote\..*\.url\n(git@|ssh://git@)?[^@?]*",
    re.S,
)


def choose_sandbox(context: Context, flag: bool | None) -> None:
    """Take `--sandbox` or `--no-sandbox` for this command, before it has done anything."""
    if flag is False:
        context.require_person("turn the sandbox off")
    if flag:
        require_sandbox()
    context.sandbox = flag


def remember_sandbox(session: Session) -> None:
    """Keep this command's choice for later ones, and make sure that a sandbox which is on can work."""
    context = session.context
    if context.sandbox is not None:
        session.memory.set("sandbox", "on" if context.sandbox else "off")
    if is_sandboxed(session):
        require_sandbox()


def is_sandboxed(session: Session) -> bool:
    """This command's flag decides, else the last one given for the engagement on this machine, else the setting."""
    context = session.context
    if context.sandbox is not None:
        return context.sandbox
    remembered = session.memory.get("sandbox")
    return remembered == "on" if remembered else context.settings.sandbox


def confinement_for(session: Session, folder: TaskFolder, repo: Repo | None) -> Confinement | None:
    """`repo` is the one whose worktree is in the task's folder, if there is one."""
    if not is_sandboxed(session):
        return None
    hidden = [session.mirror.root]
    if session.store.root:
        hidden.append(session.store.root)
    if session.repo:
        hidden.append(session.repo.root)
    readable = _history(repo) if repo else ()
    if repo and folder.is_code_read_only:
        readable += (folder.code,)
    return Confinement(writable=(folder.root,), readable=readable, hidden=tuple(hidden))


def remove_links_out(folder: TaskFolder) -> None:
    """The engine reads and writes the task's files unconfined, so a link in place of one would lead it anywhere."""
    for entry in folder.root.iterdir():
        if not real(entry).is_relative_to(real(folder.root)):
            entry.unlink()


def _history(repo: Repo) -> tuple[Path, ...]:
    folder = Path(git(repo.root, "rev-parse", "--path-format=absolute", "--git-common-dir"))
    parts = [folder / name for name in _GIT_PARTS]
    settings = ask(repo.root, "config", "--local", "--list", "--null")
    if settings and all(map(_HARMLESS_SETTING.fullmatch, nul_split(settings))):
        parts.append(folder / "config")
    return tuple(parts)
