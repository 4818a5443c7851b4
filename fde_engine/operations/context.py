"""What every operation needs to know about where it runs."""

import os
import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from fde_engine.coord.names import checked_name
from fde_engine.engagement.events import How
from fde_engine.errors import FdeError, UsageError
from fde_engine.settings import Settings
from fde_engine.stores.choice import default_folder, open_store
from fde_engine.stores.layout import JOURNALS
from fde_engine.stores.protocol import Store
from fde_engine.views.templates import Templates

if TYPE_CHECKING:
    from fde_engine.coord.team import Team
    from fde_engine.fulcra.client import Client


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def confirm(self, question: str) -> bool:
        """Ask the person at the terminal."""

    def working(self, label: str) -> AbstractContextManager[Callable[[bytes], None]]:
        """Show that long work goes on. The function that it yields takes the work's newest output."""


class Context:
    def __init__(
        self, settings: Settings, progress: Progress, folder: Path, how: How, allow_secrets: bool = False
    ) -> None:
        checked_name(settings.team, "a team (FDE_TEAM, or `team` in config.toml)")
        self.settings = settings
        self.progress = progress
        self.folder = folder
        self.how: How = how
        self.allow_secrets = allow_secrets
        self.has_mirror = True
        self.templates = Templates(settings.templates)

    @cached_property
    def store(self) -> Store:
        return open_store(self.settings.store)

    @cached_property
    def fulcra(self) -> "Client":
        """The account that the product is built on, whichever store holds the engagement."""
        from fde_engine.fulcra.client import Client
        from fde_engine.stores.fulcra import FulcraStore

        return self.store.client if isinstance(self.store, FulcraStore) else Client()

    def team(self, name: str = "") -> "Team":
        from fde_engine.coord.team import Team

        return Team(self.store, name or self.settings.team, self.settings.agent)

    @property
    def poll_seconds(self) -> float:
        return self.settings.poll or (10 if self.store.cache else 0.5)

    def left_behind(self, wanted: Callable[[str], bool]) -> str:
        """A note on engagements in the default folder, once a Fulcra login has made Fulcra the default."""
        folder = default_folder()
        if self.settings.store or self.store.name == folder.name:
            return ""
        slugs = ", ".join(sorted(filter(wanted, folder.listing(JOURNALS).folders)))
        copy = f"`fde-engine copy SLUG --store {shlex.quote(folder.name)} --to fulcra`"
        return slugs and f"Left behind in the local folder: {slugs}. Bring one over with {copy}."

    def require_person(self, verb: str) -> None:
        if "FDE_TASK" in os.environ:
            message = f"A process that the engine started cannot {verb} (FDE_TASK is set)."
            raise FdeError("worker-forbidden", message, "Finish the task. A person does this, outside it.")


def required(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"{what} is empty.", "Give it some text.")
    return text.strip()
