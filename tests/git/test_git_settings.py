"""Users' git settings and kinds of repo, none of which may change what is committed, saved or landed."""

import os
import subprocess

import pytest

from fde_engine.errors import FdeError
from fde_engine.git import bundles
from fde_engine.git.command import git
from fde_engine.git.commits import hash_kind
from fde_engine.git.messages import Message
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import checkout

SIGNED = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----"
SETTINGS = """
[core]
autocrlf = true
safecrlf = true
fileMode = false
ignoreStat = true
splitIndex = true
[commit]
gpgSign = true
[gpg]
program = ls
[merge]
ff = only
verifySignatures = true
[branch "trunk"]
mergeOptions = --squash
[log]
showSignature = true
showRoot = false
[i18n]
commitEncoding = ISO-8859-1
[color]
ui = always
"""


@pytest.fixture(autouse=True)
def own_git(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TZ", "UTC")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Example")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "example@example.com")


@pytest.fixture
def repo(tmp_path):
    return started(tmp_path / "repo")


def user(folder, *arguments, stdin=""):
    return subprocess.check_output(["git", "-C", folder, *arguments], input=stdin, text=True).strip()


def started(root, *flags):
    (root / "deep").mkdir(parents=True)
    user(root, "init", "--quiet", "--initial-branch=trunk", *flags)
    for name in ("deep/café.txt", "old.txt"):
        (root / name).write_text("one\n")
    user(root, "add", ".")
    user(root, "commit", "--quiet", "-m", "Start")
    return Repo(root, "acme")


def sign_head(folder):
    head, _, message = user(folder, "cat-file", "commit", "HEAD").partition("\n\n")
    signed = user(folder, "hash-object", "-w", "-t", "commit", "--stdin", stdin=f"{head}\n{SIGNED}\n\n{message}\n")
    user(folder, "update-ref", "HEAD", signed)


def work_lands_and_is_restored(repo, tmp_path):
    base = repo.head()
    with checkout(repo, tmp_path / "work", base, "fde/acme/M1") as work:
        assert (work.folder / "deep/café.txt").exists()
        before = work.snapshot()
        (work.folder / "old.txt").write_text("two\n")
        (work.folder / "naïve.sh").write_text("true\n")
        (work.folder / "naïve.sh").chmod(0o755)
        git(work.folder, "commit", "--allow-empty", "--no-gpg-sign", "-m", "Voilà")
        sign_head(work.folder)
        commit, _ = work.commit_since(before, lambda: Message("M1: Café", *work.messages()))
    assert user(repo.root, "cat-file", "commit", commit).endswith(" +0000\n\nM1: Café\n\nVoilà")
    assert user(repo.root, "ls-tree", commit, "naïve.sh").startswith("100755")

    beside = repo.commit(user(repo.root, "rev-parse", f"{base}^{{tree}}"), [base], "Beside")
    with checkout(repo, tmp_path / "merge", beside) as work:
        merged = work.merge(commit)
        assert (work.folder / "deep/café.txt").exists()
    repo.fast_forward(merged)
    assert (repo.head(), repo.uncommitted()) == (merged, [])

    sign_head(repo.root)
    assert bundles.added_paths(repo, repo.head(), []) == {"deep/café.txt", "old.txt", "naïve.sh"}
    other = Repo(tmp_path / "other", "acme")
    other.create(hash_kind(merged))
    other.fast_forward(bundles.unpack(other, bundles.create(repo, merged, [])))
    assert (other.root / "old.txt").read_text() == "two\n"
    assert other.code_tree() == repo.code_tree()
    user(other.root, "fsck", "--no-progress", "--no-dangling")


def test_no_setting_changes_the_outcome_in_a_sparse_repo(repo, tmp_path, monkeypatch):
    user(repo.root, "sparse-checkout", "init", "--cone")
    with (repo.root / ".git/config").open("a") as config:
        config.write(SETTINGS)
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    work_lands_and_is_restored(repo, tmp_path)


def test_work_lands_in_a_linked_worktree_of_a_sha256_repo(tmp_path):
    user(started(tmp_path / "repo", "--object-format=sha256").root, "worktree", "add", "--quiet", tmp_path / "linked")
    work_lands_and_is_restored(Repo(Repo.around(tmp_path / "linked/deep"), "acme"), tmp_path)


