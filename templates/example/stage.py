"""Where the demo plays: its folder, its pretended machines, and what it prints."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console

HERE = Path(__file__).parent.resolve()
MARK = ".made-by-the-demo"
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def show(text: str, style: str = "", indent: str = "") -> None:
    console.print(_wrapped(text, indent, indent + "    "), style=style)


def _wrapped(text: str, first: str = "", rest: str = "") -> str:
    width = min(console.width, 110)
    return textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )


def chapter(title: str) -> None:
    console.print(f"\n== {title} ==", style="bold cyan")


def say(text: str) -> None:
    console.print("\n" + _wrapped(text), style="cyan")


def scripted_client(did: str) -> None:
    show(f"[scripted client] {did}", "magenta")


def prepare(folder: Path) -> None:
    if (folder / MARK).exists():
        shutil.rmtree(folder)
    elif folder.is_file() or (folder.exists() and any(folder.iterdir())):
        sys.exit(f"{folder} is not empty. Name a new folder for the demo.")
    shutil.copytree(HERE / "sources", folder / "laptop", copy_function=shutil.copyfile)
    (folder / MARK).touch()


class Machine:
    """A folder with a home of its own. It shares only the store with the others, and nothing with the user."""

    def __init__(self, top: Path, name: str, has_users_login: bool = False) -> None:
        self.top, self.name, self.folder = top, name, top / name
        self.folder.mkdir(exist_ok=True)
        home = top / ".homes" / name
        home.mkdir(parents=True)
        self.own = {f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in ("DATA", "CACHE", "CONFIG", "STATE")}
        self.own |= {"FDE_STORE": f"git+{top / 'store.git'}", "FDE_AGENT": name}
        if not has_users_login:
            self.own["HOME"] = str(home)

    @property
    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("FDE_", "GIT_"))}
        return (
            inherited
            | self.own
            | {
                "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
                "SCRIPT": str(HERE / "scripted_agent.py"),
                # The demo's folder may be inside a clone, which must not be taken for the client's repo.
                "GIT_CEILING_DIRECTORIES": str(self.top),
            }
        )

    def run(self, command: str, *subjects: str) -> str:
        """Show the command, and the first line of its output that has each subject. demo.log gets every line."""
        show(f"{self.name}$ {command}", "bold")
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        with (self.top / "demo.log").open("a", encoding="utf-8") as log:
            print(f"{self.name}$ {command}\n{done.stdout}", file=log)
        if done.returncode:
            sys.exit(f"{done.stdout}\nThe demo stops here, since that command's exit code was {done.returncode}.")
        lines = done.stdout.replace(f"{self.top}/", "").splitlines()
        for subject in subjects:
            if line := next((line for line in lines if subject in line), None):
                show(line.removeprefix("fde-engine: "), indent="  ")
        return done.stdout

    def status(self) -> dict[str, Any]:
        command = ["fde-engine", "status", "toolshed", "--json"]
        return json.loads(subprocess.check_output(command, cwd=self.folder, env=self.environment))

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Serve the client's pages on a free port of loopback, and leave serve.sh, which does so again."""
        command = ["fde-engine", "serve", "--port", "0"]
        show(f"{self.name}$ {shlex.join(command)} &", "bold")
        with subprocess.Popen(
            command, cwd=self.folder, env=self.environment, stderr=subprocess.PIPE, encoding="utf-8"
        ) as server:
            try:
                address = _address(server)
                settings = [f"{name}={value}" for name, value in self.own.items()]
                engine = str(Path(sys.executable).with_name("fde-engine"))
                again = ["exec", "env", *settings, engine, "serve", "--port", address.rpartition(":")[2]]
                (self.top / "serve.sh").write_text(shlex.join(again) + "\n", encoding="utf-8")
                yield address
            finally:
                server.terminate()


def _address(server: subprocess.Popen[str]) -> str:
    said = ""
    for line in server.stderr or ():
        if found := re.search(r"http://127\.0\.0\.1:\d+", line):
            return found[0]
        said += line
    sys.exit(f"{said}\nThe demo stops here, since the server did not start.")
