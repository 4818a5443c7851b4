"""What reaches the screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from fde_engine.console.safe_text import safe_lines, wrapped
from tests.acme import PLAN, reach, worker
from tests.console.driver import watching

ODD = "[bold red]x[/] [/nothing] [@click=app.quit]y :smile: \x1b]0;title\x07\x1b[2J\x9b \u202e"
SHOWN = r"[bold red]x[/] [/nothing] [@click=app.quit]y :smile: \x1b]0;title\x07\x1b[2J\x9b \u202e"


@given(st.text(), st.integers(2, 30))
def test_wrapping_leaves_nothing_out_and_fits_the_width(text, width):
    for line in safe_lines(text):
        rows = wrapped(line, width)
        assert "".join(rows) == line
        assert max(map(cell_len, rows)) <= width


@pytest.mark.anyio
@pytest.mark.slow
async def test_no_text_from_outside_is_taken_for_markup_or_an_escape_code(fde):
    reach(fde, "build", plan=PLAN.replace("Count orders", "Count [/nothing] orders") + f"\nAbout it: {ODD}\n")
    odd = fde.write("../odd", ODD + "\n")
    fde("run", "acme", "--worker", worker(fde, M1=f"cat {odd}; cp {odd} m1"), FDE_ATTEMPTS=1)
    async with watching(fde, size=(200, 60)) as console:

        async def shows_as_text(*wanted):
            await console.sees(*wanted)
            assert console.text.isprintable()

        await shows_as_text("Count [/nothing] orders", "[bold red]x[/] [/nothing]")
        await console.press("right")
        await shows_as_text(f"+{SHOWN}")
        await console.select("M2")
        await console.press("left", "left")
        await shows_as_text("[Details]", f"About it: {SHOWN}")
        await console.select("plan")
        await console.press("d")
        await shows_as_text("plan.md", f"About it: {SHOWN}")
        await console.press("escape")

        fde("run", "acme", "--retry", "M1", "--worker", worker(fde, M1=f'cp {odd} "$QUESTION"'))
        await shows_as_text(f"Press a to answer M1: {SHOWN}")
        await console.press("a")
        await shows_as_text("Q1, about M1", SHOWN)


@pytest.mark.anyio
@pytest.mark.slow
async def test_the_list_says_who_each_engagement_waits_on_and_opens_one(fde):
    reach(fde, "interview")
    async with watching(fde, slug="") as console:
        await console.sees("1 engagement in", "> acme interview client answer the interview")
        fde("init", "bakery", "--title", "[/] Bread")
        await console.sees("bakery intake engineer write the brief", "[/] Bread")
        await console.press("down", "enter")
        await console.sees("bakery: [/] Bread", "● intake", "brief ready")
        await console.press("escape")
        await console.sees("2 engagements", "> bakery")


@pytest.mark.anyio
@pytest.mark.slow
async def test_at_80_by_24_the_keys_and_the_selection_show_without_colour(fde):
    reach(fde, "build")
    async with watching(fde, NO_COLOR="1") as console:
        keys = ("a answer", "d read/approve", "s steer", "c cancel", "r retry", "Esc back", "q quit", "Enter enlarge")
        await console.sees("> M1 ready", "[Transcript]", "○ retro", *keys)
        styles = [segment.style for strip in console.strips for segment in strip if segment.style]
        assert [style for style in styles if style.color and not style.color.is_default] == []
