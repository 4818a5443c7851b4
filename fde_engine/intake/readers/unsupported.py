"""Formats that cannot be read. Each is kept as it is, with advice on what to add in its place."""

from pathlib import PurePath

from fde_engine.intake.extraction import Extraction, ReadOptions
from fde_engine.intake.readers.plain import read_plain

# What each kind is, and what to do about it.
_KINDS = {
    ".key": ("a Keynote deck", "In Keynote, export it to PowerPoint or PDF (File > Export To), and add that."),
    ".pages": ("a Pages document", "In Pages, export it to Word or PDF (File > Export To), and add that."),
    ".numbers": ("a Numbers spreadsheet", "In Numbers, export it to Excel (File > Export To), and add that."),
    ".gdoc .gsheet .gslides": (
        "only a link to a file in Google Drive",
        "Open it, download it as Word, Excel or PowerPoint (File > Download), and add that.",
    ),
    ".one .onepkg": ("a OneNote notebook", "Export its pages to Word or PDF, and add that."),
    ".vsd .vsdx .odg": ("a diagram", "Export it to PDF, and add that."),
    ".pub .indd .xps .oxps .wpd .wps": ("a laid-out document", "Export or print it to PDF, and add that."),
    ".fig .sketch .xd .psd .ai": ("a design file", "Export the screens that matter to PDF or PNG, and add those."),
    ".dwg": ("a CAD drawing", "Plot it to PDF, and add that."),
    ".mpp": ("a Microsoft Project plan", "Save it as an Excel workbook or a PDF, and add that."),
    ".pbix .twbx": ("a dashboard", "Export its pages to PDF and its data to CSV, and add those."),
    ".accdb .mdb .fmp12 .db .sqlite .sqlite3": ("a database", "Export the tables that matter to CSV, and add those."),
    ".parquet .feather .sav .dta": ("a table of data", "Export it, or a sample of it, to CSV, and add that."),
    ".qbw .qbb": ("a QuickBooks company file", "Export the reports that matter to Excel, and add those."),
    ".pst .ost .olm": ("an Outlook mailbox", "Save the mails that matter as .msg or .eml, and add those."),
    ".p7m .rpmsg": ("a sealed mail", "Open it in the mail program, print it to PDF, and add that."),
    ".7z .rar .tar .gz .tgz .bz2 .xz .zst .dmg": ("an archive other than a .zip", "Unpack it, and add the folder."),
    ".zoom .arf .wrf": ("a meeting tool's own recording", "Add the meeting's transcript, or convert it to MP4."),
}
_ADVICE = {extension: kind for extensions, kind in _KINDS.items() for extension in extensions.split()}
_LINKS = {".gdoc", ".gsheet", ".gslides"}
UNSUPPORTED_EXTENSIONS = set(_ADVICE)


def read_unsupported(name: str, data: bytes, options: ReadOptions) -> Extraction:
    """Other programs use some of these extensions for plain text, which is read as such."""
    if PurePath(name).suffix.lower() not in _LINKS and b"\0" not in data:
        plain = read_plain(name, data, options)
        if plain.text:
            return plain
    return Extraction(None, (f"{name} holds no text that can be read, so it is kept as it is: {advice_on(name)}",))


def advice_on(name: str) -> str:
    kind, advice = _ADVICE[PurePath(name).suffix.lower()]
    return f"it is {kind}. {advice}"
