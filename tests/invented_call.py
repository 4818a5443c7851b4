"""An invented example: a call of 40 minutes between an engineer and two people of Acme's shop. Nobody in it is real."""

from itertools import cycle

ENGINEER, OWNER, CLERK = "Ada Engineer", "Olga Owner", "Carl Clerk"
MINUTES = 40
SECONDS_A_CUE = 8

# What matters, by the second at which it is said. The rest is small talk.
SAID = {
    120: (OWNER, "It has worked if no order is lost for a whole month."),
    400: (CLERK, "Only the two of us behind the counter"),
    408: (CLERK, "would ever type an order in."),
    720: (OWNER, "The orders belong to the shop, and no customer sees another's."),
    1040: (CLERK, "We write about 140 orders a week in the red book."),
    1360: (OWNER, "The count must cost <5 minutes & be ready by Friday."),
    1680: (OWNER, "It has to run on the old laptop in the back room."),
    1840: (OWNER, "All of my staff carry a phone, I have seen them."),
    1920: (CLERK, "Not everyone has a phone. Two of the nine do not."),
    2240: (OWNER, "I believe that a year of orders would fit in one file."),
}
_SMALL_TALK = (
    (ENGINEER, "Could you say more about that?"),
    (OWNER, "Let me think about that."),
    (CLERK, "Let me think about that."),
)

ANSWERS = """### T1
- Quote: no order is lost for a whole month

### T2
- Quote: Only the two of us behind the counter would ever type an order in

### T3
- Quote: The orders belong to the shop

### T4
- Quote: about 140 orders a week in the red book
- Answer: A paper book, with about 140 orders a week.

### T5
- Quote: The count must cost <5 minutes

### T6
- Quote: run on the old laptop

### A1
- Verdict: killed
- Quote: Two of the nine do not

### A2
- Verdict: parked
- Quote: a year of orders would fit in one file
"""
DISSENT = "\n### A1\n- Verdict: validated\n- Quote: All of my staff carry a phone\n"


def captions():
    cues = ["WEBVTT", "NOTE This call is an invented example."]
    for second, small_talk in zip(range(0, MINUTES * 60, SECONDS_A_CUE), cycle(_SMALL_TALK)):
        speaker, words = SAID.get(second, small_talk)
        escaped = words.replace("&", "&amp;").replace("<", "&lt;")
        cues.append(f"{_time(second)} --> {_time(second + SECONDS_A_CUE)}\n<v {speaker}>{escaped}</v>")
    return "\n\n".join(cues) + "\n"


def write_files(fde):
    fde.write("call.vtt", captions())
    fde.write("proposals.md", ANSWERS)
    fde.write("reply.eml", f"From: {OWNER} <olga@example.com>\nSubject: Re: Questions\n\nT7: Nothing else.\n")


def _time(second):
    return f"00:{second // 60:02}:{second % 60:02}.000"
