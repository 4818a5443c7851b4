"""A mail: its headers, its own and its quoted words as turns, and its attachments."""

from fde_engine.documents.turns import write_turns
from fde_engine.intake.extraction import Extraction, ReadOptions
from fde_engine.intake.mail_files import open_mail
from fde_engine.intake.mail_turns import mail_turns
from fde_engine.intake.pictures import Pictures
from fde_engine.intake.readers.converter import joined, section
from fde_engine.intake.readers.html import embedded_pictures
from fde_engine.intake.readers.plain import read_plain
from fde_engine.text import counted


def read_mail(name: str, data: bytes, options: ReadOptions) -> Extraction:
    mail = open_mail(name, data, options)
    if mail is None:
        return read_plain(name, data, options)
    facts = [f"- {key}: {value}\n" for key, value in mail.headers.items() if key != "Subject"]
    facts += [f"- Attached: {attachment.name}\n" for attachment in mail.attachments]
    turns = mail_turns(mail.body, mail.headers.get("From", ""), _date(mail.headers.get("Date", "")))
    parts = [f"# {mail.headers.get('Subject', 'A mail with no subject')}\n", "".join(facts), write_turns(turns)]
    pictures = Pictures(name, options)
    marks = [pictures.add_file("picture", picture) for picture in embedded_pictures(mail.html)]
    text = joined(*parts, section("Pictures", marks, "\n\n"))
    summary = f"a mail with {counted(len(mail.attachments), 'attachment')}"
    return pictures.added_to(Extraction(text, mail.warnings, inner=mail.attachments, summary=summary))


def _date(header: str) -> str:
    from email.utils import parsedate_to_datetime

    try:
        return f"{parsedate_to_datetime(header):%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return header
