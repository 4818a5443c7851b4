"""Failures to inject, scripted or at random."""

import math
import random
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tests.standin.wire import Reply, Request

LOST = "lost"  # The request takes effect, and the connection drops in place of the reply.

Fault = int | str | Reply  # A status, LOST, or a whole reply.


@dataclass
class _Rule:
    method: str
    path: str
    times: float
    choose: Callable[[Request], Fault | None]


class Faults:
    """`method` and `path` are patterns to search for. Only a `path` that names it reaches the token endpoint."""

    def __init__(self) -> None:
        self._rules: list[_Rule] = []
        self._lock = threading.Lock()

    def add(self, fault: Fault, times: float = 1, method: str = "", path: str = "") -> None:
        """Fail the next matching requests. Rules are used up in the order given."""
        self._rules.append(_Rule(method, path, times, lambda _: fault))

    def always(self, fault: Fault, method: str = "", path: str = "") -> None:
        self.add(fault, math.inf, method, path)

    def at_random(
        self, rate: float, seed: int, among: Sequence[Fault] = (401, 429, 500, LOST), method: str = "", path: str = ""
    ) -> None:
        """The seed fixes the sequence of draws. Which request meets which still depends on their order of arrival."""
        dice = random.Random(seed)
        rejected = set()

        def choose(request: Request) -> Fault | None:
            fault = dice.choice(among) if dice.random() < rate else None
            if fault == 401:
                # A second 401 for one request, or one for a signed URL, is a refusal and no passing fault.
                key = (request.method, request.path, str(request.query), request.body)
                if request.origin != "api" or key in rejected:
                    return None
                rejected.add(key)
            return fault

        self._rules.append(_Rule(method, path, math.inf, choose))

    def clear(self) -> None:
        self._rules = []

    def draw(self, request: Request) -> Reply | str | None:
        with self._lock:
            for rule in self._rules:
                matches = re.search(rule.method, request.method) and re.search(rule.path, request.path)
                in_reach = rule.path or request.origin != "login"
                if rule.times and matches and in_reach and (fault := rule.choose(request)):
                    rule.times -= 1
                    return _reply(fault) if isinstance(fault, int) else fault
        return None


def _reply(status: int) -> Reply:
    return Reply(status, {"detail": "Injected fault"}, {"Retry-After": "1"} if status == 429 else {})
