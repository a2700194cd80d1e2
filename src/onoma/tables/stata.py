"""Reads Stata's .dta. A value that has a label is read as its label."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import repeat
from string import ascii_lowercase
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from onoma.errors import OnomaError
from onoma.tables.arrow import arrow_chunks, common_schema
from onoma.tables.decoding import checked_encoding, detect_encoding
from onoma.tables.table import CHUNK_ROWS, Dialect, ReadOptions, Table, cell_text

_DAMAGE = (ValueError, LookupError, TypeError, OverflowError, MemoryError, struct.error)
_IN_UTF8 = re.compile(rb"<stata_dta><header><release>(?!117)")  # from Stata 14 on
_EVIDENCE = 1 << 20  # bytes
# The keys under which .a to .z have their labels, whatever the column's type.
_MISSING = {key: f".{letter}" for key, letter in enumerate(ascii_lowercase, 2_147_483_622)}


def _reader(stream: IO[bytes], **options: Any) -> Any:
    stream.seek(0)
    # Pandas' own labelling refuses two values with one label, which Stata allows.
    return pd.read_stata(stream, chunksize=CHUNK_ROWS, convert_categoricals=False, **options)


def _frames(stream: IO[bytes], **options: Any) -> Iterator[Any]:
    with _reader(stream, **options) as reader:
        yield from reader


def _labels(stream: IO[bytes]) -> dict[str, dict[Any, str]]:
    """Each column's, by value, or by a missing value's name, such as ".a"."""
    with _reader(stream) as reader:
        label_sets = reader.value_labels()
        # No public call tells which set a column has.
        set_names = zip(reader.variable_labels(), reader._lbllist, strict=True)
    return {
        column: {_MISSING.get(key, key): text for key, text in label_sets.get(name, {}).items()}
        for column, name in set_names
    }


def _column(values: Any, labels: dict[Any, str], codes: Any) -> Any:
    if values.dtype == "float32":  # 0.1 is not 0.10000000149, but nor is 100000008 1.0000001e8
        shortest = values.to_numpy().astype(str).astype(float)
        values = values.astype(float).where(values == values.round(), shortest)
    if not labels:
        return pa.array(values, from_pandas=True)
    texts = [labels.get(value, cell_text(value)) or None for value in values.tolist()]
    if codes is not None:
        texts = [text or labels.get(str(code)) for text, code in zip(texts, codes, strict=True)]
    return pa.array(texts, pa.string())


def _batches(stream: IO[bytes], name: str) -> Iterator[Any]:
    try:
        labels = _labels(stream)
        # Pandas reads dates or tells missing values apart, but not both at once.
        coded = [c for c, own in labels.items() if any(isinstance(key, str) for key in own)]
        raw = _frames(stream, columns=coded, convert_missing=True, convert_dates=False)
        for frame, codes in zip(_frames(stream), raw if coded else repeat({}), strict=False):
            columns = [_column(frame[c], labels[c], codes.get(c)) for c in frame]
            yield pa.record_batch(columns, names=list(frame))
    except _DAMAGE as error:
        raise OnomaError(f"{name} is not a Stata file that can be read ({error})") from None


def _old_encoding(stream: IO[bytes], name: str) -> str:
    """Older files do not name their encoding. Pandas reads Latin-1, which gives the bytes back."""
    evidence = b""
    for batch in _batches(stream, name):
        columns = [column for column in batch.columns if _is_text(column)]
        texts = [text for column in columns for text in column.drop_null().to_pylist()]
        evidence += "".join(text + "\n" for text in texts if not text.isascii()).encode("latin-1")
        if len(evidence) > _EVIDENCE:
            break
    return detect_encoding(io.BytesIO(evidence), name)


def _is_text(column: Any) -> bool:
    return column.type in (pa.string(), pa.large_string())


def _decoded(batch: Any, encoding: str, name: str) -> Any:
    def decode(column: Any) -> Any:
        texts = [text and text.encode("latin-1").decode(encoding) for text in column.to_pylist()]
        return pa.array(texts, column.type)

    try:
        columns = [decode(column) if _is_text(column) else column for column in batch.columns]
    except UnicodeError:
        raise OnomaError(
            f"{name} is not valid {encoding}. Give its encoding with --encoding or data.encoding"
        ) from None
    return pa.record_batch(columns, schema=batch.schema)


def read_stata(stream: IO[bytes], name: str, options: ReadOptions) -> Table:
    in_utf8 = _IN_UTF8.match(stream.read(40))
    # A pass of its own, since whole numbers come as floats from any chunk where one is missing.
    schemas = [batch.schema for batch in _batches(stream, name)]
    if not schemas:
        raise OnomaError(f"{name} is empty: it has no rows of names")
    schema = common_schema(schemas, name)
    batches = _batches(stream, name)
    encoding = "utf-8"
    if not in_utf8:
        encoding = checked_encoding(options.encoding or _old_encoding(stream, name))
        batches = (_decoded(batch, encoding, name) for batch in batches)
    chunks = arrow_chunks(batches, schema, name)
    return Table(name, "dta", schema.names, chunks, dialect=Dialect(encoding), schema=schema)
