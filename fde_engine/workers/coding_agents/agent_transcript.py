"""What a coding agent did, gathered from its stream of JSON lines."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fde_engine.engagement.facts import Usage
from fde_engine.secret_patterns import redact
from fde_engine.text import one_line

Event = dict[str, Any]

RESULT_CHARACTERS = 2000
_SUBJECTS = ("command", "pattern", "file_path", "filePath", "path", "dir_path", "url", "query")


class Transcript:
    def __init__(self, read: Callable[[Event, "Transcript"], None], say: Callable[[str], None], folder: Path) -> None:
        self.parts: list[str] = []  # The text, in pieces.
        self.calls: dict[str, str] = {}  # A line for each tool call, by its id.
        self.refused: list[str] = []
        self.usage = Usage()
        self.finished = False
        self.error = ""
        self._read = read
        self._say = say
        self._folder = folder
        self._pending = bytearray()

    def feed(self, chunk: bytes) -> None:
        self._pending += chunk
        if b"\n" in chunk:
            *lines, self._pending = self._pending.split(b"\n")
            for line in lines:
                self._take_line(line.decode(errors="replace").strip())

    def _take_line(self, line: str) -> None:
        try:
            self._read(json.loads(line), self)
        except (ValueError, LookupError, TypeError, AttributeError):
            # The tools change often. What is not understood is kept, and decides nothing.
            self.note(line[:RESULT_CHARACTERS])

    def note(self, text: str) -> None:
        if text.strip():
            self.parts.append(f"\n{text.rstrip()}\n")

    def call(self, id: str, tool: str, arguments: Event) -> None:
        if id not in self.calls:
            self.calls[id] = self.describe(tool, arguments)
            self.note(f"> {self.calls[id]}")
            self._say(_short(self.calls[id]))

    def describe(self, tool: str, arguments: Event) -> str:
        subject = next((arguments[key] for key in _SUBJECTS if arguments.get(key)), "")
        return f"{tool} {subject}".replace(f"{self._folder}/", "").strip()

    def result(self, text: str) -> None:
        if text.strip():
            text = redact(text, os.environ)
            excess = len(text) - RESULT_CHARACTERS
            kept = f"[{excess} characters left out]\n{text[excess:]}" if excess > 0 else text
            self.parts.append("".join(f"  {line}\n" for line in kept.rstrip().splitlines()))

    def refuse(self, call: str) -> None:
        self.note(f"Refused: {call}")
        if (short := _short(call)) not in self.refused:
            self.refused.append(short)

    def fail(self, message: str, http_status: object) -> None:
        self.error = f"{message} (HTTP {http_status})" if http_status else message

    def count(self, input_tokens: int, output_tokens: int, cost: float | None = None) -> None:
        """The tools write 0 for a price that they do not know, and for tokens that they never counted."""
        before = self.usage
        if input_tokens or output_tokens:
            self.usage = before.model_copy(
                update={
                    "input_tokens": int(input_tokens) + (before.input_tokens or 0),
                    "output_tokens": int(output_tokens) + (before.output_tokens or 0),
                    "cost": float((cost or 0) + (before.cost or 0)) or None,
                }
            )

    def name_model(self, model: str) -> None:
        self.usage = self.usage.model_copy(update={"model": str(model)})

    def __str__(self) -> str:
        # JSON can hold half of a surrogate pair, which no file can.
        return "".join(self.parts).strip().encode(errors="replace").decode()


def _short(text: str) -> str:
    """One short line. It is redacted before it is cut, since half a credential would not be recognised."""
    line = one_line("".join(char if char.isprintable() else " " for char in redact(text, os.environ)))
    return line if len(line) <= 120 else f"{line[:117]}..."
