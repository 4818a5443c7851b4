"""The kinds of item, and the fields that each one has."""

import re
from typing import Literal, NamedTuple

from fde_engine.documents.grammar import BULLET
from fde_engine.documents.typography import asks_something
from fde_engine.text import one_line

SUBJECTS = ("success", "users", "tenancy", "data", "value", "deployment")

# An entry of a list, with the indented lines that carry it on.
_LIST_ENTRY = re.compile(rf"^[ \t]*{BULLET}[ \t]+(.+(?:\n[ \t]+(?!{BULLET}\s)\S.*)*)", re.M)


class Vocabulary(NamedTuple):
    """What the platforms add to the grammar, and which format's fields it has."""

    primitives: tuple[str, ...] = ()
    required_fields: tuple[str, ...] = ()
    later_fields: bool = True  # A plan that format 1 stored may have prose that now reads like a field.


class Item(NamedTuple):
    """One item. It has the fields of its kind (see `KINDS`); the others stay empty.

    The names of these attributes are a stored format: they are hashed into every result, so a rename makes results
    stale. A new attribute is safe, because empty ones are not hashed.
    """

    id: str
    title: str
    path: str
    line: int
    prose: str = ""
    source: str = ""
    priority: str = ""
    covers: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()
    proposal: str = ""
    quote: str = ""
    serves: tuple[str, ...] = ()
    primitive: str = ""
    data_type: str = ""
    name: str = ""
    fields: tuple[str, ...] = ()
    deferred: str = ""
    affects: tuple[str, ...] = ()
    workaround: str = ""
    kind: str = ""
    run: str = ""
    manual: str = ""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    delivers: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    accept: str = ""
    tags: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    protects: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    serve: str = ""
    ready: str = ""
    env: tuple[str, ...] = ()
    upkeep: str = ""
    private: str = ""

    @property
    def noun(self) -> str:
        """What kind of item it is, such as "check" or "milestone"."""
        return KINDS[self.id[0]].noun

    @property
    def command(self) -> str:
        return self.run or self.accept

    @property
    def all_commands(self) -> list[str]:
        """Everything of it that a shell would run, which for a set-up step includes its service."""
        return [command for command in (self.command, self.serve, self.ready) if command]

    @property
    def is_required(self) -> bool:
        """Whether a topic must be answered or parked."""
        return self.priority == "P1" or bool(self.follows)

    @property
    def needs(self) -> list[str]:
        """The needs that a check or milestone cites."""
        return sorted({id for id in self.tests + self.reads + self.writes + self.delivers if id[0] == "N"})

    @property
    def questions(self) -> list[str]:
        """A topic's questions: the list entries of its prose that ask something, or else its title."""
        questions = [one_line(entry) for entry in _LIST_ENTRY.findall(self.prose) if asks_something(entry)]
        return questions or [self.title]

    def written_fields(self) -> list[tuple[str, str]]:
        """Its fields as they would stand in a document."""
        written = []
        for key in KINDS[self.id[0]].fields:
            if value := getattr(self, attribute(key)):
                written.append((key, value if isinstance(value, str) else ", ".join(value)))
        return written

    def meaning(self) -> dict[str, object]:
        """What is hashed: everything but the item's place and the wrapping of its prose."""
        fields = self._replace(path="", line=0, prose=one_line(self.prose))._asdict()
        return {name: value for name, value in fields.items() if value}


class Rule(NamedTuple):
    """How one field is read. `allowed` holds id letters for "ids", and words for the choices."""

    form: Literal[
        "text", "reason", "command", "ids", "choice", "choices", "words", "fields", "primitive", "paths", "variables"
    ]
    example: str
    required: bool = False
    allowed: tuple[str, ...] = ()
    is_later: bool = False  # Format 1 lacks the field.


class Kind(NamedTuple):
    noun: str
    fields: dict[str, Rule]

    @property
    def one(self) -> str:
        """The noun with its article, such as "an assumption"."""
        article = "an" if self.noun[0] in "aeiou" else "a"
        return f"{article} {self.noun}"


