"""Outlook's .msg format: a small file system, with a stream for each property. Microsoft's [MS-OXMSG] defines it."""

import io
import struct
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

from olefile import OleFileIO

from fde_engine.intake.extraction import DAMAGED, InnerFile, ReadOptions, unreadable
from fde_engine.intake.mail import Mail
from fde_engine.intake.readers.html import html_to_markdown
from fde_engine.intake.readers.plain import decoded
from fde_engine.text import one_line

# The numbers of properties.
_SUBJECT, _SENT, _TO, _CC = 0x0037, 0x0039, 0x0E04, 0x0E03
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP_ADDRESS = 0x0C1A, 0x0C1F, 0x5D01
_BODY, _RICH_BODY, _HTML_BODY = 0x1000, 0x1009, 0x1013
_CONTENT, _SHORT_NAME, _LONG_NAME, _DISPLAY_NAME = 0x3701, 0x3704, 0x3707, 0x3001
_MEDIA_TYPE, _HTML_CODE_PAGE, _CODE_PAGE = 0x370E, 0x3FDE, 0x3FFD
# The numbers of their types.
_UNICODE, _EIGHT_BIT, _BINARY, _MESSAGE = 0x001F, 0x001E, 0x0102, 0x000D

_TABLE = "__properties_version1.0"
_CODECS = {20127: "ascii", 20866: "koi8-r", 50220: "iso2022-jp", 51932: "euc-jp", 54936: "gb18030", 65001: "utf-8"}
_ISO_8859 = 28590  # The code page of each part of ISO 8859 is this plus the number of the part.


def open_outlook(name: str, data: bytes, options: ReadOptions) -> Mail:
    try:
        with OleFileIO(io.BytesIO(data)) as file:
            if not file.exists(_TABLE):
                raise unreadable(name, DAMAGED)
            return _Message(name, file, "", options).read()
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error) as error:
        raise unreadable(name, DAMAGED) from error


class _Message:
    """The mail in one folder of the file. That is the top, unless the mail is attached to another."""

    def __init__(self, name: str, file: OleFileIO, folder: str, options: ReadOptions) -> None:
        self._name = name
        self._file = file
        self._folder = folder
        self._options = options
        self._warnings: list[str] = []
        header_size = 24 if folder else 32
        table = file.openstream(folder + _TABLE).read()[header_size:]
        self._numbers: dict[int, int] = dict(struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16]))

    def read(self) -> Mail:
        address = self._text(_SENDER_SMTP_ADDRESS) or self._text(_SENDER_ADDRESS)
        headers = {
            "From": self._text(_SENDER_NAME) + (f" <{address}>" if "@" in address else ""),
            "To": self._text(_TO),
            "Cc": self._text(_CC),
            "Date": self._date(),
            "Subject": self._text(_SUBJECT),
        }
        headers = {key: one_line(value) for key, value in headers.items() if value.strip()}
        body = self._body()
        attachments = tuple(filter(None, map(self._attachment, self._attachment_folders())))
        html = self._text(_HTML_BODY) or self._stream(_HTML_BODY, _BINARY).decode(errors="replace")
        return Mail(headers, body, attachments, tuple(dict.fromkeys(self._warnings)), html)

    def _date(self) -> str:
        if not (ticks := self._numbers.get(_SENT)):
            return ""
        return format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10))

    def _body(self) -> str:
        if (plain := self._text(_BODY)).strip():
            return plain
        if html := self._text(_HTML_BODY) or self._decoded(self._stream(_HTML_BODY, _BINARY), _HTML_CODE_PAGE):
            return html_to_markdown(self._name, html)
        if self._stream(_RICH_BODY, _BINARY):
            self._warnings.append(
                f"{self._name} has its body only in Outlook's rich text, which was not read. Save it as .eml or as PDF."
            )
        return ""

    def _attachment_folders(self) -> list[str]:
        folders = ("/".join(path) + "/" for path in self._file.listdir(streams=False, storages=True))
        own = self._folder + "__attach_version1.0_#"
        return [folder for folder in folders if folder.startswith(own) and folder.count("/") == own.count("/") + 1]

    def _attachment(self, folder: str) -> InnerFile | None:
        names = (self._text(number, folder) for number in (_LONG_NAME, _SHORT_NAME, _DISPLAY_NAME))
        name = one_line(next(filter(None, names), ""))
        inner = f"{_path(folder, _CONTENT, _MESSAGE)}/"
        if self._file.exists(inner + _TABLE):
            forwarded = _Message(self._name, self._file, inner, self._options).read()
            self._warnings += forwarded.warnings
            title = name.removesuffix(".msg") or forwarded.headers.get("Subject", "forwarded")
            return InnerFile(f"{title.replace('/', '-')}.eml", _as_eml(forwarded))
        is_signed = self._text(_MEDIA_TYPE, folder) == "multipart/signed"  # It holds the body and the attachments.
        name = "signed.eml" if is_signed else name or "attachment"
        if content := self._stream(_CONTENT, _BINARY, folder):
            return InnerFile(name, content)
        self._warnings.append(f"{self._name} holds {name} only as a link or an object. Add that file by itself.")
        return None

    def _text(self, number: int, folder: str = "") -> str:
        text = self._stream(number, _UNICODE, folder).decode("utf-16-le", errors="replace")
        text = text or self._decoded(self._stream(number, _EIGHT_BIT, folder).rstrip(b"\0"), _CODE_PAGE)
        return text.replace("\0", "").replace("\r\n", "\n")

    def _decoded(self, data: bytes, code_page_property: int) -> str:
        page = self._numbers.get(code_page_property, 0) & 0xFFFFFFFF
        codec = f"iso8859-{page - _ISO_8859}" if 0 < page - _ISO_8859 <= 16 else _CODECS.get(page, f"cp{page}")
        try:
            return data.decode(codec)
        except (LookupError, UnicodeError):  # The mail names no code page that fits, so it is read like a text file.
            text, warnings = decoded(self._name, data, self._options)
            self._warnings += warnings
            return text

    def _stream(self, number: int, kind: int, folder: str = "") -> bytes:
        path = _path(folder or self._folder, number, kind)
        if not self._file.exists(path):
            return b""
        data = bytes(self._file.openstream(path).read())
        if len(data) < self._file.get_size(path):
            raise unreadable(self._name, DAMAGED)
        return data


def _path(folder: str, number: int, kind: int) -> str:
    return f"{folder}__substg1.0_{number:04X}{kind:04X}"


def _as_eml(mail: Mail) -> bytes:
    """A mail that is attached to another is no file of its own, so it is written as one."""
    message = EmailMessage()
    for key, value in mail.headers.items():
        message[key] = value.replace(";", ",") if key in ("To", "Cc") else value
    message.set_content(mail.body)
    for attachment in mail.attachments:
        message.add_attachment(attachment.data, "application", "octet-stream", filename=attachment.name)
    if mail.attachments:
        message.set_boundary("=_attached-mail")  # A random one would make the same mail a new source each time.
    return message.as_bytes()
