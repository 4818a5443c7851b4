"""What to do about a blocker, an error or a warning, as data. Each front end words it for its own reader."""

from typing import Literal, NamedTuple

ActionKind = Literal[
    # Documents
    "edit",
    "push",
    "reread",
    # The interview
    "answer",
    "answer-or-park",
    "give-verdict",
    "confirm-verdict",
    "settle-dispute",
    "correct-answer",
    "propose",
    "see-proposals",
    "confirm-proposals",
    "answer-worker",
    "rule-on-guess",
    "questionnaire",
    # Gates
    "approve",
    "trust",
    "verify",
    "attest",
    "review",
    "collect",
    "advance",
    "settle",
    "waive",
    "waive-items",
    "retry",
    "steer",
    "raise-budget",
    # Finding out
    "next",
    "status",
    "resume",
    "log",
    "list",
    "cost",
    "see-bus",
    "list-stash",
    # Starting, continuing and handing over
    "init",
    "start-run",
    "continue",
    "change",
    "begin-round",
    "checkout",
    "park",
    "park-with-remote",
    "leave-notes",
    "name-repo",
    "set-workdir",
    "name-agent",
    "copy",
    "copy-back",
    # Delivering
    "deliver",
    "write-runbook",
    "trust-runbook",
    "follow-runbook",
    # Looking after a store or an account
    "doctor",
    "accept-loss",
    "upgrade",
    "allow-secrets",
    "discover",
    "provision",
]


class Action(NamedTuple):
    """Something that the engine can be asked to do."""

    kind: ActionKind
    slug: str = ""
    subject: str = ""  # The document, gate, item or phase that it is done to.
    detail: str = ""  # What a few kinds need besides, such as a verdict or a reviewer's name.


class Remedy:
    """Advice in sentences that name no command or tool, and the actions that carry it out."""

    def __init__(self, advice: str = "", *actions: Action) -> None:
        self.advice = advice
        self.actions = actions

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remedy) and (self.advice, self.actions) == (other.advice, other.actions)

    def __hash__(self) -> int:
        return hash((self.advice, self.actions))

    def plus(self, advice: str) -> "Remedy":
        return Remedy(f"{self.advice} {advice}".strip(), *self.actions)


NO_REMEDY = Remedy()


def do(kind: ActionKind, slug: str = "", subject: str = "", detail: str = "") -> Remedy:
    """A remedy that is one action, and needs no advice."""
    return Remedy("", Action(kind, slug, subject, detail))


class Notice(NamedTuple):
    """Something that a reader should know, although it stops nothing."""

    message: str
    remedy: Remedy = NO_REMEDY
