"""Frozen, validated records for what every command reads: events, cards, settings and Fulcra's replies.

They are dataclasses checked by pydantic's core. Defining the first `pydantic.BaseModel` imports its
schema generator, which alone would take most of the time allowed for `status`.
"""

import dataclasses
from collections.abc import Callable
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, dataclass_transform, get_args, get_origin

from pydantic_core import SchemaValidator, to_json, to_jsonable_python

_SCALARS = {str: "str", int: "int", float: "float", bool: "bool", datetime: "datetime"}


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,))
class Model:
    """`Annotated[int, "gt", 0]` adds a constraint. A union of models is told apart by their `kind`."""

    def __init_subclass__(cls) -> None:
        # The methods below serve every model. Generating them for each class would take a tenth of `status`.
        cls.__doc__ = cls.__doc__ or cls.__name__
        dataclasses.dataclass(init=False, eq=False, repr=False, kw_only=True)(cls)

    def __init__(self, **given: Any) -> None:
        for field in dataclasses.fields(self):  # type: ignore[arg-type]
            default = field.default_factory() if callable(field.default_factory) else field.default
            vars(self)[field.name] = given.pop(field.name, default)
        if given or dataclasses.MISSING in vars(self).values():
            raise TypeError(f"{type(self).__name__} lacks a field, or has none called {', '.join(given)}")

    def __setattr__(self, name: str, value: object) -> None:
        raise dataclasses.FrozenInstanceError(name)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        found: Self = _validator(cls).validate_json(data)
        return found

    @classmethod
    def from_values(cls, values: object) -> Self:
        found: Self = _validator(cls).validate_python(values)
        return found

    def encode(self) -> bytes:
        return to_json(self) + b"\n"

    def values(self, *leaving_out: str) -> dict[str, Any]:
        return dict(to_jsonable_python(self, exclude=set(leaving_out)))

    def replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)


_validator: Callable[[type], SchemaValidator] = cache(lambda model: SchemaValidator(_schema(model)))


def _schema(hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _schema(arguments[0]) | {arguments[1]: arguments[2]}
    if origin is Literal:
        return {"type": "literal", "expected": list(arguments)}
    if origin is tuple:
        return {"type": "tuple", "items_schema": [_schema(arguments[0])], "variadic_item_index": 0}
    if origin is dict:
        return {"type": "dict", "keys_schema": _schema(arguments[0]), "values_schema": _schema(arguments[1])}
    if origin in (Union, UnionType):
        if NoneType in arguments:
            return {"type": "nullable", "schema": _schema(arguments[0])}
        return {"type": "tagged-union", "discriminator": "kind", "choices": {m.kind: _schema(m) for m in arguments}}
    if hint in _SCALARS:
        return {"type": _SCALARS[hint]}
    fields = [_field(field) for field in dataclasses.fields(hint)]
    arguments_schema = {"type": "dataclass-args", "dataclass_name": hint.__name__, "fields": fields}
    return {"type": "dataclass", "cls": hint, "fields": [field["name"] for field in fields], "schema": arguments_schema}


def _field(field: dataclasses.Field[Any]) -> dict[str, Any]:
    schema = _schema(field.type)
    for name in ("default", "default_factory"):
        if getattr(field, name) is not dataclasses.MISSING:
            schema = {"type": "default", "schema": schema, name: getattr(field, name)}
    return {"type": "dataclass-field", "name": field.name, "schema": schema}
