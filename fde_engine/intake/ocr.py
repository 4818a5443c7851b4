"""The text in a picture, as tesseract reads it."""

import io
import os
import shutil
import subprocess
from typing import TYPE_CHECKING

from fde_engine import limits

if TYPE_CHECKING:
    from PIL.Image import Image

HOW_TO_GET_IT = "install tesseract (`apt install tesseract-ocr` or `brew install tesseract`) and add the file again"


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def machine_read(image: "Image") -> str | None:
    """None when tesseract failed, or ran out of time."""
    pixels = io.BytesIO()
    image.convert("L").save(pixels, "PPM")
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout"],
            input=pixels.getvalue(),
            capture_output=True,
            check=True,
            timeout=limits.OCR_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Its threads only slow each other down.
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()
