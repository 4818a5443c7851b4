"""What this machine remembers about one engagement. None of it comes from the store or goes there."""

import os
import shutil
from pathlib import Path
from typing import Literal, get_args

from fde_engine.files import write_atomically
from fde_engine.settings import FOLDERS

Name = Literal[
    "repo",  # Where the code is.
    "trusted",  # The hash of the trusted commands.
    "trusted-runbook",  # The same for the runbook's commands.
    "landed",  # The integration heads that have reached the repo.
    "notified",  # The step that a person was last told of.
    "sandbox",  # Whether the sandbox is on.
    "store",  # The identity of the store that holds the engagement.
    "journal",  # The id of its first event. With these two, a deletion can be noticed.
    "parked-in",  # The name of another store, if this machine last parked the engagement in a copy there.
    "redactions",  # The ids of those that this machine has followed.
    "mirrors",  # Their folders, one on each line.
    "worker",  # The worker that a person chose. This one is kept for all engagements at once.
]

LIVE = "live"  # See live_folder.py.
TRANSCRIPT = "transcript"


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

    @property
    def slug(self) -> str:
        return self.key.rpartition("-")[0]

    @property
    def mirrors(self) -> list[Path]:
        return [Path(line) for line in self.get("mirrors").splitlines()]

    def add_mirror(self, root: Path) -> None:
        self.set("mirrors", "\n".join(map(str, dict.fromkeys([*self.mirrors, root.absolute()]))))

    def keep_only_settings(self) -> None:
        """Whatever else is in the folder was made from the engagement's texts."""
        for entry in self.folder.iterdir():
            if entry.name == LIVE:  # The rest of it is how a live run is known, and a dead one's work is found.
                for transcript in entry.glob(f"*/{TRANSCRIPT}"):
                    transcript.unlink(missing_ok=True)
            elif entry.is_dir():
                shutil.rmtree(entry, ignore_errors=True)
            elif entry.name not in get_args(Name):
                entry.unlink(missing_ok=True)


def all_memories() -> list[Memory]:
    return [Memory(folder.name) for folder in sorted(Memory("").folder.glob("*/"))]
