"""Folders, .zip files and attachments: each member is a source, within limits and past the secrets guard."""

import io
import os
import struct
import zipfile

import docx
import pytest

from fde_engine import limits, secret_patterns
from fde_engine.intake.extract import extract
from tests.intake.files import archive, document
from tests.intake.mails import mail

KEY = "AKIA" + "Q7" * 8
KEYNOTE = archive({"Index/Document.iwa": bytes(16)})


def texts(fde, *files):
    sources = fde.json("add", "acme", *files)["sources"]
    return {one["original"].split("/")[-1]: one["text"] and fde.read(f"fde/acme/{one['text']}") for one in sources}


def test_a_folder_is_read_to_its_depths_and_a_bad_member_loses_nothing_else(fde):
    wiki = archive({"Plan/fees.md": b"Members pay $9.", "__MACOSX/Plan/._pitch.key": b"\0", "half.docx": b"PK\3\4"})
    members = {
        "mail.eml": mail("See the wiki.", {"wiki.zip": wiki}).as_bytes(),
        "2025/prices.txt": "Old",
        "2026/prices.txt": "New",
        "pitch.key": KEYNOTE,
        "broken.pdf": "%PDF-",
        ".env": f"KEY={KEY}",
        ".DS_Store": "junk",
        ".git/config": "junk",
    }
    for name, content in members.items():
        fde.write(f"client/{name}", content)
    (fde.folder / "client/link.txt").symlink_to(fde.write("private.txt", "Not theirs"))
    os.mkfifo(fde.folder / "client/pipe")
    fde("init", "acme")
    found = texts(fde, "client")
    report = found.pop("client-left-out.txt")
    assert list(found) == ["2025-prices.txt", "2026-prices.txt", "mail.eml", "wiki.zip", "fees.md", "pitch.key"]
    assert (found["2026-prices.txt"], found["fees.md"], found["pitch.key"]) == ("New", "Members pay $9.", None)
    assert [line.split()[0] for line in report.splitlines()] == [
        f"client/{name}" for name in (".env", "link.txt", "pipe", "broken.pdf")
    ]
    assert texts(fde, "client") == {}


def test_each_member_that_cannot_be_read_is_reported(fde):
    data = archive({"good.txt": b"Fine.", "half.docx": document("Plan")[:9000], "worn.txt": b"0123456789" * 9})
    start = zipfile.ZipFile(io.BytesIO(data)).getinfo("worn.txt").header_offset + 40
    deep = archive({"core.txt": b"Deep."})
    for _ in range(limits.NESTING):
        deep = archive({"in.zip": deep})
    worn = fde.write("a.zip", data[:start] + b"\xff\xff" + data[start + 2 :])
    done = fde("init", "acme", "--from", worn, "--from", fde.write("deep.zip", deep))
    assert "a.zip/half.docx was left out" in done.err and "a.zip/worn.txt was left out: it is damaged" in done.err
    assert "nested more than 5 deep" in done.err and fde.read("fde/acme/intake/good.txt.md") == "Fine."


def zeros(megabytes):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package, package.open("0", "w") as member:
        for _ in range(megabytes):
            member.write(bytes(10**6))
    return out.getvalue()


def claiming(data, size):
    """The same archive, with another size in its directory for its one member."""
    at = data.rindex(b"PK\1\2") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


