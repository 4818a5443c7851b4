"""Turning a reply by mail, which quotes the questionnaire, into the filled-in questionnaire that it amounts to."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from fde_engine.documents import grammar
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.intake.questionnaire import letters_of
from fde_engine.text import one_line

_MOST_WRAPS = 6  # The most lines into which a mail program breaks one question.
_QUOTE_MARKS = re.compile(r"^(?:\s*>)+ ?")
_HEADER = re.compile(r"\**(From|To|Cc|Date|Sent|Subject|Reply-To):\**\s*(.*)", re.I)
# Outlook quotes with no marks, below a block of headers in the sender's language.
_ORIGINAL = re.compile(r"-+ ?(Original|Forwarded) Message ?-+$|\**(From|Von|De|Da|Van|Från|Fra) ?:.*\S", re.I)
_SECOND_HEADER = re.compile(
    r"\**(From|Sent|Date|To|Gesendet|Datum|Envoyé|Enviado|Inviato|Verzonden|Skickat|Sendt)\b", re.I
)
_ATTRIBUTION = re.compile(r"(\bwrote|\b(schrieb|schreef).{0,300}|a écrit|escribió|ha scritto|@.{0,300}>) ?:$")
_HEADING = re.compile(r"(?P<marks>[\\#*_\s]*)(?P<id>[TA]\d+)\b[*_]*(?P<separator>\s*[:.)–—-]|\s*$)?[*_\s]*(?P<rest>.*)")
_VERDICT = re.compile(r"[*_]*(validated|killed|parked)[*_]*(?:$|[.,;:!]\s*|\s+[-–—]\s*)(.*)", re.I)
_SIGN_OFF = re.compile(
    r"--|Sent from my .*|Get Outlook for .*"
    r"|((many )?thanks|thank you|cheers|best( wishes)?|all the best"
    r"|((best|kind|warm) )?regards|(yours )?sincerely)[,.!]?",
    re.I,
)


class Letter(NamedTuple):
    body: str
    sender: str = ""
    is_forwarded: bool = False


class _Line(NamedTuple):
    text: str
    depth: int  # How many times it is quoted.


def letter(headers: Mapping[str, str], body: str) -> Letter:
    name, bracket, address = headers.get("From", "").replace("\\", "").partition("<")
    sender = name.strip(' "') or address.strip(" >") if bracket else name
    return Letter(body, one_line(sender), bool(re.match(r"fwd?:", headers.get("Subject", ""), re.I)))


def pasted(text: str) -> Letter:
    """Text that may begin with a mail's headers. They become blank lines, so that the others keep their numbers."""
    lines = text.split("\n")
    headers = {}
    for index, line in enumerate(lines):
        if header := _HEADER.fullmatch(line.strip()):
            headers[header[1].capitalize()] = header[2]
            lines[index] = ""
        elif headers or line.strip():
            break
    return letter(headers, "\n".join(lines)) if "From" in headers else Letter(text)


def quotes_the_form(body: str, engagement: Engagement) -> bool:
    """Whether a text is a reply. In a questionnaire that was filled in, a line may start with ">" too."""
    form, lines = _Form(engagement), _lines(body)
    start = _start_of_original(lines)
    quoted = [line for index, line in enumerate(form.unwrapped(lines)) if line.depth or index >= start]
    if any(form.topic_headed(line.text) for line in quoted):
        return True
    has_own_headings = any(section.id for section in grammar.sections("", body)[0])
    return not has_own_headings and any(letters_of(line.text) in form.questions for line in quoted)


def as_questionnaire(reply: Letter, engagement: Engagement) -> tuple[str, list[str]]:
    """The answers under their topics and questions, and the lines that could not be taken for answers."""
    form, lines = _Form(engagement), _lines(reply.body)
    start = _start_of_original(lines)
    lines = form.unwrapped(_without_attribution(lines))
    form_depth = min((line.depth for line in lines if line.depth and form.has(line.text)), default=0)
    reader = _Reader(form, reply.sender)
    for index, line in enumerate(lines):
        if index == start:
            reader.begin_original()
        if line.depth:
            # Where the form is quoted twice, what is typed into it is from an earlier reply, by someone else.
            reader.read_quoted(line.text, may_be_own=line.depth == form_depth == 1)
        else:
            reader.read_own(line.text)
    return "\n".join(reader.lines), reader.unplaced


class _Form:
    """The questionnaire's own wording."""

    def __init__(self, engagement: Engagement) -> None:
        self.engagement = engagement
        topics = engagement.items("T")
        self.titles = {letters_of(topic.title): topic for topic in topics}
        self.questions: dict[str, list[tuple[Item, str]]] = {}
        for topic in topics:
            for question in topic.questions:
                self.questions.setdefault(letters_of(question), []).append((topic, question))

    def has(self, text: str) -> bool:
        return letters_of(text) in self.questions or self.topic_titled(text) is not None

    def topic_titled(self, text: str) -> Item | None:
        """The topic whose title this heading has, whatever its id was when the form went out."""
        heading = _HEADING.fullmatch(text)
        return self.titles.get(letters_of(heading["rest"])) if heading else None

    def topic_headed(self, text: str) -> Item | None:
        heading = _HEADING.fullmatch(text)
        if heading is None or not (heading["separator"] is not None or "#" in heading["marks"]):
            return None
        return self.topic_titled(text) or self.engagement.by_id.get(heading["id"])

    def unwrapped(self, lines: list[_Line]) -> list[_Line]:
        """The lines, with each heading or question that was broken over several put on the first of them."""
        joined = list(lines)
        for index in range(len(joined)):
            first = joined[index]
            for end in range(index + 2, min(index + _MOST_WRAPS, len(joined)) + 1):
                if not (first.text.strip() and letters_of(joined[end - 1].text)):
                    break
                text = " ".join(line.text.strip() for line in joined[index:end])
                if self.has(text) and not self.has(first.text):
                    joined[index:end] = [first._replace(text=text), *[first._replace(text="")] * (end - index - 1)]
                    break
        return joined


