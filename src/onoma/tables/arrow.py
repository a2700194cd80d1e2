"""Rows that Arrow holds, for the formats whose columns have types."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import pyarrow as pa

from onoma.errors import OnomaError
from onoma.tables.table import Chunk, cell_text


def _cell(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except (OverflowError, ValueError):  # such as a date before the year 1, which Python lacks
        if isinstance(scalar, pa.StructScalar):
            return {key: _cell(scalar[key]) for key in scalar}
        if isinstance(scalar, pa.ListScalar):
            return list(map(_cell, scalar.values))
        if pa.types.is_temporal(scalar.type):
            return scalar.cast(pa.string()).as_py()
        return scalar.as_buffer().to_pybytes()  # text that is not UTF-8


def _cells(column: Any) -> list[Any]:
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError):
        return list(map(_cell, column))


class ArrowChunk(Chunk):
    def __init__(self, batch: Any, first: int) -> None:
        super().__init__([], range(first, first + batch.num_rows))
        self.batch = batch

    @cached_property
    def rows(self) -> list[list[Any]]:
        return list(map(list, zip(*map(_cells, self.batch.columns), strict=True)))

    def repeated(self, places: list[int]) -> Chunk:
        chunk = ArrowChunk(self.batch.take(pa.array(places, pa.int64())), 0)
        chunk.lines = [self.lines[place] for place in places]
        return chunk

    def stored(self, index: int) -> list[Any]:
        return _cells(self.batch.column(index))

    def column(self, index: int) -> list[str]:
        return [c if type(c) is str else cell_text(c) for c in self.stored(index)]


def common_schema(schemas: list[Any], name: str) -> Any:
    """Every column of any of the schemas, with a type that is wide enough for all of them."""
    if all(schema.equals(schemas[0]) for schema in schemas):
        return schemas[0]
    try:
        merged = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise OnomaError(f"the parts of {name} disagree on a column's type ({error})") from None
    return pa.schema([field.with_nullable(True) for field in merged])


def _conformed(batch: Any, schema: Any) -> Any:
    if batch.schema.equals(schema):
        return batch
    own = dict(zip(batch.schema.names, batch.columns, strict=True))
    columns = [
        own[field.name].cast(field.type) if field.name in own else pa.nulls(len(batch), field.type)
        for field in schema
    ]
    return pa.record_batch(columns, schema=schema)


def arrow_chunks(batches: Iterable[Any], schema: Any, name: str) -> Iterator[Chunk]:
    first = 1
    for batch in batches:
        try:
            chunk = ArrowChunk(_conformed(batch, schema), first)
        except pa.ArrowException as error:
            raise OnomaError(f"the parts of {name} disagree on a column's type ({error})") from None
        yield chunk
        first += batch.num_rows
