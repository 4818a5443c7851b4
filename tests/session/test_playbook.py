import re

import pytest

from tests import acme
from tests.acme import reach

PLAYBOOK = "fde/playbook.md"


def stopped(fde, slug, lessons):
    fde("init", slug, "--idea", "An idea.")
    fde("stop", slug, "--reason", "Enough.")
    return fde.write(f"fde/{slug}/retro.md", lessons)


def finish(fde, slug, lessons):
    stopped(fde, slug, lessons)
    fde("sync", slug, "push")


@pytest.mark.slow
def test_lessons_reach_the_next_interview_and_its_prompts_and_a_repeated_one_is_marked(fde, store):
    finish(fde, "one", acme.RETRO + "\n### L2: Calibrate the scales\n- Tags: hardware\n")
    finish(fde, "two", "### L1: Always ask for their data first!\n\n### L2: Print a receipt\n- Tags: orders\n")
    playbook = store / PLAYBOOK
    assert "- Ask for the data first (seen in 2 engagements: one, two)\n" in playbook.read_text()
    playbook.write_text(playbook.read_text() + "\n## L1: Bring biscuits\n\n## L1: Bring tea\n")

    reach(fde, "interview")
    told = fde("next", "acme").out.partition("Lessons from earlier")[2]
    assert re.findall(r"(?m)^- (.*)", told) == [
        "Print a receipt",
        "Ask for the data first (seen in 2 engagements): It was late.",
        "Bring tea",
        "Bring biscuits",
    ]
    reach(fde, "architecture")
    assert "- Ask for the data first (seen in 2 engagements): It was late." in fde("next", "acme").out


def test_text_written_by_hand_is_kept_even_inside_a_section(fde, store):
    finish(fde, "one", acme.RETRO)
    playbook = store / PLAYBOOK
    edited = "Our preface.\n\n" + playbook.read_text().replace("It was late.", "It was very late.") + "\nOur end.\n"
    playbook.write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))
    finish(fde, "two", "### L1: Rehearse the install\n")
    fde("decide", "one", "Nothing more.")
    assert playbook.read_text().startswith(edited)
    fde.write("fde/one/retro.md", acme.RETRO + "\n### L2: Count twice\n")
    fde("sync", "one", "push")
    for words in ("Our preface.", "It was very late.", "Count twice", "Our end.", "Rehearse the install"):
        assert playbook.read_text().count(words) == 1


@pytest.mark.slow
def test_no_lesson_is_lost_when_two_retros_end_together_on_stale_listings(fde, other, account):
    account.put(PLAYBOOK, b"Our own advice.\n")
    stopped(fde, "one", "### L1: Rehearse the install\n")
    stopped(other, "two", "### L1: Count twice\n")
    account.files.freeze_listings()
    account.latency = 0.05
    racing = [fde.spawn("sync", "one", "push"), other.spawn("sync", "two", "push")]
    assert [process.wait() for process in racing] == [0, 0]
    text = account.get(PLAYBOOK).decode()
    assert [text.count(words) for words in ("Our own advice.", "Rehearse the install", "Count twice")] == [1, 1, 1]


def test_a_section_that_was_overwritten_is_still_recalled_and_is_put_back(fde, store):
    finish(fde, "one", acme.RETRO)
    (store / PLAYBOOK).write_text("An older copy.\n")
    reach(fde, "interview")
    assert "Ask for the data first" in fde("next", "acme").out
    fde("doctor")
    assert "Ask for the data first" in (store / PLAYBOOK).read_text()
