"""A list of names as text, and what one quick pass over it shows."""

import string
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names import text

# What a name holds besides the letters A to Z. Four names in five hold nothing else, and need no more work.
OTHER_ASCII, BEYOND_ASCII = 32, 64


def _symbol(character: str) -> int:
    if character in string.ascii_letters:
        return 1 + string.ascii_lowercase.index(character.lower())
    return {text.END: 0, "?": BEYOND_ASCII}.get(character, OTHER_ASCII)


SYMBOL_OF = bytes(map(_symbol, map(chr, range(256))))


def spans(codes: Array) -> tuple[Array, Array]:
    """The start and the length of each name, where each ends with a 0."""
    ends = (codes == 0).nonzero()[0]
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    return starts, ends - starts


class Glance(NamedTuple):
    symbols: Array  # of each name's characters in turn, with a 0 after each name
    lengths: Array
    kinds: Array  # 0 for a plain name, or else OTHER_ASCII or BEYOND_ASCII


class Texts(list[str]):
    """Names that are known to be safe to join. Do not change one after its `glance` is read."""

    @cached_property
    def glance(self) -> Glance:
        joined = text.END.join(self) + text.END * bool(self)
        in_ascii = joined.encode("ascii", "replace")  # with ? for the rest
        symbols = np.frombuffer(in_ascii.translate(SYMBOL_OF), np.uint8)
        starts, lengths = spans(symbols)
        highest = np.maximum.reduceat(symbols, starts)
        return Glance(symbols, lengths, highest & (OTHER_ASCII | BEYOND_ASCII))

    def at(self, rows: Array) -> list[str]:
        return [self[row] for row in rows.tolist()]

    def followed_by(self, more: Iterable[str]) -> Self:
        added = type(self)(more)
        both = type(self)(self + added)
        both.glance = Glance(*map(np.concatenate, zip(self.glance, added.glance, strict=True)))
        return both


def cleaned(names: Sequence[Any]) -> Texts:
    """Cells of any type, as text."""
    if type(names) is Texts:
        return names
    try:
        lengths = (texts := Texts(names)).glance.lengths
    except TypeError:  # some are missing, or are numbers
        return cleaned([name if type(name) is str else text.as_text(name) for name in names])
    if len(lengths) > len(names) or lengths.max(initial=0) > text.MAX_TYPED_LENGTH:
        return Texts(map(text.as_text, names))
    return texts
