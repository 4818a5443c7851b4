"""Properties of what reads runners' output, shell commands, a repo's files and commit messages."""

import json
import shlex
import tempfile
import tomllib
from pathlib import Path
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from fde_engine.git import messages
from fde_engine.runners import junit
from fde_engine.runners.conventions import with_earlier_settings
from fde_engine.runners.output.scanner import OutputScanner
from fde_engine.runners.shell_words import simple_commands, unquoted
from fde_engine.runners.toml_text import toml_text
from fde_engine.survey.files import Folder, Tree
from fde_engine.survey.written_commands import targets, written_commands
from tests.runners.test_output import CARGO, GO, NODE, TAPE
from tests.strategies import few_examples, made_of, noise, sentences

PYTEST = "=== test session starts ===\nFAILED a.py::b - no\n=== 1 failed, 2 passed in 0.1s ===\n"
OUTPUTS = (CARGO, GO, TAPE, PYTEST, NODE.format(3, 2, 1, 0, 0))
output_lines = [line for output in OUTPUTS for line in output.splitlines(keepends=True)]
texts = made_of("a", ".", " ", '"', "\\", "\n", "\x7f", "\0", "é", "😀")
values = st.recursive(
    texts | st.integers(-9, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=5,
)


def scanned(*chunks):
    scanner = OutputScanner()
    for chunk in chunks:
        scanner.feed(chunk)
    return [(run.runner, run.tests, run.counts, run.has_ended) for run in scanner.finish()]


@few_examples
@given(made_of(*OUTPUTS, *output_lines, "é" * 600), st.integers(1, 1500), st.sampled_from([b"\n", b"\r\n"]))
def test_output_reads_the_same_in_any_chunks_and_with_either_line_end(text, size, line_end):
    data = text.encode().replace(b"\n", line_end)
    assert scanned(*(data[start : start + size] for start in range(0, len(data), size))) == scanned(text.encode())


@few_examples
@given(st.lists(st.tuples(sentences, st.sampled_from(["failure", "skipped", "system-out"])), max_size=4), st.data())
def test_junit_gives_back_each_case_and_a_cut_file_is_a_run_that_did_not_end(cases, data):
    suite = ElementTree.Element("testsuite")
    for name, child in cases:
        ElementTree.SubElement(ElementTree.SubElement(suite, "testcase", name=name), child)
    xml = ElementTree.tostring(suite)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.xml").write_bytes(xml)
        Path(folder, "b.xml").write_bytes(xml[: data.draw(st.integers(0, len(xml) - 1))])
        whole, cut = junit.added_to([], Path(folder))
    outcomes = {"failure": "failed", "skipped": "skipped", "system-out": "passed"}
    assert [(test.name, test.outcome) for test in whole.tests] == [(name, outcomes[child]) for name, child in cases]
    assert whole.has_ended and not cut.has_ended and cut.tests == whole.tests[: len(cut.tests)]


words = st.lists(st.text("a ;|&#'\"$(<`", min_size=1, max_size=5), min_size=1, max_size=3)


@few_examples
@given(st.lists(words, min_size=1, max_size=3), st.sampled_from([" && ", "|", "; ", "\n", " <<END\nE\nno | pe\nEND\n"]))
def test_quoted_shell_words_come_back_whole(commands, operator):
    found = simple_commands(operator.join(map(shlex.join, commands)))
    assert [[unquoted(word) for word in command.words] for command in found] == commands


@few_examples
@given(st.dictionaries(texts, values, max_size=3))
def test_any_table_is_written_as_toml_that_reads_the_same(table):
    assert tomllib.loads(toml_text(table)) == table


@few_examples
@given(values, values, values, st.booleans())
def test_earlier_runner_settings_come_back_and_all_else_stays(earlier, now, other, is_node):
    def file(settings, rest):
        if is_node:
            return json.dumps({"jest": settings, "version": rest}).encode()
        return toml_text({"tool": {"pytest": settings}, "version": rest}).encode()

    name, read = ("package.json", json.loads) if is_node else ("pyproject.toml", tomllib.loads)
    restored = with_earlier_settings(name, file(earlier, "old"), file(now, other))
    assert read(restored.decode()) == read(file(earlier, other).decode())


@few_examples
@given(st.dictionaries(st.sampled_from(["test", "lint", "a.o"]), st.lists(sentences, max_size=2)))
def test_a_makefile_gives_back_each_target_with_its_recipe(recipes):
    text = "".join(f"X := 1\n{name}: a b # c\n" + "".join(f"\t{x}\n" for x in lines) for name, lines in recipes.items())
    found = {name: (needs, recipe.split()) for name, (needs, recipe) in targets(text).items()}
    assert found == {name: (["a", "b"], " ".join(lines).split()) for name, lines in recipes.items()}


class OneFile(Tree):
    def __init__(self, path, text):
        self.paths, self.unreadable, self._texts = [path], set(), {path: text}

    def texts(self, paths):
        return [self._texts.get(path, "") for path in paths]


@few_examples
@given(
    st.sampled_from(["Makefile", "tox.ini", "package.json", "pyproject.toml", ".github/workflows/ci.yml"]),
    made_of("test", ":", " ", "\n", "\t", "pytest", "=", "[testenv]", "commands", "- run: ", "jobs:", "*a", "{", "}")
    | values.map(lambda value: json.dumps({"scripts": {"test": value}, "jobs": {"a": {"steps": value}}}))
    | values.map(lambda value: toml_text({"tool": {"poe": {"tasks": {"test": value}}, "hatch": {"envs": value}}})),
)
def test_the_survey_reads_any_file_and_credits_no_other_with_its_commands(path, text):
    assert all(path in found.source for found in written_commands(Folder(OneFile(path, text))))


@few_examples
@given(sentences, st.lists(sentences, max_size=3).map("\n\n".join), st.sampled_from(["{}", "```\n{}\n```", "\n# {}\n"]))
def test_a_commit_message_comes_back_however_a_model_wraps_it(subject, body, form):
    assert messages.parse(form.format(f"{subject}\n\n{body}").replace("\n", "\r\n")) == (subject, body)


@few_examples
@given(sentences, st.integers(1, 20), noise)
def test_any_message_fits_conventional_commits_and_stays_so(words, times, body):
    message = messages.as_conventional(messages.Message(f"Add {words * times}", body), "feat")
    assert message.subject.startswith("feat: add") and len(message.subject) <= 72
    assert messages.as_conventional(message, "fix").subject == message.subject
