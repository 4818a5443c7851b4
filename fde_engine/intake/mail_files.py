"""Opening a saved mail, whether it is an .eml file or Outlook's .msg."""

from pathlib import PurePath

MAIL_EXTENSIONS = {".eml", ".msg"}


def is_mail(name: str) -> bool:
    return PurePath(name).suffix.lower() in MAIL_EXTENSIONS


def mail_body(name: str, data: bytes) -> str:
    """The body as its writer saw it, with the lines that it quotes still starting with ">"."""
    import email
    import email.policy

    from markdownify import markdownify
    from oxmsg import Message

    if data.startswith(b"\xd0\xcf\x11\xe0"):
        outlook = Message.load(data)
        return (outlook.body or markdownify(outlook.html_body or "")).replace("\r\n", "\n")
    part = email.message_from_bytes(data, policy=email.policy.default).get_body(("plain", "html"))
    if part is None:
        return ""
    text: str = part.get_content().replace("\r\n", "\n")
    return markdownify(text) if part.get_content_subtype() == "html" else text
