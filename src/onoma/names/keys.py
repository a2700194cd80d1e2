"""A name's n-grams, ends, script and whole, as 64-bit keys. They are part of the model format."""

import functools
import hashlib
from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names.batch import Batch, gram_matrix
from onoma.names.blocks import Block
from onoma.names.text import MAX_LENGTH

ORDER = 4
AFFIX_LENGTHS = (4, 5)
LONGEST_SCRIPT_LENGTH = 5


def random_numbers(purpose: str, count: int) -> Array:
    """Random odd numbers that no release of any library can change."""
    numbers: Array = np.frombuffer(hashlib.shake_128(purpose.encode()).digest(8 * count), "<i8") | 1
    return numbers


_SINGLE, _PAIR, _TRIPLE = map(np.array, random_numbers("marked n-gram", 3))
_MARKED_NAME = random_numbers("marked name", MAX_LENGTH)
_SCRIPT = random_numbers("script", LONGEST_SCRIPT_LENGTH + 1)


def keyed_letters(length: int) -> list[tuple[str, list[int]]]:
    """The kinds of key that a fold has, with the letters that each reads. The whole name is last."""
    places = list(range(length))
    sizes = [size for size in AFFIX_LENGTHS if size <= length]
    return [
        *((f"prefix {size}", places[:size]) for size in sizes),
        *((f"suffix {size}", places[-size:]) for size in sizes),
        (f"first of {length}", places[:1]),
        (f"last of {length}", places[-1:]),
        *([("both ends", [0, *places[-2:]])] if length > 3 else []),
        ("name", places),
    ]


@functools.cache
def _key_matrix(length: int) -> Array:
    hashes = np.zeros((len(keyed_letters(length)), length))
    for row, (kind, places) in zip(hashes, keyed_letters(length), strict=True):
        row[places] = random_numbers(kind, len(places)) & (1 << 41) - 1  # sums stay exact as floats
    return np.vstack([gram_matrix(length, ORDER), hashes])


def folded_keys(letters: Array) -> Array:
    """[length, names] -> [keys, names], in the order of `FoldedKeys`."""
    keys: Array = _key_matrix(len(letters)).dot(letters).astype(np.int64)
    return keys


def block_keys(block: Block) -> Array:
    """`folded_keys`, laid out for the longest name. What a shorter one lacks is 0, which no model has."""
    if block.lengths[0] == len(block.codes):
        return folded_keys(block.codes)
    keys = np.zeros((len(_key_matrix(len(block.codes))), len(block.rows)), np.int64)
    for columns, letters in block.by_length():
        own, grams = _key_matrix(len(letters)).dot(letters), len(letters) + 1
        keys[:grams, columns], keys[grams - len(own) :, columns] = own[:grams], own[grams:]
    return keys


def script_keys(scripts: Array) -> Array:
    keys: Array = scripts * _SCRIPT[0]
    return keys


def marked_keys(points: Array, scripts: Array) -> Array:
    """[length, names] -> [keys, names], in the order of `MarkedKeys`. Zeros after a name give only
    keys that no model has."""
    length = len(points)
    edged = np.zeros((length + 2, points.shape[1]), np.int64)
    edged[1:-1] = points
    singles = (edged + 1) * _SINGLE
    pairs = (singles[:-1] + edged[1:]) * _PAIR
    triples = (pairs[:-1] + edged[2:]) * _TRIPLE
    lengths = np.add.reduce(np.sign(edged[: LONGEST_SCRIPT_LENGTH + 1]))
    wide = scripts.astype(np.int64)[None]
    script = (script_keys(wide), wide * _SCRIPT.take(lengths))
    whole = _MARKED_NAME[None, :length].dot(edged[1:-1])
    return np.concatenate((singles[1:-1], pairs, triples, *script, whole))


def name_keys(batch: Batch) -> Array:
    """[2, names]: the key of each name's whole fold, and of its marked form or else 0."""
    keys = np.zeros((2, len(batch.status)), np.int64)
    for rows, letters, _ in batch.folds:
        keys[0].put(rows, _key_matrix(len(letters))[-1].dot(letters))
    for rows, points, _ in batch.forms:
        keys[1].put(rows, _MARKED_NAME[: len(points)].dot(points))
    return keys


class FoldedKeys(NamedTuple):
    """Named views of `folded_keys`, or of anything laid out as they are."""

    grams: Array  # the n-gram that ends at each letter, and at the edge
    ends: Array  # the `keyed_letters`, but for the last
    name: Array

    @classmethod
    def within(cls, keys: Array, length: int) -> Self:
        return cls(keys[: length + 1], keys[length + 1 : -1], keys[-1])


class MarkedKeys(NamedTuple):
    """Named views of `marked_keys`. Pairs and triples take in the name's edges."""

    characters: Array
    pairs: Array
    triples: Array
    script: Array  # alone, and with the name's length
    name: Array

    @classmethod
    def within(cls, keys: Array, length: int) -> Self:
        pairs_end = 2 * length + 1
        return cls(keys[:length], keys[length:pairs_end], keys[pairs_end:-3], keys[-3:-1], keys[-1])
