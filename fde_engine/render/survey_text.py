"""The survey as lines of text, cut to a size that any prompt can afford."""

from collections.abc import Iterable, Iterator

from fde_engine.engagement.facts import CommitStyle, Surveyed
from fde_engine.text import one_line, printable

CHARACTERS = 2_300  # With its heading and what is said around it, a prompt grows by less than 3,000.
_LINE_CHARACTERS = 330


def survey_text(survey: Surveyed, for_code: bool) -> str:
    """What matters most comes first, and the rest is left out once there is no room.

    Whoever writes code has the plan's commands, and needs the commit style in place of the proposals.
    """
    lines = [*overview(survey), *(_style(survey.commit_style) if for_code else _proposals(survey))]
    for found in survey.written:
        lines.append(
            f"To {found.purpose}, in {found.source}: {found.command}{f' ({found.runs})' if found.runs else ''}"
        )
    if not for_code:
        lines += _style(survey.commit_style)
    return _within(lines, CHARACTERS)


def overview(survey: Surveyed) -> list[str]:
    place = f" in {survey.workdir}" if survey.workdir else ""
    lists = {
        "Languages": survey.languages,
        "Folders": survey.folders,
        "Manifests": survey.manifests,
        "Notes for contributors and agents": survey.notes,
        "Could not be parsed": survey.unreadable,
    }
    lines = [f"{survey.files:,} file(s){place}, at commit {(survey.commit or '')[:10]}"]
    lines += [f"{label}: {', '.join(names)}" for label, names in lists.items() if names]
    return [_clipped(line, 220) for line in lines]


def _proposals(survey: Surveyed) -> Iterator[str]:
    for step in survey.set_up:
        yield f"Proposed set-up: {step.command}"
    for suite in survey.suites:
        yield f"Proposed suite, to {suite.purpose}: {suite.command}"
    if not survey.test_suites:
        yield "No command for its tests could be proposed."


def _style(style: CommitStyle) -> Iterator[str]:
    if style.form:
        yield f"Commit subjects: {style.form}"
    if style.lint_file:
        yield f"Commit messages are checked by {style.lint_file}: {style.lint_settings}"
    for subject in style.subjects[:3]:
        yield f"A recent subject: {subject}"


def _within(lines: Iterable[str], room: int) -> str:
    kept = []
    for line in (_clipped(line, _LINE_CHARACTERS) for line in lines):
        if len(line) < room:
            kept.append(line)
            room -= len(line) + 1
    return "\n".join(kept)


def _clipped(text: str, limit: int) -> str:
    """A run of backticks is shortened too, since the fence around the text must be longer than any."""
    line = printable(one_line(text))
    while "```" in line:
        line = line.replace("```", "`")
    return line if len(line) <= limit else f"{line[: limit - 3]}..."
