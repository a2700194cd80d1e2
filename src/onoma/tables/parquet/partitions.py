"""A folder named key=value gives its parts a column, of the type that Spark would read."""

import re
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from onoma.tables.parquet.footer import SPARK_SCHEMA, Footer, old_calendars

_NULL = "__HIVE_DEFAULT_PARTITION__"
# Only as Spark writes numbers. It would read 02134 and 1E3 as numbers too, and change them.
_WHOLE = r"0|-?[1-9][0-9]{0,37}"  # a decimal has at most 38 digits
_DOUBLE = r"-?((0|[1-9][0-9]*)(\.[0-9]+(E-?[0-9]+)?)?|Infinity)|NaN"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIMESTAMP = _DATE + r"( [0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,6})?)?"
_FIRST_GREGORIAN_DAY = "1582-10-15"


def partition_of(part: Path) -> dict[str, str | None]:
    pairs = [folder.split("=", 1) for folder in part.parent.parts if "=" in folder]
    return {unquote(key): None if value == _NULL else unquote(value) for key, value in pairs}


def _exact_as_double(text: str) -> bool:
    return text == "NaN" or Decimal(text) == Decimal(repr(float(text)))


def _candidates(texts: set[str], footer: Footer, has_int96: bool) -> list[Any]:
    def all_are(form: str) -> bool:
        return all(re.fullmatch(form, text) for text in texts)

    if all_are(_WHOLE):
        digits = max(len(text.lstrip("-")) for text in texts)
        return [pa.int32(), pa.int64(), pa.decimal128(digits)]
    if all_are(_DOUBLE) and all(map(_exact_as_double, texts)):
        return [pa.float64()]
    # A date or a time stays text where Spark would shift it once it is inside the file.
    if all_are(_DATE):
        is_julian = old_calendars(footer)[0] and min(texts) < _FIRST_GREGORIAN_DAY
        return [] if is_julian else [pa.date32()]
    if all_are(_TIMESTAMP) and (SPARK_SCHEMA in footer or not has_int96):
        return [pa.timestamp("us")]  # a folder's name tells no time zone
    return []


def partition_type(values: list[str | None], footer: Footer, has_int96: bool) -> Any:
    """The first type that holds every value, or else text."""
    texts = {value for value in values if value is not None}
    for kind in _candidates(texts, footer, has_int96) if texts else []:
        with suppress(pa.ArrowInvalid):
            return pa.array(texts).cast(kind).type
    return pa.string()
