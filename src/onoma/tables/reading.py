"""The one way in for users' files, for the pipeline and for every command."""

import gzip
import re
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
from onoma.tables.archive import is_workbook, open_only_member
from onoma.tables.decoding import checked_encoding, detect_encoding, line_blocks
from onoma.tables.delimited import checked_delimiter, read_delimited
from onoma.tables.folders import data_files
from onoma.tables.jsonl.reading import read_json_array, read_jsonl
from onoma.tables.signatures import refuse_non_table
from onoma.tables.table import Chunk, Dialect, ReadOptions, Table

STANDARD_INPUT = "-"
JSONL_SUFFIXES = (".jsonl", ".ndjson")
MAX_UNPACKED_COPY = 2_000_000_000  # bytes of a workbook, Parquet or Stata file in a zip or gzip

_START = 4096  # bytes, which tell a file's format
_GZIP = rb"\x1f\x8b"
_ZIP = rb"PK(\x03\x04|\x05\x06)"
_PARQUET = rb"PAR1"
_STATA = rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"
_JSON_OBJECT = re.compile(r'\{\s*["}]')
_JSON_ARRAY = re.compile(r'\[\s*([\[\]{"]|null\b|$)')


def _start(stream: IO[bytes]) -> bytes:
    start = stream.read(_START)
    stream.seek(0)
    return start


def _begins(stream: IO[bytes], signature: bytes) -> bool:
    return re.match(signature, _start(stream)) is not None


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


@contextmanager
def _unpacked_copy(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """For formats that are read out of order. Each step back would unpack the stream afresh."""
    with tempfile.TemporaryFile() as copy:
        while block := stream.read(1 << 20):
            copy.write(block)
            if copy.tell() > MAX_UNPACKED_COPY:
                raise OnomaError(
                    f"{name} unpacks to over the limit of {MAX_UNPACKED_COPY:,} bytes. Unpack it first"
                )
        copy.seek(0)
        yield copy


@contextmanager
def _gunzipped(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as content:
            yield cast(IO[bytes], content)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise OnomaError(f"{name} is a damaged or incomplete gzip file ({error})") from None


def _read_text(stream: IO[bytes], name: str, options: ReadOptions, gzipped: bool) -> Table:
    refuse_non_table(_start(stream), name)
    encoding = checked_encoding(options.encoding or detect_encoding(stream, name))
    if encoding == "utf-8" and _begins(stream, rb"\xef\xbb\xbf"):
        encoding = "utf-8-sig"
    dialect = Dialect(encoding, gzipped=gzipped)
    start = _start(stream).decode(encoding, "ignore").removeprefix("\ufeff").lstrip()
    refuse_non_table(start.encode(errors="ignore"), name)  # as it reads from UTF-16, say
    if _JSON_ARRAY.match(start):
        return read_json_array(stream, name, dialect, options)
    if name.lower().removesuffix(".gz").endswith((*JSONL_SUFFIXES, ".json")) or (
        _JSON_OBJECT.match(start) and not options.plain_list
    ):
        return read_jsonl(stream, name, dialect, options)
    return read_delimited(line_blocks(stream, encoding, name), name, dialect, options)


def _read_stream(stream: IO[bytes], name: str, options: ReadOptions, gzipped: bool) -> Table:
    if _begins(stream, _ZIP):
        if not is_workbook(stream, name):
            raise OnomaError(f"{name} is a zip that is itself packed. Unpack it first")
        from onoma.tables.workbooks.reading import read_workbook

        return read_workbook(stream, name, options)
    if _begins(stream, _PARQUET):
        from onoma.tables.parquet.writing import read_parquet

        return read_parquet(stream, name)
    if _begins(stream, _STATA):
        from onoma.tables.stata import read_stata

        return read_stata(stream, name, options)
    return _read_text(stream, name, options, gzipped)


def _read_lists(folder: Path, files: list[Path], options: ReadOptions) -> Table:
    def chunks() -> Iterator[Chunk]:
        for file in files:
            with open_table(str(file), replace(options, plain_list=True, header=False)) as table:
                for chunk in table.chunks:
                    rows = [[name, file.stem] for name in chunk.column(0) if name.strip()]
                    yield Chunk(rows, range(1, len(rows) + 1), all_text=True)

    return Table(str(folder), "folder", ["surname", "label"], chunks())


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as stream:
        return _begins(stream, _PARQUET)


def _read_folder(folder: Path, options: ReadOptions) -> Table:
    files = data_files(folder)
    lists = [file for file in files if file.suffix.lower() == ".txt" and file.parent == folder]
    parts = [file for file in files if file.suffix.lower() != ".txt"]
    if not any(map(_is_parquet, parts)):
        if not lists:
            raise OnomaError(f"{folder} is a folder with no LABEL.txt files or Parquet parts in it")
        return _read_lists(folder, lists, options)
    if len(lists) > 1:  # one alone is a note: labelled names take two
        raise OnomaError(
            f"{folder} holds both Parquet parts and lists, such as {lists[0].name}. Move one kind out"
        )
    from onoma.tables.parquet.folder import read_parquet_folder

    return read_parquet_folder(folder, parts)


@contextmanager
def open_table(path: str, options: ReadOptions) -> Iterator[Table]:
    """Open a file of any supported kind, a folder of lists or Parquet parts, or "-" for standard input."""
    name = "standard input" if path == STANDARD_INPUT else path
    if options.delimiter:
        options = replace(options, delimiter=checked_delimiter(options.delimiter))
    if path != STANDARD_INPUT and Path(path).is_dir():
        yield _read_folder(Path(path), options)
        return
    with ExitStack() as stack:
        stream = stack.enter_context(_open_bytes(path))
        if zipped := _begins(stream, _ZIP) and not is_workbook(stream, name):
            stream, name = stack.enter_context(open_only_member(stream, name))
        if gzipped := _begins(stream, _GZIP):
            stream = stack.enter_context(_gunzipped(stream, name))
        if (zipped or gzipped) and any(_begins(stream, s) for s in (_ZIP, _PARQUET, _STATA)):
            stream = stack.enter_context(_unpacked_copy(stream, name))
        yield _read_stream(stream, name, options, gzipped)
