"""The set-up and suites to propose for a project with a package.json."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from fde_engine.engagement.facts import ProposedStep, ProposedSuite, Purpose, WrittenCommand
from fde_engine.survey.files import Folder, strings, table
from fde_engine.survey.proposal import Proposal, Tools

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "workspaces")
# These would install git hooks, and a worktree shares its hooks and settings with the user's own checkout.
_HOOK_INSTALLERS = {"husky": "HUSKY=0", "simple-git-hooks": "SKIP_INSTALL_SIMPLE_GIT_HOOKS=1", "lefthook": "CI=true"}
_WATCH_FLAG = re.compile(r" (--watch(All)?|-w)(=true)?(?= |$)")
_WATCHES = re.compile(r"\b(nodemon|vitest (watch|dev)|cypress open|ng test(?!.*watch[= ]false)(?!.*no-watch))|--ui\b")
_WATCHES_OUTSIDE_CI = re.compile(r"\b(vitest(?! run)|(react-scripts|craco|react-app-rewired) test)")
_RUNNERS = re.compile(r"\b(jest|vitest|mocha|ava|tap|tape|borp|uvu|jasmine|karma|playwright)\b|--test\b")
_ONLY_INSPECTS = re.compile(r"lint|\b(aud|audit|standard|xo|prettier|types|typecheck|typescript|tsd)\b|noEmit")
_TEST_FILE = re.compile(r"(.*[._-]test|(.*/)?test(-[^/]*)?|test/.*)\.[cm]?js")
_SCRIPTS: dict[Purpose, tuple[str, ...]] = {
    "test": ("test", "test:ci", "test:run", "test:unit", "test-ci", "unit"),
    "lint": ("lint",),
    "build": ("build",),
}
_TITLES = {"test": "The JavaScript tests pass", "lint": "The lint script passes", "build": "The build script passes"}


class _Manager(NamedTuple):
    install: str
    runs_scripts: str


def propose(folder: Folder, written: list[WrittenCommand], tools: Tools) -> Proposal:
    package = folder.json("package.json")
    if not folder.has("package.json"):
        return _without_package(folder)
    home = _workspace_root(folder)
    manager = _manager(home, tools)
    scripts = {name: script for name, script in table(package, "scripts").items() if isinstance(script, str)}
    suites = []
    for purpose, names in _SCRIPTS.items():
        choices = (*_tests_alone(scripts), *names) if purpose == "test" else names
        if command := _command(scripts, choices, manager.runs_scripts):
            if purpose == "test" and _is_built_first(folder, scripts, written):
                command = f"{manager.runs_scripts} run build && {command}"
            signs = [f"{program} {name}" for name in choices for program in ("run", "npm", "yarn", "pnpm")]
            if purpose == "test":
                signs += [found[0] for found in _RUNNERS.finditer(" ".join(scripts.values()))] + ["npm t"]
            suites.append(ProposedSuite(purpose=purpose, title=_TITLES[purpose], command=command, signs=tuple(signs)))
    needs_install = any(place.json("package.json").get(key) for place in (folder, home) for key in _DEPENDENCIES)
    if needs_install or home.has("pnpm-workspace.yaml"):
        return Proposal((_install(folder, home, manager),), tuple(suites))
    return Proposal((), tuple(suites)) if suites else _without_package(folder)


def _without_package(folder: Folder) -> Proposal:
    """Node's own runner needs no script and no install."""
    scripts = [path for path in folder.paths if path.endswith("js") and "test" in path]
    sample = folder.texts(list(filter(_TEST_FILE.fullmatch, scripts))[:5])
    if not folder.has("package.json") and any(path.endswith("/package.json") for path in folder.paths):
        return Proposal()  # The tests are those of a package inside it.
    if not any("node:test" in text for text in sample.values()):
        return Proposal()
    return Proposal(
        (), (ProposedSuite(purpose="test", title=_TITLES["test"], command="node --test", signs=("--test",)),)
    )


def _workspace_root(folder: Folder) -> Folder:
    """The folder in which its dependencies are installed: that of a workspace which it is part of, or its own."""
    if folder.present(*_LOCK_FILES):
        return folder
    for place in folder.lineage[1:]:
        listed = place.json("package.json").get("workspaces")
        members = strings(listed) + strings(table(listed).get("packages"))
        members += re.findall(r"""(?m)^[ \t]*- *["']?([^\s"']+)""", place.text("pnpm-workspace.yaml"))
        if any(fnmatchcase(folder.path.removeprefix(place.prefix), path.removeprefix("./")) for path in members):
            return place
    return folder


