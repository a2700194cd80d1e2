"""Marks that settle where the surname is: GEDCOM's slashes, and the lines of travel documents."""

import re

from onoma.parsing.screening import is_no_name, without_asides

_GEDCOM = re.compile(r"([^/]*)/(?! .* /.)([^/]*)/(?:[\s,][^/]*|)")
_INITIAL_BEFORE = re.compile("[A-Za-z]")  # n/a/ is no family tree's
# A document's type and its state. Germany is D<<.
_DOCUMENT = re.compile(r"[PVIAC][A-Z<](?:[A-Z]{3}|D<<)(?=[A-Z]+<)")
_NO_NAME_BEGINS_SO = re.compile(r".<|P[^AEIOUYHLRSF]|V[^AEIOUYLR]|..D<<|..UTO")
_PREFIXED_LENGTHS = (36, 44)
_LIKE_A_COMMA = re.compile(r"(?<!\b\w)/|/(?!\w\b)|\^")  # SMITH/JOHN, but not a/l or s/o
_LIKE_A_SPACE = re.compile(r"_|[¹²³⁰-⁹*†‡]+")
_CJK_RUN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
_TWO_LATIN_WORDS = re.compile(r"[A-Za-z]\W+[A-Za-z]")


def _of_document(cell: str) -> str:
    """The line with the name, less any prefix. A line that has lost its filling has lost its length."""
    line = next(
        (line for line in cell.split() if "<<" in line and not re.search(r"\d", line)), cell
    )
    prefix = _DOCUMENT.match(line)
    if prefix and (len(line) in _PREFIXED_LENGTHS or _NO_NAME_BEGINS_SO.match(line)):
        return line[prefix.end() :]
    return line


def settled(cell: str) -> tuple[str, str] | None:
    """The surname and the given names, where marks tell them."""
    if "<<" in cell and " <<" not in cell:
        surname, _, given = _of_document(cell).partition("<<")
        return surname.replace("<", " ").strip(), given.replace("<", " ").strip()
    if found := _GEDCOM.fullmatch(cell.strip().replace("/ /", " ")):
        before, after = found[1], found[0][found.end(2) + 1 :]
        if not (_INITIAL_BEFORE.fullmatch(before) or is_no_name(f"{found[2]} {after}", None)):
            return found[2].strip(), " ".join(without_asides(before.strip() or after).split())
    return None


def bare(cell: str) -> str:
    """Less its asides, such as the same name in Chinese, and with plain marks between its words."""
    if _TWO_LATIN_WORDS.search(cell):
        cell = _CJK_RUN.sub(" ", cell)
    without = without_asides(cell).replace(" @ ", " alias ")
    name = without if any(map(str.isalpha, without)) else cell.strip('()[]"“” ')
    return _LIKE_A_COMMA.sub(",", _LIKE_A_SPACE.sub(" ", name))
