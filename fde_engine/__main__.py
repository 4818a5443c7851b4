"""The `fde-engine` program."""

import gc
import sys


def main() -> None:
    # Most commands spend their time importing, and collecting garbage during imports or at exit frees little.
    gc.set_threshold(200_000)
    if is_context := _command(sys.argv[1:]) == "context":
        from fde_engine.hooks import fast_exit

        if fast_exit.holds():
            sys.exit(0)
    from fde_engine.cli.app import execute

    code = execute(sys.argv[1:])
    gc.freeze()
    # Not even a bad setting may fail the start of an agent's session.
    sys.exit(0 if is_context and code == 1 else code)


def _command(words: list[str]) -> str:
    while words and words[0].startswith("--"):  # Each option that can come before a command takes a value.
        words = words[1 if "=" in words[0] else 2 :]
    return words[0] if words else ""


if __name__ == "__main__":
    main()
