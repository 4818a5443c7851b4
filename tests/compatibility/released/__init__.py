"""What release af17c77 stored and shipped. Its archives, statuses.json and tutorial.sh are never edited."""

import tarfile
from pathlib import Path

HERE = Path(__file__).parent


def unpack(name, folder):
    """`name` is "store" or "templates", and becomes a folder of that name."""
    with tarfile.open(HERE / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name
