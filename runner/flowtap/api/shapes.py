"""A Python type as the shape of a query's answer, and the answer as a value of that type."""

import json
from typing import Any

import msgspec
from msgspec import inspect as types

from flowtap.errors import CouldNotTell, FlowError

_MAX_DEPTH = 8
_PLAIN: dict[type, str] = {
    **{types.StrType: "string", types.BoolType: "boolean", types.NoneType: "null", types.IntType: "integer"},
    **{types.FloatType: "number", types.DecimalType: "number", types.AnyType: "any", types.DictType: "any"},
}


def shape_of(wanted: object) -> str:
    """The type as a flow's aiQuery writes it. Raises FlowError for one that no screen could give."""
    try:
        return _shape(types.type_info(wanted), 0)
    except (TypeError, NameError) as error:
        raise FlowError(f"ai_query cannot return {getattr(wanted, '__name__', wanted)}: {error}") from None


def converted(answer: Any, wanted: Any) -> Any:
    try:
        return msgspec.convert(_without_gaps(answer, types.type_info(wanted)), wanted, strict=False)
    except msgspec.ValidationError as error:
        raise CouldNotTell(f"the answer does not fit the type that was asked for: {error}") from None


def _shape(wanted: types.Type, depth: int) -> str:
    if depth > _MAX_DEPTH:
        raise TypeError(f"it is nested more than {_MAX_DEPTH} deep")
    match wanted:
        case types.Metadata():
            return _shape(wanted.type, depth)
        case types.UnionType():
            return " | ".join(_shape(each, depth) for each in wanted.types)
        case types.LiteralType() | types.EnumType():
            values = wanted.values if isinstance(wanted, types.LiteralType) else [each.value for each in wanted.cls]
            shapes = [json.dumps(each, ensure_ascii=False) if isinstance(each, str) else "integer" for each in values]
            return " | ".join(dict.fromkeys(shapes))
        case types.CollectionType():
            item = _shape(wanted.item_type, depth + 1)
            return f"({item})[]" if "|" in item and not item.startswith("{") else f"{item}[]"
        case types.DataclassType() | types.TypedDictType() | types.StructType():
            fields = (f"{f.encode_name}{'' if f.required else '?'}: {_shape(f.type, depth + 1)}" for f in wanted.fields)
            return "{" + ", ".join(fields) + "}"
    if type(wanted) not in _PLAIN:
        raise TypeError("an answer is made of texts, numbers, truth values, lists, dataclasses and TypedDicts")
    return _PLAIN[type(wanted)]


def _without_gaps(answer: Any, wanted: types.Type) -> Any:
    """The answer without the nulls that stand for an optional field, so that its default applies."""
    if isinstance(answer, list) and isinstance(wanted, types.CollectionType):
        return [_without_gaps(item, wanted.item_type) for item in answer]
    if isinstance(answer, dict) and (fields := {f.encode_name: f for f in getattr(wanted, "fields", ())}):
        kept = [name for name in answer if name in fields and (answer[name] is not None or fields[name].required)]
        return {name: _without_gaps(answer[name], fields[name].type) for name in kept}
    return answer
