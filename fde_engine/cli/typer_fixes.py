"""Two changes to typer, which are why its version is pinned.

It passes every argument through a pydantic adapter, and building the first one takes a third of `status`.
Text, flags and absent values need none. And its help shows `<bool>` beside flags, which take no value.
"""

from typing import Any

from typer.core import TyperArgument, TyperOption

_adapter = TyperOption.get_runtime_param
_type_in_help = TyperOption.display_type_rich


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


def fix_typer() -> None:
    """On the classes, because typer makes the --help option only while it parses."""
    for kind in (TyperArgument, TyperOption):
        setattr(kind, "get_runtime_param", lambda parameter: _Lazy(parameter))  # noqa: B010
    setattr(TyperOption, "display_type_rich", lambda o, ctx: None if o.is_flag else _type_in_help(o, ctx=ctx))  # noqa: B010
