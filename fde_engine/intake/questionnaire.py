"""Reading the answers in a questionnaire that comes back filled in."""

import re
from collections import defaultdict
from collections.abc import Iterator

from fde_engine.documents import grammar, headings, near_misses, values
from fde_engine.documents.grammar import BULLET, Field, Line, Problem, Section
from fde_engine.documents.items import Item
from fde_engine.documents.typography import INVISIBLE, asks_something, is_question_mark, without_invisibles
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Verdict
from fde_engine.rules.replies import Reply

_VERDICT_KEYS: dict[str, Verdict] = {"Validates": "validated", "Kills": "killed", "Parks": "parked"}
_RULING_KEY = re.compile(r"Validates|Kills|Parks|Park|Parked|Verdict|Verdict on a\d+")


def read(name: str, text: str, engagement: Engagement) -> tuple[list[Reply], list[Problem]]:
    """Whatever stands under a topic's heading and is not the topic's own wording is the answer."""
    sections, problems = grammar.sections(name, text)
    sections = [_under_present_id(section, engagement) for section in _with_decorated_ids(sections, engagement)]
    problems += _ids_that_are_no_heading(name, sections, engagement)
    replies = []
    for section in _topic_sections(sections, engagement):
        topic = engagement.topic(section.id)
        if topic is None:
            known = ", ".join(topic.id for topic in engagement.items("T"))
            problems.append(Problem(name, section.line, f"There is no topic {section.id}.", f"Use one of {known}."))
            continue
        reader = _ReplyReader(name, topic)
        if not _repeats_a_label(section, topic, engagement):  # The answer starts on the heading's own line.
            reader.read(Line(section.line, section.title))
        for line in section.body:
            reader.read(line)
        problems += reader.problems
        reply = reader.reply()
        if reply.answers or reply.verdicts or reply.parked:
            replies.append(reply)
    return replies, problems


def _with_decorated_ids(sections: list[Section], engagement: Engagement) -> list[Section]:
    """A heading such as "✅ T1: Success" is that topic's, unless the topic has a plain heading too."""
    without_heading = engagement.by_id.keys() - {section.id for section in sections}
    found = []
    for section in sections:
        decorated = headings.behind_decoration(section, "TA")
        found.append(decorated if decorated and decorated.id in without_heading else section)
    return found


def _under_present_id(section: Section, engagement: Engagement) -> Section:
    """The topics may have been renumbered since the form went out, so a heading's title outranks its id."""
    if not section.id.startswith("T"):
        return section
    namesakes = [topic.id for topic in engagement.items("T") if letters_of(topic.title) == letters_of(section.title)]
    return section._replace(id=namesakes[0]) if len(namesakes) == 1 else section


def _starts_a_topic(section: Section, engagement: Engagement) -> bool:
    return section.id.startswith("T") or (section.id.startswith("A") and section.id in engagement.by_id)


def _topic_sections(sections: list[Section], engagement: Engagement) -> list[Section]:
    """Each topic's section. Any other heading is part of the answer above it."""
    found: list[Section] = []
    for section in sections:
        if _starts_a_topic(section, engagement):
            found.append(section._replace(body=list(section.body)))
        elif found:
            found[-1].body.extend(section.as_prose())
    return found


def _ids_that_are_no_heading(name: str, sections: list[Section], engagement: Engagement) -> Iterator[Problem]:
    """A line such as "T2: the manager" would otherwise be recorded as part of the answer to T1."""
    without_heading = engagement.by_id.keys() - {section.id for section in sections}
    for section in sections:
        for line in section.body:
            visible = line._replace(text=without_invisibles(line.text))
            id = near_misses.stray_id(visible, "T", inside_item=False)
            if id in without_heading:
                yield Problem(name, line.number, f"{id} is not a heading.", f"Write it as '### {id}'.")


def _repeats_a_label(section: Section, topic: Item, engagement: Engagement) -> bool:
    labels = (topic.title, engagement.by_id[section.id].title, *topic.covers, *topic.questions)
    return any(letters_of(section.title) in letters_of(label) for label in labels)