def test_history_that_a_replacement_hides_is_read_by_the_secret_patterns(repo):
    user(repo.root, "rm", "--quiet", "old.txt")
    user(repo.root, "commit", "--quiet", "-m", "Remove it")
    user(repo.root, "replace", "--graft", "HEAD")
    assert "old.txt" in bundles.added_paths(repo, repo.head(), [])


def test_a_bundle_of_another_hash_is_refused_with_the_cause(repo, tmp_path):
    other = started(tmp_path / "other", "--object-format=sha256")
    with pytest.raises(FdeError, match=r"names its commits by sha256, and .* by sha1"):
        bundles.unpack(repo, bundles.create(other, other.head(), []))


def test_a_repo_that_git_distrusts_is_not_taken_for_none(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    if not subprocess.run(["git", "-C", repo.root, "status"], capture_output=True).returncode:
        pytest.skip("This git does not check who owns a repo.")
    for question in (repo.head, lambda: Repo.around(repo.root)):
        with pytest.raises(FdeError, match="another user owns it"):
            question()


def test_naming_a_remote_leaves_the_users_tags_and_last_fetch(repo, tmp_path):
    user(tmp_path, "clone", "--quiet", "--bare", repo.root, "remote")
    user(repo.root, "tag", "mine")
    user(repo.root, "config", "fetch.pruneTags", "true")
    assert bundles.remote_commits(repo, os.fspath(tmp_path / "remote"))[1] == [repo.head()]
    assert user(repo.root, "tag") == "mine"
    assert not (repo.root / ".git/FETCH_HEAD").exists()


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Red\x1b[31m alert\x1b[2J", r"Red alert\x1b[2J"),
        ("Bell\x07, \x9b1m and \u202eback", r"Bell\x07, \x9b1m and \u202eback"),
        ("One\r\n\nSigned-off-by: no\x0bone\u2028\x85else", "One Signed-off-by: no one else"),
        ("Nul\x00 and caf\udce9", "Nul\\x00 and caf\ufffd"),
    ],
)
def test_a_title_puts_no_escape_code_or_line_break_into_a_commit(repo, title, subject):
    commit = repo.commit(repo.code_tree(), [repo.head()], title, "The worker said \x1b]0;this\x07.")
    assert user(repo.root, "log", "-1", "--format=%B", commit) == f"{subject}\n\nThe worker said \\x1b]0;this\\x07."


def test_a_commit_holds_the_work_but_not_what_set_up_left_or_a_secret(repo, tmp_path):
    with checkout(repo, tmp_path / "work", repo.head()) as work:
        (work.folder / "left-by-set-up").write_text("one\n")
        before = work.snapshot()
        (work.folder / "deep/café.txt").unlink()
        (work.folder / "deep").rmdir()
        (work.folder / "old.txt").unlink()
        (work.folder / "old.txt").mkdir()
        for name in ("deep", "old.txt/new", ".env"):
            (work.folder / name).write_text("two\n")
        commit, left_out = work.commit_since(before, lambda: Message("M1"))
    assert user(repo.root, "ls-tree", "-r", "--name-only", commit).split() == ["deep", "old.txt/new"]
    assert left_out == [".env"]


def test_a_folder_may_be_replaced_by_a_link(repo, tmp_path):
    with checkout(repo, tmp_path / "work", repo.head()) as work:
        before = work.snapshot()
        (work.folder / "deep").rename(work.folder / "moved")
        (work.folder / "moved/café.txt").write_text("two\n")
        (work.folder / "deep").symlink_to("moved")
        commit, _ = work.commit_since(before, lambda: Message("M1"))
    assert user(repo.root, "ls-tree", commit, "deep").startswith("120000")
    assert user(repo.root, "show", f"{commit}:moved/café.txt") == "two"


def test_a_commit_that_arrives_later_is_not_remembered_as_absent(repo, tmp_path):
    first = repo.head()
    user(repo.root, "commit", "--quiet", "--allow-empty", "-m", "Second")
    second = repo.head()
    other = Repo(tmp_path / "other", "acme")
    other.create("sha1")
    assert (other.has(second), other.present([second]), other.contains(second, first)) == (False, [], False)
    bundles.unpack(other, bundles.create(repo, second, []))
    assert (other.has(second), other.present([second]), other.contains(second, first)) == (True, [second], True)
    assert not other.contains(first, second)
