"""The curated name lists of Faker and mimesis, read from their wheels."""

import importlib
import json
import sys
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

_FAKER_SURNAMES = (
    "last_names", "last_names_male", "last_names_female", "male_last_names", "unisex_last_names",
    "last_romanized_names",
)  # fmt: skip
_FAKER_GIVEN = ("first_names", "first_names_male", "first_names_female")


class NameList(NamedTuple):
    surnames: dict[str, float]  # with weights in any unit
    given: list[str]


def _weighted(names: Any) -> dict[str, float]:
    """Weights that average one, so that lists with and without weights can be joined."""
    if isinstance(names, Mapping):
        mean = sum(names.values()) / len(names)
        return {name: weight / mean for name, weight in names.items()}
    return dict.fromkeys(names, 1.0) if isinstance(names, Iterable) else {}


def faker_list(wheel: Path, locale: str) -> NameList:
    """Faker keeps its lists in code, so this imports from the wheel, whose hash has been checked."""
    if str(wheel) not in sys.path:
        sys.path.insert(0, str(wheel))
    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    placeholders = importlib.import_module("faker.providers.person").Provider

    def gather(attributes: Iterable[str]) -> dict[str, float]:
        names: dict[str, float] = {}
        for attribute in attributes:
            values = getattr(provider, attribute, ())
            if values is not getattr(placeholders, attribute, None):
                names = _weighted(values) | names
        return names

    # Icelandic has no list of surnames, only the stems that take -son and -dóttir.
    stems = getattr(provider, "last_names_without_suffix", ())
    patronyms = _weighted([stem + ending for stem in stems for ending in ("son", "dóttir")])
    return NameList(gather(_FAKER_SURNAMES) | patronyms, sorted(gather(_FAKER_GIVEN)))


def mimesis_list(wheel: Path, locale: str) -> NameList:
    with zipfile.ZipFile(wheel) as archive:
        person = json.loads(archive.read(f"mimesis/datasets/{locale}/person.json"))

    def both_sexes(names: Any) -> list[str]:
        return sorted(set().union(*names.values()) if isinstance(names, dict) else set(names))

    return NameList(_weighted(both_sexes(person["surnames"])), both_sexes(person.get("names", [])))
