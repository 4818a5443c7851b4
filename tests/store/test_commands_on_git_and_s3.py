"""Whole commands on a git host and in a bucket, both real servers on loopback."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from fde_engine.store.open_store import open_store
from tests import acme
from tests.acme import calls, reach, worker
from tests.delegation.test_bus import collect, delegate, work
from tests.hooks.test_context import say
from tests.machine import Machine
from tests.web.served import Served

pytestmark = pytest.mark.slow


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture(params=["git_host", "s3"])
def place(request):
    return request.getfixturevalue(request.param)


def move_in(place, fde, other, phase):
    """The way to a phase is quicker in a folder."""
    reach(fde, phase)
    fde.env |= place.env
    other.env |= place.env
    fde("copy", "acme", "--store", fde.store, "--to", place.url)


def stored(place, path):
    return open_store(place.url).read(f"fde/engagements/acme/{path}").decode()


def test_a_second_machine_with_an_empty_home_takes_over_in_mid_build_and_finishes(fde, other, place):
    move_in(place, fde, other, "build")
    fde("run", "acme", "--worker", worker(fde, M2="exit 75"))
    shutil.rmtree(fde.root)
    shutil.rmtree(fde.store)

    assert "M1 (Take orders) passed" in other("resume", "acme", "--checkout", "shop").out
    shop = other.folder / "shop"
    assert (shop / "fde/acme/plan.md").read_text() == acme.PLAN
    other("trust", "acme", "--yes")
    assert other.json("run", "acme", "--worker", worker(other), cwd=shop)["state"] == "complete"
    assert calls(other) == ["M2:1", "retro:1"]
    assert other.git("ls-files", cwd=shop).split() == ["m1", "m2", "spike"]


def test_eight_writers_make_ten_writes_each_and_lose_none_though_one_is_killed(fde, place, tmp_path):
    machines = [Machine(tmp_path, place.url, f"writer{n}") for n in range(8)]
    for machine in (fde, *machines):
        machine.env |= place.env
    fde("init", "acme")

    def write(n, machine):
        for turn in range(10):
            if (n, turn) == (0, 5):
                kill_while_it_writes(machine, tmp_path)
            machine("decide", "acme", f"said {n}.{turn}.")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8), machines))
    view = stored(place, "interview/findings.md")
    (log,) = {machine("log", "acme").out for machine in (fde, *machines)}
    texts = [f"said {n}.{turn}." for n in range(8) for turn in range(10)]
    assert [text for text in texts if (log.count(text), view.count(text)) != (1, 1)] == []
    assert "outside" not in log
    assert {finding["status"] for finding in fde.json("doctor", "acme")["findings"]} == {"ok"}


def kill_while_it_writes(machine, tmp_path):
    """It holds the engagement's lock and has written an event, which a git store has yet to push."""
    folder = tmp_path / "dying"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        "import os\nfrom fde_engine.session import views\nviews.publish = lambda session: os.kill(os.getpid(), 9)\n"
    )
    with machine.spawn("decide", "acme", "Never acknowledged", PYTHONPATH=str(folder)) as process:
        assert process.wait(300) == -9


def test_of_two_moves_that_disagree_only_one_is_made(fde, other, place):
    move_in(place, fde, other, "plan")
    moves = [(fde, "phase", "acme", "architecture"), (other, "stop", "acme")]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda move: move[0](*move[1:], "--reason", "A change of mind", code=None), moves))
    status = fde.json("status", "acme")
    assert not status["contested"]
    assert status["phase"] != "plan"


def test_a_task_goes_out_on_the_bus_and_comes_back(fde, other, place):
    move_in(place, fde, other, "build")
    delegate(fde, "M1")
    other("trust", "acme", "--yes")
    assert (work(other), work(other)) == (["submitted"], [])
    assert collect(fde) == [("M1", "accepted")]
    assert fde.read("m1") == "good"


def test_copy_brings_the_work_back_and_doctor_mends_a_view(fde, other, place):
    move_in(place, fde, other, "plan")
    other("decide", "acme", "Open on Sundays")
    assert fde.json("copy", "acme", "--to", fde.store)["events"] == 1
    assert fde("log", "acme", "--store", fde.store).out == other("log", "acme").out
    open_store(place.url).delete("fde/engagements/acme/architecture.md")
    assert "Rewrote" in other("doctor", "acme").out
    assert stored(place, "architecture.md") == acme.ARCHITECTURE


def test_the_hooks_brief_and_park(fde, other, place):
    move_in(place, fde, other, "plan")
    assert "Acme Orders" in say(fde)
    fde.write("fde/acme/notes.md", "From the last session\n")
    assert "acme: parked" in say(fde, "--park")
    assert stored(place, "notes.md") == "From the last session\n"


def test_a_server_sees_another_machine_s_link_and_saves_each_answer_at_once(fde, other, place):
    move_in(place, fde, other, "interview")
    with Served(other) as served:
        link = fde.json("invite", "acme", "--name", "The owner", "--url", served.url)["url"]
        assert served.http.post(link + "questions", data=served.answers(link, "By the dozen")).status_code == 200
        assert "By the dozen" in stored(place, "interview/findings.md")
        fde("invite", "acme", "--name", "The owner", "--revoke")
        assert served.http.get(link).status_code in (403, 404, 410)
    assert "Traceback" not in served.log
