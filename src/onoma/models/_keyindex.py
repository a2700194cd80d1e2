"""A perfect hash from 64-bit keys to table rows, in two arrays that need no work when loaded.

A key picks a pilot, and key ^ pilot picks a slot that no other known key has. The slot holds the
key's low bits above its row, so one XOR both checks the key and leaves the row.
"""

from typing import NamedTuple, Self

import numpy as np

from onoma.batch import Array

ROW_BITS = 22
_LOAD, _KEYS_PER_PILOT = 0.94, 2
_SHIFT = np.array(1 << ROW_BITS)


class KeyIndex(NamedTuple):
    pilots: Array
    slots: Array

    def find(self, keys: Array) -> Array:
        """Each key's row. An unknown key gives a number far outside any table."""
        places: Array = keys ^ self.pilots.take(keys % len(self.pilots))
        places %= len(self.slots)
        rows: Array = self.slots.take(places)
        rows ^= keys * _SHIFT
        return rows

    @classmethod
    def build(cls, keys: Array, rows: Array) -> Self:
        """Where a key is repeated, its first row counts."""
        keys, first = np.unique(keys, return_index=True)
        entries = keys * _SHIFT | rows[first]
        pilots = np.zeros(len(keys) // _KEYS_PER_PILOT | 1, np.uint16)
        slots = np.zeros(int(len(keys) / _LOAD) + 64 | 1, np.int64)
        buckets = keys % len(pilots)
        sizes = np.bincount(buckets)[buckets]
        order = np.argsort(buckets, kind="stable")
        claims = np.zeros(len(slots), np.int64)
        random = np.random.default_rng(0)
        # Crowded buckets choose first, while there is room. All of one size try a pilot at once.
        for size in np.unique(sizes)[::-1]:
            waiting = order[sizes[order] == size].reshape(-1, size)
            while len(waiting):
                tried = random.integers(1 << 16, size=len(waiting))
                places = (keys[waiting] ^ tried[:, None]) % len(slots)
                claims[places] = waiting
                fits = ((slots[places] == 0) & (claims[places] == waiting)).all(axis=1)
                slots[places[fits]] = entries[waiting[fits]]
                pilots[buckets[waiting[fits, 0]]] = tried[fits]
                waiting = waiting[~fits]
        return cls(pilots, slots)
