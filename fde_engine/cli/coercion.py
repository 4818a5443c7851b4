"""Sparing typer the import of pydantic's schema generator where there is nothing to convert.

Typer passes every argument through a pydantic adapter, and building the first one takes a third of
`status`. Text, flags and absent values need none.
"""

from typing import Any

from typer.core import TyperArgument, TyperOption

_adapter = TyperOption.get_runtime_param


class _Lazy:
    def __init__(self, parameter: TyperArgument | TyperOption) -> None:
        self.parameter = parameter

    def coerce(self, value: object, **options: Any) -> object:
        parameter = self.parameter
        if value is None:
            return () if parameter.multiple or parameter.nargs == -1 else None
        if type(value) in (str, bool) and type(value) is parameter.type_descriptor.annotation:
            return value
        return _adapter(parameter).coerce(value, **options)


def convert_lazily() -> None:
    """On the classes, because typer makes the --help option only while it parses."""
    for kind in (TyperArgument, TyperOption):
        setattr(kind, "get_runtime_param", lambda parameter: _Lazy(parameter))  # noqa: B010
