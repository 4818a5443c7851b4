"""The real entry point in a process of its own, forked from a server that has done what every command repeats."""

import gc
import os
import resource
import signal
import sys
import tempfile
from functools import cache, partial
from importlib import import_module
from unittest.mock import patch

from jinja2 import Environment

from fde_engine import secrets_guard
from fde_engine.__main__ import main
from fde_engine.cli.app import build
from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.parsing import parse
from fde_engine.engagement.event import Event
from fde_engine.engagement.facts import BaseFact, Value
from fde_engine.render.templates import BUNDLED, Templates
from fde_engine.rules.platform import vocabulary
from fde_engine.text import decode
from tests import acme

for module in (
    "transitions",
    "filelock",
    "charset_normalizer",
    "tomllib",
    "fde_engine.store.fulcra",
    "httpcore",
    "pydantic.types",
    "pydantic.plugin._loader",
    "encodings.cp1252",
    "encodings.utf_8_sig",
    "typer._click.decorators",
    "typer._adapters",
    "stamina",
    "fde_engine.run.loop",
):
    import_module(module)
build()
decode("wärm".encode())
secrets_guard.check_file("warm", b"", bytes)
for kind in (Event, *Value.__subclasses__(), *BaseFact.__subclasses__()):
    kind.model_rebuild()
for name, text in acme.TEXTS.items():
    parse(AUTHORED[name], text, vocabulary("none"))

# Each test has a new home, and so an empty cache of compiled templates. This one is kept in memory instead.
with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, HOME=folder, XDG_CACHE_HOME=folder):
    jinja = Templates("")._environment
    compiled = cache(partial(Environment.compile, jinja))
    for file in BUNDLED.glob("templates/**/*.j2"):
        compiled(file.read_text("utf-8"), file.relative_to(BUNDLED / "templates").as_posix(), None)
Environment.compile = lambda _, *arguments: compiled(*arguments)
os.fsync = lambda descriptor: None  # No test cuts the power.
gc.freeze()


def run(arguments, environment, folder, stdout, stderr):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, (path, flags) in enumerate([(os.devnull, os.O_RDONLY), (stdout, os.O_WRONLY), (stderr, os.O_WRONLY)]):
        os.dup2(os.open(path, flags), number)
    if "KILL_AT" in environment:
        sys.addaudithook(Killer(int(os.environ.pop("KILL_AT"))))
    if most := int(os.environ.pop("CAP_MEGABYTES", 0)) * 10**6:
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    sys.argv = ["fde-engine", *arguments]
    main()


class Killer:
    """SIGKILL at the nth step: just before and after each event, and before each other lasting change.

    The views and blobs written between two events are all alike, so the first stands for the rest.
    """

    def __init__(self, steps):
        self.steps = steps
        self.after_event = True

    def __call__(self, event, arguments):
        if event == "os.rename":
            is_event = "/events/" in str(arguments[1])
            is_step = is_event or self.after_event or any(n in str(arguments[1]) for n in ("playbook", "landed"))
            self.after_event = is_event
        else:
            is_step = event == "subprocess.Popen" and {"merge", "update-ref", "branch"} & set(arguments[1])
        self.steps -= bool(is_step)
        if is_step and self.steps < 0:
            os.kill(os.getpid(), signal.SIGKILL)
