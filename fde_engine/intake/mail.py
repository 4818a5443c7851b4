"""A mail, whichever format it was saved in."""

from typing import NamedTuple

from fde_engine.intake.extraction import InnerFile


class Mail(NamedTuple):
    headers: dict[str, str]
    """Those of From, To, Cc, Date and Subject that the mail has."""
    body: str
    attachments: tuple[InnerFile, ...]
    warnings: tuple[str, ...]
    html: str
    """The HTML version of the body, if any, for the pictures that are written into it."""
