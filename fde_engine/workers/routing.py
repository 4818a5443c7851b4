"""Routing by headroom: which account a worker spends, recording what it spent, and who has the most room left.

The ledger only advises, so trouble with it is a warning and never stops work.
"""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

from fde_engine.coord import ledger, wire
from fde_engine.coord.accounts import Account, Binding, read_accounts, read_bindings
from fde_engine.coord.ledger import Headroom, Use
from fde_engine.errors import FdeError
from fde_engine.session.context import Context
from fde_engine.workers.protocol import Delegate, Report, Worker

AnyWorker = TypeVar("AnyWorker", bound=Worker | Delegate)

UNDECLARED = "undeclared"  # The account in the ledger of a worker that no account names.
_HARNESSES = {"claude": "claude-code", "gemini": "gemini-cli"}  # coord's names, where they differ from ours.
_MODEL_ID = re.compile(r"[\w./:@\[\]-]{1,100}")


def by_headroom(context: Context, workers: Sequence[AnyWorker]) -> tuple[list[AnyWorker], list[AnyWorker]]:
    """The workers that have room, in the order to try them, and those that have none.

    Workers with a cap change places among themselves. Any other keeps its place, so a last resort stays one.
    """
    shares = _shares_left(context, workers) if len(workers) > 1 else {}
    spent = [worker for worker in workers if shares.get(worker.name) == 0]
    rest = [worker for worker in workers if worker not in spent]
    capped = sorted((worker for worker in rest if worker.name in shares), key=lambda worker: -shares[worker.name])
    for worker in spent:
        context.warn_once(f"{worker.name} comes last, since the team's ledger shows no headroom in its account.")
    return [capped.pop(0) if worker.name in shares else worker for worker in rest], spent


def record_use(context: Context, worker: str, report: Report, is_code: bool) -> None:
    """Add one run of a worker on this machine to the ledger."""
    settings, usage = context.settings, report.usage
    with _only_warning(context, "Use is not recorded in the team's ledger."):
        declared = _Declarations(context)
        account = declared.account_of(worker) or Account(id=UNDECLARED)
        least = 0 if report.is_vendor_trouble else 1
        units = max(least, math.ceil((usage.output_tokens or 0) / account.tokens_per_unit))
        binding = declared.bindings.get(settings.agent) if declared.accounts else None
        tier = binding.tier if binding and binding.account == account.id else "standard"
        model = usage.model if _MODEL_ID.fullmatch(usage.model) else ""  # A worker may report any text here.
        use = Use(account.id, wire.now(), units, throttled=report.status == "quota")  # An outage is no limit.
        ledger.record(context.store, settings.team, settings.agent, use, tier, model, "code" if is_code else "writing")


def team_headroom(context: Context) -> list[Headroom] | None:
    """Every window of every account, or None if that cannot be told."""
    with _only_warning(context, "The headroom is unknown."):
        return ledger.headroom(context.store, context.settings.team, _Declarations(context).accounts)
    return None


class _Declarations:
    """What the team has declared, read afresh, since a run can last for days."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.accounts = read_accounts(context.store, context.settings.team)

    @cached_property
    def bindings(self) -> dict[str, Binding]:
        with _only_warning(self.context, "No agent is bound to an account."):
            return read_bindings(self.context.store, self.context.settings.team)
        return {}

    def account_of(self, worker: str) -> Account | None:
        """The account that names the worker in full, or else its kind. A binding decides between several."""
        kind, _, argument = worker.partition(":")
        agent = argument if kind == "bus" else self.context.settings.agent
        matches = self._naming(worker) or self._naming(kind, _HARNESSES.get(kind, kind))
        if len(matches) == 1:
            return matches[0]
        if kind == "bus" and not matches:
            return self._bound(agent, self.accounts)
        bound = self._bound(agent, matches) if matches else None
        if matches and not bound:
            ids = ", ".join(account.id for account in matches)
            self.context.warn_once(
                f"{worker} could be spending any of the accounts {ids}, so it counts against none."
                f" Bind {agent} to one in team/{self.context.settings.team}/atc/bindings.json."
            )
        return bound

    def _naming(self, *names: str) -> list[Account]:
        return [account for account in self.accounts if set(names).intersection(account.harnesses)]

    def _bound(self, agent: str, accounts: list[Account]) -> Account | None:
        binding = self.bindings.get(agent)
        return next((account for account in accounts if binding and account.id == binding.account), None)


def _shares_left(context: Context, workers: Sequence[Worker | Delegate]) -> dict[str, float]:
    """By the name of each worker that has a cap, the share that is left of its account's tightest window."""
    with _only_warning(context, "Workers are tried in the order given."):
        declared = _Declarations(context)
        if not declared.accounts:
            return {}
        accounts = {worker.name: declared.account_of(worker.name) for worker in workers}
        capped = {name: account for name, account in accounts.items() if account and account.windows}
        windows = ledger.headroom(context.store, context.settings.team, list(capped.values()))
        return {
            name: min(window.headroom / max(1, window.cap) for window in windows if window.account == account.id)
            for name, account in capped.items()
        }
    return {}


@contextmanager
def _only_warning(context: Context, consequence: str) -> Iterator[None]:
    try:
        yield
    except FdeError as error:
        context.warn_once(f"{error.message} {consequence}", error.remedy)
