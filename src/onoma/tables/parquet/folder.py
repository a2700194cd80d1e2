"""Reads a folder of Parquet parts as one table."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from onoma.errors import OnomaError
from onoma.tables.arrow import common_schema
from onoma.tables.parquet.file import ParquetFile
from onoma.tables.parquet.footer import common_footer, old_calendars
from onoma.tables.parquet.partitions import partition_of, partition_type
from onoma.tables.parquet.writing import parquet_table
from onoma.tables.table import Table

# These keep the parts that held deleted rows, and a log of which still count.
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def read_parquet_folder(folder: Path, parts: list[Path]) -> Table:
    for pattern, kind in _LOGS.items():
        if any(folder.glob(pattern)):
            raise OnomaError(
                f"{folder} is a table of {kind}, whose parts may hold deleted rows. Save it as plain Parquet"
            )
    schemas, footers = [], []
    has_int96 = False
    for part in parts:
        with part.open("rb") as stream:
            file = ParquetFile(stream, str(part))
        schemas.append(file.schema)
        footers.append(file.footer)
        has_int96 |= file.has_int96
    schema = common_schema(schemas, str(folder))
    has_dates = any(re.search(r"(timestamp|date32)\[", str(kind)) for kind in schema.types)
    if has_dates and len(set(map(old_calendars, footers))) > 1:
        raise OnomaError(
            f"Spark wrote the parts of {folder} with different calendars. Have it write the table afresh"
        )

    footer = common_footer(footers)
    partitions = [partition_of(part.relative_to(folder)) for part in parts]
    for key in dict.fromkeys(key for partition in partitions for key in partition):
        if key not in schema.names:
            values = [partition.get(key) for partition in partitions]
            schema = schema.append(pa.field(key, partition_type(values, footer, has_int96)))

    def batches() -> Iterator[Any]:
        for part, partition in zip(parts, partitions, strict=True):
            with part.open("rb") as stream:
                for batch in ParquetFile(stream, str(part)).batches():
                    for key, value in partition.items():
                        if key not in batch.schema.names:
                            batch = batch.append_column(key, pa.repeat(value, len(batch)))
                    yield batch

    return parquet_table(str(folder), schema.with_metadata(footer), batches(), has_int96)
