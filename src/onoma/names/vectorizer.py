"""What the training rows say about characters: the networks' vocabulary, and the known scripts."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from onoma.arrays import Array
from onoma.names import text
from onoma.names.batch import MARKED_LATIN, PLAIN, Batch, script_code, script_names
from onoma.names.blocks import SameLength

UNKNOWN = "<unk>"  # index 0
# A stray foreign letter in the training rows does not teach a script.
_MIN_SCRIPT_NAMES, _MIN_SCRIPT_SHARE = 5, 0.02


def _code_points(batch: Batch, keep_accents: bool) -> list[SameLength]:
    blocks = []
    for rows, letters in batch.folded:
        wanted = batch.scripts[rows] == PLAIN if keep_accents else np.ones(len(rows), bool)
        if wanted.any():
            blocks.append(SameLength(rows[wanted], letters[:, wanted] + (ord("a") - 1)))
    return blocks + batch.marked if keep_accents else blocks


@dataclass(frozen=True)
class Vectorizer:
    """Maps characters to indices, from which each network builds its own input form."""

    tokens: list[str]
    scripts: list[str]
    keep_accents: bool

    @classmethod
    def fit(cls, batch: Batch, keep_accents: bool, max_characters: int) -> Self:
        counts: Counter[int] = Counter()
        for block in _code_points(batch, keep_accents):
            points, totals = np.unique(block.codes, return_counts=True)
            counts.update(dict(zip(points.tolist(), totals.tolist(), strict=True)))
        commonest = sorted(counts, key=lambda point: (-counts[point], point))[:max_characters]
        enough = min(_MIN_SCRIPT_NAMES, _MIN_SCRIPT_SHARE * len(batch.scripts))
        scripts = Counter(script_names(batch.scripts))
        return cls(
            [UNKNOWN, *map(chr, sorted(commonest))],
            sorted(script for script, names in scripts.items() if names >= enough),
            keep_accents,
        )

    @cached_property
    def _indices(self) -> Array:
        points = [ord(token) for token in self.tokens[1:]]
        table = np.zeros(max(points) + 2, np.int64)  # higher code points clip to the last entry
        table[points] = np.arange(1, len(self.tokens))
        return table

    @cached_property
    def script_codes(self) -> frozenset[int]:
        """The values of `Batch.scripts` that the model can read."""
        codes = frozenset(map(script_code, self.scripts))
        return codes | {PLAIN} if "Latin" in self.scripts else codes

    def statuses(self, batch: Batch) -> Array:
        """Each name's status, as far as its characters tell."""
        status = batch.status.copy()
        for script in set(batch.scripts[batch.scripts > MARKED_LATIN].tolist()) | {
            PLAIN,
            MARKED_LATIN,
        }:
            if script not in self.script_codes:
                status[(batch.scripts == script) & (status == text.OK)] = text.UNKNOWN_SCRIPT
        return status

    def transform(self, batch: Batch) -> list[SameLength]:
        """Token indices, one block a length."""
        by_length: dict[int, list[SameLength]] = {}
        for block in _code_points(batch, self.keep_accents):
            by_length.setdefault(len(block.codes), []).append(block)
        return [
            SameLength(
                np.concatenate([block.rows for block in blocks]),
                self._indices.take(np.hstack([block.codes for block in blocks]), mode="clip"),
            )
            for _, blocks in sorted(by_length.items())
        ]
