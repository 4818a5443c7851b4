"""XLSX: the converter's tables, and each sheet's formulas, notes, text boxes and pictures.

The converter holds a whole sheet in memory, so it is given a copy in which each large sheet has only its first rows.
"""

import re
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field

from lxml import etree

from fde_engine import limits
from fde_engine.intake.extraction import Extraction, ReadOptions
from fde_engine.intake.pace import Pace
from fde_engine.intake.pictures import Pictures
from fde_engine.intake.readers.converter import joined, section, to_markdown
from fde_engine.intake.readers.large_tables import SAMPLE_ROWS, sampled_warning, shape_of
from fde_engine.intake.readers.package import Element, Package, comment_line, text_of
from fde_engine.text import counted, one_line

_TRUE = ("1", "true")
_NAMESPACE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ROW_OF_REFERENCE = re.compile(r"(?<=[A-Z])\d+\b")
_MARGINS = ("oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F]{6}|\d+|[A-Z])')


class _Formulas:
    """A formula that is filled down a column is given once."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._last_cell: dict[str, str] = {}
        self._cells: Counter[str] = Counter()
        self.are_cut = False

    def add(self, formula: Element, cell: Element) -> None:
        place, text = cell.get("r", ""), formula.text or ""
        column = place.rstrip("0123456789")
        row = int(place.removeprefix(column) or 0)
        key = formula.get("si") or column + _ROW_OF_REFERENCE.sub(lambda found: f"[{int(found[0]) - row}]", text)
        if key not in self._first:
            if len(self._first) >= limits.FORMULAS:
                self.are_cut = True
                return
            value = cell.findtext("{*}v")
            self._first[key] = f"- {place}: `={one_line(text)}`" + (f" gives {value}" if value else ", no saved value")
        self._cells[key] += 1
        self._last_cell[key] = place

    def lines(self) -> list[str]:
        return [
            f"{line}; the like in {counted(more, 'more cell')}, up to {self._last_cell[key]}"
            if (more := self._cells[key] - 1)
            else line
            for key, line in self._first.items()
        ]


@dataclass
class _Sheet:
    title: str
    part: str
    is_hidden: bool
    has_hidden_cells: bool = False
    rows: int = 0
    columns: int = 0
    sample: list[Element] = field(default_factory=list)
    hidden_columns: list[Element] = field(default_factory=list)
    margins: list[str] = field(default_factory=list)
    formulas: _Formulas = field(default_factory=_Formulas)

    @property
    def is_large(self) -> bool:
        return self.rows > limits.TABLE_ROWS


def read_workbook(name: str, data: bytes, options: ReadOptions) -> Extraction:
    package = Package(name, data)
    listed = package.xml(package.main_part).findall("{*}sheets/{*}sheet")
    sheets = [
        _Sheet(entry.get("name", ""), part, entry.get("state", "visible") != "visible")
        for entry, part in zip(listed, package.target_of(package.main_part, listed), strict=True)
        if part
    ]
    pace = Pace(name, options)
    for sheet in sheets:
        _scan(package, sheet, pace)
    if any(sheet.is_large for sheet in sheets):
        data = _with_samples(package, sheets)
    pictures = Pictures(name, options)
    parts, warnings = [to_markdown(name, data, "xlsx")], []
    if any(sheet.is_hidden or sheet.has_hidden_cells for sheet in sheets):
        warnings.append(f"{name} has hidden sheets, rows or columns that were left out; unhide any that matter.")
    for number, sheet in enumerate(sheets, 1):
        if not sheet.is_hidden:
            parts += _beside_the_cells(package, sheet, number, pictures)
            warnings += _not_read(package, sheet)
    warnings += package.unread_objects([sheet.part for sheet in sheets])
    summary = counted(sum(not sheet.is_hidden for sheet in sheets), "sheet")
    return pictures.added_to(Extraction(joined(*parts), tuple(warnings), summary=summary))


def _scan(package: Package, sheet: _Sheet, pace: Pace) -> None:
    for element in package.stream(sheet.part, "row", "col", *_MARGINS):
        kind, is_hidden = etree.QName(element).localname, element.get("hidden") in _TRUE
        sheet.has_hidden_cells |= is_hidden
        if kind == "row" and not is_hidden:
            _take_row(sheet, element)
            pace.reached("row", sheet.rows)
        elif kind == "col" and is_hidden:
            sheet.hidden_columns.append(deepcopy(element))
        elif kind in _MARGINS and (words := one_line(_MARGIN_CODE.sub(" ", element.text or "")).replace("&&", "&")):
            sheet.margins.append(f"- Header or footer: {words}")


def _take_row(sheet: _Sheet, row: Element) -> None:
    if next(row.iter("{*}v", "{*}is", "{*}f"), None) is None:
        return  # It is only formatted.
    sheet.rows += 1
    sheet.columns = max(sheet.columns, len(row))
    if sheet.rows <= SAMPLE_ROWS:
        sheet.sample.append(deepcopy(row))
    for formula in row.iter("{*}f"):
        if (cell := formula.getparent()) is not None:
            sheet.formulas.add(formula, cell)


def _with_samples(package: Package, sheets: list[_Sheet]) -> bytes:
    """The workbook with its large sheets cut down."""
    trees = {sheet.part: _sample(sheet) if sheet.is_large else package.xml(sheet.part) for sheet in sheets}
    replaced = {}
    # Cells hold their text as a number in one shared list, which is as large as the sheets.
    references = [value for tree in trees.values() for value in tree.iterfind(".//{*}c[@t='s']/{*}v")]
    places = {old: new for new, old in enumerate(sorted({int(value.text or 0) for value in references}))}
    for value in references:
        value.text = str(places[int(value.text or 0)])
    for part in package.related(package.main_part, "sharedStrings"):
        kept = etree.Element(f"{_NAMESPACE}sst")
        for index, string in enumerate(package.stream(part, "si")):
            if index in places:
                kept.append(deepcopy(string))
        replaced[part] = etree.tostring(kept)
    replaced |= {part: etree.tostring(tree) for part, tree in trees.items()}
    return package.with_parts(replaced)


def _sample(sheet: _Sheet) -> Element:
    tree = etree.Element(f"{_NAMESPACE}worksheet")
    etree.SubElement(tree, f"{_NAMESPACE}cols").extend(sheet.hidden_columns)
    etree.SubElement(tree, f"{_NAMESPACE}sheetData").extend(sheet.sample)
    return tree


def _beside_the_cells(package: Package, sheet: _Sheet, number: int, pictures: Pictures) -> list[str]:
    notes = [*_comments(package, sheet.part), *sheet.margins]
    if sheet.is_large:
        notes.insert(0, f"- The table above is a sample. The original has {shape_of(sheet.rows, sheet.columns)}.")
    marks = []
    for drawing in package.related(sheet.part, "drawing"):
        notes += [f"- Text box: {words}" for box in package.xml(drawing).iter("{*}txBody") if (words := text_of(box))]
        for image in package.related(drawing, "image"):
            marks.append(pictures.add_file(f"sheet {number}", package.zip.read(image)))
    return [
        section(f"Notes on {sheet.title}", notes),
        section(f"Formulas of {sheet.title}", sheet.formulas.lines()),
        section(f"Pictures on {sheet.title}", marks, "\n\n"),
    ]


def _comments(package: Package, sheet: str) -> list[str]:
    people = {
        person.get("id"): person.get("displayName", "")
        for part in package.related(package.main_part, "person")
        for person in package.xml(part)
    }
    threads = [comment for part in package.related(sheet, "threadedComment") for comment in package.xml(part)]
    found = [(people.get(comment.get("personId"), ""), comment) for comment in threads]
    threaded = {comment.get("ref") for comment in threads}  # Each has a note too, for older programs.
    for part in package.related(sheet, "comments"):
        notes = package.xml(part)
        authors = {str(index): author.text or "" for index, author in enumerate(notes.iter("{*}author"))}
        plain = (note for note in notes.iter("{*}comment") if note.get("ref") not in threaded)
        found += [(authors.get(note.get("authorId", ""), ""), note) for note in plain]
    return [comment_line(author, comment.get("ref", ""), text_of(comment)) for author, comment in found]


def _not_read(package: Package, sheet: _Sheet) -> list[str]:
    name, warnings = package.name, []
    if sheet.is_large:
        warnings.append(sampled_warning(name, f"a sheet, {sheet.title},", shape_of(sheet.rows, sheet.columns)))
    if sheet.formulas.are_cut:
        warnings.append(f"{name} has more than {limits.FORMULAS:,} formulas on {sheet.title}; the rest are not listed.")
    drawings = package.related(sheet.part, "drawing")
    if any(package.related(drawing, "chart", "chartEx", "diagramData") for drawing in drawings):
        warnings.append(f"{name} has a chart on {sheet.title} that was not kept. Add a screenshot if it matters.")
    return warnings
