"""What this machine remembers about one engagement. None of it comes from the store or goes there."""

import os
from typing import Literal

from fde_engine.files import write_atomically
from fde_engine.settings import FOLDERS

Name = Literal[
    "repo",  # Where the code is.
    "trusted",  # The hash of the trusted commands.
    "trusted-runbook",  # The same for the runbook's commands.
    "landed",  # The integration heads that have reached the repo.
    "notified",  # The step that a person was last told of.
    "sandbox",  # Whether the sandbox is on.
    "worker",  # The worker that a person chose. This one is kept for all engagements at once.
]


class Memory:
    def __init__(self, key: str) -> None:
        self.key = key
        self.folder = FOLDERS.user_data_path / "machine" / "v1" / key

    def get(self, name: Name) -> str:
        try:
            return os.fsdecode((self.folder / name).read_bytes())
        except FileNotFoundError:
            return ""

    def set(self, name: Name, value: str) -> None:
        if self.get(name) != value:
            write_atomically(self.folder / name, os.fsencode(value))