def _manager(home: Folder, tools: Tools) -> _Manager:
    """The lock file names the manager. One that is not installed is fetched for the install alone."""
    locked = [_LOCK_FILES[path] for path in home.present(*_LOCK_FILES)]
    pinned = re.match(r"(npm|pnpm|yarn|bun)@(\d[\d.]*)", str(home.json("package.json").get("packageManager")))
    unlocked = "pnpm" if home.has("pnpm-workspace.yaml") else "npm"
    name = locked[0] if locked else unlocked
    if pinned and (pinned[1] in locked or not locked):
        name = pinned[1]
    if name == "npm":
        return _Manager("npm ci" if locked else "npm install --no-package-lock", "npm")
    if name == "yarn" and (home.has(".yarnrc.yml") or (pinned and pinned[1] == name and pinned[2][:2] != "1.")):
        return _Manager("corepack yarn install" + (" --immutable" if locked else ""), "corepack yarn")
    without_lock_file = "--no-save" if name == "bun" else "--no-lockfile"
    flag = "--frozen-lockfile" if locked else without_lock_file
    if tools.has(name):
        return _Manager(f"{name} install {flag}", name)
    fetched = f"npx --yes {pinned[0] if pinned and pinned[1] == name else name}"
    calls_itself = any(name in str(script) for script in table(home.json("package.json"), "scripts").values())
    return _Manager(f"{fetched} install {flag}", fetched if calls_itself else "npm")


def _install(folder: Folder, home: Folder, manager: _Manager) -> ProposedStep:
    package = home.json("package.json")
    switches = [switch for name, switch in _HOOK_INSTALLERS.items() if name in table(package, "devDependencies")]
    command = " ".join([*switches, manager.install])
    if home is not folder:
        command = f"cd {'/'.join(['..'] * folder.lineage.index(home))} && {command}"
    paths = home.present("package.json", *_LOCK_FILES, "pnpm-workspace.yaml", ".npmrc", ".yarnrc.yml")
    if "workspaces" in package or home.has("pnpm-workspace.yaml"):
        paths.append("*/package.json")
    on_install = [str(table(package, "scripts").get(name, "")) for name in ("prepare", "install", "postinstall")]
    reads_source = any(script and not script.startswith(tuple(_HOOK_INSTALLERS)) for script in on_install)
    inputs = () if reads_source else home.from_top(paths)
    return ProposedStep(title="Install the JavaScript dependencies", command=command, inputs=inputs)


def _command(scripts: dict[str, str], names: tuple[str, ...], manager: str) -> str:
    """The first of the scripts that ends by itself, or else the first of them with its watch flag taken out."""
    usable = [name for name in names if not re.match(r"\s*(echo\b[^&;]*(&& *exit \d)?\s*)?$", scripts.get(name, ""))]
    for name in usable:
        script = _with_scripts_it_calls(scripts, name)
        if not _watches(script):
            command = f"{manager} test" if name == "test" and "bun" not in manager else f"{manager} run {name}"
            return f"CI=true {command}" if _WATCHES_OUTSIDE_CI.search(script) else command
    for name in usable:
        once = _WATCH_FLAG.sub("", re.sub(r"\bvitest (watch|dev)\b", "vitest run", scripts[name]))
        if _RUNNERS.search(once) and not _watches(once) and re.fullmatch(r"""[\w./:=@*'" -]+""", once):
            return f'CI=true PATH="$PWD/node_modules/.bin:$PATH" {once}'
    return ""


def _tests_alone(scripts: dict[str, str]) -> list[str]:
    """Where `test` also lints or audits, the one script of those it calls that runs the tests.

    An old complaint of a linter's cannot be excused as an old failure of a test is, so it would block all work.
    """
    steps = " && ".join(scripts.get(name, "") for name in ("pretest", "test", "posttest")).split("&&")
    others = [step for step in map(str.strip, steps) if step and not _ONLY_INSPECTS.search(step)]
    called = re.fullmatch(r"(?:npm run|yarn|pnpm)(?: run)? (\w[\w:-]*)", others[0]) if len(others) == 1 else None
    return [called[1]] if called and any(map(_ONLY_INSPECTS.search, steps)) else []


def _watches(script: str) -> bool:
    """To npm and Jest `-w` names a workspace or a number of workers, and only to some others does it mean watch."""
    is_flagged = re.search(
        r"--watch(All)?(?![\w-]|[= ]false)|\b(mocha|vitest|ava|tsc|webpack|rollup)\b[^&;]* -w\b", script
    )
    return bool(is_flagged or _WATCHES.search(script))


def _with_scripts_it_calls(scripts: dict[str, str], name: str) -> str:
    names = [name]
    for current in names:  # The list grows as scripts are found.
        called = re.findall(r"\b(?:run|yarn|pnpm|run-s|run-p) +([\w:-]+)", scripts[current])
        names += [other for other in (f"pre{current}", *called) if other in scripts and other not in names]
    return "\n".join(scripts[name] for name in names)


def _is_built_first(folder: Folder, scripts: dict[str, str], written: list[WrittenCommand]) -> bool:
    """Whether CI builds before it tests, and the package's entry point exists only once it has been built."""
    in_ci = [command.purpose for command in written if command.source.endswith((".yml", ".yaml"))]
    if "build" not in scripts or "test" not in in_ci or "build" not in in_ci[: in_ci.index("test")]:
        return False
    entry = str(folder.json("package.json").get("main", "")).removeprefix("./")
    builds_itself = any("build" in scripts.get(name, "") for name in ("test", "pretest", "prepare"))
    return "/" in entry and not folder.under(entry.partition("/")[0] + "/") and not builds_itself
