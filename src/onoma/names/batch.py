"""Typed names -> arrays of character codes, ready for any model."""

import functools
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names import text
from onoma.names.blocks import Block, SameLength, blocks_of, same_lengths
from onoma.names.texts import SYMBOL_OF, cleaned, code_points, spans

BATCH_SIZE = 32_768  # names scored at once
SYMBOLS = 27  # 0 is the edge of a name, 1 to 26 are a to z
# A name's script code is the highest among its characters.
PLAIN = 0  # nothing but a to z
MARKED_LATIN = 1  # with an accent, a space or an apostrophe

_UNMET = 0
_script_codes = np.zeros(0x110000, np.uint32)  # a character's script code plus one, once met
_script_names = {PLAIN: text.LATIN, MARKED_LATIN: text.LATIN}


class Batch(NamedTuple):
    """Names ready for any model. Those with no answer have a status, and are in no block."""

    status: Array
    scripts: Array
    folds: list[Block]  # every name, in symbols
    forms: list[Block]  # in code points, the normal forms that say more than their folds

    @property
    def folded(self) -> list[SameLength]:
        """The folds with no padding, as training and the networks need them."""
        return same_lengths(self.folds)

    @property
    def marked(self) -> list[SameLength]:
        """The forms with no padding."""
        return same_lengths(self.forms)

    def without(self, rows: Array) -> Self:
        """With these rows in no block, so that no time goes on scoring them."""
        wanted = np.ones(len(self.status), bool)
        wanted[rows] = False
        folds, forms = (
            [block.only(own) for block in blocks if (own := wanted.take(block.rows)).any()]
            for blocks in (self.folds, self.forms)
        )
        return type(self)(self.status, self.scripts, folds, forms)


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
    if np.count_nonzero(found) < len(found):
        for point in set(points[found == _UNMET].tolist()):
            character = chr(point)
            plain = character == text.END or "a" <= character <= "z"
            _script_codes[point] = 1 + (PLAIN if plain else script_code(text.script_of(character)))
        found = _script_codes.take(points)
    return found


def _letters(folds: str) -> Array:
    return np.frombuffer(folds.encode().translate(SYMBOL_OF), np.uint8)


def batch_slices(size: int, each: int = BATCH_SIZE) -> list[slice]:
    """At least one, so that an empty list gives empty columns."""
    return [slice(start, start + each) for start in range(0, max(size, 1), each)]


def encode(names: Sequence[Any]) -> Batch:
    """Prepare any number of names, of any type."""
    names = cleaned(names)
    rows, forms, folds = names.forms

    # A plain name is its own fold. Those of the others are put after them.
    typed, starts, lengths, _ = names.glance
    starts, lengths = starts.copy(), lengths.copy()
    letters, points = _letters(folds), code_points(forms)
    starts[rows], lengths[rows] = spans(letters)
    starts[rows] += len(typed)
    form_starts, form_lengths = spans(points)
    scripts = np.zeros(len(names), np.uint32)
    scripts[rows] = np.maximum.reduceat(_character_scripts(points), form_starts) - 1

    status = np.zeros(len(names), np.uint8)
    status[lengths > text.MAX_LENGTH] = status[rows[form_lengths > text.MAX_LENGTH]] = text.TOO_LONG
    for row in np.flatnonzero(lengths == 0).tolist():
        status[row] = text.EMPTY if text.is_blank(names[row]) else text.NO_LETTERS

    usable = np.flatnonzero(status == text.OK)
    marked = (status[rows] == text.OK) & (scripts[rows] != PLAIN)
    return Batch(
        status,
        scripts,
        blocks_of(np.concatenate([typed, letters]), starts[usable], lengths[usable], usable),
        blocks_of(points, form_starts[marked], form_lengths[marked], rows[marked]),
    )


_ONE_OK, _ONE_PLAIN, _ONE_ROW = np.zeros(1, np.uint8), np.zeros(1, np.uint32), np.zeros(1, np.intp)
_ONE_LENGTH = list(np.arange(text.MAX_LENGTH + 1)[:, None])


def encode_one(name: Any) -> Batch:
    """As `encode([name])`, without the cost of sorting names into blocks."""
    form = text.normalize(text.as_text(name))
    fold = text.fold(form)
    if not fold or max(len(form), len(fold)) > text.MAX_LENGTH:
        return encode([name])
    folds = [Block(_ONE_ROW, _letters(fold)[:, None], _ONE_LENGTH[len(fold)])]
    if form == fold:
        return Batch(_ONE_OK, _ONE_PLAIN, folds, [])
    points = code_points(form)
    scripts = np.array([max(_character_scripts(points).tolist()) - 1], np.uint32)
    return Batch(
        _ONE_OK, scripts, folds, [Block(_ONE_ROW, points[:, None], _ONE_LENGTH[len(form)])]
    )


@functools.cache
def gram_matrix(length: int, order: int) -> Array:
    """The matrix that turns folded names into the n-gram that ends at each letter and at the edge.

    An n-gram is a number in base SYMBOLS. Floats hold these exactly, and BLAS multiplies them.
    """
    back = np.arange(length + 1)[:, None] - np.arange(length)
    return np.where((back >= 0) & (back < order), float(SYMBOLS) ** back.clip(0, order), 0.0)
