"""An agent who runs the real command line in this process, with its own home, clock and repo."""

import io
import sys
from collections.abc import Callable
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from unittest.mock import patch

from fde_engine.cli import app
from fde_engine.cli.commands import redact
from tests.machine import Done, Machine, standing_in_for

MOST_STORE_CALLS = 5000


class Killed(BaseException):
    """The end of a process. From then on it can write nothing, even while it unwinds."""


class Fault(NamedTuple):
    kind: str = ""
    at: int = 0  # How many chances to strike it lets pass.
    where: str = ""  # Only paths that hold this are chances.
    meanwhile: Callable | None = None


class Command:
    """One running command, and the fault that awaits it."""

    def __init__(self, agent, verb="", fault=None, lag=0):
        self.agent, self.verb = agent, verb
        self.begin(fault, lag)

    def begin(self, fault, lag):
        self.fault, self.lag = fault or Fault(), lag
        self.chances = self.calls = self.locks = 0
        self.dead = self.struck = False

    def strikes(self, kind, path, lasting=False):
        if kind != self.fault.kind or self.fault.where not in path:
            return False
        self.chances += 1
        if self.chances == self.fault.at + 1:
            self.struck = True
            self.agent.world.counts[f"fault: {kind}"] += 1
            return True
        return lasting and self.struck

    def step(self):
        self.calls += 1
        assert self.calls < MOST_STORE_CALLS, "endless: the command goes round in circles"
        if self.dead:
            raise Killed

    def die(self):
        self.dead = True
        raise Killed


class Agent(Machine):
    def __init__(self, world, name):
        super().__init__(world.root, world.store, name)
        self.world, self.name, self.skew = world, name, timedelta()
        self.env |= {"GIT_TEMPLATE_DIR": "", "GIT_CONFIG_COUNT": "1"}
        self.env |= {"GIT_CONFIG_KEY_0": "maintenance.auto", "GIT_CONFIG_VALUE_0": "false"}

    def now(self, zone=UTC):
        return datetime(2030, 1, 1, tzinfo=zone) + timedelta(seconds=self.world.turn) + self.skew

    def git(self, *arguments, cwd=None):
        self._set_git_clock()
        return super().git(*arguments, cwd=cwd)

    def __call__(self, *arguments, code=0, fault=None, lag=0):
        """A word that begins with < is its stdin. The exit code is None if it was killed. A traceback is raised."""
        words = [str(argument) for argument in arguments]
        stdin = "".join(word[1:] for word in words if word.startswith("<"))
        redact._text.cache_clear()  # A process reads its stdin once.
        self.last = Command(self, words[0], fault, lag)
        with (
            self.running(self.last) as output,
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        ):
            try:
                exit_code = app.execute([word for word in words if not word.startswith("<")])
            except Killed:
                exit_code = None
            done = Done(exit_code, *output())
        assert code is None or done.code == code, f"exit {done.code} from {arguments}:\n{done.err}"
        return done

    @contextmanager
    def running(self, command):
        world = self.world
        world.turn += 1
        self._set_git_clock()
        world.running.append(command)
        with standing_in_for(self) as output:
            try:
                yield output
            finally:
                world.running.pop()
            if world.remote:
                world.remote.copy_to(world.store)

    def _set_git_clock(self):
        self.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.now().isoformat())
