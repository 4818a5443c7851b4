"""Where each coding agent looks for skills and hooks, and what the hooks are."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from fde_engine.files import with_home

Hook = dict[str, Any]  # As an agent's settings hold it.

AGENTS = ("claude", "codex", "gemini", "opencode")
SKILL = "fulcra-fde"
PLUGIN = Path(__file__).with_name("opencode.js")
COMMAND = "fde-engine context"
CONTEXT_LIMIT = 10_000  # Characters. Codex drops the rest.
# Gemini CLI announces an automatic compaction, and waits for its hooks, before every turn, due or not.
MATCHERS = {"PreCompress": {"matcher": "manual"}}


class Scope(NamedTuple):
    """Where an install goes: a project, or the user's home."""

    root: Path
    is_user: bool

    @property
    def skills(self) -> list[Path]:
        return [self.root / ".agents/skills" / SKILL, self._claude / "skills" / SKILL]

    @property
    def settings(self) -> dict[str, Path]:
        return {
            "claude": self._claude / "settings.json",
            "codex": self._moved("CODEX_HOME", ".codex") / "hooks.json",
            "gemini": self._moved("GEMINI_CLI_HOME", "") / ".gemini/settings.json",
        }

    @property
    def plugin(self) -> Path:
        folder = self._moved("XDG_CONFIG_HOME", ".config") / "opencode" if self.is_user else self.root / ".opencode"
        return folder / "plugins/fde-engine.js"

    def name(self, path: Path) -> str:
        """The path as the install record and the list of changes give it."""
        return os.path.relpath(path, self.root)

    @property
    def _claude(self) -> Path:
        return self._moved("CLAUDE_CONFIG_DIR", ".claude")

    def _moved(self, variable: str, default: str) -> Path:
        """An agent's folder. In the user's home, a variable can put it elsewhere."""
        moved = os.environ.get(variable) if self.is_user else None
        return with_home(moved).resolve() if moved else self.root / default


def hooks_for(agent: str) -> dict[str, Hook]:
    """Our hook for each event, by that agent's name for the event."""
    ticks_per_second = 1000 if agent == "gemini" else 1
    compaction = "PreCompress" if agent == "gemini" else "PreCompact"

    def hook(flags: str, seconds: int) -> Hook:
        # A teammate may have no fde-engine, or an older one whose exit code 2 would block the agent.
        command = f"{COMMAND} {flags} 2>/dev/null || true"
        return {"type": "command", "command": command, "timeout": seconds * ticks_per_second}

    park = hook("--park --hook", 3)  # Codex allows an exit hook no more than 3 s.
    return {"SessionStart": hook("--hook", 10), compaction: park, "SessionEnd": park}


def start_up_reply(text: str, subjects: list[str]) -> str:
    """The text in the form that the agents expect from a start-up hook. Codex refuses any further key."""
    if not text:
        return ""
    if len(text) > CONTEXT_LIMIT:
        rest = f"\n\n(Cut for length. `{COMMAND}` prints the whole of {', '.join(subjects)}.)"
        text = text[: CONTEXT_LIMIT - len(rest)] + rest
    return json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})
