"""Tells a column of full names from one of surnames, so that neither is taken for the other."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from onoma.names import text
from onoma.parsing import words

if TYPE_CHECKING:
    from onoma.parsing.reader import NameReader

_SAMPLE, _FULL_SHARE = 100, 0.4


def _has_initials(name: str) -> bool:
    found = (word for word in name.split() if words.word_key(word) not in words.TRIMMINGS)
    return any(map(words.is_initials, found)) and not name.startswith(("Ó ", "O "))


def holds_full_names(names: Sequence[Any], reader: Callable[[], "NameReader"]) -> bool:
    """Whether many of a sample plainly hold a given name too. `reader` is called only where needed,
    since it may have to load the shipped model."""
    sample = names[:: len(names) // _SAMPLE + 1]
    filled = [name.strip() for name in sample if isinstance(name, str) and name]
    spaced = [
        name for name in filled
        if " " in name or "," in name or (len(name) > 2 and words.is_cjk_letter(name[0]))
    ]  # fmt: skip
    if len(spaced) <= _FULL_SHARE * len(filled):
        return False
    _, given, status, _ = reader().split(spaced, "auto")
    firsts = [name.partition(" ")[0] for name in given]
    plain = reader().given.bearers(firsts) > 1 + reader().surnames.bearers(firsts)
    by_form = [
        _has_initials(name)
        or bool(own and ("," in name or (words.is_cjk_letter(name[0]) and state == text.OK)))
        for name, own, state in zip(spaced, given, status, strict=True)
    ]
    full = ((plain | by_form) & text.answered(status)) | (status == text.SEVERAL_NAMES)
    return bool(full.sum() > _FULL_SHARE * len(filled))
