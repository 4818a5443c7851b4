"""Putting our hooks among the user's, and taking them out again."""

from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from fde_engine.hooks.install_record import Added, fingerprint
from fde_engine.hooks.locations import COMMAND, MATCHERS, Handlers
from fde_engine.hooks.settings_file import SettingsFile


class Merged(NamedTuple):
    data: bytes | None
    added: Added
    kept: list[str]  # Events whose hook runs the engine in the user's own way.


def merge(path: Path, data: bytes | None, wanted: Handlers, added: Added) -> Merged:
    """Make `wanted` our hooks in the file, in place of those that were `added` and are unchanged."""
    file = SettingsFile(path, data or b"")
    hooks = deepcopy(file.values.get("hooks", {}))
    missing = {"file": data is None, "object": file.is_blank, "hooks": "hooks" not in file.values}
    missing |= {event: event not in hooks for event in wanted}
    made = {*added.made, *(name for name in missing if missing[name])}
    ours, kept = {}, []
    for event in {**wanted, **added.hooks}:
        groups = hooks.setdefault(event, []) if event in wanted else hooks.get(event, [])
        if not isinstance(groups, list) or not all(map(_is_group, groups)):
            raise file.unusable(f'"{event}" must be a list of objects that each hold a list of "hooks"')
        found = [(group, hook) for group in groups for hook in group["hooks"] if COMMAND in str(hook.get("command"))]
        unchanged = [(group, hook) for group, hook in found if fingerprint(hook) == added.hooks.get(event)]
        for group, hook in unchanged:
            at = group["hooks"].index(hook)
            group["hooks"][at : at + 1] = [wanted[event]] if event in wanted else []
            if not group["hooks"]:
                groups.remove(group)
        if event in wanted and not found:
            groups.append({**MATCHERS.get(event, {}), "hooks": [wanted[event]]})
        if event in wanted and (unchanged or not found):
            ours[event] = fingerprint(wanted[event])
        elif found and not unchanged:
            ours |= {event: added.hooks[event]} if event in added.hooks else {}
            kept += [event] * all(hook != wanted.get(event) for _, hook in found)
        if not groups and event in made:
            hooks.pop(event, None)
    result = None if not hooks and "hooks" in made else hooks
    if result != file.values.get("hooks"):
        data = file.with_hooks(result, or_blank="object" in made)
        data = None if not data and "file" in made else data
    return Merged(data, Added(hooks=ours, made=tuple(sorted(made))), kept)


def _is_group(group: Any) -> bool:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return isinstance(hooks, list) and all(isinstance(hook, dict) for hook in hooks)
