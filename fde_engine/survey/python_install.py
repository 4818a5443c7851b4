"""The command that would install a Python project's dependencies into `.venv` in the checkout."""

import re
from fnmatch import fnmatchcase
from functools import cached_property

from fde_engine.survey.files import Folder, strings, table
from fde_engine.survey.proposal import PLAIN_NAME, Tools
from fde_engine.survey.python_manifests import Manifests

_VENV = "python3 -m venv .venv"
_PIP = ".venv/bin/pip install --quiet"
MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
# Each of these installs into whichever environment is active, so `.venv` is made the active one.
_LOCKED_INSTALLS = {
    "poetry.lock": ("poetry", "install --no-interaction"),
    "pdm.lock": ("pdm", "sync"),
    "Pipfile.lock": ("pipenv", "sync --dev"),
    "Pipfile": ("pipenv", "install --dev --skip-lock"),
}


class Install:
    def __init__(self, manifests: Manifests, runner: str, tools: Tools) -> None:
        self.manifests = manifests
        self.folder = manifests.folder
        self.runner = runner
        self.tools = tools

    def command(self) -> str:
        """It is empty if nothing needs installing."""
        return self._locked_install() or self._pip_install()

    def _needs_installing(self) -> bool:
        """A project that needs nothing but a pytest which is at hand is run as it is, and so needs no network."""
        manifests = self.manifests
        if manifests.declared_names - {"pytest"} or (self.runner == "pytest" and not self.tools.has_pytest):
            return True
        is_generated = re.search(r"setuptools.scm|hatch.vcs|entry.points", f"{manifests.setup_py}{manifests.pyproject}")
        return manifests.is_package and (manifests.is_compiled or bool(is_generated and manifests.has_src))

    @property
    def _adds_pytest(self) -> bool:
        return self.runner == "pytest" and "pytest" not in self.manifests.declared_names

    @cached_property
    def _uv_root(self) -> Folder | None:
        """The folder whose `uv.lock` covers it: its own, or that of a workspace of which it is a member."""
        for place in self.folder.lineage:
            members = strings(table(place.toml("pyproject.toml"), "tool", "uv", "workspace").get("members"))
            is_member = any(fnmatchcase(self.folder.path.removeprefix(place.prefix), member) for member in members)
            if place.has("uv.lock") and (place is self.folder or is_member):
                return place
        return None

    def _locked_install(self) -> str:
        if not (self._needs_installing() or self.folder.has("Pipfile")):
            return ""
        if self._uv_root and self.manifests.project:
            fetch, uv = _tool("uv", self.tools)
            place = 'UV_PROJECT_ENVIRONMENT="$PWD/.venv" ' if self._uv_root is not self.folder else ""
            flags = [f" --group {name}" for name in self.manifests.groups]
            flags += [f" --extra {name}" for name in self.manifests.extras]
            steps = [*fetch, f"{place}{uv} sync --frozen{''.join(flags)}"]
            return " && ".join(steps + ([f"{uv} pip install --python .venv pytest"] if self._adds_pytest else []))
        for path in self.folder.present(*_LOCKED_INSTALLS):
            name, arguments = _LOCKED_INSTALLS[path]
            fetch, program = _tool(name, self.tools)
            if name == "poetry":
                arguments += "".join(f" --extras {extra}" for extra in self.manifests.extras)
                arguments += "" if self.manifests.is_package else " --no-root"
            steps = [*fetch, _VENV, f'VIRTUAL_ENV="$PWD/.venv" {program} {arguments}']
            return " && ".join(steps + ([f"{_PIP} pytest"] if self._adds_pytest else []))
        return ""

    def _pip_install(self) -> str:
        if not self._needs_installing():
            return ""
        words = [f"-r {path}" for path in self.manifests.requirements_files]
        requirements = self.manifests.group_requirements() + self.manifests.tox_requirements()
        if self.manifests.is_package:
            words.append(f"-e '.[{','.join(self.manifests.extras)}]'" if self.manifests.extras else "-e .")
        else:
            requirements += self.manifests.own_requirements()
        if self._adds_pytest:
            requirements.append("pytest")
        words += filter(None, map(_as_argument, dict.fromkeys(requirements)))
        return f"{_VENV} && {_PIP} {' '.join(words)}" if words else ""

    def inputs(self) -> tuple[str, ...]:
        """None where the install compiles the project's own source, so that it runs every time."""
        if self.manifests.is_compiled:
            return ()
        listed = [path for path in self.folder.names if "requirements" in path and PLAIN_NAME.fullmatch(path)]
        own = self.folder.present(*MANIFESTS, *_LOCKED_INSTALLS, "tests/requirements.txt", *listed)
        paths = self.folder.from_top(own + (["requirements/*"] if self.folder.under("requirements/") else []))
        return paths + (self._uv_root.from_top(["uv.lock"]) if self._uv_root else ())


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
