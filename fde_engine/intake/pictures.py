"""The pictures of one source: kept in a form that an agent can look at, read by machine, and accounted for."""

import io
import math
import re
import warnings
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.hashing import blob_id
from fde_engine.intake import ocr
from fde_engine.intake.extraction import Extraction, Picture, ReadOptions, listed
from fde_engine.intake.pace import Pace
from fde_engine.text import counted

if TYPE_CHECKING:
    from PIL.Image import Image

KEPT_PIXELS = 4_000_000
KEPT_SIDE = 7_000
# Named, because the library would otherwise try every format that it knows, and one of them runs Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_LARGEST_PNG = 1_000_000
_SMALLEST_WITH_TEXT = 16  # Pixels of height and of width.
TOO_LARGE = f"over the limit of {limits.PICTURE_PIXELS:,} pixels"
_NOT_A_BITMAP = "damaged, or in a form such as EMF or SVG"
_NO_ROOM = f"past the limit of {limits.PICTURES:,} pictures or {limits.PICTURES_BYTES:,} bytes for one source"


def open_picture(name: str, data: bytes) -> "Image | None":
    """The picture, with no pixel decoded yet, or None if the bytes are no picture. One too large is refused."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        image = None
    except (OSError, ValueError):
        return None
    if image is None or image.width * image.height > limits.PICTURE_PIXELS:
        raise FdeError("too-large", f"{name} is {TOO_LARGE}.", "Save a smaller copy and add that.")
    return image


def smaller_copy(name: str, data: bytes) -> tuple[str, bytes] | None:
    """The extension and bytes of the picture at the size that is kept, or None if it cannot be read as one."""
    image = open_picture(name, data)
    try:
        return _encoded(_fit_to_look_at(image)) if image else None
    except (OSError, ValueError, SyntaxError):  # The library raises the last for a broken PNG.
        return None


def scale_to_keep(width: float, height: float) -> float:
    return min(math.sqrt(KEPT_PIXELS / (width * height)), KEPT_SIDE / max(width, height))


class Pictures:
    """Each way to add a picture returns the Markdown that stands for it. `place` is where it stood, as in "page 3"."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self._name = name
        self._pace = Pace(name, options)
        self._is_unwanted = options.body_only
        self._kept: list[Picture] = []
        self._names_by_blob: dict[str, str] = {}
        self._places: list[str] = []
        self._lost: dict[str, list[str]] = defaultdict(list)
        self._not_read: list[str] = []
        self._has_machine_read = False
        self._found_text = False

    @property
    def is_full(self) -> bool:
        size = sum(len(picture.data) for picture in self._kept)
        return self._is_unwanted or len(self._kept) >= limits.PICTURES or size >= limits.PICTURES_BYTES

    def add_file(self, place: str, data: bytes) -> str:
        blob = blob_id(data)
        if blob in self._names_by_blob:
            return f"[Picture: {self._names_by_blob[blob]}, again]"
        try:
            image = open_picture(self._name, data)
        except FdeError:
            return self.lose(place, TOO_LARGE)
        if image is None:
            return self.lose(place, _NOT_A_BITMAP)
        count = len(self._kept)
        mark = self.add(place, image)
        if len(self._kept) > count:
            self._names_by_blob[blob] = self._kept[-1].name
        return mark

    def add(self, place: str, image: "Image", known_text: str = "", has_unread_text: bool = True) -> str:
        """`known_text` has been read from the same place already, and is not repeated."""
        if self.is_full:
            return self.lose(place)
        self._pace.reached("picture", len(self._kept) + 1)
        try:
            image = _fit_to_look_at(image)
        except (OSError, ValueError, SyntaxError):  # The library raises the last for a broken PNG.
            return self.lose(place, _NOT_A_BITMAP)
        extension, data = _encoded(image)
        repeats = self._places.count(place)
        stem = place.replace(" ", "-") + (f"-{repeats + 1}" if repeats else "")
        self._places.append(place)
        self._kept.append(Picture(f"{stem}.{extension}", data))
        mark = f"[Picture: {self._kept[-1].name}]"
        lines = self._new_lines(image, known_text) if has_unread_text else []
        if not lines:
            return mark
        self._found_text = True
        quoted = "\n".join(f"> {line}" for line in lines)
        return f"{mark}\n\nMachine-read from that picture, so check each figure against it:\n\n{quoted}"

    def lose(self, place: str, cause: str = _NO_ROOM) -> str:
        if self._is_unwanted:
            return ""
        self._lost[cause].append(place)
        return "[Picture: not kept]"

    def added_to(self, extraction: Extraction) -> Extraction:
        """The extraction with the pictures, and with an account of them. Marks alone do not count as text."""
        text = extraction.text or ""
        has_text = bool(re.sub(r"(?m)^(\[Picture: .*\]|## Page \d+|## Pictures)$", "", text).strip())
        account = self._account()
        if account and not has_text:
            account.insert(0, f"{self._name} holds no text of its own.")
        summary = [extraction.summary, counted(len(self._kept), "picture") if self._kept else ""]
        return replace(
            extraction,
            text=text if has_text else None,
            warnings=(*extraction.warnings, *account),
            pictures=tuple(self._kept),
            summary=", ".join(filter(None, summary)),
            machine_read=self._has_machine_read,
        )

    def _new_lines(self, image: "Image", known_text: str) -> list[str]:
        if min(image.size) < _SMALLEST_WITH_TEXT:
            return []
        text = ocr.machine_read(image) if ocr.is_installed() else None
        if text is None:
            self._not_read.append(self._kept[-1].name)
            return []
        self._has_machine_read = True
        known = _words(known_text)
        return [line.strip() for line in text.splitlines() if _words(line).strip() and _words(line) not in known]

    def _account(self) -> list[str]:
        account = []
        if self._kept:
            kept = f"{self._name} holds {counted(len(self._kept), 'picture')}{_where(self._places)}, kept to look at."
            read = " Text in pictures is machine-read, and may be wrong." if self._found_text else ""
            account.append(kept + read)
        if self._not_read and ocr.is_installed():
            account.append(f"tesseract failed on {listed(self._not_read)} of {self._name}, so their text is not read.")
        elif self._not_read:
            account.append(f"Any text in the pictures of {self._name} was not read. To read it, {ocr.HOW_TO_GET_IT}.")
        for cause, places in self._lost.items():
            lost = f"{counted(len(places), 'picture')}{_where(places)} that could not be kept ({cause})"
            account.append(f"{self._name} holds {lost}. Add a screenshot of any that matters.")
        return account


