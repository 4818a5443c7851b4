"""Opening a saved mail, whether it is an .eml file or Outlook's .msg."""

from pathlib import PurePath

from fde_engine.intake.extraction import ReadOptions
from fde_engine.intake.mail import Mail

MAIL_EXTENSIONS = {".eml", ".msg"}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_mail(name: str) -> bool:
    return PurePath(name).suffix.lower() in MAIL_EXTENSIONS


def open_mail(name: str, data: bytes, options: ReadOptions) -> Mail | None:
    """The content decides the format. None is for a file that has a mail's name, and is no mail."""
    from fde_engine.intake.mail_mime import open_mime
    from fde_engine.intake.mail_outlook import open_outlook

    if data.startswith(_COMPOUND_FILE):
        return open_outlook(name, data, options)
    return open_mime(name, data, options)
