"""From a `--worker` value to a worker. A new kind of worker is one more case here."""

from fde_engine.errors import UsageError, did_you_mean
from fde_engine.settings import Settings
from fde_engine.workers.coding_agents import AGENTS, coding_agent
from fde_engine.workers.command_worker import CommandWorker
from fde_engine.workers.protocol import Delegate, Worker


def worker_named(name: str, settings: Settings) -> Worker | Delegate:
    kind, _, argument = (part.strip() for part in name.partition(":"))
    match kind.lower():
        case "cmd" if argument:
            return CommandWorker(argument)
        case "bus" if argument:
            return Delegate(argument)
        case "model" if argument:
            from fde_engine.workers.builtin import BuiltinWorker

            return BuiltinWorker(argument, settings)
        case agent if agent in AGENTS:
            return coding_agent(agent, argument, settings)
    raise UsageError(
        f"Unknown worker '{name}'.",
        f"{did_you_mean(kind, AGENTS)}Use {', '.join(AGENTS)}, model:NAME, cmd:COMMAND or bus:AGENT.",
    )
