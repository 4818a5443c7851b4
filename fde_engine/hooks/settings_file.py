"""A coding agent's JSON settings as text, in which only the value of `hooks` is ever rewritten."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fde_engine.errors import FdeError

Hooks = dict[str, Any]
_SEPARATOR = re.compile(r"[\s,:]*")


class SettingsFile:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        try:
            text = data.decode()  # The agents read nothing but UTF-8.
        except UnicodeDecodeError:
            raise self.unusable("it is not saved as UTF-8") from None
        self._bom = "\ufeff" * text.startswith("\ufeff")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        text = text.removeprefix(self._bom)
        self.is_blank = not text.strip()
        self._text = "{}" + (text or "\n") if self.is_blank else text
        try:
            self.values = json.loads(self._text, object_pairs_hook=self._object)
        except json.JSONDecodeError as error:
            comment = self._text.startswith(("//", "/*"), error.pos)
            cause = "has a comment, which is not JSON" if comment else f"is not valid JSON ({error.msg})"
            raise self.unusable(f"line {error.lineno} {cause}") from None
        if not isinstance(self.values, dict) or not isinstance(self.values.get("hooks", {}), dict):
            raise self.unusable('it must be a JSON object, and so must its "hooks"')

    def with_hooks(self, hooks: Hooks | None, or_blank: bool) -> bytes:
        """None leaves the key out. With `or_blank`, so are the braces if nothing else is between them."""
        text, members = self._text, dict(self._members())
        opened, closed = text.index("{") + 1, text.rindex("}")
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        line = self._newline + indent
        value = json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", line)
        if hooks is None and len(members) == 1:
            text = "" if or_blank else text[:opened] + text[closed:]
        elif hooks is None:
            before, _, end = members["hooks"]
            text = text[:before] + text[text.index(",", end) + 1 if before == opened else end :]
        elif "hooks" in members:
            _, start, end = members["hooks"]
            text = text[:start] + value + text[end:]
        elif members:
            end = max(members.values())[-1]
            text = f'{text[:end]},{line}"hooks": {value}{text[end:]}'
        else:
            text = f'{text[:opened]}{line}"hooks": {value}{self._newline}{text[closed:]}'
        return (self._bom + text).encode(errors="backslashreplace")

    def unusable(self, cause: str) -> FdeError:
        hint = "Nothing was changed. Correct it and run this again. To give hooks to other agents only, use --for."
        return FdeError("bad-settings-file", f"Cannot change {self.path}: {cause}.", hint)

    def _members(self) -> Iterator[tuple[str, tuple[int, int, int]]]:
        """For each top-level key: where what precedes it ends, and where its value starts and ends."""

        def token(after: int) -> tuple[Any, int, int]:
            start = _SEPARATOR.match(self._text, after).end()  # type: ignore[union-attr]  # It can match nothing.
            value, end = json.JSONDecoder().raw_decode(self._text, start)
            return value, start, end

        end = self._text.index("{") + 1
        for _ in self.values:
            before = end
            key, _, end = token(before)
            _, start, end = token(end)
            yield key, (before, start, end)

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise self.unusable(f'it has the key "{Counter(key for key, _ in pairs).most_common(1)[0][0]}" twice')
        return found
