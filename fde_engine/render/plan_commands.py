"""What approving or trusting a plan allows, as a person reads it at a terminal."""

from fde_engine.documents.items import Item

TRUST_SCOPE = "They run the engagement's code, now and as it changes, with your permissions."


def commands_text(commands: list[Item]) -> str:
    return "\n".join(
        f"  {item.id}: {command}".replace("\n", "\n      ") for item in commands for command in item.all_commands
    )


def changes_lines(changes: dict[str, tuple[str, ...]]) -> list[str]:
    return [f"{id} may alter or remove the existing tests in {', '.join(paths)}" for id, paths in changes.items()]
