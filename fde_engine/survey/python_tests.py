"""A Python project's tests and linters, and the suites that would run them."""

import re
from functools import cached_property

from fde_engine.engagement.facts import ProposedSuite, WrittenCommand
from fde_engine.survey.files import table
from fde_engine.survey.layout import ASIDE, inner_projects
from fde_engine.survey.proposal import PLAIN_NAME
from fde_engine.survey.python_manifests import Manifests

_PYTHON = ".venv/bin/python"
_TEST_FILE = re.compile(r"(.*/)?(test\w*|\w+_test)\.py")
_LINTERS = {"ruff": "ruff check .", "flake8": "flake8 --extend-exclude .venv", "mypy": "mypy"}


class Tests:
    def __init__(self, manifests: Manifests, written: list[WrittenCommand]) -> None:
        self.manifests = manifests
        self.folder = manifests.folder
        self.said = "\n".join(f"{command.command} {command.runs}" for command in written)

    @cached_property
    def _all_test_files(self) -> list[str]:
        paths = [path for path in self.folder.paths if path.endswith(".py") and "test" in path]
        return list(filter(_TEST_FILE.fullmatch, paths))

    @cached_property
    def test_files(self) -> list[str]:
        """Its own, without those of examples and of other projects inside it."""
        if not self._all_test_files:
            return []
        others = (".", *(f"{path}/" for path in inner_projects(self.folder)))
        outside = [path for path in self._all_test_files if not path.startswith(others)]
        return [path for path in outside if ASIDE.isdisjoint(path.split("/"))]

    @cached_property
    def runner(self) -> str:
        """pytest, django or unittest. It is empty if no file holds a test that one of them would find."""
        sample = "\n".join(self.folder.texts(self.test_files[:20]).values())
        has_functions = re.search(r"(?m)^(async )?def test|^class Test\w*(\(object\))?:|^(import|from) pytest", sample)
        has_cases = re.search(r"(?m)^[ \t]+(async )?def test", sample)
        if not (has_functions or has_cases):
            return ""
        if (
            has_functions
            or self.manifests.pytest_settings
            or "pytest" in self.said
            or "pytest" in self.manifests.declared_names
        ):
            return "pytest"
        return "django" if self.folder.has("manage.py") else "unittest"

    def suites(self, is_installed: bool) -> list[ProposedSuite]:
        python = _PYTHON if is_installed else "python3"
        if self.manifests.has_src and not (is_installed and self.manifests.is_package):
            python = f'PYTHONPATH="$PWD/src:$PYTHONPATH" {python}'
        suites = []
        if arguments := self._test_arguments():
            signs = ("pytest", "py.test", "tox", "nox", *([] if self.runner == "pytest" else ["unittest", "manage.py"]))
            title = "The Python tests pass"
            suites.append(ProposedSuite(purpose="test", title=title, command=f"{python} {arguments}", signs=signs))
        for linter, arguments in _LINTERS.items():
            is_set_up = linter != "mypy" or "files" in table(self.manifests.pyproject, "tool", "mypy")
            if is_installed and is_set_up and linter in self.manifests.declared_names:
                command = f"{_PYTHON} -m {arguments}"
                suites.append(ProposedSuite(purpose="lint", title=f"{linter} passes", command=command, signs=(linter,)))
        return suites

    def _test_arguments(self) -> str:
        tops = sorted({path.partition("/")[0] for path in self.test_files})
        can_be_named = len(tops) <= 3 and all(map(PLAIN_NAME.fullmatch, tops))
        if self.runner == "pytest":
            # Without the option, one file that cannot be imported would keep every other test from running.
            words = ["-m pytest --continue-on-collection-errors", *self._pytest_markers()]
            finds_others = self.test_files != self._all_test_files and "testpaths" not in self.manifests.pytest_settings
            is_passed_over = all(path.endswith(("tests.py", "test.py")) and "_" not in path for path in self.test_files)
            if is_passed_over and all(map(PLAIN_NAME.fullmatch, self.test_files)):
                return " ".join(words + self.test_files)
            return " ".join(words + (tops if finds_others and can_be_named else []))
        if self.runner == "django":
            return "manage.py test --noinput"
        if self.runner == "unittest":
            # Discovery enters only packages, so tests in a plain folder are found only if it starts there.
            starts = [top for top in tops if not (self.folder.has(top) or self.folder.has(f"{top}/__init__.py"))]
            words = ["-m unittest discover", *(f"-s {top}" for top in starts[:1] if PLAIN_NAME.fullmatch(top))]
            if all(path.endswith("_test.py") for path in self.test_files):
                words.append("-p '*_test.py'")
            return " ".join(words)
        return ""

    def _pytest_markers(self) -> list[str]:
        """Tests that the repo's own command leaves out, such as those that need a database, are left out here too."""
        found = re.search(r"""pytest\b[^\n&;]{0,500} -m +(["'])(not [\w ]+)\1""", self.said)
        return [f"-m '{found[2]}'"] if found else []