_NEEDS = Rule("ids", "N1", allowed=("N",))
_COMMAND = Rule("command", "`make test`")
_PROTECTS = Rule("paths", "`checks/smoke.sh`, `expected/`", is_later=True)
_ENV = Rule("variables", "DATABASE_URL", is_later=True)

KINDS = {
    "G": Kind("goal", {}),
    "C": Kind("constraint", {}),
    "A": Kind("assumption", {"Source": Rule("text", "deck.pdf, page 3")}),
    "T": Kind(
        "topic",
        {
            "Priority": Rule("choice", "P1", required=True, allowed=("P1", "P2", "P3")),
            "Covers": Rule("choices", "success", allowed=SUBJECTS),
            "Tests": Rule("ids", "A1", allowed=("A",)),
            "Follows": Rule("ids", "T2", allowed=("T",)),
            "Proposal": Rule("choice", "killed", allowed=("validated", "killed", "parked")),
            "Quote": Rule("text", "three members out of eighty used it"),
        },
    ),
    "N": Kind(
        "need",
        {
            "Serves": Rule("ids", "G1", required=True, allowed=tuple("GCATR")),
            "Primitive": Rule("primitive", "custom-data"),
            "Data type": Rule("text", "MomentAnnotation"),
            "Name": Rule("text", "Loan"),
            "Fields": Rule("fields", "tool, days: integer"),
            "Tags": Rule("words", "garden, power"),
            "Deferred": Rule("reason", "after the pilot"),
        },
    ),
    "X": Kind(
        "gap", {"Affects": _NEEDS._replace(required=True), "Workaround": Rule("text", "poll every hour", required=True)}
    ),
    "V": Kind(
        "check",
        {
            "Kind": Rule(
                "choice", "assumption", required=True, allowed=("assumption", "real-data", "deployment", "suite")
            ),
            "Tests": Rule("ids", "A1", required=True, allowed=tuple("ANGCXTR")),
            "Run": _COMMAND,
            "Manual": Rule("text", "watch the owner do it unaided"),
            "Reads": _NEEDS,
            "Writes": _NEEDS,
            "Protects": _PROTECTS,
            "Env": _ENV,
        },
    ),
    "M": Kind(
        "milestone",
        {
            "Delivers": Rule("ids", "N1", required=True, allowed=("N", "R")),
            "After": Rule("ids", "M1", allowed=("M",)),
            "Accept": _COMMAND._replace(required=True),
            "Changes": Rule("paths", "`tests/test_prices.py`", is_later=True),
            "Upkeep": Rule("reason", "a refactor, which changes no behaviour", is_later=True),
            "Protects": _PROTECTS,
            "Env": _ENV,
        },
    ),
    "S": Kind(
        "set-up step",
        {
            "Run": _COMMAND._replace(required=True),
            "Inputs": Rule("paths", "`package.json`, `package-lock.json`", is_later=True),
            "Serve": Rule("command", "`python app.py --port $FDE_PORT`", is_later=True),
            "Ready": Rule("command", "`curl -fs http://127.0.0.1:$FDE_PORT/`", is_later=True),
            "Env": _ENV,
        },
    ),
    "L": Kind("lesson", {"Tags": Rule("words", "deployment, tenancy"), "Private": Rule("reason", "yes")}),
    "R": Kind("request", {}),  # It stands in no document: `change` records it.
}


def kind_of(letter: str, vocabulary: Vocabulary) -> Kind:
    kind = KINDS[letter]
    if vocabulary.later_fields:
        return kind
    return kind._replace(fields={key: rule for key, rule in kind.fields.items() if not rule.is_later})


def attribute(key: str) -> str:
    """The attribute of `Item` that holds a field."""
    return key.lower().replace(" ", "_")


def id_order(id: str) -> tuple[str, int]:
    return id[0], int(id[1:])
