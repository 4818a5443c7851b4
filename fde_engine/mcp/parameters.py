"""Parameters that several tools take."""

from typing import Annotated

from pydantic import Field, ValidationError

Slug = Annotated[str, Field(description="The engagement's short name: lower-case letters, digits and hyphens.")]


def invalid_fields(invalid: ValidationError) -> str:
    return " ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in invalid.errors())
