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
from fde_engine.hooks.locations import AGENTS, PLUGIN, SKILL, Scope, handlers
from fde_engine.render.templates import BUNDLED
from fde_engine.session.context import Context


class Change(NamedTuple):
    action: Literal["create", "update", "remove", "keep"]
    path: str
    why: str = ""


class Plan:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.changes: list[Change] = []
        self.writes: dict[Path, bytes | None] = {}  # By real path, since one folder may be a link to another.
        self.old = install_record.parse(scope.root / RECORD, _read(scope.root / RECORD))
        self.folders = set(self.old.folders)

    def put(self, path: Path, data: bytes | None) -> None:
        real, present = Path(os.path.realpath(path)), _read(path)
        if data == present or real in self.writes:
            return
        missing = [folder for folder in path.parents if not os.path.lexists(folder)]
        holder = next(folder for folder in real.parents if folder.exists())
        for place in (holder, real) if present is not None else (holder,):
            if not os.access(place, os.W_OK):
                raise FdeError("io", f"{place} is read-only.", "Nothing was changed. Make it writable and try again.")
        self.folders.update(map(self.scope.name, missing))
        self.writes[real] = data
        action: Literal["create", "update"] = "create" if present is None else "update"
        self.changes.append(Change("remove" if data is None else action, self.scope.name(path)))

    def files(self, wanted: dict[Path, bytes]) -> dict[str, str]:
        """Plan whole files, and return the fingerprints of those that are ours."""
        ours: dict[str, str] = {}
        recorded = (Path(os.path.normpath(self.scope.root / name)) for name in self.old.files)
        # A cloned repo brings its record along, so that alone is no reason to touch a file.
        ours_to_touch = [p for p in recorded if any(map(p.is_relative_to, [*self.scope.skills, self.scope.plugin]))]
        for path in sorted({*wanted, *ours_to_touch}):
            name, present, data = self.scope.name(path), _read(path), wanted.get(path)
            written = self.old.files.get(name)
            if present is not None and data is not None and fingerprint(present) == fingerprint(data):
                written = written and fingerprint(data)
            elif present is None or fingerprint(present) == written:
                self.put(path, data)
                written = None if data is None else fingerprint(data)
            else:
                self.changes.append(Change("keep", name, "you changed it" if written else "it is your own"))
            ours |= {name: written} if written else {}
        return ours

    def hooks(self, agent: str, wanted: bool) -> Added:
        path, added = self.scope.settings[agent], self.old.settings.get(agent, Added())
        merged = merge_hooks.merge(path, _read(path), handlers(agent) if wanted else {}, added)
        self.put(path, merged.data)
        self.changes += [Change("keep", self.scope.name(path), f"you changed the {e} hook") for e in merged.kept]
        return merged.added


def install(context: Context, user: bool, hooks: bool, only: Sequence[str], dry_run: bool, uninstall: bool) -> Plan:
    if unknown := sorted(set(only) - set(AGENTS)):
        raise UsageError(f"--for cannot be '{unknown[0]}'.", f"Choose from {', '.join(AGENTS)}.")
    if only and uninstall:
        raise UsageError("--uninstall removes everything, so it takes no --for.", "Uninstall, then install again.")
    root = Path.home() if user else (shutil.which("git") and Repo.around(context.folder)) or context.folder
    plan = Plan(scope := Scope(root.resolve(), user or root.resolve() == Path.home().resolve()))
    agents = () if uninstall else tuple(sorted({*plan.old.agents, *(only or AGENTS * hooks)}))
    wanted = {} if uninstall else {folder / name: data for name, data in _skill().items() for folder in scope.skills}
    files = plan.files(wanted | ({scope.plugin: PLUGIN.read_bytes()} if "opencode" in agents else {}))
    settings = {a: plan.hooks(a, a in agents) for a in scope.settings if a in agents or a in plan.old.settings}
    new = Record(agents=agents, files=files, settings=settings, folders=tuple(sorted(plan.folders)))
    if uninstall or new != plan.old:
        plan.put(scope.root / RECORD, None if uninstall else new.as_file())
    if not dry_run:
        _apply(plan, None if uninstall else new)
    if agents and not shutil.which("fde-engine"):
        context.warn("fde-engine is not on the PATH. The hooks do nothing until it is on the agent's.")
    return plan


def _apply(plan: Plan, new: Record | None) -> None:
    root = plan.scope.root
    if plan.writes and new:
        # Should the writing be cut short, the next run still knows both the old files and the new as ours.
        both = new.model_copy(
            update={"files": new.files | plan.old.files, "settings": new.settings | plan.old.settings}
        )
        write_atomically((root / RECORD).resolve(), both.as_file())
        plan.writes[(root / RECORD).resolve()] = new.as_file()
    for path, data in plan.writes.items():
        if data is None:
            path.unlink()
        else:
            write_atomically(path, data, durable=path.suffix == ".json")
    emptied = {folder for change in plan.changes if change.action == "remove" for folder in Path(change.path).parents}
    for folder in sorted(emptied.intersection(map(Path, plan.folders)), reverse=True):
        with suppress(OSError):  # Something of the user's is in it.
            (root / folder).rmdir()


def _skill() -> dict[Path, bytes]:
    folder = BUNDLED / "skills" / SKILL
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_bytes() for name in names if not name.name.startswith(".")}


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
