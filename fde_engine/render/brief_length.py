"""Fitting the hand-over brief into its limit, by leaving out what matters least."""

from typing import NamedTuple

from fde_engine.text import one_line, printable

LIMIT = 8000
NOTES = "Hand-over"  # The title of the one section that is never cut.
# What the notes take beyond this is added to the limit, rather than taken from the other sections.
_ROOM_FOR_NOTES = 2000


class Section(NamedTuple):
    title: str
    rank: int  # Lines are left out of the highest rank first, and never out of rank 0.
    lines: list[str]
    see: str = ""  # Where to find what is left out.
    newest_last: bool = False  # Its first lines are left out, rather than its last.
    ids: tuple[str, ...] = ()  # These stand in for the lines of a rank-0 section when nothing else makes room.


def shortened(header: list[str], sections: list[Section], tail: str, tail_path: str) -> str:
    draft = _Draft(header, sections, tail)
    # Each way to shorten it loses more than the one before.
    if draft.tail and draft.is_too_long():
        draft.tail = f"\n(The tail of {tail_path} is left out for length.)"
    if draft.is_too_long():
        draft.width = 300
    draft.drop_lines(keep=8)  # Every section gives up its surplus before any gives up its last few lines.
    draft.drop_lines(keep=3)
    while draft.width > 120 and draft.is_too_long():
        draft.width -= 30
    draft.reduce_to_ids()
    draft.drop_lines(keep=0)
    return draft.text()


class _Draft:
    """The hand-over brief while it is being shortened."""

    def __init__(self, header: list[str], sections: list[Section], tail: str) -> None:
        self.header = header
        self.sections = [section for section in sections if section.lines]
        self.tail = tail
        self.width = 600  # The characters that a line may have.
        self.kept = {section.title: len(section.lines) for section in self.sections}
        self.reduced: set[str] = set()  # The sections that show only their ids.

    def text(self) -> str:
        lines = list(self.header)
        for section in self.sections:
            lines += ["", f"## {section.title}", *self._lines(section)]
        if self.tail:
            lines.append(self.tail)
        return "\n".join(lines)

    def is_too_long(self) -> bool:
        notes = sum(len(line) + 1 for section in self.sections if section.title == NOTES for line in section.lines)
        return len(self.text() + "\n") >= LIMIT + max(0, notes - _ROOM_FOR_NOTES)

    def drop_lines(self, keep: int) -> None:
        """Leave lines out until it fits, but keep at least so many of each section."""
        for section in sorted(self.sections, key=lambda section: -section.rank):
            title = section.title
            while section.rank > 0 and self.kept[title] > keep and self.is_too_long():
                surplus = 1 + self.kept[title] // 8  # A section of thousands of lines shrinks in few rounds.
                self.kept[title] = max(keep, self.kept[title] - surplus)

    def reduce_to_ids(self) -> None:
        for section in self.sections:
            if section.ids and self.is_too_long():
                self.reduced.add(section.title)

    def _lines(self, section: Section) -> list[str]:
        if section.title in self.reduced:
            return [
                f"- {', '.join(dict.fromkeys(section.ids))}",
                f"- (Details left out for length: see {section.see}.)",
            ]
        if section.title == NOTES:
            return [printable(one_line(line)) for line in section.lines]
        kept = self.kept[section.title]
        left_out = len(section.lines) - kept
        shown = section.lines[left_out:] if section.newest_last else section.lines[:kept]
        width = 600 if section.title == "Next" else self.width  # It says what to do now, so it is cut last.
        lines = [clip(line, width, section.see) for line in shown]
        if left_out:
            lines.append(f"- ({left_out} left out for length: see {section.see}.)")
        return lines


def clip(text: str, width: int, see: str = "") -> str:
    line = printable(one_line(text))
    if len(line) <= width:
        return line
    mark = f" [cut: see {see}]" if see and width > 200 else " [cut]"
    return line[: width - len(mark)] + mark
