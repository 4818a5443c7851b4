"""Long, repetitive texts, in a process that is capped in processor time.

Each takes a fraction of a second. A parser whose time grew with the square of the length would need minutes.
"""

import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from fde_engine.documents import grammar, near_misses, quotes, values
from fde_engine.documents.runbook import parse_runbook
from fde_engine.errors import FdeError
from fde_engine.git import merge_file
from fde_engine.hooks.settings_file import SettingsFile
from fde_engine.intake import mail_reply, speech
from fde_engine.intake.mail_turns import mail_turns
from fde_engine.render import markers, playbook
from fde_engine.runners import commands, conventions, junit
from fde_engine.runners.report import Test as Case
from fde_engine.runners.run import Run
from fde_engine.survey.written_commands import targets
from fde_engine.workers.package_managers import package_managers
from tests.intake.test_questionnaire import engagement

LENGTH = 300_000


def reply(text):
    return mail_reply.as_questionnaire(mail_reply.Letter(text), engagement())


# The parser, the start of its text, and what is then repeated.
CASES = {
    "comments": (grammar.without_comments, "", "<!--"),
    "comments over lines": (grammar.without_any_comments, "", "<!--\n"),
    "a stray id": (lambda text: near_misses.stray_id(grammar.Line(1, text), "M", False), "", "*"),
    "ids and spaces": (lambda text: values.ids(text, "A"), "A1", " "),
    "ids and brackets": (lambda text: values.ids(text, "A"), "A1", "(("),
    "a choice": (lambda text: values.choice(text, ["yes"]), "yes", " ("),
    "a runbook's session": (parse_runbook, "```\n$ ls\n", " " * 9 + "\n"),
    "a quote": (lambda text: list(quotes.passages("a b c", text)), "", "a b c" + " d" * 9 + " "),
    "conflict markers": (merge_file.sides, "", "<<<<<<<\n=======\n"),
    "the engine's block": (markers.without_block, "", "<!-- fde-engine:begin \n" + "\n" * 9),
    "lessons": (lambda text: playbook.with_recurring(text * 3), "", "<!-- fde-engine:lessons a a -->\n"),
    "a mail's date": (lambda text: mail_turns(text, "", ""), "From: a\nTo: b\nSent:", " "),
    "a reply's address": (reply, "", "@>"),
    "a reply's attribution": (reply, "", "schrieb "),
    "captions": (lambda text: speech.as_turns([speech.Piece("", 0, text[:200])] * 100_000), "", "a"),
    "here-documents": (commands.expects_tests, "", "cat <<a " + "b" * 20 + "\n" * 20),
    "wrappers": (commands.expects_tests, "", "env" + " " * 50),
    "package managers": (lambda text: package_managers([text]), "", "\n"),
    "a test's name": (lambda text: junit.added_to([Run("a", [Case(text, "passed")])], Path("none")), "a.", "test"),
    "rust tests": (
        lambda text: conventions.with_earlier_rust_tests(text.encode() * 3, b""),
        "",
        "#[cfg(test)] mod a {\n",
    ),
    "a makefile": (lambda text: targets(f"{text[:-1]}: {text}"), "", "a "),
    "a settings file": (lambda text: SettingsFile(Path(".gemini/settings.json"), text.encode()), "", "/* "),
}


@pytest.mark.slow
def test_no_parser_hangs_on_a_long_repetitive_text():
    command = [sys.executable, "-u", "-m", __name__]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.splitlines() == [*CASES, "done"], f"The last one begun did not end.\n{done.stderr}"


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    for name, (parse, start, repeated) in CASES.items():
        print(name)
        with suppress(FdeError, ValueError):
            parse(start + repeated * (LENGTH // len(repeated)) + "x!")
    print("done")
