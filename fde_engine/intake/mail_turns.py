"""Telling a mail's own words from those that it quotes, and whose those are. No line is dropped."""

import re
from collections.abc import Iterator
from itertools import groupby

from fde_engine.documents.turns import Turn
from fde_engine.text import one_line

_DEEPEST = 30  # Older mails of a thread stay together, as one quoted turn.
_WHEN = r"(?P<time>.{4,80}\d(?: ?[AaPp]\.?[Mm]\.?)?(?: Uhr)?)"
_WHO = r"(?P<speaker>[^<>]{1,80}?|[^<>]{0,80}<.{1,200}>)"
_ATTRIBUTIONS = (
    re.compile(rf"(?:On|Le|El|Em|Il) {_WHEN},? {_WHO},? (?:wrote|a écrit|escribió|escreveu|ha scritto) ?:"),
    re.compile(rf"(?:Am|Op) {_WHEN},? (?:schrieb|schreef) {_WHO} ?:"),
    re.compile(rf"(?P<time>){_WHO} (?:wrote|writes):"),
)
_FROM = re.compile(r"\**(?:From|Von|De|Van|Da) ?:\**+ *(\S.*)")
_SENT = re.compile(r"\**(?:Sent|Date|Gesendet|Datum|Envoyé|Enviado(?: el)?|Fecha|Verzonden|Inviato) ?:\**+ *+(\D*\d.*)")
_ADDRESSED = re.compile(r"\**(?:To|Subject|An|Betreff|À|Objet|Para|Asunto|Aan|Onderwerp|A|Oggetto) ?:")
_DIVIDER = re.compile(r"-{3,}[^-]{0,40}-*|_{8,}|Begin forwarded message:")


def sender_name(sender: str) -> str:
    """The name in `Kim Park <kim@example.com>`, or the address where there is no name."""
    name, address = (*re.split(r"<|\[mailto:", sender, maxsplit=1), "")[:2]
    return name.strip(" \"'*") or re.split(r"[<>\]]", address)[0].strip()


def mail_turns(body: str, sender: str, date: str) -> list[Turn]:
    return list(_turns(body.split("\n"), Turn(sender_name(sender), date, ""), depth=0))


def _turns(lines: list[str], author: Turn, depth: int) -> Iterator[Turn]:
    """Outlook, and every program that forwards, repeats an earlier mail below its headers, with no ">"."""
    lines = _with_quote_marks(lines)
    start = 0
    for number in range(len(lines)):
        if earlier := _headed_mail(lines[number : number + 10]):
            end = _above_divider(lines, start, number)
            yield from _inline_turns(lines[start:end], author, depth)
            start, author = end, earlier
    yield from _inline_turns(lines[start:], author, depth)


def _with_quote_marks(lines: list[str]) -> list[str]:
    """Outlook shows what follows "On Monday, Kim wrote:" with a tab in place of each ">", or with no mark at all."""
    start = next((number + 1 for number, line in enumerate(lines) if _is_dated_attribution(line)), len(lines))
    rest = lines[start:]
    first = next((line for line in rest if line.strip()), ">")
    if first.startswith(">"):
        return lines
    if not first.startswith("\t"):
        return [*lines[:start], *(f"> {line}" for line in rest)]
    marked = ("> " + line.removeprefix("\t") if line.startswith("\t") or not line.strip() else line for line in rest)
    return [*lines[:start], *marked]


def _is_dated_attribution(line: str) -> bool:
    found = _attribution([line]) if line.rstrip().endswith(":") else None
    return bool(found and found[0].time)


def _headed_mail(lines: list[str]) -> Turn | None:
    """The author of the earlier mail whose headers begin with the first of these lines."""
    sender = _FROM.fullmatch(lines[0].strip())
    if not sender or not any(_ADDRESSED.match(line.strip()) for line in lines):
        return None
    sent = next(filter(None, (_SENT.fullmatch(line.strip()) for line in lines)), None)
    return Turn(sender_name(sender[1]), sent[1], "", quoted=True) if sent else None


def _above_divider(lines: list[str], start: int, end: int) -> int:
    while end > start and (not lines[end - 1].strip() or _DIVIDER.fullmatch(lines[end - 1].strip())):
        end -= 1
    return end


def _inline_turns(lines: list[str], author: Turn, depth: int) -> Iterator[Turn]:
    """Other programs put ">" before what they quote, and the answers may stand in between."""
    earlier = Turn("", "", "", quoted=True)
    attribution: list[str] = []
    runs = [(is_quote, list(run)) for is_quote, run in groupby(lines, lambda line: line.startswith(">"))]
    for number, (is_quote, run) in enumerate(runs, 1):
        if is_quote and depth < _DEEPEST:
            unquoted = [line[1:].removeprefix(" ") for line in run]
            quoted = list(_turns(unquoted, earlier, depth + 1))
            yield from _introduced(quoted, earlier, attribution)
            attribution = []
            continue
        run = "\n".join(run).strip().split("\n")
        if number < len(runs) and (found := _attribution(run)):
            earlier, length = found
            run, attribution = run[:-length], run[-length:]
        if words := "\n".join(run).strip():
            yield author._replace(words=words)


def _attribution(lines: list[str]) -> tuple[Turn, int] | None:
    """The author that a closing "On Monday, Kim wrote:" names, and the number of lines that it is wrapped over."""
    for pattern in _ATTRIBUTIONS:
        for length in (1, 2, 3):
            if match := pattern.fullmatch(one_line(" ".join(lines[-length:]))):
                return Turn(sender_name(match["speaker"]), match["time"], "", quoted=True), length
    return None


def _introduced(turns: list[Turn], author: Turn, attribution: list[str]) -> list[Turn]:
    """The line that introduces a quotation is kept at its head."""
    if not attribution:
        return turns
    if turns and turns[0].speaker == author.speaker:
        return [turns[0]._replace(words="\n".join([*attribution, turns[0].words])), *turns[1:]]
    return [author._replace(words="\n".join(attribution)), *turns]
