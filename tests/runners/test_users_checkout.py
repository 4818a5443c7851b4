"""A command finds the code of the commit, wherever the user's environment points at their own checkout."""

import venv

import pytest

from tests.runners.conftest import needs_node

SHOW = "python -c 'import shop.prices; print(shop.prices.WHOSE)'"
# This is how setuptools installs a project as editable when a line in a .pth file will not do.
FINDER = """
import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in ("shop", "removed"):
            file = {source!r} + ("/shop/__init__.py" if name == "shop" else "/removed.py")
            return importlib.util.spec_from_file_location(name, file)
sys.meta_path.append(Finder)
"""


@pytest.fixture
def users(project):
    users = project.users_checkout = project.root / "repo"
    for folder, whose in ((users, "user"), (project.checkout, "commit")):
        files = {"src/shop/__init__.py": "", "src/shop/prices.py": f"WHOSE = {whose!r}"}
        project.write(
            files | {"bin/tool": f"#!/bin/sh\necho {whose}", "lib/shop.js": f"console.log({whose!r})"}, folder
        )
        (folder / "bin/tool").chmod(0o755)
    project.write({"src/removed.py": ""}, users)
    return users


@pytest.fixture
def site_packages(project, users):
    venv.create(users / ".venv", symlinks=True)
    project.variables["PATH"] = f"{users}/.venv/bin:{project.variables['PATH']}"
    [folder] = users.glob(".venv/lib/*/site-packages")
    return folder


@pytest.mark.parametrize("prefix", ["", "PYTHONPATH=elsewhere "])
@pytest.mark.parametrize("kind", ["line", "finder"])
def test_an_editable_install_leads_to_the_commit(project, users, site_packages, kind, prefix):
    line = f"{users}/src" if kind == "line" else "import shop_finder"
    project.write({"shop.pth": line, "shop_finder.py": FINDER.format(source=f"{users}/src")}, site_packages)
    project.write({"library.py": ""}, site_packages)
    assert project.run(prefix + SHOW) == b"user\n"
    project.watch(f"{prefix}{SHOW}; {prefix}python -c 'import library; import removed'")
    assert project.output.startswith("commit\n")
    assert project.output.endswith("No module named 'removed'\n")


@pytest.mark.parametrize(
    ("variable", "folder", "command"),
    [
        ("PYTHONPATH", "src", SHOW),
        ("PATH", "bin", "tool"),
        pytest.param("NODE_PATH", "lib", "node -e 'require(\"shop\")'", marks=needs_node),
    ],
)
def test_a_search_path_leads_to_the_commit_even_through_a_link(project, users, variable, folder, command):
    (project.root / "link").symlink_to(users)
    project.variables[variable] = f"{project.root}/link/{folder}:{project.variables.get(variable, '/nowhere')}"
    project.watch(command)
    assert project.output == "commit\n"


def test_a_path_that_the_command_itself_gives_leads_to_the_commit(project, users):
    project.watch(f"PYTHONPATH={users}/src {SHOW}")
    assert project.output == "commit\n"


def test_what_is_installed_inside_the_users_checkout_is_left_alone(project, users, site_packages):
    path = f"{users}/.venv/bin:{users}/node_modules/.bin:{users}-other/bin:relative"
    assert project.watcher("true").environment({"PATH": path})["PATH"] == path
