"""The outline of each document as this machine last saw it. With these, most commands do without a Markdown parser."""

import json
from collections.abc import Mapping

from fde_engine import limits
from fde_engine.documents.outline import Block, Outline, outline_of
from fde_engine.machine.memory import Memory
from fde_engine.store.version_cache import VersionCache


def outlines_of(texts: Mapping[str, str], memory: Memory) -> dict[str, Outline]:
    """The outlines of the named texts, by text. One that is kept is used only for the very text it was made from."""
    cache = VersionCache(memory.folder / "outlines-v1")
    outlines = {}
    for name, text in texts.items():
        if kept := cache.get(name, version=text):
            outlines[text] = tuple(Block(*block) for block in json.loads(kept))
        elif text and limits.fits_a_document(text.encode()):
            outlines[text] = outline_of(text)
            cache.put(name, text, json.dumps(outlines[text]).encode())
        else:
            cache.drop(name)
    return outlines
