"""A script written from the tutorial of release af17c77 must go on working. A failure here is mended in the product."""

import subprocess

import pytest

from tests.compatibility.released import HERE


@pytest.mark.slow
def test_the_released_tutorial_runs_to_a_complete_retro(fde):
    identity = {f"GIT_{role}_{key}": "t@example.com" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    env = fde.env | identity | {"PYTHONPATH": str(HERE.parents[2])}  # This checkout's code, whichever is installed.
    command = ["sh", HERE / "tutorial.sh"]
    done = subprocess.run(command, cwd=fde.folder, env=env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "M1 fails, as it should" in done.stdout
    status = fde.json("status", "tips")
    assert (status["phase"], status["complete"], status["waivers"]) == ("retro", True, [])
