"""A case is a project, what a scripted worker does to it, and the engine's verdict. This plays one through `run`."""

import re
import shlex
import shutil
from typing import NamedTuple

import pytest

from tests import acme, shelf
from tests.runners.conftest import RUSTUP_HOME, TOOLS, needs_tools

OPT_IN = ("Jest", "vitest", "mocha", "go", "cargo")


class Project(NamedTuple):
    """Each set of files is committed on top of the last. A file whose text is None is deleted."""

    runner: str
    plan: str
    before: dict  # The client's repo.
    prototype: dict | None  # None leaves the prototype to the worker.
    m1: dict | None  # None leaves M1 to the worker.


class Refused(NamedTuple):
    words: str  # The worker's next prompt holds them.

    def __str__(self):
        return f"Refused: `{self.words}`"


class Lands(NamedTuple):
    label: str = ""  # What `status` notes about the item.
    item: str = ""  # The worker's last task, unless it is given.

    def __str__(self):
        return f"Lands, shown as `{self.label}`" if self.label else "Lands"


class Case(NamedTuple):
    title: str
    project: Project
    work: dict  # The files that the worker writes, by task. The verdict is on the last task.
    verdict: Refused | Lands
    is_quick: bool = False  # It is in the default run.

    @property
    def row(self):
        return f"| {self.title} | {self.project.runner} | {self.verdict} |".replace("`| ", "`\\| ").replace(
            "||", "\\|\\|"
        )


def parameters(cases):
    return [pytest.param(case, marks=_marks(case), id="-".join(re.findall(r"\w+", case.title))) for case in cases]


def _marks(case):
    marks = [] if case.is_quick else [pytest.mark.slow]
    if case.project.runner in OPT_IN:
        marks.append(needs_tools)
    for program in ("node", "npm", "make"):
        if f"`{program} " in case.project.plan:
            marks.append(pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed"))
    return marks


def play(fde, case):
    start(fde, case.project)
    fde.env["FDE_ATTEMPTS"] = "2"
    task = list(case.work)[-1]
    state = fde.json("run", "acme", "--worker", worker(fde, case.work), code=None)["state"]
    if isinstance(case.verdict, Refused):
        assert_refused(fde, task, case.verdict.words)
        assert state != "complete"
    else:
        assert state == "complete", fde("status", "acme").all
        assert_landed(fde, case.work[task], case.verdict.item or task, case.verdict.label)


def assert_refused(fde, task, words):
    assert f"{task}:2" in acme.calls(fde), fde("status", "acme").all
    assert words in told(fde, task)
    subjects = fde.git("log", "--format=%s").splitlines()
    assert not [subject for subject in subjects if subject.lower().startswith(task.lower())]


def assert_landed(fde, files, item, label):
    for path, text in files.items():
        assert not (fde.folder / path).exists() if text is None else fde.read(path) == text
    status = fde.json("status", "acme")
    notes = [note.split(": ") for note in status["notes"]]
    assert [words for ids, words in notes if item in ids.split(", ")] == ([label] if label else [])
    assert len(status["warnings"]) == (label in ("may prove nothing", "unsteady")), status["warnings"]


def told(fde, task):
    return acme.prompt(fde, f"{task}:2") if f"{task}:2" in acme.calls(fde) else ""


def worker(fde, work):
    """A worker that writes the files in its first attempt at each task, and changes nothing in later ones."""
    return acme.worker(fde, **{task: f'[ "$ATTEMPT" = 1 ] || exit 0\n{script(files)}' for task, files in work.items()})


def script(files):
    lines = ["set -e"]
    for path, text in files.items():
        if text is None:
            lines.append(f"rm {path}")
        else:
            lines.append(f"mkdir -p ./{path.rpartition('/')[0]}; printf %s {shlex.quote(text)} > {path}")
    return "\n".join(lines)


def start(fde, project):
    """Bring the engagement to where the worker's part begins, from the shelf if another test has been there."""
    if shelf.restore(fde, project):
        _add_runners(fde)
        return
    acme.reach(fde, "plan")
    _add_runners(fde)
    commit(fde, project.before)
    acme.put(fde, "plan", project.plan)
    fde("approve", "acme", "plan", "--by", "Client")
    fde("phase", "acme", "prototype")
    if project.prototype is not None:
        commit(fde, project.prototype)
        fde("verify", "acme")
        fde("approve", "acme", "verification", "--by", "Client")
        fde("phase", "acme", "build")
    if project.m1 is not None:
        commit(fde, project.m1)
        fde("verify", "acme", "M1")
    shelf.keep(fde, project)


def commit(fde, files):
    for path in [path for path, text in files.items() if text is None]:
        fde.git("rm", "--quiet", path)
    return fde.commit(**{path: text for path, text in files.items() if text is not None})


def _add_runners(fde):
    for name in ("echo", "tail", "make", "node", "npm", *(("cargo", "rustc", "cc", "ld") if TOOLS else ())):
        if program := shutil.which(name):
            (fde.root / "bin" / name).symlink_to(program)
    fde.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "npm_config_offline": "true"}
    fde.env["npm_config_update_notifier"] = "false"
    if TOOLS:
        fde.env["PATH"] += f":{TOOLS}/node_modules/.bin:{TOOLS}/go/bin"
        fde.env |= {"RUSTUP_HOME": RUSTUP_HOME, "CARGO_NET_OFFLINE": "true", "CGO_ENABLED": "0"}
        fde.env |= {"GOCACHE": f"{TOOLS}/go-cache", "GOPROXY": "off", "GOTOOLCHAIN": "local"}
