"""A coding agent's JSON settings as text, in which only the value of `hooks` is ever rewritten."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from fde_engine.errors import FdeError

Hooks = dict[str, Any]
_SEPARATORS = " \t\r\n,:"
_BOM = "\ufeff"
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"?|(//[^\r\n]*|/\*.*?\*/)|/\*.*', re.S)


class _Member(NamedTuple):
    """Where a top-level key and its value stand in the text."""

    previous_end: int  # The end of the value before it, or of the opening brace.
    value_start: int
    value_end: int


class SettingsFile:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        try:
            text = data.decode()  # The agents read nothing but UTF-8.
        except UnicodeDecodeError:
            raise self.unusable("it is not saved as UTF-8") from None
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        text = text.removeprefix(self._bom)
        self.is_blank = not text.strip()
        if self.is_blank:
            text = "{}" + (text or "\n")
        self._text = text
        # Only Gemini CLI allows comments. They are blanked and not removed, so that every position stays the same.
        self._json = _blank_comments(text) if path.parent.name == ".gemini" else text
        try:
            self.values = json.loads(self._json, object_pairs_hook=self._without_repeats)
        except json.JSONDecodeError as error:
            is_comment = self._json.startswith(("//", "/*"), error.pos)
            cause = "has a comment, which is not JSON" if is_comment else f"is not valid JSON ({error.msg})"
            raise self.unusable(f"line {error.lineno} {cause}") from None
        if not isinstance(self.values, dict) or not isinstance(self.values.get("hooks", {}), dict):
            raise self.unusable('it must be a JSON object, and so must its "hooks"')

    def with_hooks(self, hooks: Hooks | None, or_blank: bool) -> bytes:
        """The file with these hooks, or without the key for None. `or_blank` drops braces that then hold nothing."""
        text = self._without_hooks(or_blank) if hooks is None else self._with_hooks(hooks)
        if _comments(text) != _comments(self._text):
            raise self.unusable('it has a comment in or just before "hooks", which would be lost')
        return (self._bom + text).encode(errors="backslashreplace")

    def unusable(self, cause: str) -> FdeError:
        hint = "Nothing was changed. Correct it and run this again. To give hooks to other agents only, use --for."
        return FdeError("bad-settings-file", f"Cannot change {self.path}: {cause}.", hint)

    def _with_hooks(self, hooks: Hooks) -> str:
        text, members = self._text, self._members()
        first_indent = re.search(r'\n([ \t]+)"', text)
        indent = first_indent[1] if first_indent else "  "
        new_line = self._newline + indent
        value = json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", new_line)
        if old := members.get("hooks"):
            return text[: old.value_start] + value + text[old.value_end :]
        if members:
            end = max(member.value_end for member in members.values())
            return f'{text[:end]},{new_line}"hooks": {value}{text[end:]}'
        opened, closed = self._inside_braces()
        rest = text[opened:] if text[opened:closed].strip() else self._newline + text[closed:]
        return f'{text[:opened]}{new_line}"hooks": {value}{rest}'

    def _without_hooks(self, or_blank: bool) -> str:
        text, members = self._text, self._members()
        opened, closed = self._inside_braces()
        start, end = members["hooks"].previous_end, members["hooks"].value_end
        if len(members) == 1 and _comments(text):
            return text[:start] + text[end:]
        if len(members) == 1:
            return "" if or_blank else text[:opened] + text[closed:]
        if start == opened:
            end = self._json.index(",", end) + 1  # The first member has no comma before it, so the one after it goes.
        return text[:start] + text[end:]

    def _inside_braces(self) -> tuple[int, int]:
        return self._json.index("{") + 1, self._json.rindex("}")

    def _members(self) -> dict[str, _Member]:
        members = {}
        previous_end, _ = self._inside_braces()
        for key in self.values:
            _, key_end = self._next_value(previous_end)
            value_start, value_end = self._next_value(key_end)
            members[key] = _Member(previous_end, value_start, value_end)
            previous_end = value_end
        return members

    def _next_value(self, start: int) -> tuple[int, int]:
        """Where the next key or value starts and ends."""
        while self._json[start] in _SEPARATORS:
            start += 1
        _, end = json.JSONDecoder().raw_decode(self._json, start)
        return start, end

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise self.unusable(f'it has the key "{key}" twice')
        return dict(pairs)


def _comments(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def _blank_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)
