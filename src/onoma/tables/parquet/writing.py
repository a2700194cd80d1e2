"""Reads and writes Parquet. From one Parquet file to another, columns pass through with their types."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from onoma.answers.fields import Choice, Column, missing
from onoma.tables.added import Added, Pieces
from onoma.tables.arrow import ArrowChunk, arrow_chunks
from onoma.tables.jsonl.reading import JsonChunk, JsonTable
from onoma.tables.jsonl.types import json_columns, json_schema
from onoma.tables.parquet.file import ParquetFile
from onoma.tables.parquet.footer import SPARK_SCHEMA, SPARK_VERSION, footer_for, old_calendars
from onoma.tables.table import Chunk, Table


@dataclass(kw_only=True)
class ParquetTable(Table):
    has_int96: bool


def parquet_table(name: str, schema: Any, batches: Iterator[Any], has_int96: bool) -> Table:
    chunks = arrow_chunks(batches, schema, name)
    return ParquetTable(name, "parquet", schema.names, chunks, schema=schema, has_int96=has_int96)


def read_parquet(stream: IO[bytes], name: str) -> Table:
    file = ParquetFile(stream, name)
    return parquet_table(name, file.schema, file.batches(), file.has_int96)


def _arrow(column: Column) -> Any:
    if isinstance(column, Choice):
        return pa.array(column.values, pa.string()).take(
            pa.array(column.codes, mask=column.codes < 0)
        )
    return pa.array(column, mask=missing(column))


def _own_schema(table: Table) -> Any:
    if isinstance(table, JsonTable):
        return json_schema(table)
    return table.schema or pa.schema([(name, pa.string()) for name in table.unique_header()])


def _own_columns(table: Table, chunk: Chunk, schema: Any) -> list[Any]:
    if isinstance(chunk, ArrowChunk):
        return list(chunk.batch.columns)
    if isinstance(table, JsonTable) and isinstance(chunk, JsonChunk):
        return json_columns(chunk.objects, table.keys, schema)
    return list(map(chunk.column, range(len(table.header))))


def _needs_int96(table: Table, footer: dict[bytes, bytes]) -> bool:
    """Many readers overflow on INT96, so it stays only where Spark would read another type otherwise."""
    if not (isinstance(table, ParquetTable) and table.has_int96):
        return False
    old_for_others, old_for_int96 = old_calendars(footer)
    described = SPARK_SCHEMA in footer and SPARK_VERSION in footer
    return not described or old_for_others != old_for_int96


def write_parquet(path: Path, table: Table, blank: Added, pieces: Pieces) -> None:
    schema = _own_schema(table)
    for name, column in blank.items():
        schema = schema.append(pa.field(name, _arrow(column).type))
    footer = footer_for(schema)
    schema = schema.with_metadata(footer)
    int96 = _needs_int96(table, footer)
    with pq.ParquetWriter(path, schema, use_deprecated_int96_timestamps=int96) as writer:
        for chunk, added in pieces:
            columns = [*_own_columns(table, chunk, schema), *map(_arrow, added.values())]
            writer.write_batch(pa.record_batch(columns, schema=schema))
