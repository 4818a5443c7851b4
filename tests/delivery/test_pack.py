"""The folder that `deliver` writes, and the client's word on it."""

import pytest

from tests import acme
from tests.delivery.shop import built, zipped
from tests.git.test_client_history import needs_lfs, with_all_tools
from tests.machine import Machine


@pytest.mark.slow
def test_a_delivery_in_mid_build_says_what_is_unfinished_and_leaves_the_repo_clean(fde):
    plan = acme.PLAN.replace("`grep -q good m1`", '`grep -q good m1 && cp m1 "$FDE_ARTIFACTS/seen.txt"`')
    acme.reach(fde, "build", plan=plan)
    commit = fde.commit(m1="good")
    fde("verify", "acme", "M1")
    fde.write("m2", "half done")

    done = fde("deliver", "acme")
    assert f"delivered {commit[:10]}, M2 unfinished, not yet accepted, no runbook" in done.out
    assert "they are not delivered" in done.err
    assert zipped(fde) == {"spike": b"good", "m1": b"good"}
    assert "M2 (Count orders) is not built." in fde.read("acme-delivery/README.md")
    assert "There is no runbook" in fde.read("acme-delivery/UNPROVEN.md")
    assert fde.read("acme-delivery/evidence/M1/seen.txt") == "good"
    assert "M1: Take orders" in fde.read("acme-delivery/PULL_REQUEST.md")
    assert "delivery" not in fde.git("status", "--porcelain")

    # The scaffold is no runbook until someone writes in it, and the same code is no second delivery.
    assert "## Back up" in fde.read("fde/acme/runbook.md")
    assert fde.json("deliver", "acme")["runbook"] == "missing"
    assert fde("log", "acme").out.count(" delivered ") == 1


def test_there_is_nothing_to_deliver_or_accept_before_any_code(fde):
    acme.reach(fde, "plan")
    assert fde.error("deliver", "acme")["code"] == "nothing-to-deliver"
    assert fde.error("approve", "acme", "delivery", "--by", "Client")["code"] == "undelivered"
    assert not (fde.folder / "acme-delivery").exists()


@pytest.mark.slow
def test_nothing_that_the_engine_did_not_write_is_overwritten(fde):
    built(fde)
    fde.write("theirs/README.md", "Theirs")
    for taken in ("theirs", "theirs/README.md", "fde/acme/pack"):
        assert fde.error("deliver", "acme", "--output", taken)["code"] == "exists"
    assert fde.read("theirs/README.md") == "Theirs" and " delivered " not in fde("log", "acme").out

    fde("deliver", "acme")
    fde.write("acme-delivery/invoice.txt", "Due")
    fde("deliver", "acme")
    fde.write("acme-delivery/CHANGES.md", "Reworded")
    assert "CHANGES.md was changed since" in fde.error("deliver", "acme")["message"]
    assert (fde.read("acme-delivery/invoice.txt"), fde.read("acme-delivery/CHANGES.md")) == ("Due", "Reworded")


@pytest.mark.slow
def test_a_ruling_holds_for_one_commit_and_leaves_the_engagement_as_it_was(fde):
    first = built(fde)
    fde("deliver", "acme")
    assert fde.error("approve", "acme", "delivery", "--by", "Client", FDE_TASK="task")["code"] == "worker-forbidden"
    accepted = fde.json("approve", "acme", "delivery", "--by", "Client")
    assert (accepted["commit"], accepted["status"], accepted["by"]) == (first, "accepted", "Client")
    assert fde.json("deliver", "acme")["status"] == "accepted"

    second = fde.commit(more="code")
    fde("verify", "acme")
    assert fde.json("deliver", "acme")["status"] == "delivered"
    fde("phase", "acme", "retro")
    acme.put(fde, "retro", acme.RETRO)
    fde("reject", "acme", "delivery", "--by", "Client", "--reason", "Too slow")
    fde("sync", "acme", "push")
    assert f"Client rejected the delivery of {second[:10]} (relayed): Too slow" in fde("log", "acme").out
    assert fde.json("status", "acme")["complete"]


