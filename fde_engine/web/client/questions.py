"""The interview's questions, a few at a time, and a worker's question."""

from fde_engine.actions.answer import answer, record_replies
from fde_engine.actions.init import add
from fde_engine.engagement.engagement import Engagement
from fde_engine.hashing import digest
from fde_engine.rules import client_view
from fde_engine.rules.question_batches import Question
from fde_engine.rules.replies import Reply, Voice
from fde_engine.web.client import assumptions
from fde_engine.web.client.pages import AT_A_TIME, View, choice, done, engagement_of, not_saved, overtaken, view, words
from fde_engine.web.visit import Redirect, Visit


def show(visit: Visit) -> View:
    """The address holds the questions that were passed over in this sitting, since nothing is stored of that."""
    engagement = engagement_of(visit)
    left = _left(engagement, _skipped(visit))
    if visit.problem:
        known = _by_key(engagement)
        shown = {key: known[key] for key in visit.form.all("key") if key in known}
    else:
        shown = dict(list(left.items())[:AT_A_TIME])
    return view(
        "questions",
        questions=shown,
        later=len(left.keys() - shown.keys()),
        skipped=visit.query.get("skip", ""),
        is_optional=not client_view.first_questions(engagement),
        engagement=engagement,
    )


def post(visit: Visit) -> Redirect:
    engagement, form = engagement_of(visit), visit.form
    known, replies, skipped = _by_key(engagement), [], _skipped(visit)
    for key in form.all("key"):
        text, is_parked, files = words(form, key), choice(form, key) == "unknown", form.uploads(f"files-{key}")
        if files:
            text = f"{text}\n\nSent with this answer: {', '.join(file.name for file in files)}".strip()
        if not (text or is_parked):
            skipped.append(key)
        elif key not in known:
            raise overtaken("We reworded a question while you were answering it. Please check, and send this again.")
        else:
            topic, question = known[key]
            replies.append(Reply(topic.id, {"" if is_parked else question: text}, {}, is_parked))
    if sent := [file for files in form.files.values() for file in files]:
        add(visit.context, visit.slug, sent, None)
    if replies:
        record_replies(visit.context, visit.slug, replies, Voice(visit.name))

    outcome = "saved" if replies else "skipped"
    if _left(engagement, skipped).keys() - form.all("key"):
        return done(outcome, "/questions", skip=".".join(skipped))
    return done(outcome, "/assumptions" if assumptions.open_to(engagement, visit.name) else "/")


def _key(question: Question) -> str:
    """A question is known by its words, since its topic may be renumbered while the page is open."""
    return digest(question.topic.title, question.text)[:8]


def _by_key(engagement: Engagement) -> dict[str, Question]:
    """Those that someone else has answered meanwhile are here too, so that a second person's answer is kept."""
    every = (Question(topic, text) for topic in engagement.items("T") for text in topic.questions)
    return {_key(question): question for question in every if client_view.may_be_put(engagement, question)}


def _skipped(visit: Visit) -> list[str]:
    return [key for key in visit.query.get("skip", "").split(".") if key]


def _left(engagement: Engagement, skipped: list[str]) -> dict[str, Question]:
    return {_key(one): one for one in client_view.next_questions(engagement) if _key(one) not in skipped}


def show_workers(visit: Visit) -> View:
    waiting = visit.session.state.open_questions.get(visit.path["id"])
    return view("question", question=waiting[1] if waiting else "")


def post_workers(visit: Visit) -> Redirect:
    id, text = visit.path["id"], words(visit.form, "answer")
    if id not in visit.session.state.open_questions:
        raise overtaken("Someone has answered that meanwhile, or we no longer need to know.")
    if not text:
        raise not_saved("Please write your answer first.")
    answer(visit.context, visit.slug, id, text, "", {}, False, Voice(visit.name))
    return done("saved")
