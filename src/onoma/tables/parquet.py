"""Reads and writes Parquet. From one Parquet file to another, columns pass through with their types."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from onoma.errors import OnomaError
from onoma.fields import Choice, Column
from onoma.tables.table import CHUNK_ROWS, Chunk, Table, cell_text


class ArrowChunk(Chunk):
    def __init__(self, batch: Any, first: int) -> None:
        super().__init__([], range(first, first + batch.num_rows))
        self.batch = batch

    @cached_property
    def rows(self) -> list[list[Any]]:
        return list(
            map(list, zip(*(column.to_pylist() for column in self.batch.columns), strict=True))
        )

    def column(self, index: int) -> list[str]:
        return [c if type(c) is str else cell_text(c) for c in self.batch.column(index).to_pylist()]


def read_parquet(stream: IO[bytes], name: str) -> Table:
    def damaged(error: Exception) -> OnomaError:
        return OnomaError(f"{name} is not a Parquet file that can be read ({error})")

    def chunks() -> Iterator[Chunk]:
        first = 1
        try:
            for batch in file.iter_batches(CHUNK_ROWS, use_threads=False):
                yield ArrowChunk(batch, first)
                first += batch.num_rows
        except pa.ArrowException as error:
            raise damaged(error) from None

    try:
        file = pq.ParquetFile(stream, pre_buffer=False)
    except pa.ArrowException as error:
        raise damaged(error) from None
    return Table(name, "parquet", file.schema_arrow.names, chunks(), schema=file.schema_arrow)


def _arrow(column: Column) -> Any:
    if isinstance(column, Choice):
        return pa.array(column.values, pa.string()).take(
            pa.array(column.codes, mask=column.codes < 0)
        )
    return pa.array(column, mask=np.isnan(column))


def write_parquet(
    path: Path,
    table: Table,
    blank: Mapping[str, Column],
    pieces: Iterator[tuple[Chunk, Mapping[str, Column]]],
) -> None:
    names = table.unique_header()
    schema = table.schema or pa.schema([(name, pa.string()) for name in names])
    for name, column in blank.items():
        schema = schema.append(pa.field(name, _arrow(column).type))
    with pq.ParquetWriter(path, schema) as writer:
        for chunk, added in pieces:
            if chunk.overflowing:
                raise table.error(
                    chunk.lines[chunk.overflowing[0]],
                    "more cells than the header, which Parquet cannot hold",
                )
            own = (
                chunk.batch.columns
                if isinstance(chunk, ArrowChunk)
                else map(chunk.column, range(len(names)))
            )
            writer.write_batch(pa.record_batch([*own, *map(_arrow, added.values())], schema=schema))
