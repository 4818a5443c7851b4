"""The set-up and suites to propose for a Python project. Whatever is installed goes into `.venv` in the checkout."""

import re
from fnmatch import fnmatchcase
from functools import cached_property

from fde_engine.engagement.facts import ProposedStep, ProposedSuite, WrittenCommand
from fde_engine.survey.files import Folder, strings, table
from fde_engine.survey.layout import ASIDE, inner_projects
from fde_engine.survey.proposal import PLAIN_NAME, Proposal, Tools
from fde_engine.survey.written_commands import ini

_VENV = "python3 -m venv .venv"
_PIP = ".venv/bin/pip install --quiet"
_PYTHON = ".venv/bin/python"
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_TEST_GROUPS = ("test", "tests", "testing")
_TEST_FILE = re.compile(r"(.*/)?(test\w*|\w+_test)\.py")
# Each of these installs into whichever environment is active, so `.venv` is made the active one.
_LOCKED_INSTALLS = {
    "poetry.lock": ("poetry", "install --no-interaction"),
    "pdm.lock": ("pdm", "sync"),
    "Pipfile.lock": ("pipenv", "sync --dev"),
    "Pipfile": ("pipenv", "install --dev --skip-lock"),
}
_LINTERS = {"ruff": "ruff check .", "flake8": "flake8 --extend-exclude .venv", "mypy": "mypy"}


def propose(folder: Folder, written: list[WrittenCommand], tools: Tools) -> Proposal:
    project = _Project(folder, written)
    if not (project.test_files or project.requirements_files or folder.present(*_MANIFESTS, "Pipfile")):
        return Proposal()
    install = project.locked_install(tools) or project.pip_install(tools)
    set_up = []
    if install:
        set_up.append(ProposedStep(title="Install the Python dependencies", command=install, inputs=project.inputs()))
    return Proposal(tuple(set_up), tuple(project.suites(is_installed=bool(install))))


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement.strip())[0].lower().replace("_", "-")


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


