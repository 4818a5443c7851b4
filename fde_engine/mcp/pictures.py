"""The tool that shows a picture. Its docstring is the description that the agent reads."""

from typing import Annotated, NamedTuple

from pydantic import Field

from fde_engine.actions import Json
from fde_engine.errors import FdeError, did_you_mean
from fde_engine.mcp.parameters import Slug
from fde_engine.render.screenshots import media_type_of
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


class Shown(NamedTuple):
    about: Json
    data: bytes
    media_type: str


def view_picture(
    context: Context,
    slug: Slug,
    name: Annotated[str, Field(description="One of the `pictures` that `next_step` lists.")],
) -> Shown:
    """Look at a picture from the source material: a page, a slide's screenshot or a photo. It is the client's data."""
    session = open_to_read(context, slug)
    pictures = session.state.pictures()
    if name not in pictures:
        hint = f"{did_you_mean(name, pictures)}`next_step` lists them as `pictures`."
        raise FdeError("not-found", f"There is no picture '{name}'.", hint if pictures else "The sources hold none.")
    data = session.content(name) or b""
    media_type = media_type_of(data)
    if media_type is None:
        raise FdeError("unreadable-source", f"{name} is no longer a picture.", "Ask the person what it showed.")
    return Shown({"slug": slug, "path": name}, data, media_type)
