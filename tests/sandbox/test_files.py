"""What a confined command can read and write, and the variables that it gets."""

import pytest

from fde_engine.machine.open_shell import open_shell
from tests.sandbox.support import plant, run


def readable(confinement, task, files, *path, **variables):
    with open_shell(confinement, network=True) as shell:
        command = "; ".join(f"grep -ls planted {file}" for file in files)
        return run(shell, command, task, *path, **variables).output.split()


def test_only_the_task_folder_and_the_private_folders_take_a_write(confinement, task, home, store, tmp_path):
    shown = plant(tmp_path / "shown/file").parent
    with open_shell(confinement._replace(readable=(shown,)), network=True) as shell:
        assert run(shell, "touch here ~/there /tmp/private-file $TMPDIR/other", task).exit_code == 0
        for folder in (home, store, shown, task.parent, tmp_path):
            assert run(shell, f"mkdir -p {folder} && touch {folder}/stray", task).exit_code == 1
        assert run(shell, "test -w /usr || test -w /etc || test -w /", task).exit_code == 1
    assert (task / "here").exists()
    assert not (home / "there").exists()


def test_a_later_shell_keeps_the_home_but_not_tmp(confinement, task):
    with open_shell(confinement, network=True) as shell:
        run(shell, "touch ~/fetched /tmp/passing", task)
        assert run(shell, "test -e /tmp/passing", task).exit_code == 0
    with open_shell(confinement, network=False) as shell:
        assert run(shell, "test -e ~/fetched && test ! -e /tmp/passing", task).exit_code == 0


def test_the_home_the_store_and_other_tasks_cannot_be_read(confinement, task, home, store):
    files = [home / ".ssh/id", home / ".local/share/fde-engine/x", task.parent / "2-b/x", store / "x"]
    assert readable(confinement, task, map(plant, [*files, task / "own"])) == [str(task / "own")]


def test_the_deeper_of_two_paths_decides(confinement, task, tmp_path):
    outer = tmp_path / "outer"
    names = ["shown", "checkout/secret", "checkout/.git/HEAD", "checkout/.git/config", "both/file"]
    files = [plant(outer / name) for name in names]
    (tmp_path / "link").symlink_to(outer / "checkout")
    limits = confinement._replace(
        readable=(outer, outer / "checkout/.git", outer / "both", outer / "absent"),
        hidden=(tmp_path / "link", outer / "checkout/.git/config", outer / "both", outer / "missing"),
    )
    assert readable(limits, task, files) == [str(files[0]), str(files[2])]


def test_a_readable_folder_does_not_show_the_home_inside_it(confinement, task, home, tmp_path):
    assert readable(confinement._replace(readable=(tmp_path, home)), task, [plant(home / "login")]) == []


def test_a_task_folder_works_by_a_path_through_a_link(confinement, task, home, tmp_path):
    (tmp_path / "link").symlink_to(home)
    named = tmp_path / "link" / task.relative_to(home)
    with open_shell(confinement._replace(writable=(named,)), network=True) as shell:
        assert run(shell, f"touch {named}/made ~/made", named).exit_code == 0


@pytest.mark.parametrize("command", ["echo x > code/.git", "rm code/.git", "mv code/.git code/old", "mv code old"])
def test_the_pointer_of_a_worktree_stays_as_it_is(confinement, task, command):
    with open_shell(confinement, network=True) as shell:
        pointer = plant(task / "code/.git", "gitdir: elsewhere\n")
        assert run(shell, f"touch code/work && {command}", task).exit_code != 0
    assert pointer.read_text() == "gitdir: elsewhere\n"
    assert (task / "code/work").exists()


def test_a_link_in_the_task_folder_shows_nothing_more(confinement, task, home):
    private = plant(home / "project/bin/tool", mode=0o755)
    plant(home / "project/.git")
    (task / "linked").symlink_to(home / "project")
    (task / "bin").mkdir()
    (task / "bin/tool").symlink_to(private)
    assert readable(confinement, task, [private, home / "project/.git"], task / "bin", task / "linked/bin") == []


