"""The `fde-engine` program."""

import gc
import sys


def main() -> None:
    # Most commands spend their time importing, and collecting garbage during imports or at exit frees little.
    gc.set_threshold(200_000)
    from fde_engine.cli.app import execute

    code = execute(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
