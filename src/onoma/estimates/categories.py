"""Puts origins together: in the model's groups, or in the user's own categories."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.names.text import label_key


class Categories(NamedTuple):
    names: list[str]
    merge: Array  # [labels, categories]; multiplying by it adds up each category's labels

    @classmethod
    def of(cls, of_each_label: Sequence[str]) -> Self:
        names = list(dict.fromkeys(of_each_label))
        places = [names.index(name) for name in of_each_label]
        return cls(names, np.eye(len(names), dtype=np.float32)[places])


def members(name: str, labels: list[str], groups: Mapping[str, str]) -> list[int]:
    """The places of the label of this name, or else of the labels in the group of this name."""
    key = label_key(name)
    own = [place for place, label in enumerate(labels) if label_key(label) == key]
    return own or [n for n, label in enumerate(labels) if label_key(groups.get(label, "\0")) == key]


def chosen_categories(
    labels: list[str],
    group_of: Mapping[str, str],
    groups: bool = False,
    own: Mapping[str, str] | None = None,
) -> Categories:
    """`own` gives a category to origins or whole groups. The others stay as they are, or with
    `groups` go to their group."""
    if groups and not group_of:
        raise OnomaError(
            "this model's labels have no groups. Only labels that are onoma's origins have them"
        )
    chosen = [group_of.get(label, label) if groups else label for label in labels]
    entries = []
    for name, category in ({} if own is None else own).items():
        if not (places := members(str(name), labels, group_of)):
            raise OnomaError(
                f"the map names {name!r}, which is no origin or group. `onoma info` lists those"
            )
        if not isinstance(category, str) or not category.strip():
            raise OnomaError(f"the map gives {name!r} no category. Name one, such as Other")
        entries.append((places, category.strip()))
    # Groups first, so that an origin's own entry overrides its group's.
    for places, category in sorted(entries, key=lambda entry: -len(entry[0])):
        for place in places:
            chosen[place] = category
    spellings = {label_key(name): name for name in [*chosen, *labels] if name in chosen}
    return Categories.of([spellings[label_key(name)] for name in chosen])
