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
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "csv",
    **dict.fromkeys(JSONL_SUFFIXES, "jsonl"),
}
_BINARY = ("xlsx", "parquet")
_ANY_TEXT = ("", ".txt", ".tab", ".psv", ".dat", ".out", ".log", ".tmp")
# Endings that promise another format, so that not even --format may put text in them.
_FOREIGN = re.compile(
    r"\.(xl\w+|ods|numbers|json|xml|html?|ya?ml|pdf|docx?|dta|sav|sas7bdat|rds|rdata|pq|feather"
    r"|arrow|avro|orc|h5|pkl|pickle|db|sqlite3?|zip|gz|tgz|tar|bz2|xz|zst|7z|rar)"
)
_MAX_LINKS = 40  # as Linux follows
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None is standard output
    format: str
    dialect: Dialect = field(default_factory=Dialect)


def _descriptor(path: Path) -> int | None:
    """The number of the open file that a path such as /dev/stdout or /dev/fd/3 stands for."""
    folders = {Path("/dev/fd").resolve(), Path("/proc/self/fd").resolve()}
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and path.parent.resolve() in folders:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def is_stream(path: Path) -> bool:
    """A device, a pipe or a file that the shell has opened is written to, and never replaced."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def _status(path: Path | None, standard: IO[str]) -> os.stat_result | None:
    try:
        return path.stat() if path else os.fstat(standard.fileno())
    except OSError:  # no such file yet, or a stream that is no file
        return None


def _would_be_read_with(folder: Path, target: Path) -> bool:
    if not target.is_relative_to(folder):
        return False
    if target.suffix.lower() == ".txt" and target.parent == folder:
        return True
    return any(folder.rglob("*.parquet"))


def check_apart(source: str, target: Path | None) -> None:
    """Refuse to write over the input, under any name, or through the shell's redirection."""
    read = _status(None if source == STANDARD_INPUT else Path(source), sys.stdin)
    written = _status(target, sys.stdout)
    if read and written and stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
        raise OnomaError(f"the output would overwrite the input, {source}. Choose another name")
    is_folder = read and stat.S_ISDIR(read.st_mode)
    if is_folder and target and _would_be_read_with(Path(source).resolve(), target.resolve()):
        raise OnomaError(
            f"the output would join or overwrite the input, {source}. Put it outside that folder"
        )


def _ending(path: Path | None) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix if path else ""


def check_ending(path: Path | None, format: str | None) -> None:
    """Refuse a name that promises something other than what would be written."""
    if not path:
        return
    ending = _ending(path)
    promised = _SUFFIXES.get(ending)
    if promised and format not in (None, promised):
        raise OnomaError(f"--format {format} does not go with {path}. Change one of them")
    if promised in _BINARY and path.suffix.lower() == ".gz":
        raise OnomaError(f"cannot write {path}: {ending} is compressed already. Leave out .gz")
    if promised in _BINARY and is_stream(path):
        raise OnomaError(f"cannot write {path}: {ending} needs an ordinary file")
    if promised or ending in _ANY_TEXT:
        return
    foreign = _FOREIGN.fullmatch(ending)
    if foreign or not format:
        otherwise = "" if foreign else ", or give --format"
        raise OnomaError(
            f"cannot write a {ending} file. "
            f"End the name in .csv, .tsv, .jsonl, .xlsx or .parquet{otherwise}"
        )


def _own_format(table: Table, path: Path | None) -> str:
    """The input's format, where it can be written to this place, and else CSV."""
    takes_binary = path and not path.suffix and not is_stream(path)
    if table.format == "jsonl" or (table.format in _BINARY and takes_binary):
        return table.format
    return "csv"


def _starts_a_file(path: Path | None) -> bool:
    if path and not is_stream(path):
        return True
    written = _status(path, sys.stdout)
    return written is not None and stat.S_ISREG(written.st_mode) and not written.st_size


def destination_for(
    table: Table, path: Path | None, format: str | None, encoding: str | None, delimiter: str | None
) -> Destination:
    """What the user asked for, else what the file's name says, else what the input was."""
    check_ending(path, format)
    name = path.name.lower() if path else ""
    suffix = _ending(path)
    own = _own_format(table, path)
    format = format or _SUFFIXES.get(suffix, own)
    dialect = table.dialect if format == own else Dialect()
    if table.format == "xlsx" and format == "csv" and _starts_a_file(path):
        dialect = replace(dialect, encoding="utf-8-sig")  # or Excel would garble the accents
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


def _open(path: Path) -> IO[bytes]:
    descriptor = _descriptor(path)
    # Opening /dev/stdout by its name would empty the log that the shell is adding to.
    return path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


@contextmanager
def text_stream(path: Path | None, dialect: Dialect) -> Iterator[TextIO]:
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(_open(path)) if path else sys.stdout.buffer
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
