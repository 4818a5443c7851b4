"""`install`: the skill and the hooks, put where coding agents look. All is planned before anything is written."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from fde_engine.errors import FdeError, UsageError
from fde_engine.files import write_atomically
from fde_engine.git.repo import Repo
from fde_engine.hooks import install_record, merge_hooks
from fde_engine.hooks.install_record import RECORD, Added, Record, fingerprint
from fde_engine.hooks.locations import AGENTS, PLUGIN, SKILL, Scope, hooks_for
from fde_engine.render.templates import BUNDLED
from fde_engine.session.context import Context


class Change(NamedTuple):
    action: Literal["create", "update", "remove", "keep"]
    path: str
    why: str = ""


class Plan:
    """What an install would do. Making one writes nothing."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.changes: list[Change] = []
        # None removes a file. The paths are real ones, since one folder may be a link to another.
        self.writes: dict[Path, bytes | None] = {}
        self.old = install_record.parse(scope.root / RECORD, _read(scope.root / RECORD))
        self.made_folders = set(self.old.folders)

    def put(self, path: Path, data: bytes | None) -> None:
        """Plan to write a file, or for None to remove it, unless it is like that already."""
        real, present = Path(os.path.realpath(path)), _read(path)
        if data == present or real in self.writes:
            return
        _require_writable(next(folder for folder in real.parents if folder.exists()))
        if present is not None:
            _require_writable(real)
        self.made_folders.update(self.scope.name(folder) for folder in path.parents if not os.path.lexists(folder))
        self.writes[real] = data
        if data is None:
            self.changes.append(Change("remove", self.scope.name(path)))
        else:
            self.changes.append(Change("create" if present is None else "update", self.scope.name(path)))

    def put_files(self, wanted: dict[Path, bytes]) -> dict[str, str]:
        """Plan these whole files, and the removal of those no longer wanted. Return the fingerprints of ours."""
        ours = {}
        for path in sorted({*wanted, *self._installed_files()}):
            if recorded := self._put_file(path, wanted.get(path)):
                ours[self.scope.name(path)] = recorded
        return ours

    def put_hooks(self, agent: str, is_wanted: bool) -> Added:
        path = self.scope.settings[agent]
        wanted = hooks_for(agent) if is_wanted else {}
        merged = merge_hooks.merge(path, _read(path), wanted, self.old.settings.get(agent, Added()))
        self.put(path, merged.data)
        for event in merged.kept:
            self.changes.append(Change("keep", self.scope.name(path), f"you changed the {event} hook"))
        return merged.added

    def _installed_files(self) -> list[Path]:
        """A cloned repo brings its record along, so the record is believed only about places where we install."""
        places = [*self.scope.skills, self.scope.plugin]
        recorded = [Path(os.path.normpath(self.scope.root / name)) for name in self.old.files]
        return [path for path in recorded if any(path.is_relative_to(place) for place in places)]

    def _put_file(self, path: Path, data: bytes | None) -> str | None:
        """Return the fingerprint to record, which is None for a file that is gone or that we never wrote."""
        name, present = self.scope.name(path), _read(path)
        recorded = self.old.files.get(name)
        wanted = None if data is None else fingerprint(data)
        if present is not None and fingerprint(present) == wanted:
            return wanted if recorded else None
        if present is None or fingerprint(present) == recorded:
            self.put(path, data)
            return wanted
        self.changes.append(Change("keep", name, "you changed it" if recorded else "it is your own"))
        return recorded


def install(context: Context, user: bool, hooks: bool, only: Sequence[str], dry_run: bool, uninstall: bool) -> Plan:
    if unknown := sorted(set(only) - set(AGENTS)):
        raise UsageError(f"--for cannot be '{unknown[0]}'.", f"Choose from {', '.join(AGENTS)}.")
    if only and uninstall:
        raise UsageError("--uninstall removes everything, so it takes no --for.", "Uninstall, then install again.")
    plan = Plan(_scope(context.folder, user))
    if uninstall:
        record = None
        _plan_uninstall(plan)
    else:
        record = _plan_install(plan, AGENTS if hooks and not only else only)
    if not dry_run:
        _apply(plan, record)
    if record and record.agents and not shutil.which("fde-engine"):
        context.warn("fde-engine is not on the PATH. The hooks do nothing until it is on the agent's.")
    return plan


def _scope(folder: Path, user: bool) -> Scope:
    home = Path.home().resolve()
    if user:
        return Scope(home, is_user=True)
    repo = Repo.around(folder) if shutil.which("git") else None
    root = (repo or folder).resolve()
    return Scope(root, is_user=root == home)


def _plan_install(plan: Plan, new_agents: Sequence[str]) -> Record:
    """An agent that was given hooks earlier keeps them, and has them upgraded."""
    scope = plan.scope
    agents = tuple(sorted({*plan.old.agents, *new_agents}))
    wanted = {folder / name: data for name, data in _skill().items() for folder in scope.skills}
    if "opencode" in agents:
        wanted[scope.plugin] = PLUGIN.read_bytes()
    files = plan.put_files(wanted)
    settings = {}
    for agent in scope.settings:
        if agent in agents or agent in plan.old.settings:
            settings[agent] = plan.put_hooks(agent, is_wanted=agent in agents)
    record = Record(agents=agents, files=files, settings=settings, folders=tuple(sorted(plan.made_folders)))
    if record != plan.old:
        plan.put(scope.root / RECORD, record.as_file())
    return record


def _plan_uninstall(plan: Plan) -> None:
    plan.put_files({})
    for agent in plan.scope.settings:
        if agent in plan.old.settings:
            plan.put_hooks(agent, is_wanted=False)
    plan.put(plan.scope.root / RECORD, None)


def _apply(plan: Plan, record: Record | None) -> None:
    if plan.writes and record:
        # Should the writing be cut short, the next run still knows both the old files and the new as ours.
        both = {"files": record.files | plan.old.files, "settings": record.settings | plan.old.settings}
        record_path = (plan.scope.root / RECORD).resolve()
        write_atomically(record_path, record.model_copy(update=both).as_file())
        plan.writes[record_path] = record.as_file()
    for path, data in plan.writes.items():
        if data is None:
            path.unlink()
        else:
            write_atomically(path, data, durable=path.suffix == ".json")
    _remove_emptied_folders(plan)


def _remove_emptied_folders(plan: Plan) -> None:
    """Only folders that an install made are removed, the deepest first."""
    removed = [Path(change.path) for change in plan.changes if change.action == "remove"]
    for folder in sorted(map(Path, plan.made_folders), reverse=True):
        if any(folder in path.parents for path in removed):
            with suppress(OSError):  # Something else is still in it.
                (plan.scope.root / folder).rmdir()


def _require_writable(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise FdeError("io", f"{path} is read-only.", "Nothing was changed. Make it writable and try again.")


def _skill() -> dict[Path, bytes]:
    """The bundled skill's files, by their paths within it."""
    folder = BUNDLED / "skills" / SKILL
    files = [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
