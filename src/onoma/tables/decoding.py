"""A text file's bytes -> blocks of whole lines."""

import codecs
import io
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import IO

from onoma.errors import OnomaError

MAX_LINE = 20_000_000  # characters
_BLOCK = 1 << 20
_EVIDENCE = 1 << 15  # bytes
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
# Besides Unicode and the Windows code pages, Excel saves for Macintosh and MS-DOS. These are the rare ones.
_LEFT_OUT = "mac-iceland cp437 cp855 cp856 cp858 cp860 cp861 cp862 cp863 cp864 cp865 cp869"
# chardet knows prose, and on names it often ranks the Western code pages too low. But many Ð, Ý
# and Þ count against cp1252: they are what Turkish and Baltic letters look like in it.
_WESTERN = "cp1252"
_HEAD_STARTS, _HANDICAP = {_WESTERN: 3, "mac-roman": 2, "cp850": 2}, 0.8
_LIKE_CAPITALS = {
    "koi8-r": 0.02,
    "koi8-u": 0.02,
}  # Cyrillic capitals read as small letters in these
_ALL_MISSHAPEN = 0.05  # what is left of a reading's score if no word in it could be a name
_INNER_CAPITALS = re.compile(rb"(?<=[A-Z])[A-Z]+")
_WORD = re.compile(r"[^\x00-@\[-`{-\x7f’]{2,}")
_MANY = 0.05  # for each line that goes beyond ASCII
_ICELANDIC = re.compile("[ÐÝÞðýþ]".encode(_WESTERN))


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


def _misshapen_share(reading: str) -> float:
    """Of the words beyond ASCII, those that are not written as names are: KrŸger, Mu–oz."""
    words = [word for word in _WORD.findall(reading) if not word.isascii()]
    shapely = sum(
        word in (word[0] + word[1:].lower(), word.upper())
        and all(unicodedata.category(letter)[0] in "LM" for letter in word)
        for word in words
    )
    return 1 - shapely / len(words) if words else 0


def _standings(evidence: bytes) -> list[tuple[float, str]]:
    """chardet's candidates, the likeliest first."""
    import chardet

    era = chardet.EncodingEra
    found = chardet.detect_all(
        _INNER_CAPITALS.sub(lambda found: found[0].lower(), evidence),  # as prose has them
        ignore_threshold=True,
        encoding_era=era.MODERN_WEB | era.LEGACY_MAC | era.DOS,
        exclude_encodings=_LEFT_OUT.split(),
        prefer_superset=True,
        compat_names=False,
    )
    scores = {guess["encoding"]: guess["confidence"] for guess in found[::-1] if guess["encoding"]}
    suspect = len(_ICELANDIC.findall(evidence)) > _MANY * len(evidence.splitlines())
    factors = _HEAD_STARTS | _LIKE_CAPITALS | ({_WESTERN: _HANDICAP} if suspect else {})
    for encoding in scores:
        misshapen = _misshapen_share(evidence[:_EVIDENCE].decode(encoding, "ignore"))
        scores[encoding] *= factors.get(encoding, 1) * _ALL_MISSHAPEN**misshapen
    return sorted(((score, encoding) for encoding, score in scores.items()), reverse=True)


def _both_readings(evidence: bytes, encodings: tuple[str, str]) -> str:
    """The first word that two encodings read differently, as each reads it."""
    first, second = (re.split(r'[\s,;|"]+', evidence.decode(e, "replace")) for e in encodings)
    words = next(
        (p for p in zip(first, second, strict=False) if p[0] != p[1]), (first[0], second[0])
    )
    return ", or ".join(
        f"{word[:40]} with --encoding {encoding}"
        for word, encoding in zip(words, encodings, strict=True)
    )


def detect_encoding(stream: IO[bytes], name: str) -> str:
    """Stops where two encodings are about as likely, and read the file differently."""
    evidence = _telling_bytes(stream)
    stream.seek(0)
    as_utf8 = evidence.decode(errors="replace")
    # Mostly UTF-8 is UTF-8, and reading it will name the line that is not.
    if b"\0" not in evidence and 2 * as_utf8.count("\ufffd") <= len(_BEYOND_ASCII.findall(as_utf8)):
        return "utf-8"
    if not (standings := _standings(evidence)):
        raise OnomaError(f"{name} is not a text file, a workbook or a Parquet file")
    (top, best), *others = standings
    reading = evidence.decode(best, "replace")
    margin = 1 + 0.7 / math.sqrt(len(set(evidence.splitlines())))  # a few names prove little
    for score, encoding in others:
        if evidence.decode(encoding, "replace") == reading:
            best = encoding if encoding == _WESTERN else best
        elif score * margin >= top:
            raise OnomaError(
                f"{name}: its encoding is unclear. It reads {_both_readings(evidence, (best, encoding))}. "
                "Pass the one that is right (in params.yaml, as data.encoding)"
            )
    return best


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
            f"{name}, line {line}: not valid {encoding}. Mend that line, or give the file's "
            "encoding with --encoding or data.encoding"
        ) from None
    finally:
        if not stream.closed:
            reader.detach()  # the stream is its opener's to close
