import os
from pathlib import Path

import pytest

from tests.intake import files
from tests.sandbox.support import skip_without_sandbox

PICTURE = "intake/pictures/shot.png/picture.png"


def test_next_names_a_picture_that_is_kept_in_the_store(fde, store):
    out = fde("init", "acme", "--from", fde.write("shot.png", files.png())).out
    assert "its pictures in intake/pictures/shot.png/ (1 picture)" in out
    step = fde.json("next", "acme")
    assert f"- {PICTURE}\n" in step["instructions"]
    (path,) = step["pictures"]
    assert Path(path).read_bytes() == (store / "fde/engagements/acme" / PICTURE).read_bytes()


@pytest.mark.slow
def test_a_source_is_read_again_once_tesseract_is_there(fde):
    programs = fde.write("programs/tesseract", "#!/bin/sh\nexit 1\n")
    programs.chmod(0o755)
    path = f"{programs.parent}{os.pathsep}{fde.env['PATH']}"
    fde("init", "acme", "--from", fde.write("shot.png", files.png()), PATH=path)
    programs.write_text("#!/bin/sh\ncat > /dev/null; echo Total 90\n")
    (source,) = fde.json("add", "acme", "shot.png", PATH=path)["sources"]
    assert source["original"] == "intake/originals/shot.png" and "> Total 90" in fde.read(f"fde/acme/{source['text']}")
    programs.write_text("#!/bin/sh\ntouch read-again\n")
    assert fde.json("add", "acme", "shot.png", PATH=path)["sources"] == []
    assert not (fde.folder / "read-again").exists()


@pytest.mark.slow
def test_naming_the_encoding_mends_a_source_that_is_held_and_a_repeat_does_not_undo_that(fde):
    assert "--encoding" in fde("init", "acme", "--from", fde.write("a.txt", "altmış".encode("cp1254"))).err
    assert "no encoding" in fde.error("add", "acme", "a.txt", "--encoding", "turkic", code=2)["message"]
    (source,) = fde.json("add", "acme", "a.txt", "--encoding", "cp1254")["sources"]
    assert source["warnings"] == [] and fde.json("add", "acme", "a.txt")["sources"] == []
    assert fde.read("fde/acme/intake/a.txt.md") == "altmış"


@pytest.mark.parametrize("words", [("init", "acme"), ("run", "acme", "--worker", "none"), ("change", "acme", "Fix it")])
def test_each_command_that_takes_sources_takes_their_encoding(fde, words):
    fde(*words, "--from", fde.write("a.txt", "Цена".encode("cp1251")), "--encoding", "cp1251", code=None)
    assert fde.read("fde/acme/intake/a.txt.md") == "Цена"


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["--no-sandbox", "--sandbox"])
def test_a_worker_is_told_of_a_requests_picture_and_can_open_it(fde, sandbox):
    if sandbox == "--sandbox":
        skip_without_sandbox()
    fde.commit(README="A shop")
    fde("change", "acme", "Match this", "--from", fde.write("../shot.png", files.png()), "--accept", "test -f copy.png")
    fde("approve", "acme", "plan", "--by", "Client")
    worker = f'cmd:grep -q {PICTURE} && cp "$FDE_SOURCES/../../{PICTURE}" copy.png'
    fde("run", "acme", "--worker", worker, sandbox, code=None)
    assert [milestone["status"] for milestone in fde.json("status", "acme")["milestones"]] == ["passed"]


def test_a_secret_in_the_rows_that_a_sample_leaves_out_is_refused(fde):
    rows = [["a"]] * 2100 + [["AKIA" + "Q7ZP4N2M6XK3TW5B"]]
    assert fde.error("init", "acme", "--from", fde.write("a.xlsx", files.workbook({"Keys": rows})))["code"] == "secret"


@pytest.mark.slow
def test_a_pictures_bytes_are_not_taken_for_a_credential_though_a_text_beside_it_is(fde):
    lookalike = b" AKIA" + b"Q7ZP4N2M6XK3TW5B "
    fde("init", "acme", "--from", fde.write("shot.png", files.png()))
    fde.write(f"fde/acme/{PICTURE}", files.png() + lookalike)
    fde("sync", "acme", "push")
    fde.write("fde/acme/intake/pictures/notes.txt", lookalike)
    assert fde.error("sync", "acme", "push")["code"] == "secret"
