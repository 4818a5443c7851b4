"""What every operation needs to know about where it runs."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Protocol

from fde_engine.engagement.events import How
from fde_engine.errors import FdeError, UsageError
from fde_engine.settings import Settings
from fde_engine.stores.choice import open_store
from fde_engine.stores.protocol import Store
from fde_engine.views.templates import Templates


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def working(self, label: str) -> AbstractContextManager[Callable[[bytes], None]]:
        """Show that long work goes on. The function that it yields takes the work's newest output."""


class Context:
    def __init__(self, settings: Settings, progress: Progress, folder: Path, how: How) -> None:
        self.settings = settings
        self.progress = progress
        self.folder = folder
        self.how: How = how
        self.templates = Templates(settings.templates)

    @cached_property
    def store(self) -> Store:
        return open_store(self.settings.store)

    def require_person(self, verb: str) -> None:
        if "FDE_TASK" in os.environ:
            message = f"A process that the engine started cannot {verb} (FDE_TASK is set)."
            raise FdeError("worker-forbidden", message, "Finish the task. A person does this, outside it.")


def required(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"{what} is empty.", "Give it some text.")
    return text.strip()
