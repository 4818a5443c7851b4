"""Following each kind of store, and losing it."""

import shutil
import threading
from functools import partial
from unittest.mock import patch

import pytest
import stamina

from fde_engine.console.contexts import Contexts
from fde_engine.console.following import EngagementFollower, ListFollower
from fde_engine.store.folder import FolderStore
from tests.acme import reach
from tests.console.driver import command_context, watching
from tests.delegation.test_bus import delegate
from tests.store.test_commands_on_git_and_s3 import move_in

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


@pytest.mark.parametrize("kind", ["git_host", "s3", "account"])
async def test_a_remote_store_is_followed_and_written_to(request, fde, other, kind):
    if kind == "account":
        reach(fde, "build")
        request.getfixturevalue(kind)
        fde("copy", "acme", "--store", fde.store, "--to", "fulcra")
    else:
        move_in(request.getfixturevalue(kind), fde, other, "build")
    async with watching(other, FDE_POLL="0.2") as console:
        await console.sees("● build", "M2 waiting")
        fde("steer", "acme", "M2", "--cancel")
        await console.sees("M2 cancelled")
        await console.select("M2")
        await console.press("s")
        await console.enter("Count by day")
        await console.sees("The note for M2 is recorded", "M2 waiting")
    assert "Count by day" in fde("log", "acme").out


async def test_an_event_whose_writer_was_killed_before_the_views_is_seen(fde, store):
    reach(fde, "build")
    views = store / "fde/engagements/acme"
    before = shutil.copytree(store, fde.root / "before")
    fde("steer", "acme", "M2", "--cancel", FDE_STORE=before)
    async with watching(fde) as console:
        await console.sees("M2 waiting")
        state_file = (views / "engagement.md").read_bytes()
        shutil.copytree(before / "fde/journals", store / "fde/journals", dirs_exist_ok=True)
        await console.sees("M2 cancelled")
        assert (views / "engagement.md").read_bytes() == state_file


async def test_an_outage_is_a_line_that_goes_when_the_store_is_back(fde, store):
    reach(fde, "build")
    async with watching(fde) as console:
        await console.sees("M1 ready")
        away = store.rename(store.with_name("away"))
        store.write_text("not a folder")
        await console.sees("! Cannot list")
        store.unlink()
        away.rename(store)
        await console.sees("M1 ready", without=["! "])


async def test_a_deleted_engagement_is_a_line_and_leaves_the_screen(fde):
    reach(fde, "build")
    async with watching(fde) as console:
        await console.sees("Take orders")
        fde("delete", "acme", "--yes")
        await console.sees("! no engagement 'acme'", without=["Take orders", "Acme Orders"])
        await console.press("s", "d", "a", "down", "right", "escape")
        await console.sees("0 engagements")


async def test_the_keys_work_while_the_store_hangs(fde):
    reach(fde, "build")
    back, read = threading.Event(), FolderStore.read

    def hanging_read(*arguments):
        back.wait()
        return read(*arguments)

    async with watching(fde) as console:
        await console.sees("> M1 ready")
        with patch.object(FolderStore, "read", hanging_read):
            try:
                await console.press("down", "left")
                await console.sees("> M2", "Must pass: grep -q good m2", "The store is slow to answer")
                await console.press("s")
                await console.enter("Count by day")
                await console.sees("Saving...")
            finally:
                back.set()
        await console.sees("The note for M2 is recorded", without=["slow"])


@pytest.mark.parametrize("of_list", [False, True])
def test_a_look_that_finds_nothing_new_is_one_request(fde, account, of_list):
    reach(fde, "architecture")
    delegate(fde)
    with command_context(fde) as context:
        new_context = partial(Contexts(context).new, print)
        follower = ListFollower(new_context) if of_list else EngagementFollower(new_context, "acme")
        first, before = follower.look(), len(account.log)
        assert all(follower.look() == first for _ in range(8))
        assert len(account.log) - before == 8
        fde("archive", "acme")
        assert any(follower.look() != first for _ in range(2))


async def test_an_outage_of_fulcra_keeps_what_was_shown_and_what_was_typed(fde, account):
    reach(fde, "intake")
    with stamina.set_testing(True):
        async with watching(fde) as console:
            await console.sees("brief ready")
            account.faults.always(503)
            await console.sees("brief ready", "! ", "503")
            await console.press("s")
            await console.enter("Keep it short")
            await console.sees("Steer brief", "Keep it short", "503")
            account.faults.clear()
            await console.press("enter")
            await console.sees("The note for brief is recorded", without=["503"])
