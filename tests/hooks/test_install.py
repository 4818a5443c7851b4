import json
import shutil
import subprocess
from hashlib import sha256

import pytest

from fde_engine.render.templates import BUNDLED

SKILLS = (".agents/skills/fulcra-fde", ".claude/skills/fulcra-fde")
SETTINGS = ".claude/settings.json"
RECORD = ".agents/fde-engine-install.json"
THEIRS = {"hooks": [{"type": "command", "command": "echo café"}]}


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def changes(fde, *flags):
    return {(change["action"], change["path"]) for change in fde.json("install", *flags)["changes"]}


def edit_json(fde, path, change):
    values = json.loads(fde.read(path))
    change(values)
    fde.write(path, json.dumps(values))


def test_the_skill_goes_to_the_top_of_the_repo_and_repeating_it_changes_nothing(fde):
    fde.commit(**{"src/app": "code"})
    fde("install", cwd=fde.folder / "src")
    assert all(tree(fde.folder / skill) == tree(BUNDLED / "skills/fulcra-fde") for skill in SKILLS)
    assert not (fde.folder / SETTINGS).exists()
    fde("install", "--hooks")
    before = tree(fde.folder)
    assert changes(fde, "--hooks") == changes(fde) == set()
    assert tree(fde.folder) == before


def test_a_dry_run_lists_what_the_real_one_does(fde):
    for flags in (["--hooks"], ["--uninstall"]):
        before = tree(fde.folder)
        planned = changes(fde, *flags, "--dry-run")
        assert tree(fde.folder) == before
        assert planned == changes(fde, *flags) != set()
    assert tree(fde.folder) == {}


def test_user_scope_leaves_the_project_alone_and_follows_the_agents_variables(fde):
    moved = {"CODEX_HOME": fde.root / "codex"}
    (fde.home / ".gemini").mkdir()
    fde("install", "--user", "--hooks", **moved)
    assert tree(fde.folder) == {}
    expected = {f"{SKILLS[1]}/SKILL.md", SETTINGS, ".gemini/settings.json", ".config/opencode/plugins/fde-engine.js"}
    assert expected <= tree(fde.home).keys()
    assert (fde.root / "codex/hooks.json").exists()
    fde("install", "--user", "--uninstall", **moved)
    assert (tree(fde.home), (fde.root / "codex").exists()) == ({".gemini": False}, False)


def test_an_upgrade_replaces_what_we_wrote_and_keeps_what_the_user_changed(fde):
    fde("install", "--for", "claude")
    current = tree(fde.folder)
    old_hook = {"command": "fde-engine context --old", "type": "command"}
    old_files = [f"{SKILLS[0]}/SKILL.md", f"{SKILLS[1]}/SKILL.md", f"{SKILLS[0]}/dropped.md"]

    def as_an_older_version(record):
        record["files"] |= dict.fromkeys(old_files, sha256(b"old\n").hexdigest())
        record["settings"]["claude"]["hooks"]["SessionStart"] = sha256(json.dumps(old_hook).encode()).hexdigest()

    edit_json(fde, RECORD, as_an_older_version)
    edit_json(fde, SETTINGS, lambda values: values["hooks"].update(SessionStart=[{"hooks": [old_hook]}]))
    for path, text in zip(old_files, ("old\r\n", "mine\n", "old\n"), strict=True):
        fde.write(path, text)
    assert f"kept {old_files[1]} (you changed it)" in fde("install").out
    assert fde.read(old_files[0]).encode() == current[old_files[0]]
    assert json.loads(fde.read(SETTINGS)) == json.loads(current[SETTINGS])
    assert ("keep", old_files[1]) in changes(fde, "--uninstall")
    assert {path: data for path, data in tree(fde.folder).items() if data} == {old_files[1]: b"mine\n"}


def test_what_we_did_not_write_is_never_ours(fde):
    fde.write(f"{SKILLS[0]}/SKILL.md", "my own")
    shutil.copytree(BUNDLED / "skills/fulcra-fde", fde.folder / SKILLS[1])
    fde.write("notes", "private")
    before = tree(fde.folder)
    assert ("keep", f"{SKILLS[0]}/SKILL.md") in changes(fde)
    claimed = {f"{SKILLS[0]}/../../../notes": sha256(b"private").hexdigest()}
    edit_json(fde, RECORD, lambda record: record["files"].update(claimed))
    fde("install", "--uninstall")
    assert tree(fde.folder) == before


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        '\ufeff{\r\n\t"name": "Zoë \\u00e9",\r\n\t"allow": ["a", "b"], "n": 1.10\r\n}\r\n',
        json.dumps({"hooks": {"SessionStart": [THEIRS], "SessionEnd": []}, "z": 1}, indent=4, ensure_ascii=False),
        '{"hooks": {}}\n',
    ],
)
def test_hooks_merge_into_settings_and_uninstalling_gives_the_same_bytes_back(fde, text):
    file = fde.write(SETTINGS, text)
    file.chmod(0o600)
    fde("install", "--hooks")
    before, after = json.loads(text.encode() or "{}"), json.loads(file.read_bytes())
    *theirs, ours = after["hooks"]["SessionStart"]
    assert theirs == before.get("hooks", {}).get("SessionStart", [])
    assert ours["hooks"][0]["command"].startswith("fde-engine context")
    assert after | {"hooks": None} == before | {"hooks": None}
    fde("install", "--uninstall")
    assert tree(fde.folder) == {".claude": False, SETTINGS: text.encode()}
    assert file.stat().st_mode & 0o777 == 0o600


