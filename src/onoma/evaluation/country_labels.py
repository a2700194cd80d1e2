"""Countries as labels: the origin or group that each is scored as."""

from collections.abc import Iterable

from onoma.answers.scorer import Scorer
from onoma.estimates.categories import chosen_categories

_MAJORITY = 0.5  # below this, a right answer for most of a country's people would count as wrong


def labels_of_countries(scorer: Scorer, labels: Iterable[str]) -> dict[str, str | None]:
    """For each label that is a country, the origin of most of its people, or else their group, or
    else None. A code must be in capitals, since `ar` and `sv` also stand for languages."""
    if scorer.countries is None:
        return {}
    levels = [
        chosen_categories(scorer.labels, scorer.groups, groups)
        for groups in (False, bool(scorer.groups))
    ]
    matched: dict[str, str | None] = {}
    for label in labels:
        row = scorer.countries.row_of(label)
        if row >= 0 and (len(label) > 3 or label.isupper()):
            mixes = [(names, scorer.countries.mixes[row] @ merge) for names, merge in levels]
            majorities = (names[mix.argmax()] for names, mix in mixes if mix.max() >= _MAJORITY)
            matched[label] = next(majorities, None)
    return matched
