"""The one way in for users' files, for the pipeline and for every command."""

import gzip
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

from onoma.errors import OnomaError
from onoma.tables.decoding import checked_encoding, detect_encoding, line_blocks
from onoma.tables.delimited import checked_delimiter, read_delimited
from onoma.tables.jsonl import read_jsonl
from onoma.tables.table import Chunk, Dialect, ReadOptions, Table

STANDARD_INPUT = "-"
JSONL_SUFFIXES = (".jsonl", ".ndjson")


def _begins(stream: IO[bytes], magic: bytes) -> bool:
    start = stream.read(len(magic))
    stream.seek(0)
    return start == magic


@contextmanager
def _open_bytes(path: str) -> Iterator[IO[bytes]]:
    with (
        nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else Path(path).open("rb") as stream
    ):
        if path != STANDARD_INPUT and stream.seekable():
            yield stream
            return
        # Finding the encoding takes a pass of its own, so a pipe goes to a nameless file first.
        with tempfile.TemporaryFile() as spool:
            shutil.copyfileobj(stream, spool)
            spool.seek(0)
            yield spool


def _read_stream(stream: IO[bytes], name: str, options: ReadOptions, gzipped: bool) -> Table:
    if _begins(stream, b"PK\x03\x04"):
        from onoma.tables.workbook import read_workbook

        return read_workbook(stream, name, options)
    if _begins(stream, b"PAR1"):
        from onoma.tables.parquet import read_parquet

        return read_parquet(stream, name)
    if _begins(stream, b"\xd0\xcf\x11\xe0"):
        raise OnomaError(
            f"{name} is an old .xls workbook, or has a password. Save it as .xlsx or CSV"
        )
    encoding = checked_encoding(options.encoding or detect_encoding(stream, name))
    if encoding == "utf-8" and _begins(stream, b"\xef\xbb\xbf"):
        encoding = "utf-8-sig"
    dialect = Dialect(encoding, gzipped=gzipped)
    start = stream.read(400).decode(encoding, "ignore").lstrip()
    if name.lower().removesuffix(".gz").endswith(JSONL_SUFFIXES) or (
        start.startswith('{"') and not options.plain_list
    ):
        return read_jsonl(lambda: line_blocks(stream, encoding, name), name, dialect)
    return read_delimited(line_blocks(stream, encoding, name), name, dialect, options)


def _read_folder(folder: Path, options: ReadOptions) -> Table:
    files = sorted(
        f for f in folder.iterdir() if f.suffix.lower() == ".txt" and not f.name.startswith(".")
    )
    if not files:
        raise OnomaError(f"{folder} is a folder with no LABEL.txt files in it")

    def chunks() -> Iterator[Chunk]:
        for file in files:
            with open_table(str(file), replace(options, plain_list=True, header=False)) as table:
                for chunk in table.chunks:
                    rows = [[name, file.stem] for name in chunk.column(0) if name.strip()]
                    yield Chunk(rows, range(1, len(rows) + 1), all_text=True)

    return Table(str(folder), "folder", ["surname", "label"], chunks())


@contextmanager
def open_table(path: str, options: ReadOptions) -> Iterator[Table]:
    """Open a file of any supported kind, a folder of LABEL.txt lists, or "-" for standard input."""
    name = "standard input" if path == STANDARD_INPUT else path
    if options.delimiter:
        options = replace(options, delimiter=checked_delimiter(options.delimiter))
    if path != STANDARD_INPUT and Path(path).is_dir():
        yield _read_folder(Path(path), options)
        return
    with ExitStack() as stack:
        stream = stack.enter_context(_open_bytes(path))
        if gzipped := _begins(stream, b"\x1f\x8b"):
            stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb")))
        try:
            yield _read_stream(stream, name, options, gzipped)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise OnomaError(f"{name} is a damaged or incomplete gzip file ({error})") from None
