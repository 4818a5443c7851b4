"""Reading a post within the limits. Of one that is too large, what was typed is still read, to be given back."""

import hashlib
import re
import shutil
from collections.abc import AsyncGenerator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from anyio import fail_after
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.formparsers import FormParser, MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from fde_engine import limits
from fde_engine.hashing import digest
from fde_engine.text import well_formed, with_plain_line_ends
from fde_engine.web import refusals
from fde_engine.web.guards import FORM_KEY
from fde_engine.web.refusals import Refusal
from fde_engine.web.visit import Form

# A browser shows no answer until it has sent everything, so this much is read, and dropped, before the line is cut.
_READ_AT_MOST = 10 * limits.POST_BYTES
_TEXT_KEPT_AT_MOST = 5 * limits.POST_TEXT_BYTES
_SILENT_SECONDS = 120  # A phone that has lost its signal never says so.
_FILES_ADVICE = f"Send at most {limits.POST_FILES} files, and {limits.POST_BYTES // 1_000_000} MB in all, at a time."
_TEXT_ADVICE = "The text is too long. Shorten it, or send it as a file."


class Posted(NamedTuple):
    form: Form
    key: str = ""  # The hidden field.
    fingerprint: str = ""  # The same for a repeat of the post, and for no other.
    refusal: Refusal | None = None


class _DroppingParser(MultiPartParser):
    """Past the limit it drops the rest of each large part, and still reads the small ones, which are what was typed."""

    room = limits.POST_BYTES
    part_bytes = 0

    def on_part_begin(self) -> None:
        self.part_bytes = 0
        super().on_part_begin()

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self.room -= end - start
        self.part_bytes += end - start
        if self.room >= 0 or self.part_bytes <= limits.POST_TEXT_BYTES:
            super().on_part_data(data, start, end)


async def read_post(request: Request, folder: Path, takes_files: bool) -> Posted:
    """Uploads are saved below `folder`. Without `takes_files`, the post is read only to give back what was typed."""
    try:
        data, is_over = await _parse(request, limits.POST_BYTES if takes_files else 0)
    except Refusal as refusal:
        return Posted(Form(), refusal=refusal)
    except MultiPartException as error:
        is_large = "maximum" in error.message.lower()
        return Posted(Form(), refusal=refusals.too_large(_TEXT_ADVICE) if is_large else refusals.unreadable_post())
    except (ClientDisconnect, TimeoutError):
        return Posted(Form(), refusal=refusals.unreadable_post())
    try:
        return await run_in_threadpool(_take, data, folder, is_over)
    finally:
        await data.close()


async def _parse(request: Request, room: int) -> tuple[FormData, bool]:
    """The form, and whether it was larger than `room`."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        body = _body(request, 3 * _TEXT_KEPT_AT_MOST, _TEXT_ADVICE)  # Each byte may be sent as three.
        fields = FormParser(request.headers, body, max_fields=limits.POST_FIELDS, max_part_size=3 * _TEXT_KEPT_AT_MOST)
        return await fields.parse(), False
    parser = _DroppingParser(
        request.headers,
        _body(request, _READ_AT_MOST, _FILES_ADVICE),
        max_files=10 * limits.POST_FILES,
        max_fields=limits.POST_FIELDS,
        max_part_size=_TEXT_KEPT_AT_MOST,
    )
    parser.room = room
    parser.spool_max_size = 64_000
    return await parser.parse(), parser.room < 0


async def _body(request: Request, limit: int, advice: str) -> AsyncGenerator[bytes, None]:
    refusal = refusals.too_large(f"{advice} Go back to find what you typed.")
    if int(request.headers.get("content-length", 0)) > _READ_AT_MOST:
        raise refusal
    chunks = request.stream()
    while True:
        with fail_after(_SILENT_SECONDS):
            chunk = await anext(chunks, None)
        if chunk is None:
            return
        limit -= len(chunk)
        if limit < 0:
            raise refusal
        yield chunk


def _take(data: FormData, folder: Path, is_over: bool) -> Posted:
    fields: dict[str, list[str]] = {}
    uploads = []
    for name, value in data.multi_items():
        if isinstance(value, str):
            fields.setdefault(name, []).append(well_formed(with_plain_line_ends(value)))
        elif value.filename:  # A file field that was left empty is sent with no name.
            uploads.append((name, value))
    key = fields.pop(FORM_KEY, [""])[-1]
    if sum(len(text.encode()) for texts in fields.values() for text in texts) > limits.POST_TEXT_BYTES:
        return Posted(Form(fields), key, refusal=refusals.too_large(_TEXT_ADVICE))
    if is_over or len(uploads) > limits.POST_FILES:
        return Posted(Form(fields), key, refusal=refusals.too_large(_FILES_ADVICE))
    files: dict[str, list[Path]] = {}
    hashes = []
    for number, (name, upload) in enumerate(uploads):
        # Each has a folder to itself, since a phone calls every photo image.jpg.
        path = folder / "uploads" / str(number) / _safe_name(upload.filename or "")
        path.parent.mkdir(parents=True)
        with path.open("w+b") as file:
            shutil.copyfileobj(upload.file, file)
            file.seek(0)
            hashes.append((name, path.name, hashlib.file_digest(file, "sha256").hexdigest()))
        files.setdefault(name, []).append(path)
    return Posted(Form(fields, files), key, digest(key, fields, hashes))


def _safe_name(sent: str) -> str:
    """The last part of the name that the browser gave. A leading dot stays, so that the guard knows `.env`."""
    name = re.sub(r"[\x00-\x1f\x7f]", "_", re.split(r"[/\\]", well_formed(sent))[-1]).strip()
    file = PurePosixPath(name if name.strip(".") else "file")
    return file.stem.encode()[:120].decode(errors="ignore") + file.suffix[:16]
