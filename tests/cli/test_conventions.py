import pytest

from tests.acme import reach


@pytest.mark.parametrize(
    ("arguments", "code", "start"),
    [
        (("status", "ghost"), 1, "no engagement 'ghost'"),
        (("run", "ghost"), 1, "no engagement 'ghost'"),
        (("init", "Not OK"), 1, "invalid slug 'Not OK'"),
        (("decide", "../up", "x"), 1, "invalid slug '../up'"),
        (("init", "acme"), 1, "engagement 'acme' already exists"),
        (("sync", "acme", "push", "--dir", "nowhere"), 1, "local dir nowhere does not exist"),
        (("sync", "acme", "sideways"), 2, "error: "),
        (("status",), 2, "error: Missing argument"),
        (("frobnicate",), 2, "error: No such command"),
    ],
)
def test_a_failure_is_one_message_on_stderr_or_one_json_value(fde, arguments, code, start):
    fde("init", "acme")
    done = fde(*arguments, code=code)
    assert (done.out, done.err[: 12 + len(start)]) == ("", f"fde-engine: {start}")
    assert list(fde.error(*arguments, code=code)) == ["code", "message", "hint"]


def test_a_flag_beats_the_environment_which_beats_the_config_file(fde):
    config = fde.home / ".config/fde-engine/config.toml"
    config.parent.mkdir(parents=True)
    config.write_bytes('\ufeffagent = "from-fïle"\r\n'.encode())
    fde("init", "acme", FDE_AGENT=None)
    fde("decide", "acme", "x", FDE_AGENT=None, FULCRA_COORD_AGENT="from-coord")
    fde("decide", "acme", "x", FULCRA_COORD_AGENT="from-coord")
    fde("decide", "acme", "x", "--agent", "after")
    fde("--agent", "before", "decide", "acme", "x")
    assert [entry["actor"] for entry in fde.json("log", "acme")] == [
        "from-fïle",
        "from-coord",
        "ada",
        "after",
        "before",
    ]
    config.write_text("agnet = 'x'")
    assert "unknown setting, 'agnet'" in fde.error("list")["message"]
    config.write_text("agent = “x”")
    assert "line 1" in fde.error("list")["message"]


def test_a_bad_setting_is_named(fde):
    assert "FDE_ATTEMPTS" in fde.error("list", FDE_ATTEMPTS="many")["hint"]


def test_with_no_store_named_a_folder_in_the_user_s_data_directory_is_used(fde):
    fde("init", "acme", FDE_STORE=None)
    assert list(fde.home.glob("**/fde-engine/store/fde/engagements/acme/engagement.md"))


def test_a_store_that_cannot_be_read_is_not_an_empty_one(fde, store):
    store.write_text("a file")
    assert {fde.error(*arguments)["code"] for arguments in (("list",), ("status", "acme"))} == {"unreachable"}


def test_commands_find_the_mirror_from_a_folder_below(fde):
    reach(fde, "interview")
    fde("answer", "acme", "T1", "From below", cwd=fde.folder / "fde/acme/intake")
    assert "From below" in fde.read("fde/acme/interview/findings.md")
    assert not (fde.folder / "fde/acme/intake/fde").exists()


def test_status_imports_none_of_the_slow_libraries(fde):
    reach(fde, "prototype")
    with fde.spawn("status", "acme", PYTHONPROFILEIMPORTTIME="1") as process:
        imported = {line.split("|")[-1].strip() for line in process.stdout}
    assert "typer" in imported
    assert not imported & {"jinja2", "httpx", "rich", "transitions", "charset_normalizer", "filelock"}


@pytest.mark.parametrize("name", ["Zoë Ng", "OFFICE\\zoe", "all"])
def test_any_name_can_move_park_and_resume_and_only_delegating_needs_one_of_the_bus(fde, name):
    fde.env["FDE_AGENT"] = name
    reach(fde, "architecture")
    fde("park", "acme", "--next", "Draw it.")
    assert "Draw it." in fde.json("resume", "acme")["checkpoint"]["next_actions"]
    assert "--agent" in fde.error("delegate", "acme", "--to", "bo", code=2)["hint"]


def test_a_bad_team_is_refused_before_anything_is_recorded(fde, store):
    assert "FDE_TEAM" in fde.error("init", "acme", code=2, FDE_TEAM="our shop")["message"]
    assert not store.exists()
