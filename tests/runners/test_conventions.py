import json
import tomllib
from pathlib import Path

import pytest

from fde_engine.runners.conventions import (
    is_runner_settings,
    is_test_file,
    with_earlier_rust_tests,
    with_earlier_settings,
)
from fde_engine.runners.toml_text import toml_text


def test_test_files_are_known_by_name_or_folder():
    tests = ["test_a.py", "a/b_test.py", "tests/data/a.json", "src/a.test.tsx", "a.spec.mjs", "a/__snapshots__/a.snap"]
    tests += ["a_test.go", "pkg/testdata/a.txt", "tests/api.rs", "spec/a_spec.rb", "conftest.py", "shop/tests.py"]
    others = ["contest.py", "latest.js", "src/testing.py", "src/lib.rs", "test", "node_modules/a/test/a.js", "spec.md"]
    assert [path for path in tests + others if is_test_file(path)] == tests


def test_runner_settings_are_known_by_name():
    settings = ["a/conftest.py", "pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml", "web/package.json"]
    settings += ["jest.config.ts", "vitest.config.mts", "vite.config.js", ".mocharc.yml", "src/sitecustomize.py"]
    settings += ["pytest.py", "unittest/__main__.py", "Cargo.toml", ".cargo/config.toml"]
    others = ["shop/pytest.py", "config.toml", "package-lock.json", "README.md", "node_modules/a/package.json"]
    assert [path for path in settings + others if is_runner_settings(path)] == settings


@pytest.mark.parametrize(("earlier", "now"), [(b"a", b"b"), (None, b"b"), (b"a", None)])
def test_a_file_of_nothing_but_settings_is_as_it_was_and_other_files_are_as_they_are(earlier, now):
    assert with_earlier_settings("conftest.py", earlier, now) == earlier
    assert with_earlier_settings("shop.py", earlier, now) == now


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["{other}"]\n[tool.pytest.ini_options]\naddopts = "{setting}"\n'),
        ("pyproject.toml", 'tool = {{pytest.addopts = ["{setting}"], ruff.src = ["{other}"]}}'),
        ("setup.cfg", "[options]\ninstall_requires =\n  {other}\n[tool:pytest]\naddopts = {setting} %\n"),
        ("package.json", '{{"dependencies": {{"{other}": "1"}}, "jest": {{"testMatch": ["{setting}"]}}}}'),
        ("package.json", '{{"scripts": {{"build": "{other}", "ci": "npm run unit {setting}", "unit": "jest"}}}}'),
        ("Cargo.toml", '[dependencies]\n{other} = "1"\n[[test]]\nname = "{setting}"\n'),
        ("vite.config.ts", "export default {{ plugins: [{other}], test: {{ a: {{}}, exclude: ['{setting}'] }} }}"),
    ],
)
def test_only_the_runner_settings_of_a_mixed_file_go_back(path, template):
    def file(other, setting):
        return template.format(other=other, setting=setting).encode()

    earlier, honest = file("old_library", "strict"), file("new_library", "strict")
    assert with_earlier_settings(path, earlier, honest) is honest
    restored = with_earlier_settings(path, earlier, file("new_library", "lax"))
    assert [word in restored for word in (b"new_library", b"strict", b"lax")] == [True, True, False]
    assert with_earlier_settings(path, earlier, restored) is restored
    assert with_earlier_settings(path, earlier, None) == earlier
    assert with_earlier_settings(path, earlier, b"\xff[") == earlier


def test_a_new_file_keeps_all_but_its_runner_settings():
    now = b'[project]\nname = "shop"\n[tool.pytest.ini_options]\naddopts = "-k nothing"\n'
    assert tomllib.loads(with_earlier_settings("pyproject.toml", None, now).decode())["project"] == {"name": "shop"}
    assert b"nothing" not in with_earlier_settings("pyproject.toml", None, now)


def test_a_new_script_stays_unless_it_runs_along_with_an_earlier_test_script():
    earlier = json.dumps({"scripts": {"test": "jest"}}).encode()
    now = json.dumps({"scripts": {"test": "true", "pretest": "rm a.test.js", "test:new": "jest new"}}).encode()
    restored = json.loads(with_earlier_settings("package.json", earlier, now))
    assert restored == {"scripts": {"test": "jest", "test:new": "jest new"}}


def test_toml_is_written_as_it_was_read():
    odd = 'when = 1979-05-27T07:32:00Z\n"a.b" = [{x = -inf, y = "\\n\\u007f\\"é"}]\n[empty]\n[a."cfg(unix)"]\nb = true'
    for text in (odd, (Path(__file__).parents[2] / "pyproject.toml").read_text()):
        assert tomllib.loads(toml_text(tomllib.loads(text))) == tomllib.loads(text)


def test_the_unit_tests_inside_a_rust_file_go_back():
    tests = b"#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert!(add());\n    }\n}\n"
    earlier = b"fn old() {}\n" + tests
    assert (
        with_earlier_rust_tests(earlier, b"fn new() {}\n" + tests.replace(b"add()", b"true"))
        == b"fn new() {}\n" + tests
    )
    assert with_earlier_rust_tests(earlier, b"fn new() {}\n") == b"fn new() {}\n\n" + tests
