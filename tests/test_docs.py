"""The manual and the skill are run, not just read."""

import re
import shlex
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest
import typer

from fde_engine.cli.app import build
from fde_engine.cli.examples import EXAMPLES
from tests import acme, generated, invented_call
from tests.intake import files
from tests.standin import StandIn

ROOT = Path(__file__).parent.parent
SKILL = ROOT / "skills/fulcra-fde"
# The phase in which each page's commands are run.
STARTS = {"SKILL": None, "changes": None, "interview": "interview", "on-fulcra": "plan"}
STARTS |= dict.fromkeys(("proof", "approvals", "hand-over"), "prototype")
STARTS |= {"delivering": "retro", "calls": "interview"}
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("skills/**/*.md")]


def blocks(path):
    return re.findall(r"^ *```sh\n(.*?)^ *```$", (ROOT / path).read_text(), re.M | re.S)


def anchors(page):
    prose = re.sub(r"^(`{3,}).*?^\1$", "", page.read_text(), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_pages_are_current():
    for path, text in generated.pages().items():
        assert path.read_text() == text, "Run `make docs`."


@pytest.mark.slow
def test_the_tutorial_runs_to_an_accepted_delivery(fde):
    identity = {f"GIT_{role}_{key}": "t@example.com" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    script = "".join(blocks("docs/tutorial.md"))
    done = subprocess.run(["sh", "-ec", script], cwd=fde.folder, env=fde.env | identity, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    status = fde.json("status", "tips")
    delivery = status["rounds"][0]["delivery"]
    assert status["complete"] and (delivery["status"], delivery["runbook"]) == ("accepted", "tested")


def test_the_skill_is_valid():
    subprocess.run([Path(sys.executable).with_name("agentskills"), "validate", SKILL], check=True)


@pytest.mark.parametrize("page", sorted(SKILL.rglob("*.md")), ids=lambda page: page.stem)
def test_every_command_in_the_skill_runs(fde, page):
    commands = [shlex.split(line)[1:] for block in blocks(page) for line in block.splitlines()]
    assert len(commands) == len(re.findall(r"^ *fde-engine ", page.read_text(), re.M))
    assert bool(commands) == (page.stem in STARTS)
    if phase := STARTS.get(page.stem):
        acme.reach(fde, phase)
    else:
        fde.write("deck.pdf", files.pdf(["Count the orders"]))
    if page.stem == "calls":
        invented_call.write_files(fde)
    if page.stem == "proof":
        fde.commit(spike="good")
    with StandIn() as standin:
        for command in commands:
            fde(*command, **standin.sign_in(fde.home))


def test_every_command_has_examples_that_the_command_line_accepts():
    group = typer.main.get_command(build())
    assert EXAMPLES.keys() == {"", *group.commands}
    for example in chain(*EXAMPLES.values()):
        name, *words = shlex.split(example)
        group.commands[name].make_context(name, words)


def test_every_link_and_every_test_that_the_docs_name_exists():
    tests = "".join(file.read_text() for file in ROOT.glob("tests/**/test_*.py"))
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"
        for name in re.findall(r"`(test_\w+)`", page.read_text()):
            assert f"def {name}(" in tests, f"{page.name} names {name}"


def test_the_index_in_the_readme_names_every_page():
    index = (ROOT / "README.md").read_text().partition("\n## Manual\n")[2]
    assert set(re.findall(r"\]\(docs/([^)]+)", index)) == {page.name for page in ROOT.glob("docs/*.md")}
