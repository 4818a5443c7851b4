"""What a Python project's own files say that it is, and what it depends on."""

import re
from functools import cached_property

from fde_engine.survey.files import Folder, strings, table
from fde_engine.survey.written_commands import ini

_TEST_GROUPS = ("test", "tests", "testing")


class Manifests:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.pyproject = folder.toml("pyproject.toml")
        self.project = table(self.pyproject, "project")
        self.setup_cfg = ini(folder.text("setup.cfg"))
        self.setup_py = folder.text("setup.py")

    @cached_property
    def pytest_settings(self) -> str:
        sections = [
            table(self.pyproject, "tool", "pytest"),
            self.setup_cfg.get("tool:pytest"),
            ini(self.folder.text("tox.ini")).get("pytest"),
            *self.folder.texts(["pytest.ini", "pytest.toml"]).values(),
        ]
        return "\n".join(str(section) for section in sections if section)

    @cached_property
    def has_src(self) -> bool:
        is_python = any(path.endswith(".py") for path in self.folder.under("src/"))
        return is_python and not self.folder.has("src/__init__.py") and "pythonpath" not in self.pytest_settings

    @cached_property
    def is_package(self) -> bool:
        """Whether pip can install it. An application often has a `[project]` that no build backend could build."""
        if table(self.pyproject, "tool", "poetry").get("package-mode") is False:
            return False
        if self.project or table(self.pyproject, "tool", "poetry"):
            return "build-system" in self.pyproject or bool(self.setup_py)
        return "setup(" in self.setup_py or ("build-system" in self.pyproject and "metadata" in self.setup_cfg)

    @cached_property
    def is_compiled(self) -> bool:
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
    def extras(self) -> dict[str, list[str]]:
        """The extra that holds what the tests need, if there is one, with its requirements where they can be read."""
        extras = {name: strings(value) for name, value in table(self.project, "optional-dependencies").items()}
        extras |= {name: _lines(value) for name, value in self.setup_cfg.get("options.extras_require", {}).items()}
        for name, listed in re.findall(r"""["'](\w+)["']: *(\[[^\]]*\]?|\w+)""", self.setup_py.partition("extras")[2]):
            extras[name] = re.findall(r"""["']([^"']+)["']""", listed) or [listed]
        return {name: extras[name] for name in _for_tests(extras)}

    @cached_property
    def groups(self) -> list[str]:
        return _for_tests(table(self.pyproject, "dependency-groups"))

    def own_requirements(self) -> list[str]:
        """The project's dependencies in `pyproject.toml`, and those of the extra for its tests."""
        requirements = strings(self.project.get("dependencies"))
        requirements += [name for name in table(self.pyproject, "tool", "poetry", "dependencies") if name != "python"]
        return requirements + [requirement for listed in self.extras.values() for requirement in listed]

    def group_requirements(self) -> list[str]:
        """They are spelt out, since pip has taken `--group` only since version 25.1."""
        groups, names, found = table(self.pyproject, "dependency-groups"), list(self.groups), []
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
    def declared_names(self) -> set[str]:
        """All that the proposed install would bring."""
        requirements = self.own_requirements() + self.group_requirements()
        requirements += _lines(self.setup_cfg.get("options", {}).get("install_requires", ""))
        requirements += [line for text in self.folder.texts(self.requirements_files).values() for line in _lines(text)]
        requirements += self.tox_requirements()
        requirements += re.findall(r"(?m)^(pytest) *=", self.folder.text("Pipfile"))
        if re.search(r"install_requires\W*[=:](?!\s*\[\s*\])", self.setup_py):
            requirements.append("install_requires")
        return set(map(_name, requirements))

    def tox_requirements(self) -> list[str]:
        listed = _lines(ini(self.folder.text("tox.ini")).get("testenv", {}).get("deps", ""))
        return [line for line in listed if re.fullmatch(r"\w[\w.\[\],<>=!~ -]*", line)]


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement.strip())[0].lower().replace("_", "-")


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def _for_tests(groups: dict[str, object] | dict[str, list[str]]) -> list[str]:
    return [name for name in _TEST_GROUPS if name in groups] or [name for name in ("dev",) if name in groups]


def _poetry_group(poetry: dict[str, object], group: str) -> list[str]:
    return list(table(poetry, "group", group, "dependencies"))
