"""From a `--worker` value to a worker."""

from fde_engine.errors import UsageError
from fde_engine.workers.command import CommandWorker
from fde_engine.workers.protocol import Delegate, Worker


def worker_named(name: str) -> Worker | Delegate:
    kind, _, argument = name.partition(":")
    if kind == "cmd" and argument.strip():
        return CommandWorker(argument.strip())
    if kind == "bus" and argument.strip():
        return Delegate(argument.strip())
    raise UsageError(f"Unknown worker '{name}'.", "Name a program as cmd:COMMAND, or another agent as bus:AGENT.")