def test_toolchains_in_the_home_work_without_the_logins_beside_them(confinement, task, home):
    def program(path, needs):
        plant(home / needs, f"{path.rpartition('/')[2]}\n")
        return plant(home / path, f"#!/bin/sh\ncat {home / needs}\n", 0o755)

    program(".cargo/bin/rustup", ".rustup/settings.toml")
    program(".pyenv/shims/pytool", ".pyenv/versions/3/data")
    program(".nvm/versions/node/v22/bin/nodetool", ".nvm/versions/node/v22/lib/data")
    program("venv/bin/venvtool", "venv/pyvenv.cfg")
    tools = home / ".local/share/uv/tools/one"
    linked = program(".local/share/uv/tools/one/bin/uvtool", ".local/share/uv/python/3.12.1/lib/data")
    (home / ".local/share/uv/python/3.12").symlink_to("3.12.1")
    plant(home / ".local/share/uv/python/3.12.1/bin/python", mode=0o755)
    (tools / "bin/python").symlink_to(home / ".local/share/uv/python/3.12/bin/python")
    (home / ".local/bin").mkdir()
    (home / ".local/bin/uvtool").symlink_to(linked)
    path = [home / name for name in (".cargo/bin", ".pyenv/shims", ".nvm/versions/node/v22/bin", "venv/bin")]
    path.append(home / ".local/bin")
    with open_shell(confinement, network=True) as shell:
        done = run(shell, "rustup; pytool; nodetool; venvtool; uvtool; echo $RUSTUP_HOME", task, *path)
        assert done.output.split() == ["rustup", "pytool", "nodetool", "venvtool", "uvtool", str(home / ".rustup")]
        assert run(shell, f"touch {home}/.cargo/bin/new", task, *path).exit_code != 0
    logins = [".cargo/credentials.toml", ".npmrc", ".nvm/versions/node/v22/etc/npmrc", ".local/share/keyrings/a"]
    assert readable(confinement, task, [plant(home / name) for name in [*logins, "venv/pip.conf"]], *path) == []


def test_no_entry_of_the_path_shows_the_home_or_the_store(confinement, task, home, store, tmp_path):
    files = [plant(file) for file in (home / "login", home / "lib/notes", store / "journal", store / "bin/x")]
    (home / "bin").mkdir()
    (home / "bin/everything").symlink_to(home)
    path = ["/", tmp_path, home, home / "bin", home / "bin/..", store, store / "bin", ".", ""]
    assert readable(confinement, task, files, *path) == []


def test_the_virtualenv_of_a_hidden_checkout_is_all_that_shows_of_it(confinement, task, tmp_path):
    checkout = tmp_path / "checkout"
    files = [plant(checkout / name) for name in (".venv/pyvenv.cfg", ".venv/bin/tool", "app.py", "bin/app")]
    limits = confinement._replace(hidden=(checkout,))
    assert readable(limits, task, files, checkout / ".venv/bin", checkout / "bin") == list(map(str, files[:2]))


def test_a_certificate_in_the_home_can_be_read(confinement, task, home):
    bundle = plant(home / "company/ca.crt")
    assert readable(confinement, task, [bundle, plant(home / "company/x")], SSL_CERT_FILE=bundle) == [str(bundle)]


@pytest.mark.parametrize("network", [True, False])
def test_secrets_and_agents_stay_out_unless_they_are_named(confinement, task, network):
    names = ["GITHUB_TOKEN", "STRIPE_KEY", "PGPASSWORD", "SSH_AUTH_SOCK", "XDG_CACHE_HOME", "SHOP_API_KEY", "COLOUR"]
    variables = dict.fromkeys([*names, "https_proxy"], "marked")
    with open_shell(confinement, network) as shell:
        done = run(shell, "env | grep marked", task, **variables, FDE_PASSED_VARIABLES="OTHER, SHOP_API_KEY")
    got = {line.partition("=")[0] for line in done.output.split()}
    assert got - {"https_proxy"} == {"SHOP_API_KEY", "COLOUR"}
    assert ("https_proxy" in got) == network
