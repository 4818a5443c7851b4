"""The secrets guard: its false alarms in installed packages, and what a long history adds to the first `verify`."""

import hashlib
import json
from itertools import count
from pathlib import Path

import typer

from fde_engine import secret_patterns
from tests import acme
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine

PACKAGES = 3_000


def run(folder):
    files = installed_files(Path(typer.__file__).parent.parent)
    assert len(files) > 5_000, "Too few packages are installed to count false alarms in."
    alarms = false_alarms(files)
    print(*alarms, sep="\n")
    fresh = (folder / str(number) for number in count())
    repos = {versions: repo_with_lock_file(next(fresh), versions) for versions in (1, 100)}
    one, hundred = medians(
        lambda: first_verify(next(fresh), repos[1]), lambda: first_verify(next(fresh), repos[100]), rounds=7
    )
    return [
        report(f"false alarms in 10,000 files ({len(alarms)} in {len(files):,})", len(alarms) / len(files) * 1e4, 2),
        report(f"a first `verify` with 100 versions, {hundred:.2f} s, over one, {one:.2f} s", hundred / one, 2),
    ]


def installed_files(site):
    return [file for file in site.rglob("*") if file.is_file() and file.suffix != ".pyc"]


def false_alarms(files):
    """A published package holds no live secret, so every refusal counts."""
    alarms = []
    for file in files:
        try:
            secret_patterns.check_file(str(file), file.read_bytes(), lambda: None)
        except secret_patterns.Secret as error:
            alarms.append(error.message)
    return alarms


def locked(number, version):
    name = f"{('js-tokens', 'path-key', 'minipass', 'left-pad')[number % 4]}-{number}"
    return {
        "version": f"1.{version}.0",
        "resolved": f"https://packages.example.com/{name}/-/{name}-1.{version}.0.tgz",
        "integrity": "sha512-" + hashlib.sha512(f"{name} {version}".encode()).hexdigest(),
    }


def repo_with_lock_file(root, versions):
    """Each version updates one package in a hundred, all through the file."""
    root.mkdir()
    fde = Machine(root, root / "store")
    packages = {f"node_modules/{number}": locked(number, 0) for number in range(PACKAGES)}
    for version in range(versions):
        packages |= {f"node_modules/{number}": locked(number, version) for number in range(version, PACKAGES, 100)}
        fde.commit(**{"package-lock.json": json.dumps(packages, indent=2)})
    return fde.folder


def first_verify(root, repo):
    root.mkdir()
    fde = Machine(root, root / "store")
    fde.git("clone", "--quiet", "--no-local", repo, ".")
    acme.reach(fde, "prototype")
    fde.commit(spike="good")
    return seconds(fde, [COMMAND, "verify", "acme"])
