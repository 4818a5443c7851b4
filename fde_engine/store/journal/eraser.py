"""Finding a redacted text by its fingerprints, so that a machine can remove it without being told what it is."""

import codecs
import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, compress, count, islice
from operator import sub

from fde_engine.engagement.facts import Fingerprint, Redacted
from fde_engine.hashing import blob_id

MARK = "REDACTED"  # A plain word means nothing special in JSON, YAML, Markdown, a path or a shell.
_PIECE_BYTES = 500_000
_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Eraser:
    def __init__(self, redaction: Redacted, forms: Collection[bytes] = ()) -> None:
        """Whoever was given the text has its `forms`, and finds the same ones faster."""
        self.redaction = redaction
        self._forms = forms
        self._salt = redaction.id.encode()
        self._weights = hashlib.shake_128(self._salt).digest(256)

    @classmethod
    def new(cls, forms: Collection[bytes]) -> "Eraser":
        blank = cls(Redacted(id=os.urandom(16).hex(), fingerprints=()))
        fingerprints = sorted(map(blank._fingerprint, forms), key=lambda fingerprint: fingerprint.hash)
        return cls(blank.redaction.model_copy(update={"fingerprints": tuple(fingerprints)}), forms)

    def is_for(self, forms: Collection[bytes]) -> bool:
        return set(map(self._fingerprint, forms)) <= set(self.redaction.fingerprints)

    def forms_in(self, data: bytes) -> set[bytes]:
        if self._forms:
            return {form for form in self._forms if form in data}
        longest = max((fingerprint.length for fingerprint in self.redaction.fingerprints), default=0)
        pieces = (data[start : start + _PIECE_BYTES + longest] for start in range(0, len(data), _PIECE_BYTES))
        return {form for piece in pieces for form in self._matches(piece)}

    def erase(self, data: bytes) -> bytes:
        """A file that is not text comes back as it is, since a change would break it."""
        if encoding := _WIDE_ENCODINGS.get(data[:2]):
            text = data.decode(encoding, "replace")
            erased = self.erase_text(text)
            return data if erased == text else erased.encode(encoding)
        return self._replaced(data) if is_text(data) else data

    def erase_text(self, text: str) -> str:
        data = text.encode(errors="replace")
        erased = self._replaced(data)
        return text if erased == data else erased.decode(errors="replace")

    def _replaced(self, data: bytes) -> bytes:
        for form in sorted(self.forms_in(data), key=lambda form: (-len(form), form)):  # One form may hold another.
            data = data.replace(form, MARK.encode())
        return data

    def _matches(self, data: bytes) -> Iterator[bytes]:
        """Only the stretches that have the right checksum are hashed."""
        totals = list(accumulate(data.translate(self._weights), initial=0))
        for fingerprint in self.redaction.fingerprints:
            sums = map(sub, islice(totals, fingerprint.length, None), totals)
            for start in compress(count(), map(fingerprint.sum.__eq__, sums)):
                stretch = data[start : start + fingerprint.length]
                if self._hash(stretch) == fingerprint.hash:
                    yield stretch

    def _fingerprint(self, form: bytes) -> Fingerprint:
        return Fingerprint(length=len(form), sum=sum(form.translate(self._weights)), hash=self._hash(form))

    def _hash(self, form: bytes) -> str:
        return blob_id(self._salt + form)[:24]


def is_text(data: bytes) -> bool:
    """A PDF can be all printable, and still counts its bytes."""
    return data[:2] in _WIDE_ENCODINGS or not (b"\0" in data or data.startswith(b"%PDF"))


def erased(erasers: Iterable[Eraser], data: bytes) -> bytes:
    for eraser in erasers:
        data = eraser.erase(data)
    return data


def erased_text(erasers: Iterable[Eraser], text: str) -> str:
    for eraser in erasers:
        text = eraser.erase_text(text)
    return text
