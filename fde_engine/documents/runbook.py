"""The runbook: plain Markdown for the client, in which each block of shell commands is a step.

It holds no items, because a reader copies commands from blocks, and so those are what has to be tested.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from fde_engine.documents.catalog import RUNBOOK
from fde_engine.documents.grammar import Problem, is_placeholder, sections, without_comments
from fde_engine.documents.outline import with_plain_spaces
from fde_engine.hashing import digest

if TYPE_CHECKING:
    from markdown_it.token import Token

Role = Literal["run", "serve", "ready", "manual"]

# Each section that a runbook must have, and the words by which its heading is known.
SECTIONS = {
    "Install": r"install",
    "Configure": r"configur",
    "Start": r"\bstart",
    "Back up": r"\bback(ing)?[ -]?up",
    "Undo": r"\bundo|\broll(ing)?[ -]?back",
}
_MARKS: tuple[Role, ...] = ("manual", "serve", "ready")
_SHELLS = {"": "sh", "sh": "sh", "shell": "sh", "console": "sh", "shell-session": "sh", "bash": "bash"}
_OTHER_SHELLS = {"zsh", "fish", "powershell", "pwsh", "ps1", "bat", "batch", "cmd"}
_LIKE_A_COMMAND = re.compile(r"(\$ )?(\.{0,2}/|[a-z])[\w./-]* +[^\s=]")


class Step(NamedTuple):
    section: str
    line: int
    command: str
    role: Role = "run"
    shell: str = "sh"
    why_manual: str = ""


class Runbook(NamedTuple):
    steps: list[Step]
    problems: list[Problem]
    without_steps: list[str]  # The sections that are only prose.

    @property
    def runnable(self) -> list[Step]:
        return [step for step in self.steps if step.role != "manual"]

    @property
    def commands_hash(self) -> str:
        """What a person's trust is tied to. The order counts, since one step sets the folder of the next."""
        return digest([[step.shell, step.command] for step in self.runnable])


def parse_runbook(text: str) -> Runbook:
    from markdown_it import MarkdownIt

    text = with_plain_spaces(text)
    steps: list[Step] = []
    mentions: list[Step] = []
    written: set[str] = set()
    problems = sections(RUNBOOK.path, text)[1]
    for section, token in _by_section(MarkdownIt().parse(text)):
        line = token.map[0] + 1 if token.map else 1
        if any(map(_is_unwritten, token.content.split("\n"))) and token.type != "html_block":
            problems.append(
                problem(line, f"{section} still has a TODO.", "Write it, or say why there is nothing to do.")
            )
        elif token.type == "inline":
            mentions += _commands_in_prose(section, line, token)
        elif token.type != "html_block" and (step := _block(section, line, token)):
            steps.append(step)
        if without_comments(token.content.replace("\n", " ")):
            written.add(section)

    for name in SECTIONS:
        if name not in written:
            fix = f"Add '## {name}' with its commands, or with a sentence on why there is nothing to do."
            problems.append(problem(1, f"The runbook says nothing under {name}.", fix))
    in_blocks = "\n".join(step.command for step in steps)
    steps += [one for one in mentions if one.command not in in_blocks]
    steps.sort(key=lambda step: step.line)
    problems += _unpaired(steps)
    without_steps = [name for name in SECTIONS if name not in {step.section for step in steps}]
    return Runbook(steps, sorted(problems), without_steps)


def problem(line: int, message: str, fix: str) -> Problem:
    return Problem(RUNBOOK.path, line, message, fix)


def _by_section(tokens: list["Token"]) -> Iterator[tuple[str, "Token"]]:
    """Each paragraph and block, with its section. A deeper heading belongs to the section above it."""
    section, level = "The introduction", 0
    has_title = [token.tag for token in tokens if token.type == "heading_open"].count("h1") == 1
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.type == "heading_open":
            depth = int(before.tag[1])
            is_inside = section in SECTIONS and depth > level
            if not is_inside and not (has_title and depth == 1):
                section, level = _section_named(token.content), depth
        elif token.type in ("inline", "fence", "code_block", "html_block"):
            yield section, token


def _section_named(heading: str) -> str:
    found = {match.start(): name for name, words in SECTIONS.items() if (match := re.search(words, heading, re.I))}
    return found[min(found)] if found else heading


def _is_unwritten(line: str) -> bool:
    return is_placeholder(line.strip().removeprefix("#"))


def _block(section: str, line: int, token: "Token") -> Step | None:
    """A block in a language that is no shell, such as `ini` or `text`, only shows something."""
    words = re.findall(r"[\w-]+", token.info.lower())
    role: Role = next((mark for mark in _MARKS if mark in words), "run")
    language = next((word for word in words if word not in _MARKS), "")
    command = _without_prompts(token.content)
    if all(text.strip()[:1] in ("", "#") for text in command.split("\n")):
        return None
    if language in _OTHER_SHELLS:
        return Step(
            section, line, command, "manual", why_manual=f"It is for {language}, which the engine does not run."
        )
    if role == "manual":
        return Step(section, line, command, "manual", why_manual="It is marked as one that only a person can do.")
    return Step(section, line, command, role, _SHELLS[language]) if language in _SHELLS else None


def _without_prompts(block: str) -> str:
    """In a block that shows a session, the lines after `$ ` are the commands, and the rest is their output."""
    if not re.match(r"(\s*#.*\n)*\s*\$ ", block):
        return block.strip()
    return "\n".join(re.findall(r"(?m)^[^\S\n]*\$ ((?:.*\\\n)*.*)", block))


def _commands_in_prose(section: str, line: int, paragraph: "Token") -> Iterator[Step]:
    """A reader would run these too, so they must not pass for tested."""
    why = "It stands in a sentence. Put it in a block, or drop the backticks if it is no command."
    for part in paragraph.children or ():
        if part.type == "code_inline" and _LIKE_A_COMMAND.match(part.content):
            yield Step(section, line, part.content, "manual", why_manual=why)


def _unpaired(steps: list[Step]) -> Iterator[Problem]:
    roles = [step for step in steps if step.role != "manual"]
    for before, step in zip([None, *roles], [*roles, None], strict=True):
        if before and before.role == "serve" and not (step and step.role == "ready"):
            fix = "Follow it with a block that opens with ```sh ready, and succeeds once the server answers."
            yield problem(before.line, "Nothing shows that this server has come up.", fix)
