"""Finds the one table in a zip. Workbooks and Word documents are zips too."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO

from onoma.errors import OnomaError
from onoma.tables.folders import is_beside_the_data

_DOCUMENTS = {"word/document.xml": "a Word document", "ppt/presentation.xml": "a slide show"}
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_NAMES_SHOWN = 10


def is_workbook(stream: IO[bytes], name: str) -> bool:
    try:
        with zipfile.ZipFile(stream) as archive:
            members = archive.namelist()
    except zipfile.BadZipFile:
        return not name.lower().endswith(".zip")  # its reader will say that it is damaged
    finally:
        stream.seek(0)
    for member, kind in _DOCUMENTS.items():
        if member in members:
            raise OnomaError(
                f"{name} is {kind}, which onoma does not read. Export the names as CSV"
            )
    return any(member in _WORKBOOK_PARTS or member.startswith("xl/") for member in members)


def _only_member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not is_beside_the_data(PurePath(member.filename))
    ]
    if not members:
        raise OnomaError(f"{name} is a zip with no table in it")
    if len(members) > 1:
        shown = ", ".join(member.filename for member in members[:_NAMES_SHOWN])
        more = ", ..." if len(members) > _NAMES_SHOWN else ""
        raise OnomaError(
            f"{name} holds {len(members):,} files: {shown}{more}. Unpack it, and choose one"
        )
    if members[0].flag_bits & 1:
        raise OnomaError(f"{name} has a password. Unpack it first")
    return members[0]


@contextmanager
def open_only_member(stream: IO[bytes], name: str) -> Iterator[tuple[IO[bytes], str]]:
    """The table's bytes, which are unpacked as they are read, and its name."""
    try:
        with zipfile.ZipFile(stream) as archive:
            member = _only_member(archive, name)
            try:
                content = archive.open(member)
            except NotImplementedError as error:
                raise OnomaError(f"{name} cannot be read ({error}). Unpack it first") from None
            with content:
                yield content, f"{name}/{member.filename}"
    except (zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise OnomaError(f"{name} is a damaged or incomplete zip file ({error})") from None
