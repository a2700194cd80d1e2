"""Reads one Parquet file, with its INT96 timestamps exact.

INT96 holds any year to the nanosecond. Arrow holds any year in microseconds, but only
1677 to 2262 in nanoseconds, so each such column is read in the unit that its values need.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from onoma.errors import OnomaError
from onoma.tables.parquet.footer import SPARK_VERSION
from onoma.tables.table import CHUNK_ROWS

_MAX_MICROSECONDS = 2**63 // 1000 - 1  # that can be counted in nanoseconds


def _ticks(array: Any) -> Iterator[Any]:
    """The timestamps at any depth of a column, as numbers."""
    if pa.types.is_timestamp(array.type):
        yield array.drop_null().cast(pa.int64()).to_numpy()
    elif pa.types.is_struct(array.type):
        for child in array.flatten():
            yield from _ticks(child)
    elif pa.types.is_nested(array.type):
        yield from _ticks(array.values)


class ParquetFile:
    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._name = name
        with self._reporting_damage():
            self._coarse = pq.ParquetFile(
                stream, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            self._fine = pq.ParquetFile(stream, pre_buffer=False, metadata=self._coarse.metadata)
            self.schema = self._coarse.schema_arrow
            self.footer = self.schema.metadata or {}
            fine_schema = self._fine.schema_arrow
            int96 = [f.name for f, g in zip(self.schema, fine_schema, strict=True) if f != g]
            self.has_int96 = bool(int96)
            from_spark = SPARK_VERSION in self.footer  # whose INT96 is in whole microseconds
            self._in_nanoseconds = [c for c in int96 if not from_spark and self._has_nanoseconds(c)]
            for column in self._in_nanoseconds:
                place = self.schema.get_field_index(column)
                self.schema = self.schema.set(place, fine_schema.field(place))

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise OnomaError(
                f"{self._name} is not a Parquet file that can be read ({error})"
            ) from None

    @staticmethod
    def _read(file: Any, columns: list[str] | None = None) -> Any:
        return file.iter_batches(CHUNK_ROWS, columns=columns, use_threads=False)

    def _has_nanoseconds(self, column: str) -> bool:
        has_nanoseconds = has_far_years = False
        both = zip(
            self._read(self._coarse, [column]), self._read(self._fine, [column]), strict=True
        )
        for coarse, fine in both:
            for micro, nano in zip(_ticks(coarse[0]), _ticks(fine[0]), strict=True):
                has_nanoseconds |= bool((micro * 1000 != nano).any())  # both overflow alike
                has_far_years |= bool((np.abs(micro) > _MAX_MICROSECONDS).any())
        if has_nanoseconds and has_far_years:
            raise OnomaError(
                f"{self._name}: the column {column!r} has both nanoseconds and years outside 1677 to "
                "2262, and one or the other would be lost. Save it in microseconds"
            )
        return has_nanoseconds

    def batches(self) -> Iterator[Any]:
        with self._reporting_damage():
            if not self._in_nanoseconds:
                yield from self._read(self._coarse)
                return
            for coarse, fine in zip(self._read(self._coarse), self._read(self._fine), strict=True):
                columns = [
                    (fine if name in self._in_nanoseconds else coarse).column(place)
                    for place, name in enumerate(self.schema.names)
                ]
                yield pa.record_batch(columns, schema=self.schema)
