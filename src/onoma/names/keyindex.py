"""A perfect hash from 64-bit keys to table rows, in two arrays that need no work when loaded.

A key picks a pilot, and key ^ pilot picks a slot that no other known key has. The slot holds the
key's low bits above its row, so one XOR both checks the key and leaves the row.
"""

from typing import Self

import numpy as np

from onoma.arrays import Array

ROW_BITS = 22
_LOAD, _KEYS_PER_PILOT = 0.94, 4
_FEW_KEYS = 500
_SHIFT = np.array(1 << ROW_BITS)


def _widened(pilots: Array) -> Array:
    """Keys that share a pilot share their low bits, so only its high bits can part them."""
    return pilots.astype(np.int64) * 0x4F1BBCDCBFA5


class KeyIndex:
    def __init__(self, pilots: Array, slots: Array) -> None:
        self.pilots, self.slots = pilots, slots
        # As arrays, since NumPy would convert a Python number at every call.
        self._mask, self._size = np.array(len(pilots) - 1), np.array(len(slots))
        self._wide_pilots = _widened(pilots)

    def find(self, keys: Array, out: Array | None = None) -> Array:
        """Each key's row. An unknown key gives a number far outside any table."""
        places = self._wide_pilots.take(keys & self._mask)
        places ^= keys
        if places.size < _FEW_KEYS:
            places %= self._size
        else:  # the same, since NumPy divides by one number far more quickly than it takes remainders
            places -= places // self._size * self._size
        rows: Array = np.bitwise_xor(self.slots.take(places), keys * _SHIFT, out)
        return rows

    @classmethod
    def build(cls, keys: Array, rows: Array) -> Self:
        """Where a key is repeated, its first row counts."""
        keys, first = np.unique(keys, return_index=True)
        entries = keys * _SHIFT | rows[first]
        pilots = np.zeros(1 << (len(keys) // _KEYS_PER_PILOT).bit_length(), np.uint16)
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
                places = (keys[waiting] ^ _widened(tried)[:, None]) % len(slots)
                claims[places] = waiting
                fits = ((slots[places] == 0) & (claims[places] == waiting)).all(axis=1)
                slots[places[fits]] = entries[waiting[fits]]
                pilots[buckets[waiting[fits, 0]]] = tried[fits]
                waiting = waiting[~fits]
        return cls(pilots, slots)
