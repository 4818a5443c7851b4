"""Commit subjects come from the worker, and the engine's own fit the repo's style."""

import re

import pytest

from fde_engine.git.messages import Message, as_conventional, parse
from tests import acme
from tests.git import client

LINT = re.compile(r"(feat|fix|chore)(\(\w+\))?: [^A-Z].{0,80}[^.]")
CONFIG = {".commitlintrc.json": '{"extends": ["@commitlint/config-conventional"]}'}


def saying(message):
    return f"echo good > spike; printf '{message}' > \"${{QUESTION%/*}}/commit-message.txt\""


def test_the_worker_is_told_the_file_and_its_message_is_the_commits(fde):
    client.at_prototype(fde)
    fde("run", "acme", "--worker", acme.worker(fde, prototype=saying(r"\357\273\277Try the file\r\n\r\nIt fits.\r\n")))
    assert fde.git("log", "-1", "--format=%B") == "Try the file\n\nIt fits."
    assert "/ask/commit-message.txt" in acme.prompt(fde, "prototype:1")


def test_a_worker_that_commits_gives_the_subject_that_way(fde):
    client.at_prototype(fde)
    script = "echo good > spike; git add .; git commit -qm 'Try the file'; git commit -qm 'Tidy' --allow-empty"
    fde("run", "acme", "--worker", acme.worker(fde, prototype=script))
    assert fde.git("log", "-1", "--format=%B") == "Try the file\n\nTidy"


@pytest.mark.slow
def test_every_commit_of_the_engines_passes_the_lint_in_a_repo_that_has_one(fde):
    client.at_prototype(fde)
    before = fde.commit(**CONFIG)
    meanwhile = f"echo good > m1; cd {fde.folder}; touch x; git add x; git commit -qm 'fix: by hand'"
    client.build(fde, prototype=saying("feat(spike): read the orders"), M1=meanwhile)
    subjects = fde.git("log", "--format=%s", f"{before}..").split("\n")
    assert all(map(LINT.fullmatch, subjects)), subjects
    assert {"feat(spike): read the orders", "feat: take orders", "feat: count orders"} < set(subjects)
    assert any(subject.startswith("chore: merge") for subject in subjects)
    assert "in the repo's style: Conventional Commits" in acme.prompt(fde, "M1:1")


def test_the_first_commit_passes_a_lint_that_is_not_committed_yet(fde):
    acme.reach(fde, "prototype")
    fde.git("init", "--quiet")
    fde.write(*next(iter(CONFIG.items())))
    fde("run", "acme", "--branch", "work", "--worker", acme.worker(fde))
    assert fde.git("log", "--format=%s", "work") == "chore: prototype for the plan's checks\nchore: start acme"


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("API keys expire.", "feat: api keys expire"),
        ("Fix(cart)!:Round the total", "fix(cart)!: round the total"),
        ("```text\nfix: round the total\n```", "fix: round the total"),
        ("\n\n# Take orders\nWhy.", "feat: take orders"),
    ],
)
def test_a_subject_is_put_into_the_conventional_form(text, subject):
    assert as_conventional(parse(text), "feat").subject == subject


def test_a_long_subject_is_cut_and_kept_whole_in_the_body():
    long = "Take orders " + "and more orders " * 10 + "quickly"
    subject, body = as_conventional(Message(long), "feat")
    assert len(subject) <= 72
    assert body.split() == long.split()
    assert max(map(len, body.split("\n"))) <= 100