class _Reader:
    """Reads a reply from top to bottom, and keeps track of the question that the next words would answer."""

    def __init__(self, form: _Form, sender: str) -> None:
        self.form = form
        self.own_names = {letters_of(name) for name in [sender, *sender.split()]} - {""}
        self.lines: list[str] = []
        self.unplaced: list[str] = []
        self.topic: Item | None = None
        self.is_in_preamble = False  # The original's headers and first words, which nobody wrote as an answer.
        self.has_signed_off = False
        self.has_answered = False
        self.is_above_the_quote = True
        self.verdict_line = ""  # A "Verdict on" line that was left blank, just above.

    def begin_original(self) -> None:
        self.topic, self.is_in_preamble = None, True

    def read_quoted(self, text: str, may_be_own: bool) -> None:
        if self.is_above_the_quote:
            self.topic = None  # The quote does not go on with the topic that was named above it.
        self.has_signed_off = self.has_answered = self.is_above_the_quote = False
        field = grammar.field(grammar.Line(0, text))
        is_to_fill_in = field is not None and re.fullmatch(r"Answer|Park|Verdict.*", field.key) is not None
        if topic := self.form.topic_headed(text):
            self._begin(topic)
        elif self._take_question(text) or not (self.topic and text.strip()) or (field and field.key == "Priority"):
            pass
        elif field and is_to_fill_in and not field.value.strip():
            self.verdict_line = text if field.key.startswith("Verdict") else ""
        elif is_to_fill_in and may_be_own:
            self.lines.append(text)
        else:
            self.unplaced.append(text)

    def read_own(self, text: str) -> None:
        words = text.strip()
        if not words:
            self.lines.append("")
            return
        if topic := self.form.topic_headed(words):
            self._begin(topic)
            heading = _HEADING.fullmatch(words)
            if heading and heading["rest"] and not self.form.topic_titled(words):
                self._take_words(heading["rest"])
        elif self._take_question(words) or self.is_in_preamble:
            pass
        elif self.topic is None or self.has_signed_off or self._signs_off(words):
            self.has_signed_off = True
            self.unplaced.append(words)
        else:
            self._take_words(text)

    def _begin(self, topic: Item) -> None:
        self.topic, self.verdict_line = topic, ""
        self.is_in_preamble = self.has_signed_off = self.has_answered = False
        self.lines.append(f"### {topic.id}")

    def _take_question(self, text: str) -> bool:
        """People trim what they quote, so a question may stand without its topic's heading."""
        askers = self.form.questions.get(letters_of(text))
        if not askers:
            return False
        topic, question = next((asker for asker in askers if asker[0] == self.topic), askers[0])
        if topic != self.topic and len(askers) > 1:
            self.topic = None  # Several topics ask it, and nothing tells which is meant.
            return True
        if topic != self.topic:
            self._begin(topic)
        self.verdict_line, self.has_signed_off, self.has_answered = "", False, False
        self.lines.append(question)
        return True

    def _take_words(self, text: str) -> None:
        verdict = _VERDICT.fullmatch(text.strip())
        is_on_one = self.topic is not None and (len(self.topic.tests) == 1 or self.topic.noun == "assumption")
        if verdict and not self.has_answered and (self.verdict_line or is_on_one):
            self.lines += [f"{self.verdict_line or '- Verdict:'} {verdict[1]}", verdict[2]]
        else:
            self.lines.append(text)
        self.has_answered = text.strip() != "Answer:"
        self.verdict_line = ""

    def _signs_off(self, words: str) -> bool:
        """A first name alone is a signature only after an answer, since it may be the answer to "Who?"."""
        is_own_name = letters_of(words) in self.own_names
        return bool(_SIGN_OFF.fullmatch(words)) or (is_own_name and (self.has_answered or " " in words))


def _lines(body: str) -> list[_Line]:
    lines = []
    for text in body.replace("\u00a0", " ").split("\n"):
        marks = _QUOTE_MARKS.match(text)
        lines.append(_Line(text[marks.end() :].strip(), marks[0].count(">")) if marks else _Line(text, 0))
    return lines


def _start_of_original(lines: list[_Line]) -> int:
    """Where an original that is quoted with no marks begins, or else the end."""
    for index, line in enumerate(lines[:-1]):
        if (
            not line.depth
            and _ORIGINAL.match(line.text.strip())
            and _SECOND_HEADER.match(lines[index + 1].text.strip())
        ):
            return index
    return len(lines)


def _without_attribution(lines: list[_Line]) -> list[_Line]:
    """Blank out "On Monday, Ada wrote:", which may be broken over two lines."""
    kept = list(lines)
    for index, line in enumerate(lines):
        if line.depth or not _ATTRIBUTION.search(line.text.strip()):
            continue
        below = (lines[number] for number in range(index + 1, len(lines)))
        following = next((other for other in below if other.text.strip()), line)
        if following.depth:
            kept[index] = _Line("", 0)
            if index and re.match(r"(On|Am|Le|El|Il|Op) .*\d", lines[index - 1].text):
                kept[index - 1] = _Line("", 0)
    return kept
