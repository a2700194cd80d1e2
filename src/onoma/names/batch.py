"""Typed names -> arrays of character codes, grouped by length.

Names of one length form a plain matrix. Nothing is padded, so no name's score can depend on its
neighbours, and one long name costs no more than itself.
"""

import functools
import zlib
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from onoma.arrays import Array
from onoma.names import text

BATCH_SIZE = 16_384  # names scored at once
SYMBOLS = 27  # 0 is the edge of a name, 1 to 26 are a to z
# A name's script code is the highest among its characters.
PLAIN = 0  # nothing but a to z
MARKED_LATIN = 1  # with an accent, a space or an apostrophe

_LETTER_CODES = bytes.maketrans(bytes(range(97, 123)), bytes(range(1, SYMBOLS)))
_LENGTHS_AT_ONCE = 8
_UNMET = 0
_script_codes = np.zeros(0x110000, np.uint32)  # a character's script code plus one, once met
_script_names = {PLAIN: text.LATIN, MARKED_LATIN: text.LATIN}
_FIRST_ROW = np.zeros(1, np.intp)


class SameLength(NamedTuple):
    """Names of one length: their places in the batch, and their codes as [length, names]."""

    rows: Array
    codes: Array


class Batch(NamedTuple):
    """Names ready for any model. Those with no answer have a status, and are in no block."""

    status: Array
    scripts: Array
    folded: list[SameLength]  # every name, in symbols
    marked: list[SameLength]  # in code points, the normal forms that say more than their folds


@functools.cache
def script_code(script: str) -> int:
    """A number for a script that is the same in every process."""
    code = MARKED_LATIN if script == text.LATIN else 2 + zlib.crc32(script.encode()) // 2
    _script_names[code] = script
    return code


def script_names(codes: Array) -> list[str]:
    """The scripts that a batch's codes stand for."""
    return [_script_names[code] for code in codes.tolist()]


def _character_scripts(points: Array) -> Array:
    found = _script_codes.take(points)
    if not found.all():
        for point in set(points[found == _UNMET].tolist()):
            character = chr(point)
            plain = character == text.END or "a" <= character <= "z"
            _script_codes[point] = 1 + (PLAIN if plain else script_code(text.script_of(character)))
        found = _script_codes.take(points)
    return found


def _letters(folds: str) -> Array:
    return np.frombuffer(folds.encode().translate(_LETTER_CODES), np.uint8)


def _points(forms: str) -> Array:
    return np.frombuffer(forms.encode("utf-32-le"), "<u4")


def _spans(codes: Array) -> tuple[Array, Array]:
    ends = np.flatnonzero(codes == 0)
    starts = np.concatenate((_FIRST_ROW, ends[:-1] + 1))
    return starts, ends - starts


def _blocks(codes: Array, starts: Array, lengths: Array, rows: Array) -> list[SameLength]:
    order = np.argsort(lengths.astype(np.uint8), kind="stable")
    starts, rows = starts.take(order), rows.take(order)
    steps = np.arange(text.MAX_LENGTH)[:, None]
    blocks, first = [], 0
    for length, size in enumerate(np.bincount(lengths).tolist()):
        if size:
            part = slice(first, first + size)
            blocks.append(SameLength(rows[part], codes.take(starts[part] + steps[:length])))
            first += size
    return blocks


def batch_slices(size: int, each: int = BATCH_SIZE) -> list[slice]:
    """At least one, so that an empty list gives empty columns."""
    return [slice(start, start + each) for start in range(0, max(size, 1), each)]


class Texts(list[str]):
    """Names that are known to be safe to join, and so need no second look."""


def code_points(names: Sequence[str]) -> tuple[Array, Array]:
    """Of all the names in turn, and where each ends, with a 0."""
    points = np.frombuffer(text.END.join([*names, ""]).encode("utf-32-le", "surrogatepass"), "<u4")
    return points, np.flatnonzero(points == 0)


