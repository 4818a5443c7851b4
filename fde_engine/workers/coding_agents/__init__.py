"""Coding agents that have a command line of their own."""

from fde_engine.settings import Settings
from fde_engine.workers.protocol import Worker

AGENTS = ("claude", "codex", "gemini", "opencode")


def coding_agent(name: str, model: str, settings: Settings) -> Worker:
    from fde_engine.workers.coding_agents import claude, codex, gemini, opencode

    kinds = (claude.Claude, codex.Codex, gemini.Gemini, opencode.Opencode)
    return next(kind for kind in kinds if kind.program == name)(model, settings.allow)
