"""How a repo's commit subjects are written, from its history and from whatever checks them."""

import json
import re

from fde_engine.engagement.facts import CommitStyle
from fde_engine.git.command import ask
from fde_engine.git.messages import COMMIT_KINDS
from fde_engine.survey.files import Folder, table
from fde_engine.text import one_line

_LOOKED_AT = 50
_SHOWN = 5
_LINT_FILE = re.compile(r"\.commitlintrc(\.\w+)?|commitlint\.config\.\w+|\.gitlint|\.?cz\.(toml|json|yaml)|cog\.toml")
_HOOKS = (".husky/commit-msg", ".githooks/commit-msg", "hooks/commit-msg", ".hooks/commit-msg")
_CONVENTIONAL = "Conventional Commits, as in `fix(scope): what changed`"
_FORMS = {
    _CONVENTIONAL: rf"({COMMIT_KINDS})(\([^)]*\))?!?: \S",
    "a ticket's key comes first": r"\[?[A-Z][A-Z0-9]+-\d+\b",
    "an emoji comes first": r":\w+: |[\u2600-\u27bf\U0001f300-\U0001faff]",
    "the part that changed comes first, then a colon": r"[\w./-]+: \S",
    "a tag in square brackets comes first": r"\[[^\]]+\] ",
    "a plain phrase that starts with a capital": r"[A-Z]",
    "a plain phrase in lower case": r"[a-z]",
}
_ASKS_FOR_CONVENTIONAL = re.compile(r"conventional|config-angular|\bfeat\b.*\bfix\b|\bfix\b.*\bfeat\b", re.I)


def commit_style(top: Folder) -> CommitStyle:
    subjects = _subjects(top)
    lint_file, settings = _lint(top)
    form = _CONVENTIONAL if _ASKS_FOR_CONVENTIONAL.search(settings) else _usual_form(subjects)
    typical = [subject for subject in subjects if re.match(_FORMS.get(form, ""), subject)]
    return CommitStyle(
        form=form,
        is_conventional=form == _CONVENTIONAL,
        subjects=tuple(subject[:100] for subject in typical[:_SHOWN]),
        lint_file=lint_file,
        lint_settings=settings[:500],
    )


def _subjects(top: Folder) -> list[str]:
    """The latest that people wrote. Those of bots and of the engine show nobody's style."""
    tree = top.tree
    log = ask(tree.root, "log", "--no-merges", f"-{_LOOKED_AT}", "--format=%an%x00%s", tree.commit, "--") or ""
    written = (line.partition("\0") for line in log.split("\n"))
    by_people = [subject for author, _, subject in written if author != "fde-engine" and "[bot]" not in author]
    return [one_line(subject) for subject in dict.fromkeys(by_people) if subject.strip()]


def _usual_form(subjects: list[str]) -> str:
    for form, pattern in _FORMS.items():
        if 2 * len([subject for subject in subjects if re.match(pattern, subject)]) > len(subjects):
            return form
    return ""


def _lint(top: Folder) -> tuple[str, str]:
    """The file that sets the rules for commit messages, and those rules on one line."""
    for name in filter(_LINT_FILE.fullmatch, top.names):
        return name, _without_comments(top.text(name))
    if settings := table(top.json("package.json"), "commitlint"):
        return "package.json", json.dumps(settings)
    if settings := table(top.toml("pyproject.toml"), "tool", "commitizen"):
        return "pyproject.toml", f"commitizen, with {settings.get('name', 'cz_conventional_commits')}"
    hooks = r"id: *[\"']?(conventional-pre-commit|commitizen|gitlint|commitlint)\b(?:(?!- (?:id|repo):).)*"
    if hook := re.search(hooks, top.text(".pre-commit-config.yaml"), re.S):
        return ".pre-commit-config.yaml", _without_comments(hook[0])
    for path in top.present(*_HOOKS):
        return path, _without_comments(top.text(path))
    return "", ""


def _without_comments(text: str) -> str:
    return one_line(re.sub(r"(?m)^[ \t]*(#|//|/?\*).*", "", text))