class _Project:
    def __init__(self, folder: Folder, written: list[WrittenCommand]) -> None:
        self.folder = folder
        self.said = "\n".join(f"{command.command} {command.runs}" for command in written)
        self.pyproject = folder.toml("pyproject.toml")
        self.project = table(self.pyproject, "project")
        self.setup_cfg = ini(folder.text("setup.cfg"))
        self.setup_py = folder.text("setup.py")

    # Its tests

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
    def _pytest_settings(self) -> str:
        sections = [
            table(self.pyproject, "tool", "pytest"),
            self.setup_cfg.get("tool:pytest"),
            ini(self.folder.text("tox.ini")).get("pytest"),
            *self.folder.texts(["pytest.ini", "pytest.toml"]).values(),
        ]
        return "\n".join(str(section) for section in sections if section)

    @cached_property
    def runner(self) -> str:
        """pytest, django or unittest. It is empty if no file holds a test that one of them would find."""
        sample = "\n".join(self.folder.texts(self.test_files[:20]).values())
        has_functions = re.search(r"(?m)^(async )?def test|^class Test\w*(\(object\))?:|^(import|from) pytest", sample)
        has_cases = re.search(r"(?m)^[ \t]+(async )?def test", sample)
        if not (has_functions or has_cases):
            return ""
        if has_functions or self._pytest_settings or "pytest" in self.said or "pytest" in self._declared_names:
            return "pytest"
        return "django" if self.folder.has("manage.py") else "unittest"

    def suites(self, is_installed: bool) -> list[ProposedSuite]:
        python = _PYTHON if is_installed else "python3"
        if self._has_src and not (is_installed and self._is_package):
            python = f'PYTHONPATH="$PWD/src:$PYTHONPATH" {python}'
        suites = []
        if arguments := self._test_arguments():
            signs = ("pytest", "py.test", "tox", "nox", *([] if self.runner == "pytest" else ["unittest", "manage.py"]))
            title = "The Python tests pass"
            suites.append(ProposedSuite(purpose="test", title=title, command=f"{python} {arguments}", signs=signs))
        for linter, arguments in _LINTERS.items():
            is_set_up = linter != "mypy" or "files" in table(self.pyproject, "tool", "mypy")
            if is_installed and is_set_up and linter in self._declared_names:
                command = f"{_PYTHON} -m {arguments}"
                suites.append(ProposedSuite(purpose="lint", title=f"{linter} passes", command=command, signs=(linter,)))
        return suites

    def _test_arguments(self) -> str:
        tops = sorted({path.partition("/")[0] for path in self.test_files})
        can_be_named = len(tops) <= 3 and all(map(PLAIN_NAME.fullmatch, tops))
        if self.runner == "pytest":
            # Without the option, one file that cannot be imported would keep every other test from running.
            words = ["-m pytest --continue-on-collection-errors", *self._pytest_markers()]
            finds_others = self.test_files != self._all_test_files and "testpaths" not in self._pytest_settings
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

    # What it depends on

    @cached_property
    def _has_src(self) -> bool:
        is_python = any(path.endswith(".py") for path in self.folder.under("src/"))
        return is_python and not self.folder.has("src/__init__.py") and "pythonpath" not in self._pytest_settings

    @cached_property
    def _is_package(self) -> bool:
        """Whether pip can install it. An application often has a `[project]` that no build backend could build."""
        if table(self.pyproject, "tool", "poetry").get("package-mode") is False:
            return False
        if self.project or table(self.pyproject, "tool", "poetry"):
            return "build-system" in self.pyproject or bool(self.setup_py)
        return "setup(" in self.setup_py or ("build-system" in self.pyproject and "metadata" in self.setup_cfg)

    @cached_property
    def _is_compiled(self) -> bool:
        return bool(re.search(r"ext_modules|maturin|scikit.build|mesonpy", f"{self.setup_py}{self.pyproject}"))

    @cached_property
    def requirements_files(self) -> list[str]:
        """The product's and those of its tests. A file for development stands in if the tests have none."""

        def named(*words: str) -> list[str]:
            forms = ("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt", "requirements/{}.txt")
            return self.folder.present(*(form.format(word) for word in words for form in forms))

        for_tests = named(*_TEST_GROUPS) or self.folder.present("tests/requirements.txt") or named("dev", "local")
        paths = (self.folder.present("requirements.txt") or named("base")) + for_tests
        return [path for path, text in self.folder.texts(paths).items() if _lines(text)]

    @cached_property
    def _extras(self) -> dict[str, list[str]]:
        """The extra that holds what the tests need, if there is one, with its requirements where they can be read."""
        extras = {name: strings(value) for name, value in table(self.project, "optional-dependencies").items()}
        extras |= {name: _lines(value) for name, value in self.setup_cfg.get("options.extras_require", {}).items()}
        for name, listed in re.findall(r"""["'](\w+)["']: *(\[[^\]]*\]?|\w+)""", self.setup_py.partition("extras")[2]):
            extras[name] = re.findall(r"""["']([^"']+)["']""", listed) or [listed]
        return {name: extras[name] for name in _for_tests(extras)}

    @cached_property
    def _groups(self) -> list[str]:
        return _for_tests(table(self.pyproject, "dependency-groups"))

    def _group_requirements(self) -> list[str]:
        """They are spelt out, since pip has taken `--group` only since version 25.1."""
        groups, names, found = table(self.pyproject, "dependency-groups"), list(self._groups), []
        for name in names:  # The list grows as groups include others.
            entries = groups.get(name)
            found += strings(entries)
            if not isinstance(entries, list):
                continue
            for entry in entries:
                names += [other for other in strings(table(entry).get("include-group")) if other not in names]
        poetry = table(self.pyproject, "tool", "poetry")
        found += table(poetry, "dev-dependencies")
        return found + [name for group in _for_tests(table(poetry, "group")) for name in _poetry_group(poetry, group)]

    @cached_property
    def _declared_names(self) -> set[str]:
        """All that the proposed install would bring."""
        requirements = strings(self.project.get("dependencies")) + self._group_requirements()
        requirements += [name for name in table(self.pyproject, "tool", "poetry", "dependencies") if name != "python"]
        requirements += _lines(self.setup_cfg.get("options", {}).get("install_requires", ""))
        requirements += [requirement for listed in self._extras.values() for requirement in listed]
        requirements += [line for text in self.folder.texts(self.requirements_files).values() for line in _lines(text)]
        requirements += self._tox_requirements()
        requirements += re.findall(r"(?m)^(pytest) *=", self.folder.text("Pipfile"))
        if re.search(r"install_requires\W*[=:](?!\s*\[\s*\])", self.setup_py):
            requirements.append("install_requires")
        return set(map(_name, requirements))

    def _tox_requirements(self) -> list[str]:
        listed = _lines(ini(self.folder.text("tox.ini")).get("testenv", {}).get("deps", ""))
        return [line for line in listed if re.fullmatch(r"\w[\w.\[\],<>=!~ -]*", line)]

    def _needs_installing(self, tools: Tools) -> bool:
        """A project that needs nothing but a pytest which is at hand is run as it is, and so needs no network."""
        if self._declared_names - {"pytest"} or (self.runner == "pytest" and not tools.has_pytest):
            return True
        is_generated = re.search(r"setuptools.scm|hatch.vcs|entry.points", f"{self.setup_py}{self.pyproject}")
        return self._is_package and (self._is_compiled or bool(is_generated and self._has_src))

    # How it is installed

    @cached_property
    def _uv_root(self) -> Folder | None:
        """The folder whose `uv.lock` covers it: its own, or that of a workspace of which it is a member."""
        for place in self.folder.lineage:
            members = strings(table(place.toml("pyproject.toml"), "tool", "uv", "workspace").get("members"))
            is_member = any(fnmatchcase(self.folder.path.removeprefix(place.prefix), member) for member in members)
            if place.has("uv.lock") and (place is self.folder or is_member):
                return place
        return None

    def locked_install(self, tools: Tools) -> str:
        if not (self._needs_installing(tools) or self.folder.has("Pipfile")):
            return ""
        adds_pytest = self.runner == "pytest" and "pytest" not in self._declared_names
        if self._uv_root and self.project:
            fetch, uv = _tool("uv", tools)
            place = 'UV_PROJECT_ENVIRONMENT="$PWD/.venv" ' if self._uv_root is not self.folder else ""
            flags = [f" --group {name}" for name in self._groups] + [f" --extra {name}" for name in self._extras]
            steps = [*fetch, f"{place}{uv} sync --frozen{''.join(flags)}"]
            return " && ".join(steps + ([f"{uv} pip install --python .venv pytest"] if adds_pytest else []))
        for path in self.folder.present(*_LOCKED_INSTALLS):
            name, arguments = _LOCKED_INSTALLS[path]
            fetch, program = _tool(name, tools)
            if name == "poetry":
                arguments += "".join(f" --extras {extra}" for extra in self._extras)
                arguments += "" if self._is_package else " --no-root"
            steps = [*fetch, _VENV, f'VIRTUAL_ENV="$PWD/.venv" {program} {arguments}']
            return " && ".join(steps + ([f"{_PIP} pytest"] if adds_pytest else []))
        return ""

    def pip_install(self, tools: Tools) -> str:
        if not self._needs_installing(tools):
            return ""
        words = [f"-r {path}" for path in self.requirements_files]
        requirements = self._group_requirements() + self._tox_requirements()
        if self._is_package:
            words.append(f"-e '.[{','.join(self._extras)}]'" if self._extras else "-e .")
        else:
            requirements += strings(self.project.get("dependencies"))
            requirements += [
                name for name in table(self.pyproject, "tool", "poetry", "dependencies") if name != "python"
            ]
            requirements += [requirement for listed in self._extras.values() for requirement in listed]
        if self.runner == "pytest" and "pytest" not in self._declared_names:
            requirements.append("pytest")
        words += filter(None, map(_as_argument, dict.fromkeys(requirements)))
        return f"{_VENV} && {_PIP} {' '.join(words)}" if words else ""

    def inputs(self) -> tuple[str, ...]:
        """None where the install compiles the project's own source, so that it runs every time."""
        if self._is_compiled:
            return ()
        listed = [path for path in self.folder.names if "requirements" in path and PLAIN_NAME.fullmatch(path)]
        own = self.folder.present(*_MANIFESTS, *_LOCKED_INSTALLS, "tests/requirements.txt", *listed)
        paths = self.folder.from_top(own + (["requirements/*"] if self.folder.under("requirements/") else []))
        return paths + (self._uv_root.from_top(["uv.lock"]) if self._uv_root else ())


def _for_tests(groups: dict[str, object] | dict[str, list[str]]) -> list[str]:
    return [name for name in _TEST_GROUPS if name in groups] or [name for name in ("dev",) if name in groups]


def _poetry_group(poetry: dict[str, object], group: str) -> list[str]:
    return list(table(poetry, "group", group, "dependencies"))


def _tool(name: str, tools: Tools) -> tuple[list[str], str]:
    """The steps that fetch a package manager if it is not installed, and how it is then started."""
    if tools.has(name):
        return [], name
    folder = f".cache/{name}"
    return [f"python3 -m venv {folder}", f"{folder}/bin/pip install --quiet {name}"], f"{folder}/bin/{name}"


def _as_argument(requirement: str) -> str:
    """A requirement as one word of a command, or nothing if it holds what no requirement should."""
    text = requirement.strip().replace("'", '"')
    if not re.fullmatch(r"""\w[\w.\[\],<>=!~*;"()@:/+ -]*""", text):
        return ""
    return text if PLAIN_NAME.fullmatch(text) else f"'{text}'"
