"""Commit messages, and putting one into the form of Conventional Commits."""

import re
import textwrap
from typing import NamedTuple

# These are the limits of commitlint's conventional rules, which most repos that lint their messages keep.
_LINE_CHARACTERS = 100
COMMIT_KINDS = "build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test"
_CONVENTIONAL = re.compile(rf"(?P<kind>{COMMIT_KINDS})(?P<scope>(\([^()]+\))?!?): *(?P<text>\S.*)", re.I)
_OWN_SUBJECT_CHARACTERS = 72  # Stricter lints stop here.


class Message(NamedTuple):
    subject: str
    body: str = ""


def parse(text: str) -> Message | None:
    """The first line that says anything is the subject. A model may have fenced the text, or made it a heading."""
    lines = text.strip().splitlines()
    if len(lines) > 1 and lines[0].startswith("```") and lines[-1] == "```":
        lines = "\n".join(lines[1:-1]).strip().splitlines()
    if not lines:
        return None
    return Message(re.sub(r"^#+ ", "", lines[0]).strip(), "\n".join(lines[1:]).strip())


def conventional(subject: str, kind: str) -> str:
    """The subject as Conventional Commits has it. It gets `kind` unless it names its own."""
    prefix, text, width = f"{kind}: ", subject, _OWN_SUBJECT_CHARACTERS
    if match := _CONVENTIONAL.fullmatch(subject):
        prefix, text, width = f"{match['kind'].lower()}{match['scope']}: ", match["text"], _LINE_CHARACTERS
    first, space, rest = text.partition(" ")
    if first[:1].isupper():
        text = f"{first.lower()}{space}{rest}"
    room = max(width - len(prefix), 20)
    if len(text) > room:
        text = textwrap.wrap(text, room - 1)[0] + "…"
    return prefix + text.rstrip(". ")


def as_conventional(message: Message, kind: str) -> Message:
    """A subject that has to be cut short is kept whole in the body."""
    subject = conventional(message.subject, kind)
    is_whole = subject.lower().endswith(message.subject.rstrip(". ").lower().rpartition(":")[2].strip())
    body = message.body if is_whole else f"{message.subject}\n\n{message.body}".strip()
    lines = [textwrap.fill(line, 72) if len(line) > _LINE_CHARACTERS else line for line in body.split("\n")]
    return Message(subject, "\n".join(lines))
