"""Where output goes, and in which format and encoding."""

import codecs
import gzip
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, TextIO, cast

from onoma.errors import OnomaError, printable
from onoma.tables.decoding import checked_encoding
from onoma.tables.delimited import checked_delimiter
from onoma.tables.reading import JSONL_SUFFIXES, STANDARD_INPUT
from onoma.tables.table import Dialect, Table

_SUFFIXES = {
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "csv",
    **dict.fromkeys(JSONL_SUFFIXES, "jsonl"),
}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None is standard output
    format: str
    dialect: Dialect = field(default_factory=Dialect)


def check_apart(source: str, target: Path | None) -> None:
    """Refuse to write over the input, under any name, or through the shell's redirection."""
    try:
        read = os.fstat(sys.stdin.fileno()) if source == STANDARD_INPUT else Path(source).stat()
        written = target.stat() if target else os.fstat(sys.stdout.fileno())
    except OSError:  # no such file yet, or a stream that is no file
        return
    in_folder = target and target.suffix == ".txt" and os.path.samestat(read, target.parent.stat())
    if in_folder or (stat.S_ISREG(read.st_mode) and os.path.samestat(read, written)):
        raise OnomaError(f"the output would overwrite the input, {source}. Choose another name")


def destination_for(
    table: Table, path: Path | None, format: str | None, encoding: str | None, delimiter: str | None
) -> Destination:
    """What the user asked for, else what the file's name says, else what the input was."""
    name = path.name.lower() if path else ""
    suffix = Path(name.removesuffix(".gz")).suffix
    own = (
        table.format
        if table.format == "jsonl" or (path and table.format in ("xlsx", "parquet") and not suffix)
        else "csv"
    )
    format = format or _SUFFIXES.get(suffix, own)
    dialect = table.dialect if format == own else Dialect()
    if suffix == ".tsv" or (
        suffix == ".csv" and table.name.lower().removesuffix(".gz").endswith(".tsv")
    ):
        dialect = replace(dialect, delimiter="\t" if suffix == ".tsv" else ",")
    return Destination(
        path,
        format,
        Dialect(
            checked_encoding(encoding or dialect.encoding),
            checked_delimiter(delimiter or dialect.delimiter),
            dialect.line_end,
            name.endswith(".gz"),
        ),
    )


class _TerminalWriter(codecs.StreamWriter):
    """Spells out control characters, which a terminal would obey. A file gets them as they are."""

    def encode(self, input: str, errors: str = "strict") -> tuple[bytes, int]:
        return _CONTROL.sub(lambda found: printable(found[0]), input).encode(), len(input)


@contextmanager
def text_stream(path: Path | None, dialect: Dialect) -> Iterator[TextIO]:
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(path.open("wb")) if path else sys.stdout.buffer
        if dialect.gzipped:
            stream = cast(
                IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            )
        try:
            # Unlike TextIOWrapper, these write a byte order mark to a pipe as well.
            writer = _TerminalWriter if stream.isatty() else codecs.getwriter(dialect.encoding)
            yield cast(TextIO, writer(stream))
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise OnomaError(
                f"{dialect.encoding} cannot hold {letter!r}. Add --output-encoding utf-8-sig"
            ) from None
        stream.flush()