def cleaned(names: Sequence[Any]) -> Texts:
    if type(names) is Texts:
        return names
    try:
        _, ends = code_points(names)
    except TypeError:  # some are missing, or are numbers
        return cleaned([name if type(name) is str else text.as_text(name) for name in names])
    if (
        len(ends) > len(names)
        or np.diff(ends, prepend=-1).max(initial=0) > text.MAX_TYPED_LENGTH + 1
    ):
        return Texts(map(text.as_text, names))
    return Texts(names)


def padded(blocks: list[SameLength]) -> list[SameLength]:
    """Blocks of similar lengths as one, with zeros after the shorter names. Each NumPy call has a
    fixed cost, which a block of a few names does not repay."""
    merged = []
    for _, alike in groupby(blocks, lambda block: (len(block.codes) - 1) // _LENGTHS_AT_ONCE):
        members = list(alike)
        rows = np.concatenate([block.rows for block in members])
        codes = np.zeros((len(members[-1].codes), len(rows)), members[0].codes.dtype)
        first = 0
        for block in members:
            codes[: len(block.codes), first : first + len(block.rows)] = block.codes
            first += len(block.rows)
        merged.append(SameLength(rows, codes))
    return merged


def _forms_and_folds(names: Sequence[Any]) -> tuple[Array, str, str]:
    """The names' order, and in that order their joined forms and folds."""
    # ASCII names go first and apart, since `translate` is ten times as quick on pure ASCII.
    is_ascii = np.frombuffer(bytes(map(str.isascii, names)), np.bool_)
    cells = np.fromiter(names, object, len(names))
    parts = [np.flatnonzero(is_ascii), np.flatnonzero(~is_ascii)]
    forms = []
    for rows in parts:
        forms.append(text.normalize(text.END.join([*cells.take(rows).tolist(), ""])))
    return np.concatenate(parts), "".join(forms), "".join(map(text.fold, forms))


def encode(names: Sequence[Any]) -> Batch:
    """Prepare any number of names, of any type."""
    status = np.zeros(len(names), np.uint8)
    scripts = np.zeros(len(names), np.uint32)
    if not len(names):
        return Batch(status, scripts, [], [])
    names = cleaned(names)
    rows, forms, folds = _forms_and_folds(names)

    letters, points = _letters(folds), _points(forms)
    fold_starts, fold_lengths = _spans(letters)
    form_starts, form_lengths = _spans(points)
    script = np.maximum.reduceat(_character_scripts(points), form_starts) - 1
    scripts[rows] = script

    too_long = np.maximum(fold_lengths, form_lengths) > text.MAX_LENGTH
    status[rows[too_long]] = text.TOO_LONG
    for row in rows[fold_lengths == 0].tolist():
        status[row] = text.EMPTY if text.is_blank(names[row]) else text.NO_LETTERS

    usable = np.flatnonzero((fold_lengths > 0) & ~too_long)
    marked = usable[script.take(usable) != PLAIN]
    return Batch(
        status,
        scripts,
        _blocks(letters, fold_starts[usable], fold_lengths[usable], rows[usable]),
        _blocks(points, form_starts[marked], form_lengths[marked], rows[marked]),
    )


_ONE_OK, _ONE_PLAIN = np.zeros(1, np.uint8), np.zeros(1, np.uint32)


def encode_one(name: Any) -> Batch:
    """As `encode([name])`, without the cost of sorting names into blocks."""
    form = text.normalize(text.as_text(name))
    folded = text.fold(form)
    if not folded or max(len(form), len(folded)) > text.MAX_LENGTH:
        return encode([name])
    block = SameLength(_FIRST_ROW, _letters(folded)[:, None])
    if form == folded:
        return Batch(_ONE_OK, _ONE_PLAIN, [block], [])
    points = _points(form)[:, None]
    script = _character_scripts(points).max(axis=0) - 1
    return Batch(_ONE_OK, script, [block], [SameLength(_FIRST_ROW, points)])


@functools.cache
def gram_matrix(length: int, order: int) -> Array:
    """The matrix that turns folded names into the n-gram that ends at each letter and at the edge.

    An n-gram is a number in base SYMBOLS. Floats hold these exactly, and BLAS multiplies them.
    """
    back = np.arange(length + 1)[:, None] - np.arange(length)
    return np.where((back >= 0) & (back < order), float(SYMBOLS) ** back.clip(0, order), 0.0)
