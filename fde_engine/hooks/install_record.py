"""What `install` wrote. It lies beside the skill, so that a teammate's clone can upgrade and uninstall too."""

import json
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ValidationError

from fde_engine.errors import FdeError

RECORD = ".agents/fde-engine-install.json"
FORMAT = 1


class Added(BaseModel, frozen=True):
    """Our part of one settings file."""

    hooks: dict[str, str] = {}  # An event, and the fingerprint of our hook for it.
    made: tuple[str, ...] = ()  # Which of "file", "object", "hooks" and the events' lists were not there before.


class Record(BaseModel, frozen=True):
    """Everything that one install wrote. Its paths are relative to the project or the home folder."""

    format: int = FORMAT
    agents: tuple[str, ...] = ()  # Those that were given hooks.
    files: dict[str, str] = {}  # A path, and the fingerprint of what was written there.
    settings: dict[str, Added] = {}  # By agent.
    folders: tuple[str, ...] = ()  # Those that were not there before.

    def as_file(self) -> bytes:
        return json.dumps(self.model_dump(mode="json"), indent=2, sort_keys=True).encode() + b"\n"


def parse(path: Path, data: bytes | None) -> Record:
    try:
        values = {} if data is None else json.loads(data)
        if isinstance(values, dict) and values.get("format", FORMAT) != FORMAT:
            raise FdeError("too-new", f"{path} was written by a newer fde-engine.", "Upgrade fde-engine.")
        return Record.model_validate_json(json.dumps(values).encode())
    except (ValueError, ValidationError):
        hint = "Restore it, or delete it. Without it, everything that is installed counts as yours and is left alone."
        raise FdeError("corrupt", f"The install record {path} cannot be read.", hint) from None


def fingerprint(content: object) -> str:
    """The hash of a file or a hook. Neither the line ends that git gives a file nor the order of keys changes it."""
    data = content if isinstance(content, bytes) else json.dumps(content, sort_keys=True).encode()
    return sha256(data.replace(b"\r\n", b"\n")).hexdigest()
