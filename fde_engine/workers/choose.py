"""Which workers a run uses, and which this machine could offer."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from fde_engine.errors import FdeError, UsageError
from fde_engine.machine.memory import Memory
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.settings import Settings
from fde_engine.workers.coding_agents import AGENTS
from fde_engine.workers.protocol import Delegate, Worker
from fde_engine.workers.registry import worker_named

NOBODY = "none"
ASK = "ask"
BUILT_IN = "model:NAME"


class Candidate(NamedTuple):
    name: str
    is_ready: bool
    message: str


Offer = Callable[[list[Candidate]], str]  # Shows a person the workers that are ready, and returns the name chosen.


def candidates(settings: Settings) -> list[Candidate]:
    """Every kind of worker, and the usual one, each with whether it could start here."""
    names = [*AGENTS, BUILT_IN]
    usual = usual_worker(settings)
    if usual not in ("", NOBODY, ASK, *names):
        names.append(usual)
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: _examine(name, settings), names))


def usual_worker(settings: Settings) -> str:
    return settings.worker or _choices().get("worker")


def choose_workers(settings: Settings, names: Sequence[str], offer: Offer | None) -> list[Worker | Delegate]:
    """The workers named, else the usual one, else the person's choice. `offer` is None if no person is there."""
    chosen = list(names) or [usual_worker(settings)]
    wants_to_be_asked = chosen == [ASK]
    if wants_to_be_asked and not offer:
        raise UsageError("--worker ask needs a terminal.", "Name a worker, or none.")
    if offer and (wants_to_be_asked or chosen == [""]):
        ready = [candidate for candidate in candidates(settings) if candidate.is_ready]
        choice = offer(ready) if ready or wants_to_be_asked else ""
        _choices().set("worker", choice)
        chosen = [choice]
    return [worker_named(name, settings) for name in chosen if name not in ("", NOBODY)]


def _examine(name: str, settings: Settings) -> Candidate:
    try:
        worker = worker_named(name, settings)
        return Candidate(name, True, "An agent on the bus." if isinstance(worker, Delegate) else worker.check())
    except FdeError as error:
        return Candidate(name, False, COMMAND_LINE.error(error))


def _choices() -> Memory:
    return Memory("choices")
