"""Putting our hooks among the user's, and taking them out again."""

from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from fde_engine.hooks.install_record import Added, fingerprint
from fde_engine.hooks.locations import COMMAND, MATCHERS, Hook
from fde_engine.hooks.settings_file import SettingsFile

Group = dict[str, Any]  # An entry of an event's list: some "hooks", and perhaps a "matcher".


class Merged(NamedTuple):
    data: bytes | None  # None if there should be no file.
    added: Added
    kept: list[str]  # Events whose hook runs the engine in the user's own way.


def merge(path: Path, data: bytes | None, wanted: dict[str, Hook], added: Added) -> Merged:
    """Put the `wanted` hook of each event in the file, in place of those that were `added` and are unchanged."""
    file = SettingsFile(path, data or b"")
    made = {*added.made, *_missing_parts(file, data is not None, wanted)}
    events = deepcopy(file.values.get("hooks", {}))
    ours: dict[str, str] = {}
    kept = []

    for event in dict.fromkeys([*wanted, *added.hooks]):
        groups = events.get(event, [])
        if not isinstance(groups, list) or not all(map(_is_group, groups)):
            raise file.unusable(f'"{event}" must be a list of objects that each hold a list of "hooks"')
        new_hook, old_fingerprint = wanted.get(event), added.hooks.get(event)
        present = [hook for _, hook in _engine_hooks(groups)]

        if present and all(fingerprint(hook) != old_fingerprint for hook in present):
            # The user wrote or changed this hook, so it stays. If they change it back, it is ours again.
            if old_fingerprint is not None:
                ours[event] = old_fingerprint
            if new_hook not in present:
                kept.append(event)
            continue

        if present:
            _replace(groups, old_fingerprint, new_hook)
        elif new_hook:
            groups.append({**MATCHERS.get(event, {}), "hooks": [new_hook]})
        if new_hook:
            ours[event] = fingerprint(new_hook)
            events[event] = groups
        elif not groups and event in made:
            events.pop(event, None)

    return Merged(_rewritten(file, data, events, made), Added(hooks=ours, made=tuple(sorted(made))), kept)


def _missing_parts(file: SettingsFile, exists: bool, wanted: dict[str, Hook]) -> list[str]:
    """What must be made to hold our hooks, in the words of `Added.made`. Uninstalling removes it again if empty."""
    missing = [event for event in wanted if event not in file.values.get("hooks", {})]
    if "hooks" not in file.values:
        missing.append("hooks")
    if file.is_blank:
        missing.append("object")
    if not exists:
        missing.append("file")
    return missing


def _engine_hooks(groups: list[Group]) -> list[tuple[Group, Hook]]:
    """Each hook that runs the engine, whoever wrote it, with its group."""
    return [(group, hook) for group in groups for hook in group["hooks"] if COMMAND in str(hook.get("command"))]


def _replace(groups: list[Group], old_fingerprint: str | None, new_hook: Hook | None) -> None:
    """With no new hook the old one is removed, and so is a group that this leaves empty."""
    for group, hook in _engine_hooks(groups):
        if fingerprint(hook) != old_fingerprint:
            continue
        hooks = group["hooks"]
        if new_hook:
            hooks[hooks.index(hook)] = new_hook
        else:
            hooks.remove(hook)
            if not hooks:
                groups.remove(group)


def _rewritten(file: SettingsFile, data: bytes | None, events: dict[str, Any], made: set[str]) -> bytes | None:
    """The file's bytes with these events as its hooks, less whatever we made that is now empty."""
    hooks = None if not events and "hooks" in made else events
    if hooks == file.values.get("hooks"):
        return data
    data = file.with_hooks(hooks, or_blank="object" in made)
    return None if not data and "file" in made else data


def _is_group(group: Any) -> bool:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return isinstance(hooks, list) and all(isinstance(hook, dict) for hook in hooks)