def _where(places: list[str]) -> str:
    numbered = [place for place in dict.fromkeys(places) if place[-1].isdigit()]
    return f" on {listed(sorted(numbered, key=lambda place: (len(place), place)))}" if numbered else ""


def _words(text: str) -> str:
    words = " ".join(re.findall(r"\w+", text.lower()))
    return f" {words} "


def _fit_to_look_at(image: "Image") -> "Image":
    """Upright, on white, and no larger than a model takes."""
    from PIL import Image, ImageOps

    if image.mode.startswith("I;16"):
        image = image.point(lambda level: level / 256).convert("L")
    elif image.mode in ("1", "P"):  # These are shrunk by dropping pixels, which breaks letters.
        image = image.convert("L" if image.mode == "1" else "RGBA")
    scale = min(1, scale_to_keep(*image.size))
    if scale < 1:
        size = (math.ceil(image.width * scale), math.ceil(image.height * scale))
        image.draft(None, size)
        image = image.resize(size, reducing_gap=2)
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def _encoded(image: "Image") -> tuple[str, bytes]:
    """A screenshot stays sharp as PNG. A photo would be large, and becomes JPEG."""
    png, jpeg = io.BytesIO(), io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    if png.tell() <= _LARGEST_PNG:
        return "png", png.getvalue()
    image.save(jpeg, "JPEG", quality=85)
    return "jpg", jpeg.getvalue()
