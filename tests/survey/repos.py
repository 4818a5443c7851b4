"""Small invented repos, and their surveys."""

import json
import subprocess

from fde_engine.git.repo import Repo
from fde_engine.survey.proposal import Tools
from fde_engine.survey.repo_survey import survey

PYTEST_FILE = "def test_sum():\n    assert 1 + 1 == 2\n"
UNITTEST_FILE = (
    "import unittest\n\nclass Sum(unittest.TestCase):\n    def test_sum(self):\n        self.assertTrue(2)\n"
)
SHOP = {
    "shop.py": "PRICE = 2\n",
    "tests/test_shop.py": "import shop\n\ndef test_price():\n    assert shop.PRICE == 2\n",
    "CONTRIBUTING.md": "Be kind.\n",
    ".commitlintrc.json": '{"extends": ["@commitlint/config-conventional"]}',
    ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: ruff check .\n      - run: pytest -q\n",
}


class Installed(Tools):
    """A machine that has just these tools."""

    def __init__(self, *names):
        self.names = names
        self.has_pytest = "pytest" in names

    def has(self, program):
        return program in self.names


def package(scripts, **more):
    return json.dumps({"scripts": scripts, **more})


def crowded():
    """The files of a repo that has more of everything than a prompt has room for."""
    long = "with-a-long-name-" * 5
    files = (
        SHOP | {f"{long}{n}/package.json": "{}" for n in range(30)} | {f".cursor/rules/{long}{n}": "" for n in range(9)}
    )
    for n in range(8):
        steps = "".join(
            f"      - run: make {word} PART={long * 3}{n}{m}\n" for word in ("test", "lint", "build") for m in "ab"
        )
        files[f".github/workflows/{n}.yml"] = f"jobs:\n  all:\n    steps:\n{steps}"
    return files | {
        "package.json": package(dict.fromkeys(("test", "lint", "build"), "jest " + "`" * 300), dependencies={"a": "1"}),
        "pyproject.toml": f'[project]\nname = "shop"\ndependencies = {[f"{long}{n}" for n in range(50)]}\n',
        ".commitlintrc.json": json.dumps({"rules": {"scope-enum": [long] * 50}}),
    }


def commit(folder, files, *subjects):
    """Commit the files, once for each subject, and return the last commit."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def git(*words, stdin=""):
        settings = ["-c", "user.name=Example", "-c", "user.email=example@example.com", "-c", "core.autocrlf=false"]
        return subprocess.check_output(["git", *settings, *words], cwd=folder, input=stdin, text=True).strip()

    git("init", "--quiet", "--initial-branch=trunk")
    git("add", "--force", "--pathspec-from-file=-", stdin="\n".join(files))
    for subject in subjects or ["Start"]:
        git("commit", "--quiet", "--allow-empty", "-m", subject)
    return git("rev-parse", "HEAD")


def surveyed(folder, files, *subjects, workdir="", tools=("pytest", "uv", "poetry", "pnpm", "yarn")):
    return survey(Repo(folder, "acme"), commit(folder, files, *subjects), workdir, Installed(*tools))


def commands(found):
    """The proposed set-up, and then the proposed tests."""
    return [step.command for step in found.set_up] + [suite.command for suite in found.test_suites]
