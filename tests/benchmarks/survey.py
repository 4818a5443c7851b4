"""The survey of a repo of 20,000 files: its time against `git ls-files` and start-up, and what it adds to prompts."""

import subprocess
import sys

from tests import acme
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine
from tests.survey.repos import commit, crowded

FILES = 20_000
# The clock starts once the command line is loaded, so the survey's own imports count.
SURVEY_ALONE = """
import sys, time
from pathlib import Path
import fde_engine.cli.commands.next
from fde_engine.git.repo import Repo
started = time.perf_counter()
from fde_engine.survey.proposal import Tools
from fde_engine.survey.repo_survey import survey
repo = Repo(Path.cwd(), "acme")
print(survey(repo, repo.head(), "", Tools()).files, time.perf_counter() - started)
"""


def run(folder):
    fde = Machine(folder, folder / "store")
    files = crowded()
    endings = ("py", "ts", "go", "json", "md")
    files |= {f"part{n % 40}/inner{n % 25}/file{n}.{endings[n % 5]}": "" for n in range(FILES - len(files))}
    commit(fde.folder, files, *(f"feat: add part {n}" for n in range(50)))
    fde("init", "acme", "--idea", "An idea.", "--repo", fde.folder)

    def survey_alone():
        command = [sys.executable, "-c", SURVEY_ALONE]
        count, taken = subprocess.check_output(command, cwd=fde.folder, env=fde.env).split()
        assert int(count) == FILES
        return float(taken)

    def next_that_surveys():
        fde.git("commit", "--quiet", "--allow-empty", "-m", "fix: move the head")
        return seconds(fde, [COMMAND, "next", "acme"])

    alone, whole, listing, start_up = medians(
        survey_alone,
        next_that_surveys,
        lambda: seconds(fde, ["git", "ls-files"]),
        lambda: seconds(fde, [COMMAND, "status", "acme"]),
        rounds=11,
    )
    print(f"git ls-files: {listing * 1000:.0f} ms; start-up, as `status`: {start_up * 1000:.0f} ms")
    return [
        report(f"the survey, {alone * 1000:.0f} ms, over 5 listings and start-up", alone / (5 * listing + start_up), 1),
        report(f"a `next` that surveys, {whole * 1000:.0f} ms, over both", whole / (listing + start_up), 5),
        report("thousands of characters added to a prompt", added_to_prompts(folder, fde.folder) / 1000, 3),
    ]


def added_to_prompts(folder, repo):
    """The most by which a step's prompt is longer with the repo than with none."""
    plain, surveyed = Machine(folder, folder / "store1", "one"), Machine(folder, folder / "store2", "two")
    plain("init", "acme", "--idea", "An idea.")
    surveyed("init", "acme", "--idea", "An idea.", "--repo", repo)
    added = []
    for phase in ("architecture", "plan", "prototype"):
        acme.reach(plain, phase)
        acme.reach(surveyed, phase)
        without, with_survey = (fde.json("next", "acme")["instructions"] for fde in (plain, surveyed))
        assert "## The repo" in with_survey and "## The repo" not in without
        added.append(len(with_survey) - len(without))
    return max(added)
