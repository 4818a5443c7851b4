import pytest

from tests.acme import PLAN, put, reach
from tests.console.driver import watching

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

LONG_PLAN = f"{PLAN}\n<!-- a hidden comment -->\n\n{'word ' * 60}the end of a long line\n"


@pytest.fixture
def planned(fde):
    reach(fde, "plan")
    put(fde, "plan", LONG_PLAN)
    fde("sync", "acme", "push")
    return fde


def rulings(machine):
    facts = [entry["fact"] for entry in machine.json("log", "acme")]
    return [fact for fact in facts if fact.get("gate") == "plan"]


async def open_plan(console):
    await console.sees("> plan to approve")
    await console.press("d")
    await console.sees("plan.md, version", "# Plan")


@pytest.mark.parametrize("how", ["terminal", "relayed"])
async def test_a_plan_is_approved_only_once_its_end_and_its_commands_were_shown(planned, how):
    async with watching(planned, how=how) as console:
        await open_plan(console)
        await console.press("a", "enter")
        await console.sees("Read to the end")
        assert rulings(planned) == []
        await console.press("end")
        await console.sees("<!-- a hidden comment -->", "the end of a long line", "M2: grep -q good m2")
        await console.press("a")
        await console.enter("Ada L")
        await console.sees("The plan is approved by Ada L.", "plan approved")
    assert [(fact["by"], fact["how"]) for fact in rulings(planned)] == [("Ada L", how)]


async def test_a_plan_that_changed_while_it_was_read_is_not_approved(planned):
    async with watching(planned) as console:
        await open_plan(console)
        put(planned, "plan", LONG_PLAN.replace("grep -q good m2", "true"))
        planned("sync", "acme", "push")
        await console.press("end", "a", "enter")
        await console.sees("The plan has changed since the version that was read")
        assert rulings(planned) == []
        await console.press("escape", "l")
        await console.sees("# Plan")
        await console.press("a")
        await console.sees("Read to the end")
        await console.press("end")
        await console.sees("M2: true")


async def test_a_refused_reason_stays_to_be_mended(planned):
    async with watching(planned) as console:
        await open_plan(console)
        await console.press("x", "enter")
        await console.sees("The reason is empty")
        await console.enter("Too slow")
        await console.sees("plan rejected")
    assert [fact["reason"] for fact in rulings(planned)] == ["Too slow"]
