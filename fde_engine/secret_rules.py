"""The table of what a credential looks like in a text, and how a placeholder is told from one."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

# Only whole-word spellings count, since a long random key holds many short words in mixed case.
_EXAMPLE = rb"[Ee]xample|EXAMPLE|[Yy]our|YOUR|xxxx|XXXX|[Pp]laceholder|PLACEHOLDER|0{12}|\.\.\."
_STAND_IN = rb"(?i)change|dummy|sample|redacted|replace|(?:^|[_-])(?:test|fake|todo|here)|abcdefg|1234567|[_-]1234$"
_NAMES_ITSELF = rb"(?i)passw|secret|^(?:my|db)?[_-]?(?:pass|pwd)|^postgres$|^[$<{*%\[]"


def _is_no_example(value: bytes) -> bool:
    return not re.search(_EXAMPLE, value)


def _is_no_placeholder(value: bytes) -> bool:
    return _is_no_example(value) and not re.search(_STAND_IN, value)


def _is_a_password(value: bytes) -> bool:
    return _is_no_placeholder(value) and not re.search(_NAMES_ITSELF, value)


def _is_random(value: bytes) -> bool:
    """Random text keeps changing between digits, small letters and capitals, as words and names do not."""
    changes = re.findall(rb"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", value)
    if re.search(rb"Key|Token|Secret|Pass[Ww]ord", value):  # It is the name of a type or a variable.
        return False
    return len(changes) * 6 >= len(value) and bool(re.search(rb"\d", value)) and _is_no_placeholder(value)


class Rule(NamedTuple):
    name: str
    clues: str  # Every match holds one of these words, in any case. They are far quicker to look for than the pattern.
    pattern: str  # Its group, if it has one, is the secret.
    is_real: Callable[[bytes], bool] = _is_no_example
    spans_lines: bool = False


# A token of these kinds marks a page or a request, and lets nobody in.
_MARKERS = ("next", "page", "continuation", "request", "idempotency", "change", "action")
_TOKEN = "token" + "".join(f"(?<!{kind}token)(?<!{kind}_token)" for kind in _MARKERS)
_KEY = rf"(?i:(?:api|access|auth|private|signing|encryption)[ _-]?key|secret(?:[ _-]?key(?:_base)?)?|{_TOKEN}|password)"
_PASSWORD = r"(?i:passw(?:or)?d|passphrase|_pass|_pwd)"
_QUOTE = r"\\?[\"'`]"
_SIGNS = (
    r"[\"'*`\\\])]*[ \t]*(?::=|=>|:-|[:=])",  # NAME = value, "name": value, ${NAME:-value} and the like.
    r"(?:\??:[ \t]*[\w&'\[\]|.? ]{1,30}| string[ \t]*)=",  # With a type.
    rf"[\"'\])]*[ \t]*(?:\|\||\?\?|or)(?=[ \t]*{_QUOTE})",  # The default for a variable that is not set.
    rf"(?<=[A-Z])[\"'],(?:[ \t]*default=)?(?=[ \t]*{_QUOTE})",  # getenv("NAME", "value")
    r">",  # <name>value</name>
)
_IS_GIVEN = rf"(?:{'|'.join(_SIGNS)})[ \t*]*"
_IN_URL = r"[^\x00-\x20\x7f-\xff/@?#,\"<>\\"

PRIVATE_KEY = b"PRIVATE KEY"  # The sign of the only secret that runs over several lines.
_RULES = (
    Rule(
        "private key",
        "-----begin",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?=(?:(?!-----)[\s\S]){0,200}?[A-Za-z0-9+/]{32})"
        r"(?:[\s\S]*?-----END [A-Z ]*-----|(?:\s+[\w-]+: .*)*[\w+/=\s]*)",
        is_real=bool,
        spans_lines=True,
    ),
    Rule("AWS access key", "akia asia", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    Rule(
        "GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"
    ),
    Rule("GitLab token", "glpat-", r"\bglpat-[\w-]{20,}"),
    Rule("model API key", "sk-", r"\bsk-(?:(?:ant|proj|svcacct|or)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    Rule("Stripe key", "k_live_", r"\b[sr]k_live_[A-Za-z0-9]{16,}"),
    Rule(
        "Slack token",
        "xox hooks.slack",
        r"\bxox[abeprs]-\d[A-Za-z0-9-]{10,}|hooks\.slack\.com/services/T\w+/\w+/\w{16,}",
    ),
    Rule("Google key", "aiza ya29. gocspx-", r"\b(?:AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,})"),
    Rule(
        "service token",
        "hf_ npm_ lin_ pypi-",
        r"\b(?:hf|npm|lin_api|lin_oauth)_[A-Za-z0-9]{30,}|\bpypi-AgE[\w-]{40,}",
    ),
    Rule("link from `invite`", "fdelink_", r"fdelink_[0-9a-f]{40}"),
    Rule("SendGrid key", "sg.", r"\bSG\.[\w-]{20,}\.[\w-]{20,}"),
    Rule("JSON web token", ".eyj", r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*"),
    Rule("password in a URL", "://", rf"://{_IN_URL}:]{{0,100}}:({_IN_URL}]{{6,200}})@[\w\[$]", _is_a_password),
    Rule("bearer token", "bearer", r"\b[Bb]earer ([\w/+.=-]{24,})", _is_random),
    Rule(
        "assigned credential",
        "key secret token password",
        rf"{_KEY}{_IS_GIVEN}(?:{_QUOTE})?((?:v\d\.)?[\w/+=-]{{20,}})(?![\w(\[/+=-]|\.[\w.])",
        _is_random,
    ),
    Rule(
        "assigned password",
        "pass _pwd",
        # Without quotes or a name in capitals, the value is most often a variable.
        rf"(?:{_PASSWORD}{_IS_GIVEN}{_QUOTE}|(?:PASSW(?:OR)?D|_PASS|_PWD)(?:=|: ))"
        r"(?=[^\s\"'`]*\d)(?=[^\s\"'`]*[A-Za-z])([^\x00-\x20\x7f-\xff\"'`()\[\\]{12,200})(?![^\s\"'`\\])",
        _is_a_password,
    ),
    Rule(
        "assigned password",
        "pass _pwd",
        rf"{_PASSWORD}{_IS_GIVEN}([\w!#%^&*@+/-]{{12,200}})(?![^\s;<])",
        _is_random,
    ),
)


def credentials(text: bytes) -> Iterator[tuple[str, re.Match[bytes]]]:
    """Each credential in the text, with the name of its rule."""
    lowered = text.lower()
    for rule in _RULES:
        spans = _lines_with(rule.clues, lowered)
        if spans and rule.spans_lines:
            spans = [(0, len(text))]
        for start, end in spans:
            for match in compiled(rule.pattern).finditer(text, start, end):
                if rule.is_real(match[match.lastindex or 0]):
                    yield rule.name, match


def _lines_with(clues: str, lowered: bytes) -> list[tuple[int, int]]:
    """Where each line that holds one of the clues starts and ends."""
    found = set()
    for clue in clues.encode().split():
        end = 0
        while (position := lowered.find(clue, end)) >= 0:
            end = lowered.find(b"\n", position) + 1 or len(lowered)
            found.add((lowered.rfind(b"\n", 0, position) + 1, end))
    return sorted(found)


@cache
def compiled(pattern: str) -> re.Pattern[bytes]:
    """Compiling the whole table would slow every command, so a rule waits until a text holds its clue."""
    return re.compile(pattern.encode())
