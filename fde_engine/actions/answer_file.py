"""`answer --blank` and `answer --file`: the questionnaire, which comes back as a file or as a reply by mail."""

from pathlib import Path

from fde_engine import limits
from fde_engine.actions.answer import Recorded, record_said
from fde_engine.errors import FdeError
from fde_engine.intake import mail_reply, questionnaire
from fde_engine.intake.extract import extract, read_file
from fde_engine.intake.extraction import ReadOptions
from fde_engine.intake.mail_files import is_mail, open_mail
from fde_engine.intake.mail_reply import Letter
from fde_engine.remedies import Action, Remedy
from fde_engine.render.template_names import engagement_names
from fde_engine.rules import client_view, question_batches
from fde_engine.rules.replies import Voice, new_facts, require_topics
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read
from fde_engine.text import one_line

_MOST_SHOWN = 400  # Characters of what was not recorded.


def blank_questionnaire(context: Context, slug: str, every: bool) -> str:
    engagement = client_view.without_lessons(open_to_read(context, slug).engagement)
    require_topics(engagement)
    questions = client_view.open_questions(engagement)[: None if every else question_batches.BATCH]
    names = engagement_names(context.templates, engagement)
    return context.templates.render(
        "questionnaire.md.j2", **names, parts=question_batches.by_topic(engagement, questions)
    )


def answer_from_file(context: Context, slug: str, path: Path, by: str = "") -> Recorded:
    """Record a questionnaire that came back: all of it, or none. `by` outranks the sender of a mail."""
    context.require_person("answer")
    letter = _open(context, path)
    if letter.is_forwarded and not by.strip():
        message = f"{path} was forwarded, so its sender may not be the one who answered."
        raise FdeError("bad-questionnaire", message, "Nothing was recorded. Say whose answers they are with --by.")
    with open_to_edit(context, slug, push=True) as session:
        engagement = session.engagement
        require_topics(engagement)
        is_reply = bool(letter.sender) or mail_reply.quotes_the_form(letter.body, engagement)
        text, unplaced = mail_reply.as_questionnaire(letter, engagement) if is_reply else (letter.body, [])
        replies, problems = questionnaire.read(str(path), text, engagement)
        if problems:
            lines = "".join(f"\n  - {one.path}:{one.line}: {one.message} {one.fix}" for one in problems)
            raise FdeError("bad-questionnaire", f"Nothing was recorded:{lines}", "Correct the file and try again.")
        if not replies and is_reply:
            hint = Remedy("Add it as a source, and draw the answers from its words.", Action("propose", slug))
            raise FdeError("bad-questionnaire", f"{path} has no answer under a question or an id such as T1.", hint)
        if not replies:
            hint = Remedy("Put each answer under a heading like '### T1'.", Action("questionnaire", slug))
            raise FdeError("bad-questionnaire", f"{path} holds no answers.", hint)
        voice = Voice(by.strip() or letter.sender)
        recorded = record_said(session, [fact for reply in replies for fact in new_facts(engagement, reply, voice)])
    if is_reply and not voice.by:
        context.warn(f"{path} names no sender, so its answers have no speaker. --by gives one.")
    if words := one_line(" ".join(unplaced)):
        shown = words if len(words) <= _MOST_SHOWN else f"{words[:_MOST_SHOWN]}…"
        hint = Remedy("If that matters, add the mail as a source, or record it as an answer.")
        context.warn(f'These words were not taken for answers: "{shown}"', hint)
    return recorded


def read_form(path: Path, error_code: str) -> str:
    found = extract(path.name, read_file(path), ReadOptions(body_only=True))
    if found.text is None:
        raise FdeError(error_code, found.warnings[0], "Nothing was recorded.")
    limits.check_document(path, found.text.encode())
    return found.text


def _open(context: Context, path: Path) -> Letter:
    mail = open_mail(path.name, read_file(path), ReadOptions()) if is_mail(path.name) else None
    if mail is None:
        return mail_reply.pasted(read_form(path, "bad-questionnaire"))
    limits.check_document(path, mail.body.encode())
    for warning in mail.warnings:
        context.warn(warning)
    if mail.attachments:
        names = ", ".join(attachment.name for attachment in mail.attachments)
        context.warn(f"The attachments were not read: {names}.", Remedy("To keep them, add the mail as a source."))
    return mail_reply.letter(mail.headers, mail.body)
