"""From a `--worker` value to a worker."""

from fde_engine.errors import UsageError
from fde_engine.workers.command import CommandWorker
from fde_engine.workers.protocol import Worker


def worker_named(name: str) -> Worker:
    kind, _, argument = name.partition(":")
    if kind == "cmd" and argument.strip():
        return CommandWorker(argument.strip())
    raise UsageError(f"Unknown worker '{name}'.", "Name a program that reads a prompt on stdin, as cmd:COMMAND.")
