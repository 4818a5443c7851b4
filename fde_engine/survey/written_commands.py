"""The test, lint and build commands that a repo has written down, in its CI files and its scripts."""

import re
from collections.abc import Iterator
from configparser import Error as IniError
from configparser import RawConfigParser

from fde_engine.engagement.facts import Purpose, WrittenCommand
from fde_engine.runners.commands import expects_tests
from fde_engine.runners.scripts import MAKEFILES
from fde_engine.survey.files import Folder, strings, table
from fde_engine.text import one_line

_CI_FILES = (
    *(".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml"),
    *(".drone.yml", ".woodpecker.yml", ".buildkite/pipeline.yml"),
)
_WORKFLOW_FOLDERS = (".github/workflows/", ".forgejo/workflows/", ".gitea/workflows/")
_MOST_CI_FILES = 8
_SCRIPT_KEYS = ("run", "script", "command", "commands", "bash")
_SCRIPT_FILE = re.compile(r"((scripts?|bin|tools|\.?ci)/)?(run[-_]?)?(tests?|check|lint|build)(\.sh)?")

_PURPOSES: dict[Purpose, str] = {
    "lint": r"lint\w*|ruff|flake8|pylint|mypy|pyright|black|isort|pre-commit|eslint|prettier|biome|xo|standard"
    r"|type-?check|typing|style|vet|clippy|fmt|gofmt|rubocop|shellcheck|noEmit",
    "test": r"tests?|tox|nox|pytest|unittest|jest|vitest|mocha|ava|tap|rspec|phpunit|ctest|check|verify|runtests",
    "build": r"build|compile|tsc|package",
}
# Lines that only prepare the machine, however much they may speak of tests.
_PREPARES = re.compile(
    r"(sudo|apt\S*|brew|echo|printf|export|cd|mkdir|cp|mv|rm|ls|cat|curl|wget|git|gh|if|test|\[+|#\S*|rustup)\s"
    r"|[^&;]*\b(install|sync|add)\b[^&;]*$"
)


def written_commands(folder: Folder) -> list[WrittenCommand]:
    """Those of CI come first, since they are what a change will be held to."""
    found = [*_in_ci(folder), *_in_makefile(folder), *_in_package(folder), *_in_python(folder), *_scripts(folder)]
    return list({command.command: command for command in reversed(found)}.values())[::-1]


def purpose_of(text: str) -> Purpose | None:
    if expects_tests(text):
        return "test"
    for purpose, words in _PURPOSES.items():
        if re.search(rf"(?<![a-zA-Z])({words})(?![a-zA-Z])", text):
            return purpose
    return None


def ci_files(folder: Folder) -> list[str]:
    """From the repo's top. Where there are many, those that are named for testing go first."""
    top = folder.lineage[-1]
    workflows = [path for path in top.under(*_WORKFLOW_FOLDERS) if path.endswith((".yml", ".yaml"))]
    workflows.sort(key=lambda path: not re.search(r"test|ci|main|lint|build|check", path.rpartition("/")[2]))
    return (top.present(*_CI_FILES) + workflows)[:_MOST_CI_FILES]


def _in_ci(folder: Folder) -> Iterator[WrittenCommand]:
    """In a monorepo, the files that speak of the workdir are read if there are any."""
    texts = folder.lineage[-1].texts(ci_files(folder))
    for path, text in ({path: text for path, text in texts.items() if folder.path in text} or texts).items():
        scripts = _ci_scripts(text)
        if scripts is None:
            folder.tree.unreadable.add(path)
        for script in scripts or []:
            for line in map(one_line, script.replace("\\\n", " ").split("\n")):
                if not _PREPARES.match(line) and (purpose := purpose_of(line)):
                    yield WrittenCommand(purpose=purpose, command=line, source=path)


