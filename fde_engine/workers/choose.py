"""Which workers a run uses, and which this machine could offer."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from fde_engine.errors import FdeError, UsageError
from fde_engine.machine.memory import Memory
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.context import Context
from fde_engine.workers.coding_agents import AGENTS
from fde_engine.workers.protocol import Delegate, Worker
from fde_engine.workers.registry import worker_named

NOBODY, ASK, BUILT_IN = "none", "ask", "model:NAME"


class Candidate(NamedTuple):
    name: str
    is_ready: bool
    message: str


def candidates(context: Context) -> list[Candidate]:
    def examined(name: str) -> Candidate:
        try:
            worker = worker_named(name, context.settings)
            return Candidate(name, True, "An agent on the bus." if isinstance(worker, Delegate) else worker.check())
        except FdeError as error:
            return Candidate(name, False, COMMAND_LINE.error(error))

    usual = [name for name in [usual_worker(context)] if name not in ("", NOBODY, ASK)]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(examined, dict.fromkeys([*AGENTS, BUILT_IN, *usual])))


def usual_worker(context: Context) -> str:
    return context.settings.worker or _choices().get("worker")


def choose_workers(
    context: Context, names: Sequence[str], offer: Callable[[list[Candidate]], str] | None
) -> list[Worker | Delegate]:
    """Those named, else the setting, else the person's choice. `offer` asks them, if they are there."""
    names = names or [usual_worker(context)]
    if list(names) == [ASK] and not offer:
        raise UsageError("--worker ask needs a terminal.", "Name a worker, or none.")
    if offer and list(names) in ([""], [ASK]):
        ready = [candidate for candidate in candidates(context) if candidate.is_ready]
        names = [offer(ready) if ready or names[0] else ""]
        _choices().set("worker", names[0])
    return [worker_named(name, context.settings) for name in names if name not in ("", NOBODY)]


def _choices() -> Memory:
    return Memory("choices")
