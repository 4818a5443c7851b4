"""The agents, the server and their store, with the clocks, the disks and chance under a seed's control."""

import errno
import json
import os
import secrets
import shutil
import signal
from collections import Counter
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from functools import cache
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

from fde_engine.actions import invite
from fde_engine.attempts import attempt, listener, run_worker
from fde_engine.machine import run_shell
from fde_engine.run import roster
from fde_engine.session import context
from fde_engine.store.journal import journal
from tests.faults.agent import Agent
from tests.faults.server import Server
from tests.faults.store import FaultyStore

NAMES = ("ada", "bo", "cy")
DISKS = {"store": "/store/", "cache": "/faulty/journals/", "mirror": "/fde/acme/", "home": "/.local/"}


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
        self.server = Server(self)
        self.links = {}  # By the person's name, those that every saved world has.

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
            if locking or remote:  # The world was prepared on the store that is like Fulcra, and this is its cache.
                shutil.rmtree(agent.home / ".cache/fde-engine/faulty", ignore_errors=True)
        self.remote, self.server.application = remote, None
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
            patch.object(secrets, "token_bytes", lambda size: self._entropy.randbytes(size)),
            patch.object(invite, "datetime", clock),
            patch.object(journal, "datetime", clock),
            # A command that another has interrupted counts as one that has taken a while.
            patch.object(journal, "time", SimpleNamespace(monotonic=lambda: self.turn * journal.FRESH_SECONDS)),
            patch.object(roster, "datetime", clock),
            patch.object(run_shell, "time", stopwatch),
            patch.object(run_worker, "time", stopwatch),
            patch.object(listener, "time", stopwatch),
            patch.object(attempt, "_JUDGING", nullcontext()),  # Each agent stands for a process, with its own.
            patch.object(signal, "signal", lambda *_: None),  # A command may interrupt the server, in its thread.
            patch.object(context, "Templates", _templates),
        ):
            yield self


_templates = cache(context.Templates)
