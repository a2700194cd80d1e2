"""Reads Stata's .dta. A value that has a label is read as its label."""

import io
import re
import struct
from collections.abc import Iterator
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


def _column(values: Any, labels: dict[Any, str] | None) -> Any:
    if values.dtype == "float32":  # so that 0.1 is not 0.10000000149
        values = pd.Series(values.to_numpy().astype(str).astype(float))
    if labels:
        texts = [labels.get(value, cell_text(value)) or None for value in values.tolist()]
        return pa.array(texts, pa.string())
    return pa.array(values, from_pandas=True)


def _batches(stream: IO[bytes], name: str) -> Iterator[Any]:
    stream.seek(0)
    try:
        # Pandas' own labelling refuses two values with one label, which Stata allows.
        reader: Any = pd.read_stata(stream, chunksize=CHUNK_ROWS, convert_categoricals=False)
        with reader:
            for frame in reader:
                label_sets = reader.value_labels()
                labels = map(label_sets.get, reader._lbllist)
                columns = [_column(frame[c], own) for c, own in zip(frame, labels, strict=True)]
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
