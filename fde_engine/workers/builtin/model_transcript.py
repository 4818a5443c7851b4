"""The conversation as plain text, whole even after the model's own history is compacted."""

from collections.abc import Callable

from pydantic_ai.messages import ModelMessage, RetryFeedbackPart, TextPart, ToolCallPart, ToolReturnPart

from fde_engine.text import one_line
from fde_engine.workers.builtin.endpoint import Endpoint

_SHOWN_ARGUMENTS = ("command", "pattern", "path")


class Transcript:
    def __init__(self, endpoint: Endpoint, say: Callable[[str], None]) -> None:
        self._hide_key = endpoint.hide_key
        self._say = say
        self._entries: list[str] = []
        self._taken = 0
        self._tool_use: list[str] = []  # For each message, the calls or results that follow its last text.

    def __str__(self) -> str:
        return self._hide_key("\n\n".join(self._entries)).encode(errors="replace").decode()

    def take_new(self) -> bytes:
        """The entries since this was last asked."""
        new, self._taken = self._entries[self._taken :], len(self._entries)
        return self._hide_key("".join(f"{entry}\n\n" for entry in new)).encode(errors="replace")

    def note(self, line: str) -> None:
        self._entries.append(f"[{line}]")
        self._say(self._hide_key(line))

    def add(self, message: ModelMessage) -> None:
        tool_use_start = len(self._entries)
        for part in message.parts:
            if isinstance(part, TextPart) and part.content.strip():
                self._entries.append(f"Model: {part.content.strip()}")
                tool_use_start = len(self._entries)
            elif isinstance(part, ToolCallPart):
                self._call(part)
            elif isinstance(part, ToolReturnPart):
                kind = "Result of" if part.outcome == "success" else "Error from"
                self._entries.append(f"{kind} {part.tool_name}: {part.model_response_str().rstrip()}")
            elif isinstance(part, RetryFeedbackPart):
                self._entries.append(f"Error from the reply: {part.content}")
        self._tool_use.append("\n".join(self._entries[tool_use_start:]))

    def repeats(self, times: int) -> bool:
        """Whether the last turns all made the same calls and got the same results."""
        last_turn = self._tool_use[-2:]  # A turn is two messages: the calls, and their results.
        return self._tool_use[-2 * times :] == last_turn * times

    def _call(self, call: ToolCallPart) -> None:
        arguments = call.args_as_dict()
        lines = [f"  {name}: {value}" for name, value in arguments.items()]
        self._entries.append("\n".join([f"Call {call.tool_name}", *lines]))
        words = [call.tool_name, *(str(arguments[name]) for name in _SHOWN_ARGUMENTS if name in arguments)]
        self._say(one_line(self._hide_key(" ".join(words)))[:200])