class _ReplyReader:
    """Reads the lines under one topic's heading, in order."""

    def __init__(self, name: str, topic: Item) -> None:
        self.name = name
        self.topic = topic
        fields = [f"{key}: {value}" for key, value in topic.written_fields()]
        self.own_wording = {letters_of(line) for line in [*topic.prose.split("\n"), *fields]} - {""}
        self.questions = {letters_of(question): question for question in topic.questions}
        self.question = ""  # The question that the next line would answer.
        self.lines: defaultdict[str, list[str]] = defaultdict(list)  # By question.
        self.verdicts: dict[str, Verdict] = {}
        self.parked = False
        self.problems: list[Problem] = []

    def read(self, line: Line) -> None:
        field = grammar.field(grammar.with_visible_key(line))
        if field is None or not _RULING_KEY.fullmatch(field.key):
            self._read_words(line, field)
            return
        try:
            self._read_ruling(field)
        except ValueError as cause:
            fix = "Write it like '- Verdict on A1: validated', '- Kills: A1' or '- Park: yes'."
            self.problems.append(Problem(self.name, line.number, f"{field.key}: {cause}.", fix))

    def reply(self) -> Reply:
        texts = {question: "\n".join(lines).strip() for question, lines in self.lines.items()}
        answers = {question: text for question, text in texts.items() if _is_written(text)}
        return Reply(self.topic.id, answers, self.verdicts, self.parked)

    def _read_ruling(self, field: Field) -> None:
        """Read a line that gives a verdict or parks the topic. One that was left blank does neither."""
        value = values.simplified(grammar.without_comments(field.value))
        if field.key in ("Park", "Parked"):
            self.parked = bool(value) and values.choice(value, ("yes", "no")) == "yes"
        elif value and field.key in _VERDICT_KEYS:
            self.verdicts |= dict.fromkeys(values.ids(value, "A"), _VERDICT_KEYS[field.key])
        elif value:
            self.verdicts |= dict.fromkeys(self._assumptions_judged(field.key), verdict_named(value))

    def _assumptions_judged(self, key: str) -> tuple[str, ...]:
        if key.startswith("Verdict on "):
            return (key.removeprefix("Verdict on ").upper(),)
        if self.topic.noun == "assumption":
            return (self.topic.id,)
        if not self.topic.tests:
            raise ValueError(f"{self.topic.id} tests no assumption, so say which one this is about")
        return self.topic.tests

    def _read_words(self, line: Line, field: Field | None) -> None:
        letters = letters_of(line.text)
        asked = next((question for question in self.questions if letters.startswith(question)), None)
        if asked:
            self.question = self.questions[asked]
            if letters != asked:
                self.lines[self.question].append(_after_question(line.text, self.question))
        elif letters in self.own_wording:
            self.question = ""
        elif field and field.key == "Answer":
            self.lines[self.question].append(field.value)
        else:
            self.lines[self.question].append(line.text.rstrip())


def _after_question(line: str, question: str) -> str:
    """The answer that was typed on a question's own line. A line that only opens with the same words is all answer."""
    text = _without_bullet(line)
    end, letters_left = 0, len(letters_of(question))
    while letters_left > 0:
        letters_left -= len(letters_of(text[end]))
        end += 1
    punctuation = re.split(r"[^\W_]", text[end:], maxsplit=1)[0]
    if not asks_something(text[:end] + punctuation):
        return line.rstrip()
    # The question ends at its own last character, or else at the mark that was typed in place of that.
    last = punctuation.find(question[-1])
    if last == -1:
        last = next((index for index, mark in enumerate(punctuation) if is_question_mark(mark) or mark == ";"), -1)
    return text[end + last + 1 :].lstrip("*_ ").rstrip()


def verdict_named(word: str) -> Verdict:
    chosen = values.choice(word, list(_VERDICT_KEYS.values()))
    return next(verdict for verdict in _VERDICT_KEYS.values() if verdict == chosen)


def _is_written(text: str) -> bool:
    return bool(without_invisibles(text).strip()) and not grammar.is_placeholder(text)


def letters_of(line: str) -> str:
    """A line's letters and digits, whatever an editor did to its bullet, quotes, emphasis and spacing."""
    return "".join(re.findall(r"[^\W_]+", _without_bullet(line).casefold()))


def _without_bullet(line: str) -> str:
    return re.sub(rf"^[\s>*_{INVISIBLE}]*{BULLET}?\s", "", f"{line} ")
