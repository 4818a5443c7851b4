"""Mail in the Internet's own format, as in an .eml file."""

import email
import email.errors
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import cast

from fde_engine.intake.extraction import DAMAGED, InnerFile, ReadOptions, encrypted, unreadable
from fde_engine.intake.mail import Mail
from fde_engine.intake.readers.html import html_to_markdown
from fde_engine.intake.readers.plain import decoded
from fde_engine.packed_text import tidied_mail
from fde_engine.text import one_line, well_formed, with_plain_line_ends

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_SIGNATURES = {"application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature"}


def open_mime(name: str, data: bytes, options: ReadOptions) -> Mail | None:
    try:
        message = email.message_from_bytes(tidied_mail(data), policy=email.policy.default)
        headers = {key: one_line(well_formed(str(message[key]))) for key in _HEADERS if message[key]}
        if not headers and "Content-Type" not in message:
            return None
        if message.get_content_type() == "multipart/encrypted":
            raise encrypted(name)
        return _mail(name, message, headers, options)
    # The standard parser raises each of these for some malformed header, or for parts that nest without end.
    except (email.errors.MessageError, AttributeError, IndexError, RecursionError, ValueError) as error:
        raise unreadable(name, DAMAGED) from error


def _mail(name: str, message: EmailMessage, headers: dict[str, str], options: ReadOptions) -> Mail:
    texts: list[str] = []
    attachments: list[InnerFile] = []
    warnings: list[str] = []
    for part in _shown_parts(message):
        if _is_body(part):
            text, doubts = _text(name, part, options)
            texts.append(text)
            warnings += doubts
        elif part.get_content_type() not in _SIGNATURES:
            attachments.append(_attachment(part, len(attachments) + 1))
    if any(isinstance(defect, email.errors.CloseBoundaryNotFoundDefect) for defect in message.defects):
        warnings.append(f"{name} is cut short, so its end may be missing. Save it again and add the new copy.")
    pages = [part for part in message.walk() if part.get_content_type() == "text/html" and _is_body(part)]
    html = b"".join(map(_payload, pages)).decode(errors="replace")
    return Mail(headers, "\n".join(texts), tuple(attachments), tuple(warnings), html)


def _shown_parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Every part, but only one version of a body that comes both as plain text and as HTML."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    branches = [list(_shown_parts(cast(EmailMessage, child))) for child in part.iter_parts()]
    parts = [leaf for branch in branches for leaf in branch]
    if part.get_content_subtype() != "alternative":
        yield from parts
        return
    bodies = ([leaf for leaf in branch if _is_body(leaf) and _payload(leaf).strip()] for branch in branches)
    yield from next(filter(None, bodies), [])
    yield from (leaf for leaf in parts if not _is_body(leaf))


def _is_body(part: EmailMessage) -> bool:
    is_undivided = part.get_content_maintype() == "multipart"  # Its boundary was not found, so it is shown whole.
    is_text = is_undivided or part.get_content_type() in ("text/plain", "text/html")
    return is_text and not part.is_attachment() and not part.get_filename()


def _payload(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _text(name: str, part: EmailMessage, options: ReadOptions) -> tuple[str, tuple[str, ...]]:
    warnings: tuple[str, ...] = ()
    try:
        text = with_plain_line_ends(_payload(part).decode(part.get_content_charset("utf-8")))
    except (LookupError, UnicodeError):  # The mail is wrong about its encoding, so it is read like any text file.
        text, warnings = decoded(name, _payload(part), options)
    if part.get_content_subtype() == "html":
        return html_to_markdown(name, text), warnings
    if str(part.get_param("format")).lower() == "flowed":
        text = _unwrapped(text, keeps_space=str(part.get_param("delsp")).lower() != "yes")
    return text, warnings


def _unwrapped(text: str, keeps_space: bool) -> str:
    """In flowed text, a line that ends in a space goes on in the next line of the same depth of quoting."""
    lines: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        marks = re.split("[^>]", line, maxsplit=1)[0]
        words = line.removeprefix(marks).removeprefix(" ")
        goes_on = words.endswith(" ") and words != "-- "
        if goes_on and not keeps_space:
            words = words[:-1]
        if open_depth == len(marks):
            lines[-1] += words
        else:
            lines.append(f"{marks} {words}" if marks else words)
        open_depth = len(marks) if goes_on else None
    return "\n".join(lines)


def _attachment(part: EmailMessage, number: int) -> InnerFile:
    name = one_line(well_formed(part.get_filename() or ""))
    if part.get_content_type() == "message/rfc822":
        forwarded = cast(EmailMessage, part.get_payload(0))
        data = forwarded.as_bytes(policy=email.policy.default.clone(refold_source="none"))
        return InnerFile(f"{name.removesuffix('.eml') or f'forwarded-{number}'}.eml", data)
    extension = mimetypes.guess_extension(part.get_content_type()) or ""
    data = part.as_bytes() if part.is_multipart() else _payload(part)
    return InnerFile(name or f"attachment-{number}{extension}", data)
