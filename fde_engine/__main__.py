"""The `fde-engine` program."""

import gc
import os
import sys

ON_WINDOWS = (
    "fde-engine does not run on Windows itself, since it needs a POSIX shell and process groups."
    " Run `wsl --install`, then install and use fde-engine inside WSL."
)

# These start none of the user's programs, which would inherit the variable that is set for them below.
_ONLY_READ = ("status", "list", "log", "trace", "cost")


def main() -> None:
    if sys.platform == "win32":
        sys.exit(ON_WINDOWS)
    # Most commands spend their time importing, and collecting garbage during imports or at exit frees little.
    gc.set_threshold(200_000)
    command = _command(sys.argv[1:])
    if command in _ONLY_READ:  # Otherwise pydantic searches every installed package for plugins, and we use none.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    is_context = command == "context"
    if is_context:
        from fde_engine.hooks import fast_exit

        if fast_exit.has_nothing_to_say():
            sys.exit(0)
    from fde_engine.cli.app import execute

    code = execute(sys.argv[1:])
    gc.freeze()
    if is_context and code == 1:
        code = 0  # Not even a bad setting may fail the start of an agent's session.
    sys.exit(code)


def _command(words: list[str]) -> str:
    while words and words[0].startswith("--"):  # Each option that can come before a command takes a value.
        words = words[1:] if "=" in words[0] else words[2:]
    return words[0] if words else ""


if __name__ == "__main__":
    main()
