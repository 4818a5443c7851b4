"""`--workdir`: one folder of a monorepo."""

import sys

import pytest

from fde_engine.documents.paths import from_the_top
from fde_engine.runners.report import Test as Case
from fde_engine.runners.run import Run, add_up
from tests import acme
from tests.git import client

TEST = "import unittest, price\nclass T(unittest.TestCase):\n    def test_it(self): assert price.OF == {}\n"


def monorepo(fde, **texts):
    client.at_prototype(fde, **texts)
    fde.commit(**{"apps/shop/marker": "", "apps/other/code": ""})
    return fde.folder / "apps/shop"


def test_a_failure_from_a_subfolder_names_the_flag_that_mends_it(fde):
    shop = monorepo(fde)
    fde.commit(**{"apps/shop/spike": "good"})
    told = fde("verify", "acme", cwd=shop, code=1).err
    assert "Commands run at the top of the repo" in told
    assert "--workdir apps/shop" in told
    results = fde.json("verify", "acme", "--workdir", ".", cwd=shop)["results"]
    assert {result["workdir"] for result in results} == {"apps/shop"}
    fde("run", "acme", "--workdir", "apps/other")
    assert acme.statuses(fde)["V1"] == "outdated"


@pytest.mark.slow
def test_workers_start_there_and_it_stays_once_a_milestone_is_built(fde):
    monorepo(fde)
    (fde.folder / "apps/new").mkdir()
    client.build(fde, "--workdir", "apps/new/")
    assert fde.json("status", "acme")["complete"]
    assert fde.git("ls-files", "apps/new").split() == ["apps/new/m1", "apps/new/m2", "apps/new/spike"]
    assert "the repo's folder apps/new" in acme.prompt(fde, "M1:1")
    assert "must stay" in fde.error("run", "acme", "--workdir", "apps/shop", code=2)["message"]


@pytest.mark.parametrize(
    ("typed", "told"), [("apps/shp", "Did you mean shop?"), ("..", "not among"), (".git", "not among")]
)
def test_a_folder_that_is_not_the_repos_is_refused(fde, typed, told):
    monorepo(fde)
    assert told in fde("run", "acme", "--workdir", typed, code=2).err


@pytest.mark.slow
def test_work_that_makes_the_workdir_a_link_is_refused(fde):
    monorepo(fde)
    worker = acme.worker(fde, prototype="cd ..; rm -r shop; ln -s other shop; echo good > other/spike")
    told = fde("run", "acme", "--workdir", "apps/shop", "--worker", worker, PATH=f"{fde.env['PATH']}:/bin").all
    assert "apps/shop is not a folder" in told


@pytest.mark.slow
@pytest.mark.parametrize(("changes", "status"), [("", "pending"), ("- Changes: tests/test_price.py\n", "passed")])
def test_earlier_tests_hold_unless_the_plan_names_them_from_the_workdir(fde, changes, status):
    command = f"{sys.executable} -m unittest tests.test_price"
    plan = acme.PLAN.replace("- Accept: `grep -q good m1`", f"{changes}- Accept: `{command}`")
    monorepo(fde, plan=plan)
    fde.commit(**{"apps/shop/price.py": "OF = 1\n", "apps/shop/tests/test_price.py": TEST.format(1)})
    fde.commit(**{"apps/shop/tests/__init__.py": ""})
    script = "echo 'OF = 2' > price.py; sed -i 's/== 1/== 2/' tests/test_price.py"
    told = client.build(fde, "--workdir", "apps/shop", M1=script).all
    assert acme.statuses(fde)["M1"] == status
    assert ("before apps/shop/tests/test_price.py changed" in told) == (not changes)


def test_a_path_that_is_not_in_the_workdir_is_read_from_the_top():
    files = ["package.json", "yarn.lock", "shop/package.json"]
    assert from_the_top(["package.json", "yarn.lock", "."], "shop", files) == ["shop/package.json", "yarn.lock", "shop"]


def test_a_file_that_a_runner_names_from_the_workdir_is_recorded_from_the_top(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/a_spec.rb").touch()
    tests = [Case("a", "passed", "./a_spec.rb"), Case("b", "passed", f"{tmp_path}/shop/a_spec.rb")]
    assert {test.file for test in add_up([Run("junit", tests)], tmp_path, "shop").tests} == {"shop/a_spec.rb"}
