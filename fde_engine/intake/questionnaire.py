"""The interview on paper: a questionnaire to send out, and the answers in one that comes back."""

import re
from typing import NamedTuple

from fde_engine.documents import grammar, near_misses, values
from fde_engine.documents.grammar import BULLET, Line, Problem, Section
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Verdict

_VERDICT_KEYS: dict[str, Verdict] = {"Validates": "validated", "Kills": "killed", "Parks": "parked"}


class Reply(NamedTuple):
    """What the client said about one topic."""

    topic: str
    answers: dict[str, str]  # By question. The empty question is the topic as a whole.
    verdicts: dict[str, Verdict]
    parked: bool = False


def read(name: str, text: str, engagement: Engagement) -> tuple[list[Reply], list[Problem]]:
    """Whatever stands under a topic's heading and is not the topic's own wording is the answer."""
    sections, problems = grammar.sections(name, text)
    bodies: list[tuple[Section, list[Line]]] = []
    for section in sections:
        if section.id.startswith("T") or (section.id.startswith("A") and section.id in engagement.by_id):
            bodies.append((section, list(section.body)))
        elif bodies:
            bodies[-1][1].extend([Line(section.line, f"{section.id} {section.title}".strip()), *section.body])
        for line in section.body:
            id = near_misses.stray_id(line, "T", inside_item=bool(bodies))
            if id in engagement.by_id and all(other.id != id for other in sections):
                problems.append(Problem(name, line.number, f"{id} is not a heading.", f"Write it as '### {id}'."))
    replies = []
    for section, body in bodies:
        if topic := engagement.topic(section.id):
            labels = (topic.title, engagement.by_id[section.id].title, *topic.covers, *topic.questions)
            if not any(_plain(section.title) in _plain(label) for label in labels):  # An answer on the heading's line.
                body.insert(0, Line(section.line, section.title))
            replies.append(_reply(name, topic, body, problems))
        else:
            known = ", ".join(topic.id for topic in engagement.items("T"))
            problems.append(Problem(name, section.line, f"There is no topic {section.id}.", f"Use one of {known}."))
    return [reply for reply in replies if reply.answers or reply.verdicts or reply.parked], problems


def _reply(name: str, topic: Item, body: list[Line], problems: list[Problem]) -> Reply:
    fields = (f"{key}: {value}" for key, value in topic.written_fields())
    wording = {_plain(line) for line in (*topic.prose.split("\n"), *fields)} - {""}
    questions = {_plain(question): question for question in topic.questions}
    lines: dict[str, list[str]] = {}
    verdicts: dict[str, Verdict] = {}
    parked = False
    question = ""
    for line in body:
        found = grammar.field(line)
        key, value = (found.key, found.value) if found else ("", "")
        try:
            if key in _VERDICT_KEYS:
                verdicts |= dict.fromkeys(values.ids(value, "A") if value else (), _VERDICT_KEYS[key])
            elif about := re.fullmatch(r"Verdict(?: on (a\d+))?", key):
                if given := grammar.without_comments(value):
                    ids = (about[1].upper(),) if about[1] else (topic.id,) if topic.id[0] == "A" else topic.tests
                    if not ids:
                        raise ValueError(f"{topic.id} tests no assumption, so say which one this is about")
                    verdicts |= dict.fromkeys(ids, _verdict(given))
            elif key in ("Park", "Parked"):
                parked = bool(value) and values.choice(value, ("yes", "no")) == "yes"
            elif asked := next((plain for plain in questions if _plain(line.text).startswith(plain)), None):
                question = questions[asked]
                if _plain(line.text) != asked:  # The answer was typed on the question's own line.
                    rest = line.text.split("?", max(1, question.count("?")))[-1]
                    lines.setdefault(question, []).append(rest.lstrip("*_ "))
            elif _plain(line.text) in wording:
                question = ""
            else:
                lines.setdefault(question, []).append(value if key == "Answer" else line.text.rstrip())
        except ValueError as cause:
            fix = "Write it like '- Verdict on A1: validated', '- Kills: A1' or '- Park: yes'."
            problems.append(Problem(name, line.number, f"{key}: {cause}.", fix))
    texts = {question: "\n".join(found).strip() for question, found in lines.items()}
    answers = {question: text for question, text in texts.items() if text and not grammar.is_placeholder(text)}
    return Reply(topic.id, answers, verdicts, parked)


def _verdict(word: str) -> Verdict:
    chosen = values.choice(word, list(_VERDICT_KEYS.values()))
    return next(verdict for verdict in _VERDICT_KEYS.values() if verdict == chosen)


def _plain(line: str) -> str:
    """A line's words, whatever an editor did to its bullet, quotes, emphasis and spacing."""
    return "".join(re.findall(r"[^\W_]+", re.sub(rf"^[\s>*_]*{BULLET}?\s", "", f"{line} ").casefold()))
