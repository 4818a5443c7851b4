"""Replies as HTTP responses, and the headers that every response carries."""

import hashlib
import re
from base64 import b64encode
from urllib.parse import quote

from starlette.responses import HTMLResponse, RedirectResponse, Response

from fde_engine.render.screenshots import media_type_of
from fde_engine.render.templates import Templates
from fde_engine.web.refusals import Refusal
from fde_engine.web.visit import WORDS, Download, Form, Page, Redirect, Reply

_POLICY = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex, nofollow",
}


def respond(reply: Reply, base: str = "") -> Response:
    match reply:
        case Page():
            policy = f"{_POLICY}; form-action 'self'; img-src 'self' data:; style-src {_own_styles(reply.html)}"
            return HTMLResponse(reply.html.encode(errors="replace"), reply.status, _with_policy(policy))
        case Redirect():
            return RedirectResponse(base + reply.path, 303, _with_policy(_POLICY))
        case Download():
            picture = media_type_of(reply.data) if reply.is_shown else None
            disposition = f"{'inline' if picture else 'attachment'}; {_file_name(reply.name)}"
            headers = _with_policy(f"{_POLICY}; sandbox allow-downloads") | {"Content-Disposition": disposition}
            return Response(reply.data, 200, headers, picture or "application/octet-stream")


def refusal_page(templates: Templates, refusal: Refusal, base: str = "", form: Form | None = None) -> Page:
    """`base` is given only if the link holds. What was posted is shown, so that it can be copied."""
    fields = form.fields if form else {}
    typed = [text for name in fields if name.startswith(WORDS) for text in fields[name] if text.strip()]
    return Page(templates.render("web/refusal.html.j2", refusal=refusal, base=base, typed=typed), refusal.status)


def _with_policy(policy: str) -> dict[str, str]:
    return _HEADERS | {"Content-Security-Policy": policy}


def _own_styles(html: str) -> str:
    """The hashes of the style sheets in the head, which holds nobody's text but an escaped title."""
    sheets = re.findall(r"<style>(.*?)</style>", html.partition("</head>")[0], re.DOTALL)
    hashes = [b64encode(hashlib.sha256(sheet.encode()).digest()).decode() for sheet in sheets]
    return " ".join(f"'sha256-{value}'" for value in hashes) or "'none'"


def _file_name(name: str) -> str:
    plain = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    return f"filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
