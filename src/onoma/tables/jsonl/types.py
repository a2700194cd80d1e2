"""Finds a Parquet type for each key of JSON input. What no one type holds exactly becomes text."""

from decimal import Decimal
from typing import Any

import pyarrow as pa

from onoma.tables.jsonl.reading import JsonTable, check_width
from onoma.tables.jsonl.text import escaped, json_text

# A kind is None for nulls, a name from _TYPES, [the kind of the items], or {key: its kind}.
Kind = Any
_TYPES = {
    None: pa.string(),
    "text": pa.string(),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "long": pa.int64(),  # too many digits to share a column with floats
    "float": pa.float64(),
}
_WIDER = {frozenset({"int", "long"}): "long", frozenset({"int", "float"}): "float"}
_MAX_FIELDS = 200  # in one column. Beyond it the keys are data, not a structure
_MAX_DEPTH = 20


def _plain_kind(value: Any) -> str:
    if type(value) is bool:
        return "bool"
    if type(value) is int and -(2**63) <= value < 2**63:
        return "int" if abs(value) <= 2**53 else "long"
    if type(value) is Decimal:
        number = float(value)
        if value == Decimal(repr(number)) or value == Decimal(f"{number:.17g}"):
            return "float"
    return "float" if type(value) is float else "text"


def _widened(kind: Kind, value: Any, depth: int = 0) -> Kind:
    """The kind that holds both `value` and all that `kind` held."""
    if value is None or kind == "text":
        return kind
    if type(value) not in (list, dict):
        own = _plain_kind(value)
        if kind is None or kind == own:
            return own
        return _WIDER.get(frozenset({kind, own}), "text") if type(kind) is str else "text"
    if depth == _MAX_DEPTH or (kind is not None and type(kind) is not type(value)):
        return "text"
    if type(value) is list:
        inner = kind[0] if kind else None
        for item in value:
            inner = _widened(inner, item, depth + 1)
        return [inner]
    fields = kind or {}
    for key, item in value.items():
        fields[key] = _widened(fields.get(key), item, depth + 1)
    return fields if len(fields) <= _MAX_FIELDS else "text"


def _count_fields(kind: Kind) -> int:
    if type(kind) is list:
        return _count_fields(kind[0])
    return sum(map(_count_fields, kind.values())) or 1 if type(kind) is dict else 1


def _arrow_type(kind: Kind) -> Any:
    if kind == {} or _count_fields(kind) > _MAX_FIELDS:  # Parquet has no empty structure
        return pa.string()
    if type(kind) is list:
        return pa.list_(_arrow_type(kind[0]))
    if type(kind) is dict:
        return pa.struct([(escaped(key), _arrow_type(inner)) for key, inner in kind.items()])
    return _TYPES[kind]


def json_schema(table: JsonTable) -> Any:
    check_width(table.name, table.keys)
    kinds: dict[str, Kind] = dict.fromkeys(table.keys)
    for cells in table.objects():
        for key, value in cells.items():
            kinds[key] = _widened(kinds[key], value)
    return pa.schema(zip(table.unique_header(), map(_arrow_type, kinds.values()), strict=True))


def _fitted(value: Any, arrow_type: Any) -> Any:
    if value is None:
        return None
    if pa.types.is_string(arrow_type):
        return escaped(value) if type(value) is str else json_text(value)
    if type(value) is list:
        return [_fitted(item, arrow_type.value_type) for item in value]
    if type(value) is dict:
        return {escaped(k): _fitted(v, arrow_type.field(escaped(k)).type) for k, v in value.items()}
    return float(value) if pa.types.is_floating(arrow_type) else value


def json_columns(objects: list[dict[str, Any]], keys: list[str], schema: Any) -> list[Any]:
    return [
        pa.array([_fitted(cells.get(key), arrow_type) for cells in objects], arrow_type)
        for key, arrow_type in zip(keys, schema.types, strict=False)
    ]
