"""Outcomes as people write them."""

from onoma.errors import OnomaError
from onoma.names.text import label_key

_YES = "yes y true t ja oui si sí sim wahr vrai verdadero да 是 はい"
_NO = "no n false f nein nee non não nao falsch faux falso нет 否 いいえ"
_WORDS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)


def yes_or_no(cell: str) -> float | None:
    return _WORDS.get(label_key(cell))


def check_not_mixed(has_words: bool, all_yes_or_no: bool) -> None:
    if has_words and not all_yes_or_no:
        raise OnomaError(
            "the outcome has words such as yes or no, and also numbers other than 1 and 0. "
            "If one is a code for a missing value, make it blank"
        )
