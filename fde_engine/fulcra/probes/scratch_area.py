"""The part of an account that the probes may write to. Each write is noted before it is sent, so none is left."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from fde_engine import parallel
from fde_engine.errors import FdeError
from fde_engine.fulcra.client import Client, Refused, parse
from fde_engine.fulcra.connections import IN_FLIGHT
from fde_engine.fulcra.file_api import Files, Upload
from fde_engine.fulcra.record_api import Records
from fde_engine.fulcra.retrying import retrying

SECONDS = 600  # After these, no probe starts and none waits.


class Seen(NamedTuple):
    """Whether the assumption that a probe tries holds, and what it saw."""

    holds: bool
    text: str


class Scratch:
    def __init__(self, client: Client, patience: float) -> None:
        self.client = client
        self.files = Files(client)
        self.records = Records(client)
        self.folder = f"fde/doctor/{os.urandom(6).hex()}"
        self.patience = patience
        self.record_ids: set[str] = set()
        self._versions: dict[str, list[str]] = {}  # By path. A lost reply leaves a path with none.
        self._deadline = time.monotonic() + SECONDS

    @property
    def is_over(self) -> bool:
        return time.monotonic() > self._deadline

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def versions(self, name: str) -> list[str]:
        """Call it before writing to `name`, and add each new version's id to the result."""
        return self._versions.setdefault(self.path(name), [])

    def write(self, name: str, data: bytes) -> str:
        versions = self.versions(name)
        version = self.files.upload(self.path(name), data)
        versions.append(version)
        return version

    def begin(self, name: str, size: int) -> Upload:
        versions = self.versions(name)
        upload = parse(retrying(lambda: self.files.begin(self.path(name), size)), Upload)
        versions.append(upload.file.id)
        return upload

    def current(self, name: str) -> str | None:
        """The version that the engine would read."""
        versions = self.files.current(self.path(name))
        return versions[-1] if versions else None

    def until(self, is_so: Callable[[], object]) -> float | None:
        """Wait until it is so. Return the seconds waited, 0 if it was so at once, or None if patience ran out."""
        began, pause, waited = time.monotonic(), 0.05, 0.0
        while not is_so():
            left = min(began + self.patience, self._deadline) - time.monotonic()
            if left <= 0:
                return None
            pause = min(pause * 1.5, 3)
            time.sleep(min(pause, left))
            waited = time.monotonic() - began
        return waited

    def clear(self) -> list[str]:
        """Delete what was written, and return what went wrong."""
        troubles: list[str] = []
        gave_up = False

        def noting(call: Callable[[], object]) -> None:
            nonlocal gave_up
            try:
                if not gave_up:
                    call()
            except FdeError as error:
                troubles.append(error.message)
                if not isinstance(error, Refused):
                    gave_up = True  # Fulcra is out of reach, and each further file would wait to learn that.

        def delete(path: str) -> None:
            for version in self._versions[path]:  # By id too, since a look-up may lag.
                with suppress(Refused):  # Only a current version is known to be deletable.
                    self.files.delete(version)
            for version in self.files.current(path):
                self.files.delete(version)

        if self.record_ids:
            noting(lambda: self.records.delete(sorted(self.record_ids)))
        parallel.each(lambda path: noting(lambda: delete(path)), self._versions, IN_FLIGHT)
        return troubles
