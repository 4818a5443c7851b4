"""What every operation needs to know about where it runs."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fde_engine.coord.names import checked_name
from fde_engine.engagement.facts import How
from fde_engine.errors import FdeError
from fde_engine.progress import Progress
from fde_engine.remedies import NO_REMEDY, Notice, Remedy, do
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.templates import Templates
from fde_engine.render.wording import Wording
from fde_engine.session.secrets_guard import Guard, GuardedStore
from fde_engine.settings import Settings
from fde_engine.store.batching import batch
from fde_engine.store.layout import JOURNALS
from fde_engine.store.open_store import default_folder, open_store

if TYPE_CHECKING:
    from fde_engine.coord.team import Team
    from fde_engine.fulcra.client import Client


class Context:
    def __init__(self, settings: Settings, progress: Progress, folder: Path, how: How, guard: Guard) -> None:
        checked_name(settings.team, "a team (FDE_TEAM, or `team` in config.toml)")
        self.settings = settings
        self.progress = progress
        self.folder = folder
        self.how: How = how
        self.guard = guard
        self.link = ""  # The id of the link through which a client is acting.
        self.post = ""  # What is the same in every repeat of the post that is being acted on, if there is one.
        self.has_recorded = False
        self.has_mirror = True
        self.sandbox: bool | None = None  # The flag of this command, if it was given one.
        self.run_branch = ""  # The branch on which this run began, and so stays.
        self.wording: Wording = COMMAND_LINE
        self.templates = Templates(settings.templates)
        self.mirrors_due: dict[str, Callable[[], object]] = {}  # By slug: the update that waits for the store.
        self._warned: set[str] = set()
        self._until_the_end: ExitStack | None = None

    @cached_property
    def store(self) -> GuardedStore:
        store = open_store(self.settings.store)
        if self._until_the_end:
            self._until_the_end.enter_context(batch(store))
        return GuardedStore(store, self.guard)

    @contextmanager
    def one_batch(self) -> Iterator[None]:
        """Make one batch of all that is written to the store, which is still opened only when it is first needed."""
        with ExitStack() as self._until_the_end:
            yield

    def warn_of_readers(self) -> None:
        if self.store.name.startswith("git+"):
            self.warn_once(f"Everyone who can read the repo of {self.store.name} can read the engagements in it.")

    @cached_property
    def fulcra(self) -> "Client":
        """The account that the product is built on, whichever store holds the engagement."""
        from fde_engine.fulcra.client import Client

        return self.store.client or Client()

    def warn(self, message: str, remedy: Remedy = NO_REMEDY) -> None:
        self.progress.tell(Notice(message, remedy))

    def warn_once(self, message: str, remedy: Remedy = NO_REMEDY) -> None:
        """For what is found on opening an engagement, which one command may do many times."""
        if message not in self._warned:
            self._warned.add(message)
            self.warn(message, remedy)

    def team(self, name: str = "") -> "Team":
        from fde_engine.coord.team import Team

        return Team(self.store, name or self.settings.team, self.settings.agent)

    @property
    def poll_seconds(self) -> float:
        if self.settings.poll:
            return self.settings.poll
        return 10 if self.store.cache else 0.5

    def left_behind(self, wanted: Callable[[str], bool]) -> Notice | None:
        """A note on engagements in the default folder, once a Fulcra login has made Fulcra the default."""
        folder = default_folder()
        if self.settings.store or self.store.name == folder.name:
            return None
        slugs = ", ".join(sorted(filter(wanted, folder.listing(JOURNALS).folders)))
        if not slugs:
            return None
        return Notice(f"Left behind in the local folder: {slugs}.", do("copy", "", folder.name, self.store.name))

    def require_person(self, verb: str) -> None:
        if "FDE_TASK" in os.environ:
            message = f"A process that the engine started cannot {verb} (FDE_TASK is set)."
            raise FdeError("worker-forbidden", message, "Finish the task. A person does this, outside it.")