def test_settings_changed_since_the_install_survive_the_uninstall(fde):
    fde("install", "--for", "claude", "--for", "codex")

    def change(values):
        values["hooks"]["SessionStart"][0]["hooks"] += THEIRS["hooks"]
        values["hooks"]["PreCompact"][0]["hooks"][0]["timeout"] = 99

    edit_json(fde, SETTINGS, change)
    edit_json(fde, ".codex/hooks.json", lambda values: values.update(description="mine"))
    changed = json.loads(fde.read(SETTINGS))["hooks"]["PreCompact"]
    assert changes(fde, "--for", "claude") == {("keep", SETTINGS)}
    assert "you changed the PreCompact hook" in fde("install", "--uninstall").out
    assert json.loads(fde.read(SETTINGS)) == {"hooks": {"SessionStart": [THEIRS], "PreCompact": changed}}
    assert json.loads(fde.read(".codex/hooks.json")) == {"description": "mine"}


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (SETTINGS, '{\n// why\n"a": 1}', "line 2 has a comment"),
        (".gemini/settings.json", '{"hooks": {/* why */}}', "would be lost"),
        (".gemini/settings.json", '{"a": 1,}', "line 1 is not valid JSON"),
        (".gemini/settings.json", '{"a": 1, "a": 2}', 'the key "a" twice'),
        (".gemini/settings.json", "{}".encode("utf-16"), "not saved as UTF-8"),
        (".gemini/settings.json", "[]", "must be a JSON object"),
        (".gemini/settings.json", '{"hooks": {"SessionEnd": "x"}}', '"SessionEnd" must be a list'),
        (".codex", "", "Not a directory"),
        (RECORD, '{"format": 2}', "newer fde-engine"),
        (RECORD, "<<<<<<< HEAD", "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_merged_is_named_and_nothing_is_written(fde, path, content, cause):
    fde.write(path, content)
    before = tree(fde.folder)
    message = fde.error("install", "--hooks")["message"]
    assert cause in message and path in message
    assert tree(fde.folder) == before


def test_linked_dotfiles_stay_links(fde):
    real = fde.write("dotfiles/claude.json", '{"model": "x"}')
    for folder in (".claude", ".agents/skills"):
        (fde.folder / folder).mkdir(parents=True)
    (fde.folder / SETTINGS).symlink_to(real)
    (fde.folder / ".claude/skills").symlink_to("../.agents/skills")
    before = tree(fde.folder)
    fde("install", "--hooks")
    assert (fde.folder / SETTINGS).is_symlink() and "SessionStart" in real.read_text()
    fde("install", "--uninstall")
    assert tree(fde.folder) == before


def test_the_hooks_are_harmless_for_a_teammate_without_the_engine(fde):
    assert "not on the PATH" in fde("install", "--hooks", PATH=fde.root / "bin").err
    files = [json.loads(fde.read(path)) for path in (SETTINGS, ".codex/hooks.json", ".gemini/settings.json")]
    hooks = [groups[0]["hooks"][0] for values in files for groups in values["hooks"].values()]
    assert [hook["timeout"] for hook in hooks] == [10, 3, 3, 10, 3, 3, 10_000, 3000, 3000]
    assert files[2]["hooks"]["PreCompress"][0]["matcher"] == "manual"
    for command in {hook["command"] for hook in hooks}:
        done = subprocess.run(command, shell=True, env={"PATH": str(fde.root / "bin")}, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_an_unknown_agent_is_a_usage_error(fde):
    assert "claude, codex" in fde.error("install", "--for", "emacs", code=2)["hint"]


@pytest.mark.parametrize(
    "content", ['// {top}\n{\n  /* a, "b" */ "url": "http://a/*" // last }\n}\n', "{\r\n  // Nothing yet.\r\n}\r\n"]
)
def test_gemini_s_settings_keep_their_comments(fde, content):
    file = fde.folder / ".gemini/settings.json"
    fde.write(".gemini/settings.json", content.encode())
    fde("install", "--hooks")
    assert "SessionStart" in file.read_text() and changes(fde, "--hooks") == set()
    fde("install", "--uninstall")
    assert file.read_bytes() == content.encode()
