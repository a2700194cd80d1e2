"""A text file's bytes -> blocks of whole lines."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from onoma.errors import OnomaError

MAX_LINE = 20_000_000  # characters
_BLOCK = 1 << 20
_EVIDENCE = 1 << 15  # bytes


def _telling_bytes(stream: IO[bytes]) -> bytes:
    """The bytes that show a file's encoding: those beyond ASCII, wherever they first appear."""
    found = b""
    while len(found) < _EVIDENCE and (block := stream.read(_BLOCK) + stream.readline(_BLOCK)):
        if not found and (
            b"\0" in block[:_EVIDENCE] or block.startswith((b"\xff\xfe", b"\xfe\xff"))
        ):
            return block[:_EVIDENCE]
        if not block.isascii():
            found += b"".join(
                line for line in block.splitlines(keepends=True) if not line.isascii()
            )
    return found


def detect_encoding(stream: IO[bytes], name: str) -> str:
    evidence = _telling_bytes(stream)
    stream.seek(0)
    if not evidence:
        return "utf-8"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB  # Unicode and the Windows code pages
    encoding = chardet.detect(evidence, encoding_era=era, prefer_superset=True, compat_names=False)[
        "encoding"
    ]
    if encoding is None:
        raise OnomaError(f"{name} is not a text file, a workbook or a Parquet file")
    return encoding


def checked_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise OnomaError(
            f"there is no encoding called {encoding!r}. Try utf-8, cp1252 or gbk"
        ) from None


def line_blocks(stream: IO[bytes], encoding: str, name: str) -> Iterator[list[str]]:
    """Lines with their own ends, about a megabyte at a time, from the start of the stream."""
    stream.seek(0)
    reader, lines_read = io.TextIOWrapper(stream, encoding, newline=""), 0
    try:
        while block := reader.read(_BLOCK) + reader.readline(MAX_LINE):
            lines = io.StringIO(
                block if lines_read else block.removeprefix("\ufeff"), newline=""
            ).readlines()
            lines_read += len(lines)
            if lines and len(lines[-1]) >= MAX_LINE:
                raise OnomaError(
                    f"{name}, line {lines_read}: longer than the limit of {MAX_LINE:,} characters"
                )
            yield lines
    except UnicodeError:
        stream.seek(0)
        reader.detach()
        reader = io.TextIOWrapper(stream, encoding, errors="replace")
        line = next((n for n, text in enumerate(reader, 1) if "\ufffd" in text), 1)
        raise OnomaError(
            f"{name}, line {line}: not valid {encoding}. Give its encoding with --encoding or data.encoding"
        ) from None
    finally:
        if not stream.closed:
            reader.detach()  # the stream is its opener's to close
