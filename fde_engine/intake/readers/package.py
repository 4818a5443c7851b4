"""The zip of XML parts that a DOCX, PPTX or XLSX file is."""

import io
import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from lxml import etree

from fde_engine import limits
from fde_engine.intake.extraction import SPLIT
from fde_engine.text import counted, one_line

Element = etree._Element


class Package:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.zip = zipfile.ZipFile(io.BytesIO(data))
        self._parts = set(self.zip.namelist())

    @property
    def main_part(self) -> str:
        return self.related("", "officeDocument")[0]

    def xml(self, part: str) -> Element:
        limits.check(f"A part of {self.name}", self.zip.getinfo(part).file_size, limits.PART_BYTES, "bytes", SPLIT)
        return etree.fromstring(self.zip.read(part), etree.XMLParser(resolve_entities=False, huge_tree=True))

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """The elements with these names. Each is forgotten once the next is asked for, so a part may be large."""
        with self.zip.open(part) as file:
            for _, element in etree.iterparse(file, tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False):
                yield element
                element.clear()
                if (parent := element.getparent()) is not None:
                    parent.remove(element)

    def targets(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to, by the reference's id."""
        folder, file = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        if listing not in self._parts:
            return {}
        found = {}
        for reference in self.xml(listing):
            target = posixpath.normpath(posixpath.join(folder, unquote(reference.get("Target", "")))).lstrip("/")
            if target in self._parts:
                found[reference.get("Id", "")] = (reference.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, part: str, *kinds: str) -> list[str]:
        return list(dict.fromkeys(target for kind, target in self.targets(part).values() if kind in kinds))

    def target_of(self, part: str, elements: list[Element]) -> list[str]:
        """For each element, the part that its `r:id` names, or an empty name if that part is missing."""
        targets = self.targets(part)
        ids = [next((str(id) for key, id in element.items() if str(key).endswith("}id")), "") for element in elements]
        return [targets[id][1] if id in targets else "" for id in ids]

    def with_parts(self, replaced: Mapping[str, bytes]) -> bytes:
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as copy:
            for part in dict.fromkeys(self.zip.namelist()):
                if part in replaced:
                    copy.writestr(part, replaced[part])
                else:
                    copy.writestr(part, b"" if "/media/" in part else self.zip.read(part))
        return out.getvalue()

    def unread_objects(self, parts: list[str]) -> list[str]:
        """A warning, if these parts hold files or recordings of their own."""
        objects = {found for part in parts for found in self.related(part, "oleObject", "package", "media", "audio")}
        if not objects:
            return []
        return [f"{self.name} holds {counted(len(objects), 'embedded file')} that cannot be read. Save and add them."]


def attribute(element: Element, name: str) -> str:
    """An attribute's value, whatever its namespace."""
    return next((str(value) for key, value in element.items() if str(key).rpartition("}")[2] == name), "")


def text_of(element: Element) -> str:
    """The words under an element, on one line."""
    pieces = (
        piece.text or "" if etree.QName(piece).localname in ("t", "text") else " "
        for piece in element.iter("{*}t", "{*}text", "{*}p", "{*}br", "{*}tab")
    )
    return one_line("".join(pieces))


def comment_line(author: str, subject: str, text: str) -> str:
    by = f" by {author}" if author else ""
    on = f" on {subject}" if subject else ""
    return f"- Comment{by}{on}: {text}"
