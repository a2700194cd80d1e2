"""Spark and pandas describe a table in its Parquet footer, and trust that above the file's own schema."""

import json
import re
from contextlib import suppress
from typing import Any

import pyarrow as pa

Footer = dict[bytes, bytes]

SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
SPARK_VERSION = b"org.apache.spark.version"
_OTHER_SCHEMAS = (b"parquet.avro.schema", b"avro.schema", b"iceberg.schema", b"huggingface")
_SPARK_TYPES = {
    pa.string(): "string",
    pa.int32(): "integer",
    pa.int64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp_ntz",
}
_MALFORMED = (ValueError, LookupError, TypeError)


def old_calendars(footer: Footer) -> tuple[bool, bool]:
    """Whether Spark reads early dates by the Julian calendar: in other columns, and in INT96 ones."""
    version = tuple(map(int, re.findall(rb"\d+", footer.get(SPARK_VERSION, b""))[:2]))
    if not version:
        return False, False
    return (
        version < (3, 0) or b"org.apache.spark.legacyDateTime" in footer,
        version < (3, 1) or b"org.apache.spark.legacyINT96" in footer,
    )


def _struct(fields: list[Any]) -> bytes:
    return json.dumps({"type": "struct", "fields": fields}).encode()


def _common_spark_schema(footers: list[Footer]) -> bytes:
    """Every column of any part, unless two parts give it different types."""
    schemas = dict.fromkeys(footer[SPARK_SCHEMA] for footer in footers)
    fields = [field for schema in schemas for field in json.loads(schema)["fields"]]
    last = {field["name"]: field for field in fields}
    disputed = {field["name"] for field in fields if field["type"] != last[field["name"]]["type"]}
    return _struct([field for name, field in last.items() if name not in disputed])


def common_footer(footers: list[Footer]) -> Footer:
    """What holds for all the parts of a table."""
    first = footers[0]
    common = {
        key: value
        for key, value in first.items()
        if all(other.get(key) == value for other in footers)
        or (key == SPARK_VERSION and all(old_calendars(f) == old_calendars(first) for f in footers))
    }
    with suppress(*_MALFORMED):
        common[SPARK_SCHEMA] = _common_spark_schema(footers)
    return common


def _spark_type(kind: Any) -> str:
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    return _SPARK_TYPES[kind]


def _spark_schema(described: bytes, schema: Any) -> bytes:
    known = {field["name"]: field for field in json.loads(described)["fields"]}
    fields = [
        known.get(field.name)
        or {"name": field.name, "type": _spark_type(field.type), "nullable": True, "metadata": {}}
        for field in schema
    ]
    return _struct(fields)


def _pandas_schema(described: bytes, schema: Any) -> bytes:
    """Pandas finds the new columns itself, unless it expects numbers or tuples as their names."""
    frame = json.loads(described)
    if [level["pandas_type"] for level in frame["column_indexes"]] != ["unicode"]:
        frame["column_indexes"] = []
    return json.dumps(frame).encode()


def footer_for(schema: Any) -> Footer:
    """The schema's footer, made true of the columns that it has now."""
    footer = {k: v for k, v in (schema.metadata or {}).items() if k not in _OTHER_SCHEMAS}
    for key, update in ((SPARK_SCHEMA, _spark_schema), (b"pandas", _pandas_schema)):
        if described := footer.pop(key, None):
            with suppress(*_MALFORMED):  # without it, the reader goes by the file's own schema
                footer[key] = update(described, schema)
    return footer