def test_the_zip_holds_what_git_archive_would_drop_or_rewrite(fde):
    acme.reach(fde, "build")
    fde.write("run.sh", "#!/bin/sh\n").chmod(0o755)
    (fde.folder / "link").symlink_to("run.sh")
    fde.git("add", "run.sh", "link")
    fde.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    (fde.folder / "vendor").mkdir()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    attributes = "m1 export-ignore\nversion export-subst\nmodel.bin filter=lfs\n"
    built(fde, **{".gitattributes": attributes, "version": "$Format:%H$", "model.bin": pointer})
    lacking = "\n".join(fde.json("deliver", "acme")["open"]["left_out"])
    files = zipped(fde)
    assert (files["m1"], files["version"], files["link"]) == (b"good", b"$Format:%H$", b"run.sh")
    assert "The submodule vendor" in lacking and "model.bin is only a Git LFS pointer" in lacking


@pytest.mark.slow
def test_the_pack_holds_no_lesson_from_another_client(fde):
    fde("init", "globex", "--idea", "Sell widgets.")
    fde("stop", "globex", "--reason", "No money")
    fde.write("fde/globex/retro.md", "### L1: Globex never pays on time\n")
    fde("sync", "globex", "push")
    acme.reach(fde, "interview")
    older = "\n### T20: From the playbook: Globex never pays on time\n- Priority: P2\n"  # As format 1 wrote it.
    fde.write("fde/acme/interview/plan.md", fde.read("fde/acme/interview/plan.md") + older)
    fde("sync", "acme", "push")
    fde("answer", "acme", "T20", "We pay at once.")
    built(fde)
    fde.git("add", "--force", "fde")
    fde.commit(m2="good again")
    fde("verify", "acme")
    fde("deliver", "acme")
    pack = [file.read_bytes() for file in (fde.folder / "acme-delivery").rglob("*") if file.is_file()]
    assert not [data for data in [*pack, *zipped(fde).values()] if b"Globex" in data]
    assert "We pay at once." in fde.read("acme-delivery/report.html")


@pytest.mark.slow
def test_a_machine_with_no_checkout_makes_the_same_zip_from_the_store(fde, tmp_path):
    built(fde, **{"spikes/try.py": "pass"})
    first = fde.json("deliver", "acme")
    other = Machine(tmp_path, fde.store, "bo")
    again = other.json("deliver", "acme")
    assert (again["commit"], again["open"]) == (first["commit"], first["open"])
    archive = "acme-delivery/acme.zip"
    assert (other.folder / archive).read_bytes() == (fde.folder / archive).read_bytes()


@pytest.mark.slow
def test_each_round_has_a_folder_of_its_own_about_its_own_work(fde):
    fde.commit(**{"hello.txt": "helo"})
    for request, file in (("Fix the <greeting>", "hello.txt"), ("Add a farewell", "bye.txt")):
        fde("change", "acme", request, "--accept", f"grep -q right {file}")
        fde("approve", "acme", "plan", "--by", "Client")
        fde("run", "acme", "--worker", f"cmd:sh -c 'echo right > {file}'")
        fde("deliver", "acme")
    first, second = fde.read("acme-delivery/CHANGES.md"), fde.read("acme-delivery-2/CHANGES.md")
    assert "changed: hello.txt" in first and "M1: Fix the \\<greeting>" in first and "farewell" not in first
    assert "added: bye.txt" in second and "hello.txt" not in second and "greeting" not in second
    assert "greeting" not in fde.read("acme-delivery-2/PULL_REQUEST.md").partition("## How it was checked")[0]
    assert fde.error("deliver", "acme", "--output", "acme-delivery")["code"] == "exists"


@needs_lfs
@pytest.mark.slow
def test_the_zip_holds_the_content_of_submodules_and_of_lfs(fde):
    acme.reach(fde, "build")
    with_all_tools(fde)
    library = fde.root / "library"
    fde.git("init", "--quiet", library)
    (library / "lib.py").write_text("pass")
    fde.git("add", ".", cwd=library)
    fde.git("commit", "--quiet", "-m", "Start", cwd=library)
    fde.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "vendor")
    fde.git("lfs", "install")
    built(fde, **{".gitattributes": "*.bin filter=lfs -text\n", "model.bin": "weights"})
    assert not [line for line in fde.json("deliver", "acme")["open"]["left_out"] if "fetched" in line]
    files = zipped(fde)
    assert (files["vendor/lib.py"], files["model.bin"]) == (b"pass", b"weights") and "vendor/.git" not in files
