"""Sparing typer the import of pydantic's schema generator where there is nothing to convert.

Typer passes every argument through a pydantic adapter, and building the first one takes a third of
`status`. Text, flags and absent values need none. Should typer stop asking in this way, it is merely slower.
"""

from typing import Any


class _Lazy:
    def __init__(self, parameter: Any) -> None:
        self.build = parameter.get_runtime_param
        self.wanted = parameter.type_descriptor.annotation
        self.is_many = parameter.multiple or parameter.nargs == -1

    def coerce(self, value: object, *arguments: object, **options: object) -> object:
        if value is None:
            return () if self.is_many else None
        if self.wanted in (str, bool) and type(value) is self.wanted:
            return value
        return self.build().coerce(value, *arguments, **options)


def convert_lazily(group: Any) -> None:
    for command in (group, *group.commands.values()):
        for parameter in command.params:
            if hasattr(parameter, "get_runtime_param"):
                parameter.get_runtime_param = lambda lazy=_Lazy(parameter): lazy  # noqa: B008
