"""Photos, screenshots and scans."""

from fde_engine.intake.extraction import DAMAGED, Extraction, ReadOptions
from fde_engine.intake.pictures import Pictures, open_picture

PHOTO_EXTENSIONS = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


def read_photo(name: str, data: bytes, options: ReadOptions) -> Extraction:
    image = open_picture(name, data)
    if image is None:
        return Extraction(None, (f"{name} holds no text or picture that can be read: {DAMAGED}.",))
    pictures = Pictures(name, options)
    mark = pictures.add("picture", image)
    warnings = []
    if image.format != "MPO" and getattr(image, "is_animated", False):  # A phone's JPEG may hold a depth map too.
        warnings.append(f"{name} has several pages or frames, and only the first was read. Add the others as a PDF.")
    return pictures.added_to(Extraction(f"{mark}\n", tuple(warnings)))
