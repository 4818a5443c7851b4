"""What the model can and cannot do with its tools."""

import json
import os
import sys
from pathlib import Path

import pytest

from fde_engine.errors import FdeError
from fde_engine.machine.open_shell import Confinement
from tests.sandbox.support import plant, skip_without_sandbox
from tests.workers.builtin.server import Reply, call, calling, turns


def shell(*commands):
    return turns(calling(*(call("shell", command=command) for command in commands)))


def test_files_are_written_edited_searched_and_read_in_the_order_asked(bench, server):
    server.script = turns(
        calling(
            call("create_directory", path="src"),
            call("write_file", path="src/a.txt", content="one drill\n"),
            call("edit_file", path=str(bench.folder / "src/a.txt"), old_text="one", new_text="two"),
            call("shell", command="cat src/a.txt"),
            call("search_files", pattern="dri.l"),
            call("write_file", path=str(bench.root / "plan.md"), content="# Plan"),
            call("read_file", path="../plan.md"),
            text="On it.",
        )
    )
    report = bench.work(allow="cat")
    assert (report.status, report.cause) == ("submitted", "")
    assert server.results[3:5] == ["Exit code 0.\ntwo drill\n", "src/a.txt:1:two drill"]
    assert "# Plan" in server.results[6]
    assert bench.said[:2] == ["create_directory src", "write_file src/a.txt"]
    assert b"On " in bench.ticks
    assert report.output.startswith("Model: On it.\n\nCall create_directory\n  path: src\n")
    assert "Result of shell: Exit code 0.\ntwo drill" in report.output


def test_a_file_tool_cannot_leave_the_task_folder(bench, server, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private.txt").write_text("the plunder")
    (bench.folder / "door").symlink_to(outside)
    (bench.folder / "AGENTS.md").symlink_to(outside / "private.txt")
    (bench.folder / "dangling").symlink_to(outside / "new")
    leaving = [call("write_file", path=name, content="x") for name in ("AGENTS.md", "dangling")]
    for way in ("../../outside", str(outside), "door"):
        leaving += [
            call("read_file", path=f"{way}/private.txt"),
            call("write_file", path=f"{way}/new", content="x"),
            call("edit_file", path=f"{way}/private.txt", old_text="the", new_text="x"),
            call("create_directory", path=f"{way}/new"),
            call("list_directory", path=way),
            call("search_files", pattern=".", path=way),
            call("find_files", pattern="*", path=way),
        ]
    walking = [call("find_files", pattern=pattern) for pattern in ("**/*", "door/*", "../../outside/*")]
    server.script = turns(calling(*leaving, *walking, call("search_files", pattern="."), call("list_directory")))
    assert bench.work().status == "submitted"
    assert all("outside the root" in result for result in server.results[: len(leaving)])
    assert server.results[len(leaving) :] == ["No matches found."] * 4 + ["(empty directory)"]
    assert "the plunder" not in str(server.requests)
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"private.txt": "the plunder"}


def test_the_shell_runs_in_the_sandbox_when_it_is_on(bench, server, tmp_path):
    skip_without_sandbox()
    private = plant(tmp_path / "private.txt", "the plunder")
    command = f"touch inside {tmp_path}/outside; cat {private}"
    server.script = shell(command)
    bench.work(commands=(command,), confinement=Confinement((bench.root,), (), ()))
    assert (bench.folder / "inside").exists() and not (tmp_path / "outside").exists()
    assert "plunder" not in server.results[0]


def test_git_s_own_files_cannot_be_written(bench, server):
    (bench.folder / ".git").write_text("gitdir: elsewhere")
    (bench.folder / "alias").symlink_to(".git")
    (bench.folder / "inner/.git").mkdir(parents=True)
    paths = (".git", ".GIT", "alias", "inner/.git/config", "../.git", ".gitignore")
    server.script = turns(calling(*(call("write_file", path=path, content="x") for path in paths)))
    bench.work()
    assert ["is protected" in result for result in server.results] == [True] * 5 + [False]


def test_only_the_plan_s_commands_and_single_allowed_ones_run_unasked(bench, server):
    allowed = ["touch plan && echo done", "echo hi 'a;b' \"c|d\"", "ls  -a"]
    tails = ("; touch x", " && touch x", " | touch x", " & touch x", "\ntouch x", " > x", " $(touch x)", " `touch x`")
    quoted = (' "$(touch x)"', " \\'; touch x; echo \\'", " # '\ntouch x\n'", " '")
    refused = [*(f"echo hi{tail}" for tail in tails + quoted), "echo high", "lsof", "A=1 ls", f"{allowed[0]}; touch x"]
    server.script = shell(*allowed, *refused)
    report = bench.work(commands=(allowed[0],), allow="echo hi, ls,")
    assert [result.split()[0] for result in server.results] == ["Exit"] * len(allowed) + ["Refused:"] * len(refused)
    assert [file.name for file in bench.folder.iterdir()] == ["plan"]
    assert report.status == "submitted"
    assert "`lsof`" in report.cause and "FDE_ALLOW" in report.cause
    assert "- `echo hi`" in server.requests[0].texts("system")[0]


def test_a_person_is_asked_about_any_other_command(bench, server):
    server.script = shell("touch yes", "touch no", "touch yes\0")
    report = bench.work(confirm=lambda question: "yes" in question)
    assert [file.name for file in bench.folder.iterdir()] == ["yes"]
    assert "refused: `touch no`." in report.cause
    assert "cannot start" in server.results[2]


def test_a_slow_command_is_stopped_and_long_output_is_cut(bench, server):
    server.script = shell("sleep 30", "seq 9000")
    assert bench.work(allow="sleep,seq", command_timeout=0.5, context_window=8000).status == "submitted"
    assert server.results[0].startswith("Stopped after 0.5 s.")
    assert len(server.results[1]) < 4200 and server.results[1].endswith("9000\n")


def test_a_malformed_call_goes_back_to_the_model(bench, server):
    server.script = turns(calling(("write_file", '{"path": "a'), call("teleport"), call("shell")), Reply(""))
    report = bench.work()
    assert (report.status, len(server.results)) == ("submitted", 3)
    assert "Error from teleport" in report.output


def test_the_repo_s_agents_file_is_read(bench, server):
    (bench.folder / "AGENTS.md").write_text("Indent with tabs.")
    bench.work()
    assert "Indent with tabs." in server.requests[0].texts("system")[0]


@pytest.mark.parametrize("delay", ["0", pytest.param("6", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_the_user_s_mcp_server_is_used_without_the_key_and_then_closed(bench, server, tmp_path, monkeypatch, delay):
    monkeypatch.setenv("FDE_API_KEY", "a-key-of-no-known-shape")
    shed = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py")), delay]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"shed": shed}}))
    server.script = turns(calling(call("shed_find", tool="drill")))
    assert bench.work(mcp_servers=str(tmp_path / "mcp.json")).status == "submitted"
    pid, answer = server.results[0].split(" ", 1)
    assert answer == "{'tool': 'drill'} None"
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


@pytest.mark.parametrize("text", ["{", "{}", '{"mcpServers": {"shed": {"command": "/no/such/program"}}}'])
def test_an_mcp_server_that_cannot_start_costs_no_attempt(bench, server, tmp_path, text):
    (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(FdeError, match="Cannot start the MCP servers") as raised:
        bench.work(mcp_servers=str(tmp_path / "mcp.json"))
    assert (raised.value.code, server.requests) == ("worker-missing", [])
