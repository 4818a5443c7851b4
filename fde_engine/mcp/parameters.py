"""Parameters that several tools take."""

from typing import Annotated

from pydantic import Field

Slug = Annotated[str, Field(description="The engagement's short name: lower-case letters, digits and hyphens.")]