def _ci_scripts(text: str) -> list[str] | None:
    """None if it is no YAML. It is read as bare nodes, so a tag such as GitLab's `!reference` needs no meaning."""
    import yaml

    try:
        waiting = [("", document) for document in yaml.compose_all(text, yaml.BaseLoader)][::-1]
    except (yaml.YAMLError, RecursionError):
        return None
    scripts, seen = [], set()
    while waiting:
        key, node = waiting.pop()
        visit = (key in _SCRIPT_KEYS, id(node))
        if visit in seen:  # An alias leads back to a node, even to one that holds it.
            continue
        seen.add(visit)
        if isinstance(node, yaml.MappingNode):
            waiting += [(name.value, value) for name, value in reversed(node.value)]
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(key, entry) for entry in reversed(node.value)]
        elif key in _SCRIPT_KEYS:
            scripts.append(node.value)
    return scripts


def targets(text: str) -> dict[str, tuple[list[str], str]]:
    """Each target of a makefile or a justfile, with its prerequisites and its recipe."""
    found: dict[str, tuple[list[str], str]] = {}
    for rule in re.finditer(r"(?m)^(\w[\w. -]*):(?![=:])([^\n#;]*)([^\n]*(?:\n(?:[ \t#][^\n]*)?$)*)", text):
        recipe = re.sub(r"(?m)#.*", "", rule[3]).lstrip(";")
        found |= dict.fromkeys(rule[1].split(), (rule[2].split(), recipe))
    return found


def _in_makefile(folder: Folder) -> Iterator[WrittenCommand]:
    for program, names in (("make", MAKEFILES), ("just", ("justfile", "Justfile"))):
        for path in folder.present(*names)[:1]:
            for name, (_, recipe) in targets(folder.text(path)).items():
                yield from _named(f"{program} {name}", name, recipe, folder.prefix + path)


def _in_package(folder: Folder) -> Iterator[WrittenCommand]:
    for program, path in (("npm run", "package.json"), ("composer run", "composer.json")):
        for name, script in table(folder.json(path), "scripts").items():
            if not name.startswith(("pre", "post")):
                yield from _named(f"{program} {name}", name, " && ".join(strings(script)), folder.prefix + path)


def _named(command: str, name: str, script: str, source: str) -> Iterator[WrittenCommand]:
    if (purpose := purpose_of(name)) and not re.search(r"watch|clean|install|fix", name):
        yield WrittenCommand(purpose=purpose, command=command, source=source, runs=one_line(script))


def ini(text: str) -> dict[str, dict[str, str]]:
    parser = RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except IniError:
        return {}
    return {section: dict(parser[section]) for section in parser.sections()}


def _in_python(folder: Folder) -> Iterator[WrittenCommand]:
    for section, settings in ini(folder.text("tox.ini")).items():
        if section.startswith("testenv"):
            yield from _tox(section.partition(":")[2], settings.get("commands", ""), f"{folder.prefix}tox.ini")
    tools, source = table(folder.toml("pyproject.toml"), "tool"), f"{folder.prefix}pyproject.toml"
    for name, settings in {"": table(tools, "tox", "env_run_base"), **table(tools, "tox", "env")}.items():
        commands = table(settings).get("commands")
        if isinstance(commands, list):
            yield from _tox(name, " && ".join(" ".join(strings(words)) for words in commands), source)
    runners = {"hatch run": "hatch.envs.default.scripts", "pdm run": "pdm.scripts", "poe": "poe.tasks"}
    for program, keys in runners.items():
        for name, script in table(tools, *keys.split(".")).items():
            yield from _named(f"{program} {name}", name, " && ".join(strings(script)), source)
    for name in re.findall(r"@(?:nox\.)?session\b[^@]*?\ndef (\w+)", folder.text("noxfile.py")):
        yield from _named(f"nox -s {name}", name, "", f"{folder.prefix}noxfile.py")


def _tox(environment: str, script: str, source: str) -> Iterator[WrittenCommand]:
    if script.strip():
        yield from _named(f"tox -e {environment}" if environment else "tox", environment or "test", script, source)


def script_files(folder: Folder) -> list[str]:
    paths = folder.names + folder.under("script", "bin/", "tools/", "ci/", ".ci/")
    return [path for path in paths if _SCRIPT_FILE.fullmatch(path)]


def _scripts(folder: Folder) -> Iterator[WrittenCommand]:
    for path in script_files(folder):
        yield from _named(f"./{path}", path.rpartition("/")[2], "", folder.prefix + path)
