"""The pages that are made from the product itself. `make docs` writes them, and a test checks that they are current."""

from pathlib import Path

from fde_engine.platforms.fulcra.capabilities import Capabilities
from fde_engine.render.templates import BUNDLED, Templates
from tests.command_reference import reference

ROOT = Path(__file__).parent.parent


def pages():
    templates = Templates(str(BUNDLED / "templates"))
    return {
        ROOT / "docs/commands.md": reference(),
        ROOT / "skills/fulcra-fde/references/fulcra.md": templates.render(
            "platforms/fulcra/reference.md.j2", sheet=templates.sheet("capabilities.toml", Capabilities, "fulcra")
        ),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
