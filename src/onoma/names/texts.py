"""A list of names as text: what one quick pass over it shows, and the forms of those that need more."""

import string
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names import text

# A name's oddness is the highest among its characters. Four surnames in five are plain: they hold nothing but
# the letters A to Z, and need no more work.
WITH_GAPS, _OTHER_ASCII, _BEYOND_ASCII = 32, 64, 96
_ODDNESS = {text.END: 0, "?": _BEYOND_ASCII, **dict.fromkeys(" -'", WITH_GAPS)}


def _symbol(character: str) -> int:
    if character in string.ascii_letters:
        return 1 + string.ascii_lowercase.index(character.lower())
    return _ODDNESS.get(character, _OTHER_ASCII)


SYMBOL_OF = bytes(map(_symbol, map(chr, range(256))))


def spans(codes: Array) -> tuple[Array, Array]:
    """The start and the length of each name, where each ends with a 0."""
    ends = (codes == 0).nonzero()[0]
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    return starts, ends - starts


class Glance(NamedTuple):
    symbols: Array  # of each name's characters in turn, with a 0 after each name
    starts: Array  # in `symbols`
    lengths: Array
    oddness: Array  # 0 for a plain name


class NormalForms(NamedTuple):
    """Of the names that are not plain. An END follows each form and each fold."""

    rows: Array
    forms: str
    folds: str


class Texts(list[str]):
    """Names that are known to be safe to join. Do not change one after its `glance` is read."""

    @cached_property
    def glance(self) -> Glance:
        in_ascii = with_ends(self).encode("ascii", "replace")  # with ? for the rest
        symbols = np.frombuffer(in_ascii.translate(SYMBOL_OF), np.uint8)
        starts, lengths = spans(symbols)
        highest = np.maximum.reduceat(symbols, starts)
        return Glance(symbols, starts, lengths, highest - highest % WITH_GAPS)

    @cached_property
    def forms(self) -> NormalForms:
        # ASCII names go first and apart, since `translate` is ten times as quick on pure ASCII.
        oddness = self.glance.oddness
        parts = [
            np.flatnonzero((oddness > 0) & (oddness < _BEYOND_ASCII)),
            np.flatnonzero(oddness == _BEYOND_ASCII),
        ]
        forms = [text.normalize(with_ends(self.at(rows))) for rows in parts]
        return NormalForms(np.concatenate(parts), "".join(forms), "".join(map(text.fold, forms)))

    def __reduce__(self) -> tuple[Any, ...]:
        """One string goes to another process several times as quickly as many."""
        return _parted, (with_ends(self),), vars(self)

    def at(self, rows: Array) -> list[str]:
        return [self[row] for row in rows.tolist()]

    def part(self, start: int, stop: int) -> Self:
        """A slice, with its share of any glance."""
        own = type(self)(self[start:stop])
        if "glance" in vars(self):
            symbols, starts, lengths, oddness = self.glance
            first, last = starts[start], starts[stop - 1] + lengths[stop - 1] + 1
            own.glance = Glance(
                symbols[first:last],
                starts[start:stop] - first,
                lengths[start:stop],
                oddness[start:stop],
            )
        return own

    def mended(self, names: Mapping[int, str]) -> Self:
        """With other text in some rows that are not plain. Its glance is still of the names as typed,
        which does for `encode`: that takes such rows from `forms`."""
        own = type(self)(self)
        own.glance = self.glance
        for row, name in names.items():
            own[row] = name
        return own

    def followed_by(self, more: Iterable[str]) -> Self:
        added = type(self)(more)
        both, ours, theirs = type(self)(self + added), self.forms, added.forms
        later = added.glance._replace(starts=added.glance.starts + len(self.glance.symbols))
        both.glance = Glance(*map(np.concatenate, zip(self.glance, later, strict=True)))
        rows = np.concatenate([ours.rows, theirs.rows + len(self)])
        both.forms = NormalForms(rows, ours.forms + theirs.forms, ours.folds + theirs.folds)
        return both


def _parted(joined: str) -> Texts:
    return Texts(joined.split(text.END)[:-1])


def with_ends(names: Sequence[str]) -> str:
    return text.END.join(names) + text.END * bool(names)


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


def blank_markers(names: list[str], markers: Collection[str]) -> list[str]:
    """The names with each marker of a missing value made blank. With none, it is the same list."""
    markers = frozenset(markers) - {""}
    if not markers or markers.isdisjoint(names):
        return names
    return ["" if name in markers else name for name in names]


def code_points(joined: str) -> Array:
    return np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
