"""Templates that a user copied from release af17c77 must go on working. A failure here is mended in the product.

An undefined name is an error in a template, so rendering a copy holds the names that it uses.
"""

import re

import pytest

from tests.compatibility.released import unpack
from tests.compatibility.released.worker import hire
from tests.standin import StandIn

CLIENT = ("--by", "The client")
MARK = "<!-- my own {} -->"
# These only define macros, which are rendered as part of the others.
MACROS = {"prompts/parts.md.j2", "report/parts.html.j2"}
# These need an MCP client or a model, and no command renders the skill's reference.
UNREACHED = {f"prompts/{name}.md.j2" for name in ("builtin", "mcp_approval", "mcp_server", "mcp_step")}
UNREACHED |= {"reference.md.j2"}


def mark(folder):
    """Give each template a first line of the user's own, since a copy that is ignored would otherwise pass."""
    names = {file.relative_to(folder).as_posix() for file in folder.rglob("*.j2")} - MACROS - UNREACHED
    for name in names:
        (folder / name).write_text(f"{MARK.format(name)}\n{(folder / name).read_text('utf-8')}", "utf-8")
    return names


@pytest.fixture(params=["manual", pytest.param("fulcra", marks=pytest.mark.slow)], ids=["plain", "fulcra"])
def design(request, fde):
    if request.param == "fulcra":
        with StandIn() as standin:
            fde.env |= standin.sign_in(fde.home) | {"FDE_RECORD_WAIT": "0.1"}
            standin.records.add_type("StepCount", "Step Count")
            yield request.param
    else:
        yield request.param


@pytest.mark.slow
def test_a_copy_of_the_released_templates_serves_a_whole_engagement(fde, other, tmp_path, design):
    templates, prompts, shown = unpack("templates", tmp_path), tmp_path / "prompts", []
    marked = mark(templates)
    for machine in (fde, other):
        machine.env |= {"FDE_TEMPLATES": str(templates), "PROMPTS": str(prompts), "FDE_ATTEMPTS": "1"}

    def do(command, *arguments, on=fde):
        shown.append(on(command, "acme", *arguments).out)

    def expect(kind, on=fde):
        step = on.json("next", "acme")
        assert step["kind"] == kind, step
        shown.extend([step["instructions"], step.get("text", "")])

    def run(until, *arguments, **env):
        fde("run", "acme", "--worker", hire(fde, design), *arguments, **env)
        expect(until)

    def other_does_its_task():
        (handled,) = other.json("work", "--once", "--worker", hire(other, design))["handled"]
        assert handled["outcome"] == "submitted", handled
        do("collect")

    fde.commit(readme="The shop's orders.")
    do("init", "--title", "Acme Orders", "--idea", "Count the shop's orders.")
    expect("document")
    run("interview")
    do("answer", "--blank")
    topics = re.findall(r"(?m)^#+ (T\d+)", shown[-1])
    answers = "".join(f"### {id}\nAn answer.\n\n" for id in topics) + "- Parks: A1\n"
    do("answer", "--file", fde.write("../answers.md", answers))
    do("decide", "One shop first.")
    if design == "fulcra":
        do("discover")
    do("phase", "architecture")

    expect("document")
    do("delegate", "--to", "bo")
    other_does_its_task()
    expect("approve")
    do("approve", "architecture", *CLIENT, "--note", "Start small.")
    do("phase", "plan")

    expect("document")
    run("approve")
    do("review", "plan", "--reviewer", "bo")
    other_does_its_task()
    do("approve", "plan", *CLIENT)
    do("phase", "prototype")

    expect("prototype")
    expect("trust", on=other)
    do("park", "--next", "Build the prototype.", "--question", "Who counts refunds?")
    run("stuck", FAIL=1)
    do("report", "--output", "-")
    run("attest", "--retry", "prototype")
    do("attest", "V3", *CLIENT, "--note", "It took a minute.")
    do("approve", "verification", *CLIENT)
    if design == "fulcra":
        expect("waive")
        do("phase", "build", "--waive", "There are no orders yet.", *CLIENT)
    else:
        do("phase", "build")

    expect("milestone")
    do("delegate", "--to", "bo")
    do("trust", "--yes", on=other)
    other_does_its_task()
    fde.commit(m2="good")
    do("verify")
    do("review", "M2", "--reviewer", "bo")
    other_does_its_task()
    do("phase", "retro")

    expect("document")
    run("complete")
    do("report", "--output", "-")
    shown.append(fde("report", "--output", "-").out)

    written = [prompts, *fde.store.rglob("*.md")]
    text = "\n".join([*shown, *(file.read_text("utf-8") for file in written)])
    assert {name for name in marked if MARK.format(name) not in text} == set()
    assert design != "fulcra" or "FDE_TYPE_N1=" in prompts.read_text("utf-8")
