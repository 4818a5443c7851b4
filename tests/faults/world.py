"""Agents that run the real command line in this process, each with its own home, clock and repo."""

import errno
import json
import os
import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from fde_engine.attempts import attempt, run_worker
from fde_engine.cli import app
from fde_engine.machine import shell
from fde_engine.run import scheduler
from fde_engine.session import context
from fde_engine.store.journal import journal
from tests.faults.store import FaultyStore
from tests.machine import Done, Machine, standing_in_for

NAMES = ("ada", "bo", "cy")
MOST_STORE_CALLS = 5000
DISKS = {"store": "/store/", "cache": "/faulty/journals/", "mirror": "/fde/acme/", "home": "/.local/"}


class Killed(BaseException):
    """The end of a process. From then on it can write nothing, even while it unwinds."""


class Fault(NamedTuple):
    kind: str = ""
    at: int = 0  # How many chances to strike it lets pass.
    where: str = ""  # Only paths that hold this are chances.
    meanwhile: Callable | None = None


class Command:
    """One running command, and the fault that awaits it."""

    def __init__(self, agent, fault, lag):
        self.agent, self.fault, self.lag = agent, fault, lag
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
        """The exit code is None if it was killed. A traceback is simply raised."""
        world = self.world
        world.turn += 1
        self._set_git_clock()
        self.last = Command(self, fault or Fault(), lag)
        world.running.append(self.last)
        with standing_in_for(self) as output:
            try:
                exit_code = app.execute([str(argument) for argument in arguments])
            except Killed:
                exit_code = None
            finally:
                world.running.pop()
            if world.remote:
                world.remote.copy_to(world.store)
            done = Done(exit_code, *output())
        assert code is None or done.code == code, f"exit {done.code} from {arguments}:\n{done.err}"
        return done

    def _set_git_clock(self):
        self.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.now().isoformat())


class World:
    """It always lives at one path, because machines remember where their repos are."""

    def __init__(self, root):
        self.shelf, self.root, self.store = root / "saved", root / "live", root / "live/store"
        self.counts = Counter()
        self.running = []
        self.remote = None  # A real store that takes the place of the folder, which is then a copy for the oracle.
        self._begin("", locking=False, turn=0)
        self.agents = [Agent(self, name) for name in NAMES]
        self.newcomer = Agent(self, "newcomer")

    def save(self, name):
        shutil.rmtree(self.shelf / name, ignore_errors=True)
        shutil.copytree(self.root, self.shelf / name, symlinks=True)
        (self.shelf / f"{name}.json").write_text(json.dumps(self.turn))

    def load(self, name, seed=0, locking=False, remote=None):
        shutil.rmtree(self.root)
        shutil.copytree(self.shelf / name, self.root, symlinks=True, copy_function=shutil.copyfile)
        self._begin(f"{name} {seed}", locking, json.loads((self.shelf / f"{name}.json").read_text()))
        for agent in self.agents:
            agent.skew = timedelta()
        self.remote = remote
        if remote:
            remote.fill_from(self.store)
        return self.agents

    def _begin(self, seed, locking, turn):
        self.random, self._entropy = Random(seed), Random(f"entropy {seed}")
        self.locking, self.turn = locking, turn
        self.versions = {}  # By path: each content, and the turn at which it landed.
        self.in_flight = []

    def _connect(self, command):
        return self.remote.connect(self, command) if self.remote else FaultyStore(self, command)

    @contextmanager
    def installed(self):
        """Put the store, the disk, the clocks and chance under the seed's control."""
        clock = SimpleNamespace(now=lambda zone: self.running[-1].agent.now(zone), fromisoformat=datetime.fromisoformat)
        stopwatch = SimpleNamespace(monotonic=lambda: 0)
        replace = os.replace

        def faulty_replace(source, target):
            command = self.running[-1]
            if command.strikes("crash at a local write", str(target)):
                command.die()
            for disk, part in DISKS.items():
                if part in str(target) and command.strikes(f"full disk ({disk})", str(target), lasting=True):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target))
            replace(source, target)

        with (
            patch.object(context, "open_store", lambda _: self._connect(self.running[-1])),
            patch.object(os, "replace", lambda *paths: (faulty_replace if self.running else replace)(*paths)),
            patch.object(os, "urandom", lambda size: self._entropy.randbytes(size)),
            patch.object(journal, "datetime", clock),
            patch.object(scheduler, "datetime", clock),
            patch.object(shell, "time", stopwatch),
            patch.object(run_worker, "time", stopwatch),
            patch.object(attempt, "_JUDGING", nullcontext()),  # Each agent stands for a process, with its own.
            patch.object(context, "Templates", _templates),
        ):
            yield self


_templates = cache(context.Templates)
