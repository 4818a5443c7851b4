"""The facts about an engagement as a whole, its sources and its files."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
    Blob,
    Later,
    Origin,
    Value,
)


class Started(BaseFact):
    kind: Literal["started"] = "started"
    title: str
    at: str = ""  # These two are set when it was started outside, earlier than its import.
    updated_at: str = ""
    platform: Later[str] = ""  # Empty for the first platform, as in format 1.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("platforms",) if self.platform else ()


class Retitled(BaseFact):
    kind: Literal["retitled"] = "retitled"
    title: str

    @property
    def format(self) -> int:
        return 2


class PlatformChosen(BaseFact):
    """A change of platform after the start."""

    kind: Literal["platform-chosen"] = "platform-chosen"
    platform: str

    @property
    def requires(self) -> tuple[str, ...]:
        return ("platforms",)


class SourceAdded(BaseFact):
    kind: Literal["source-added"] = "source-added"
    original: str
    blob: Blob
    text: str | None  # The path of the extracted text; None when the original holds none.
    warnings: tuple[str, ...] = ()
    summary: Later[str] = ""  # What was read, such as "12 slides, 3 pictures".
    pictures: Later[tuple[str, ...]] = ()  # Their paths.
    machine_read: Later[bool] = False
    encoding: Later[str] = ""  # The one that was named for it.


class Revised(BaseFact):
    """A new version of a file. `replaces` holds the operations whose versions the writer built on."""

    kind: Literal["revised"] = "revised"
    path: str
    blob: Blob | None  # None deletes the file.
    replaces: tuple[str, ...] = ()
    origin: Origin = "author"
    conflict: bool = False
    later_fields: Later[bool] = False  # The document uses fields that format 1 reads as prose.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("later-fields",) if self.later_fields else ()


class Decided(BaseFact):
    kind: Literal["decided"] = "decided"
    text: str


class Lesson(Value):
    title: str
    text: str = ""
    tags: tuple[str, ...] = ()
    seen_in: tuple[str, ...] = ()  # Slugs. There are none if it was written into the playbook by hand.

    @property
    def origin(self) -> str:
        count = f"{len(self.seen_in)} engagements: " if len(self.seen_in) > 1 else ""
        return f"Seen in {count}{', '.join(self.seen_in) or 'the playbook'}"


class LessonsRecalled(BaseFact):
    kind: Literal["lessons-recalled"] = "lessons-recalled"
    lessons: tuple[Lesson, ...]


class Parked(BaseFact):
    kind: Literal["parked"] = "parked"
    next_actions: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()


class LossAccepted(BaseFact):
    """A person chose to go on without events, files or bundles that are missing or corrupt."""

    kind: Literal["loss-accepted"] = "loss-accepted"
    events: tuple[str, ...]
