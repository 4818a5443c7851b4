"""What can be told from a command's text: whether it starts a test runner, and what may hide a failure."""

import re
from itertools import dropwhile

from fde_engine.runners.shell_words import SimpleCommand, simple_commands, unquoted

_INFORMS = {"-h", "--help", "--version"}
_PYTEST_INFORMS = {"-V", "--co", "--collect-only", "--fixtures", "--markers", "--setup-plan"}
# For each runner, the arguments with which it runs no test.
_RUNNERS = {
    "pytest": _PYTEST_INFORMS,
    "py.test": _PYTEST_INFORMS,
    "unittest": set(),
    "jest": {"-v", "--listTests", "--showConfig", "--clearCache", "--init"},
    "vitest": {"-v", "list", "init", "bench", "--clearCache"},
    "mocha": {"-V", "init", "--list-reporters", "--list-interfaces"},
    "rspec": {"-v", "--init"},
}
_RUNS_NO_TEST = {"go": {"-c", "-list", "-n", "-bench", "-fuzz"}, "cargo": {"--no-run", "--list"}}

# Words that stand in front of the program that is really started.
_PREFIXES = {
    *("!", "if", "then", "else", "elif", "do", "while", "until", "time", "exec", "env", "nice", "nohup", "timeout"),
    *("xvfb-run", "npx", "bunx", "uvx", "yarn", "pnpm", "cross-env", "c8", "nyc"),
}
_MOST_WRAPPERS = 20  # Programs that start one another, in one command.
_LAUNCHERS = {"uv", "poetry", "pipenv", "pdm", "hatch", "coverage", "npm", "pnpm", "yarn", "bundle"}
_OPTIONS_WITH_VALUE = {
    *("-u", "-s", "-k", "-n", "-p", "-C", "-W", "-X", "--with", "--extra", "--group", "--python", "--project"),
    *("--directory", "--package", "--filter", "--source", "--prefix", "--dir", "--cwd"),
}
_FILTERS = {"tail", "head", "tee", "cat", "sort", "uniq", "wc", "cut", "tr", "sed", "less", "more"}
_ALWAYS_SUCCEEDS = {"true", ":", "echo", "printf"}
_MASKING_OPTIONS = ("--passWithNoTests", "--pass-with-no-tests", "--exit-zero")


def expects_tests(command: str) -> bool:
    """Whether the command plainly starts a test runner. `make test` and `npm test` may run anything."""
    return any(_starts_runner([unquoted(word) for word in simple.words]) for simple in simple_commands(command))


def _starts_runner(words: list[str], wrappers: int = 0) -> bool:
    words = list(dropwhile(re.compile(r"\w+=").match, words))
    if not words or wrappers > _MOST_WRAPPERS or _INFORMS.intersection(words):
        return False
    program, arguments = _program(words[0]), words[1:]
    operands = _without_leading_options(arguments)
    options = arguments[: len(arguments) - len(operands)]
    flags = {argument.partition("=")[0] for argument in arguments}

    if program in _RUNNERS:
        return not _RUNNERS[program] & flags
    if program in _RUNS_NO_TEST:
        return operands[:1] == ["test"] and not _RUNS_NO_TEST[program] & flags
    if program in ("node", "tsx"):
        return "--test" in _node_options(arguments) or (
            "node_modules/" in "".join(operands[:1]) and _starts_runner(operands, wrappers + 1)
        )
    if re.fullmatch(r"(python|pypy)[\d.]*", program):
        return "-m" in options and _starts_runner(operands, wrappers + 1)
    if program in ("sh", "bash"):
        return any(re.fullmatch(r"-\w*c", option) for option in options) and expects_tests("".join(operands[:1]))
    if program in _LAUNCHERS and operands[:1] in (["run"], ["exec"], ["dlx"]):
        is_package_script = program in ("npm", "pnpm", "yarn") and operands[0] == "run"
        return not is_package_script and _starts_runner(_without_leading_options(operands[1:]), wrappers + 1)
    return program in _PREFIXES and _starts_runner(operands, wrappers + 1)


def _program(word: str) -> str:
    """The name without a folder, a script's ending or a version."""
    return re.sub(r"\.[cm]?js$|@.*", "", word.rpartition("/")[2])


def _without_leading_options(arguments: list[str]) -> list[str]:
    """A duration, as `timeout` takes, and a toolchain, as `cargo` takes, count as options."""
    for index, argument in enumerate(arguments):
        is_value = index > 0 and arguments[index - 1] in _OPTIONS_WITH_VALUE and argument not in _RUNNERS
        if not is_value and not re.fullmatch(r"[-+].*|[\d.]+[smh]?", argument):
            return arguments[index:]
    return []


def _node_options(arguments: list[str]) -> list[str]:
    """What follows the script is the script's own."""
    for index, argument in enumerate(arguments):
        is_value = index > 0 and arguments[index - 1] in ("-r", "--require", "--import", "--loader", "--test-reporter")
        if not is_value and not argument.startswith("-"):
            return arguments[:index]
    return arguments


def masks(command: str) -> list[str]:
    """A short phrase for each thing in the command that can hide a failure's exit code."""
    commands = simple_commands(command)
    shell_options = " ".join(word for simple in commands if simple.words[:1] == ["set"] for word in simple.words)
    stops_at_failure = re.search(r" -\w*e", shell_options) and not re.search(r" \+\w*e", shell_options)
    found = []
    for index, simple in enumerate(commands):
        following = commands[index + 1 :]
        if not simple.words:
            found.append("a trailing &")
        elif simple.before in ("|", "|&"):
            ends_pipeline = not following or following[0].before not in ("|", "|&")
            if ends_pipeline and _program(simple.words[0]) in _FILTERS and "pipefail" not in shell_options:
                found.append(f"| {_program(simple.words[0])}")
        elif simple.before == "||":
            if (success := _success(simple)) and not _goes_on_to_fail(following):
                found.append(f"|| {success}")
        elif simple.before == ";" and not following and not stops_at_failure and (success := _success(simple)):
            found.append(f"; {success}")
        if simple.words[:1] == ["set"] and re.search(r" \+\w*e| \+o errexit", " ".join(simple.words)):
            found.append("set +e")
        found += [option for option in _MASKING_OPTIONS if {option, f"{option}=true"}.intersection(simple.words)]
    return list(dict.fromkeys(found))


def cannot_fail(command: str) -> bool:
    """Whether the command is only such as `true` or `echo`."""
    return all(simple.words and _success(simple) for simple in simple_commands(command))


def _success(simple: SimpleCommand) -> str | None:
    """The phrase for a command that always succeeds."""
    if simple.words == ["exit", "0"]:
        return "exit 0"
    program = _program(simple.words[0])
    return program if program in _ALWAYS_SUCCEEDS else None


def _goes_on_to_fail(following: list[SimpleCommand]) -> bool:
    """As in `check || { echo why; exit 1; }`."""
    if not following or not following[0].words:
        return False
    return following[0].words[0] in ("exit", "false") and not _success(following[0])
