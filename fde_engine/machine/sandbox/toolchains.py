"""What must be readable for the programs on PATH to work.

Logins lie beside programs, as ~/.cargo/credentials.toml does beside ~/.cargo/bin. So an installation is shown by its
known parts, and not as a whole.
"""

# A path that the user may not look at counts as absent. os.path says so, where pathlib would raise.
# ruff: noqa: PTH110, PTH112, PTH113

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from fde_engine.machine.confinement import homes, real

# These hold hundreds of links within the system's own folders, which are not worth following.
_OF_THE_SYSTEM = [Path(name) for name in ("/bin", "/sbin", "/usr/bin", "/usr/sbin")]
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_BESIDE_SHIMS = ("bin", "libexec", "plugins", "versions", "version", "installs", "pyenv.d", "rbenv.d")
# By a file that marks the kind of installation: Go, a JDK and conda.
_FURTHER_PARTS = {
    "go.env": ("go.env", "VERSION", "src", "pkg"),
    "release": ("release", "conf", "jmods"),
    "conda-meta": ("conda-meta", "ssl"),
}
# These programs look for a folder in the home, which in the sandbox is another. A variable points them to it.
_FOLDERS_IN_HOME = {
    "rustup": ("RUSTUP_HOME", ".rustup"),
    "pyenv": ("PYENV_ROOT", ".pyenv"),
    "uv": ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
}


class Toolchains:
    def __init__(self, environment: Mapping[str, str], is_wanted: Callable[[Path], bool]) -> None:
        """A path that is not wanted is neither shown nor looked into."""
        self.paths: list[Path] = []
        self.variables: dict[str, str] = {}
        self._is_wanted = is_wanted
        entries = [entry for entry in map(Path, os.get_exec_path(environment)) if entry.is_absolute()]
        for entry in entries:
            self._add_programs(entry)
        self._add_folders_in_home(entries, environment)

    def add_program(self, program: Path) -> None:
        """Show a program, what it is installed with, and the same for whatever it is a link to."""
        if not (os.path.isfile(program) and os.access(program, os.X_OK)):
            return
        packages = [folder for folder in program.parents if folder.name == "node_modules"]
        if packages:
            self._add(packages[-1])
        elif program.parent.name == "bin":
            self._add_programs(program.parent)
        if program.parent not in self.paths:
            self._add(program)
        if program.is_symlink():
            self._add_target(program)

    def _add_target(self, link: Path) -> None:
        self.add_program(Path(os.path.normpath(real(link.parent) / link.readlink())))

    def _add_programs(self, folder: Path) -> None:
        can_be_listed = os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)
        if not can_be_listed or not self._add(folder) or real(folder) in _OF_THE_SYSTEM:
            return
        for part in _parts_beside(folder):
            if part.name == "bin":
                self._add_programs(part)
            else:
                self._add(part)
        with os.scandir(folder) as entries:
            links = [Path(entry) for entry in entries if entry.is_symlink()]
        for link in links:
            self._add_target(link)

    def _add_folders_in_home(self, entries: list[Path], environment: Mapping[str, str]) -> None:
        home = Path(environment.get("HOME") or Path.home())
        for program, (variable, usual) in _FOLDERS_IN_HOME.items():
            folder = Path(environment.get(variable) or home / usual)
            if os.path.isdir(folder) and any(os.path.exists(entry / program) for entry in entries):
                self._add(folder)
                self.variables[variable] = str(folder)
        if home / ".local/lib" in self.paths:  # The scripts of `pip install --user` import from there.
            self.variables["PYTHONUSERBASE"] = str(home / ".local")

    def _add(self, path: Path) -> bool:
        if path in self.paths or not os.path.exists(path) or not self._is_wanted(path):
            return False
        self.paths.append(path)
        return True


def _parts_beside(folder: Path) -> list[Path]:
    prefix = folder.parent
    if folder.name == ".bin" and prefix.name == "node_modules":
        return [prefix]
    if folder.name == "shims":
        return [prefix / name for name in _BESIDE_SHIMS]
    if folder.name != "bin" or real(prefix) in homes():
        return []
    if prefix.name == ".local":  # Its `share` holds every program's data, keyrings too.
        return [prefix / "lib"]
    names = list(_BESIDE_BIN)
    for marker, further in _FURTHER_PARTS.items():
        if os.path.exists(prefix / marker):
            names += further
    return [prefix / name for name in names]
