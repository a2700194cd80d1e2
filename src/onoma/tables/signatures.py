"""Knows files that are not tables by how they begin, so that their lines are never scored as names."""

import re

from onoma.errors import OnomaError

_EXPORT = "Export the names as CSV"
_NOT_TABLES = [
    (
        rb"\xd0\xcf\x11\xe0",
        "an old .xls workbook, or one with a password",
        "Save it as .xlsx or CSV",
    ),
    (rb"(?i)\s*BEGIN:VCARD", "a vCard file", _EXPORT),
    (rb"(?i)(?:.*\n)*?[ \t]*@[a-z]+ ?\{", "a BibTeX file", _EXPORT),
    (rb"(?:.*\n)*?TY  - ", "an RIS file", _EXPORT),
    (rb"\s*PMID- ", "a PubMed file", _EXPORT),
    (rb"0 HEAD\s", "a GEDCOM file", _EXPORT),
    (rb"\s*\{[ \t]*[\r\n]", "a JSON object", "Save its rows as a JSON array, or as JSON Lines"),
    (rb"(?i)\s*<(!doctype html|html|head|meta|body|table)\b", "an HTML page", _EXPORT),
    (rb"\s*<(\?xml|!--|!DOCTYPE|[\w:]+(>\s*<(?s:.*)(</|/>)| [\w:]+=))", "an XML file", _EXPORT),
    (rb"%PDF-", "a PDF file", _EXPORT),
    (rb"\{\\rtf", "an RTF document", "Save it as plain text"),
    (rb"\$FL[23]@", "an SPSS file", _EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"ARROW1\0", "an Arrow or Feather file", "Save it as Parquet"),
    (rb"\x89PNG|\xff\xd8\xff", "a picture", _EXPORT),
    (
        rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a",
        "packed with something other than gzip or zip",
        "Unpack it first",
    ),
]


def refuse_non_table(start: bytes, name: str) -> None:
    for signature, kind, advice in _NOT_TABLES:
        if re.match(signature, start):
            raise OnomaError(f"{name} is {kind}, which onoma does not read. {advice}")
