"""The files that a command leaves in FDE_ARTIFACTS."""

import pytest

from tests.attempts.plans import blob, check, reach, results, verified


def kept_by(fde, script, code=0):
    """The files that were kept, by name, and the command's output."""
    start = "import os, pathlib\nos.chdir(os.environ['FDE_ARTIFACTS'])\nfile = pathlib.Path\n"
    reach(fde, "prototype", check("python -S leave.py"), **{"leave.py": start + script})
    output = verified(fde, code=code)["output"]
    return {kept["name"]: blob(fde, kept["blob"]) for kept in results(fde)[-1].get("artifacts", ())}, output


@pytest.mark.slow
def test_a_failed_check_keeps_its_plain_files_and_says_what_it_left_out(fde):
    private = fde.home / "private"
    private.mkdir()
    (private / "diary").write_text("Dear diary")
    script = f"""
os.mkdir("pages")
file("pages/café.bin").write_bytes(bytes(range(256)))
file("big.log").write_bytes(b"x" * 5_000_001)
file("server.pem").write_text("harmless")
file("said.txt").write_text("ghp_" + "a1" * 18)
os.symlink("{private}", "folder")
os.symlink("{private}/diary", "link")
os.mkfifo("pipe")
raise SystemExit(1)
"""
    kept, output = kept_by(fde, script, code=1)
    assert kept == {"pages/café.bin": bytes(range(256))}
    assert output.splitlines() == [
        "[big.log was not kept: it is over the limit of 5,000,000 bytes for one file]",
        "[folder was not kept: it is a link]",
        "[link was not kept: it is a link]",
        "[pipe was not kept: it is not a file that can be read]",
        "[said.txt was not kept: it looks like it holds a secret]",
        "[server.pem was not kept: it looks like it holds a secret]",
    ]


@pytest.mark.slow
def test_only_so_many_files_are_kept(fde):
    kept, output = kept_by(fde, "for n in range(70): file(f'{n:02}').write_text(str(n))")
    assert len(kept) == 50
    assert "[50 was not kept: there are more than 50 files]" in output and "[10 more were not kept]" in output


@pytest.mark.slow
def test_only_so_many_bytes_are_kept(fde):
    kept, output = kept_by(fde, "for n in range(5): file(str(n)).write_bytes(bytes([n]) * 5_000_000)")
    assert list(kept) == ["0", "1", "2", "3"]
    assert "[4 was not kept: the files together are over the limit of 20,000,000 bytes]" in output


@pytest.mark.slow
def test_a_link_in_place_of_the_folder_is_not_followed(fde):
    (fde.home / "diary").write_text("Dear diary")
    kept, output = kept_by(fde, f"here = os.getcwd()\nos.rmdir(here)\nos.symlink('{fde.home}', here)")
    assert kept == {} and "a link has taken the place of FDE_ARTIFACTS" in output
    assert (fde.home / "diary").exists()
