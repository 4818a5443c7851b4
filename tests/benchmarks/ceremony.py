"""The commands and words that an agent needs from deck to delivery, beside the release that RELEASED_FDE names."""

import os
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.measuring import report
from tests.benchmarks.skill_follower import SkillFollower
from tests.intake import files
from tests.machine import COMMAND, Machine


def run(folder):
    def measure(label, program, platform):
        machine = Machine(folder / label, folder / label / "store")
        return count(f"{label}, on {platform}", follow_the_skill(machine, program, platform))

    measure("plain", COMMAND, "none")
    commands, words = measure("now", COMMAND, "fulcra")  # The first release knows no other platform.
    if "RELEASED_FDE" not in os.environ:
        print("RELEASED_FDE does not name the first release, so there is nothing to compare with.")
        return []
    commands_then, words_then = measure("released", os.environ["RELEASED_FDE"], "fulcra")
    return [
        report("commands, over the first release's", commands / commands_then, at_most=0.66),
        report("words, over the first release's", words / words_then, at_most=1),
    ]


def follow_the_skill(machine, program, platform):
    (machine.root / "bin/python3").symlink_to(Path(sys.executable).resolve())
    subprocess.run([program, "install", "--user"], cwd=machine.folder, env=machine.env, check=True, capture_output=True)
    machine.write("deck.pdf", files.pdf(["Count the shop's orders."]))
    agent = SkillFollower(machine, program, machine.home / ".agents/skills/fulcra-fde")
    agent.reach_completion(platform)
    agent.hand_over()
    return agent


def count(label, agent):
    read = sum(len(page.split()) for page in agent.pages.values())
    printed = sum(len(text.split()) for _, text in agent.transcript)
    print(f"{label}: {len(agent.transcript)} commands, {read:,} words of skill and {printed:,} printed")
    return len(agent.transcript), read + printed
