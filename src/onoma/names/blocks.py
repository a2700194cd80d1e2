"""Names' character codes as matrices, with a column for each name.

Each NumPy call has a fixed cost, so names of similar lengths share a block, with zeros after the
shorter ones. No score depends on those zeros, and a long name pads only other long ones.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names.text import MAX_LENGTH

_LONGEST_OF_BLOCKS = np.array([9, 13, 24, MAX_LENGTH], np.uint8)
_MOST_NAMES = 4096  # in a block, so that the work on it stays in the processor's cache
_STEPS = np.arange(MAX_LENGTH)[:, None]


class SameLength(NamedTuple):
    """Names of one length: their places in the batch, and their codes as [length, names]."""

    rows: Array
    codes: Array


class Block(NamedTuple):
    """Names of similar lengths, the shortest first: their places in the batch, and their padded codes."""

    rows: Array
    codes: Array
    lengths: Array

    def by_length(self) -> Iterator[tuple[slice, Array]]:
        """The columns of each length, and their codes with no zeros."""
        start = 0
        for length, size in enumerate(np.bincount(self.lengths).tolist()):
            if size:
                columns, start = slice(start, start + size), start + size
                yield columns, self.codes[:length, columns]

    def only(self, wanted: Array) -> Self:
        lengths = self.lengths[wanted]
        codes = self.codes[: lengths.max(initial=0)].compress(wanted, 1)
        return type(self)(self.rows[wanted], codes, lengths)


def blocks_of(codes: Array, starts: Array, lengths: Array, rows: Array) -> list[Block]:
    """From codes in which each name ends with a 0."""
    lengths = lengths.astype(np.uint8)
    order = lengths.argsort(kind="stable")
    starts, lengths, rows = starts.take(order), lengths.take(order), rows.take(order)
    ends, blocks = starts + lengths, []
    for first, last in pairwise([0, *lengths.searchsorted(_LONGEST_OF_BLOCKS, "right").tolist()]):
        for start in range(first, last, _MOST_NAMES):
            own = slice(start, min(start + _MOST_NAMES, last))
            places = np.minimum(starts[own] + _STEPS[: lengths[own][-1]], ends[own])
            blocks.append(Block(rows[own], codes.take(places), lengths[own]))
    return blocks


def same_lengths(blocks: list[Block]) -> list[SameLength]:
    """One matrix for each length, with no zeros."""
    parts = (SameLength(own.rows[at], codes) for own in blocks for at, codes in own.by_length())
    alike = groupby(parts, lambda part: len(part.codes))
    return [SameLength(*map(np.hstack, zip(*own, strict=True))) for _, own in alike]