HOSTILE = {
    "bomb": (lambda: claiming(zeros(1), 4 * 10**9), "200,000,000 unpacked bytes"),
    "dense": (lambda: zeros(30), "200 times its own size"),
    "nested bomb": (lambda: archive({"a.txt": b"Hello", "in.zip": claiming(zeros(1), 10**9)}), "unpacked bytes"),
    "many": (lambda: archive({f"{n}.txt": b"" for n in range(1001)}), "1,000 files"),
    "many, nested": (
        lambda: archive(dict.fromkeys(["a.zip", "b.zip"], archive({f"{n}.bin": b"" for n in range(500)}))),
        "1,000 files",
    ),
    "climbing": (lambda: archive({"a.txt": b"Hello", "a/../../out.txt": b"Out"}), "a/../../out.txt climbs out"),
    "climbing on Windows": (lambda: archive({"..\\out.txt": b"Out"}), "climbs out"),
    "absolute": (lambda: archive({"/out.txt": b"Out"}), "climbs out"),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_archive_is_refused_in_little_memory(fde, store, tmp_path, kind):
    make, cause = HOSTILE[kind]
    error = fde.error("init", "acme", "--from", fde.write("export.zip", make()), CAP_MEGABYTES=300)
    assert "export.zip" in error["message"] and cause in error["message"]
    assert not list(store.rglob("*.json")) and not list(tmp_path.rglob("out.txt"))


@pytest.mark.slow
def test_a_member_that_lies_about_its_size_is_not_unpacked(fde):
    done = fde("init", "acme", "--from", fde.write("export.zip", claiming(zeros(600), 100)), CAP_MEGABYTES=300)
    assert "export.zip/0 was left out: it is damaged" in done.err


@pytest.mark.parametrize(
    ("name", "advice"),
    [("a.pages", "export it to Word"), ("a.rar", "Unpack it"), ("a.pst", ".msg or .eml"), ("a.gdoc", "download it")],
)
def test_a_format_that_cannot_be_read_gets_advice_that_fits_it(name, advice):
    result = extract(name, b'{"doc_id": "1"}' if name == "a.gdoc" else b"\0\1\2")
    assert result.text is None and advice in result.warnings[0]


def test_a_keynote_deck_is_kept_and_a_private_key_is_not(fde):
    assert "export it to PowerPoint or PDF" in fde("init", "acme", "--from", fde.write("pitch.key", KEYNOTE)).err
    assert (fde.folder / "fde/acme/intake/originals/pitch.key").read_bytes() == KEYNOTE
    assert fde.error("add", "acme", fde.write("server.key", b"\x30\x82\0\1"))["code"] == "secret"


def split_in_a_footer():
    made, out = docx.Document(), io.BytesIO()
    footer = made.sections[0].footer.paragraphs[0]
    footer.add_run(KEY[:9])
    footer.add_run(KEY[9:]).bold = True
    made.save(out)
    return out.getvalue()


def only_in_the_html():
    message = mail("Hello.")
    message.add_alternative(f"<p>Hello. {KEY}</p>", "html", cte="base64")
    return message.as_bytes()


HIDDEN = {
    "body.eml": lambda: mail(f"Use {KEY}").as_bytes(),
    "other-version.eml": only_in_the_html,
    "attached.eml": lambda: mail("Hello.", {"a.zip": archive({"a.txt": KEY.encode()})}).as_bytes(),
    "junk.zip": lambda: archive({"a.txt": b"Hello.", ".git/config": KEY.encode()}),
    "named.zip": lambda: archive({"app/.env": b"PIN=1"}),
    "far.zip": lambda: archive({"log.txt": b"\n" * 1_999_990 + KEY.encode()}),
    "footer.docx": split_in_a_footer,
}


@pytest.mark.parametrize("name", HIDDEN)
def test_the_guard_finds_a_secret_that_is_packed_or_encoded_unless_it_was_allowed(name):
    data = HIDDEN[name]()
    assert KEY.encode() not in data
    with pytest.raises(secret_patterns.Secret, match=name):
        secret_patterns.check_packed(name, data, lambda: None)
    secret_patterns.check_packed(name, data, lambda: secret_patterns.with_packed(data))


def test_an_archive_with_a_secret_is_stored_only_when_that_is_allowed(fde, store):
    file = fde.write("export.zip", HIDDEN["junk.zip"]())
    assert "in .git/config (rule: AWS access key)" in fde.error("init", "acme", "--from", file)["message"]
    assert not any(path.is_file() and path.read_bytes() == file.read_bytes() for path in store.rglob("*"))
    fde("init", "acme", "--from", file, "--unsafe-allow-secrets")
    assert fde.read("fde/acme/intake/a.txt.md") == "Hello."
