"""Faker's lists of names by locale."""

import importlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from onoma.world.atlas import Atlas
from onoma.world.sources.lists import list_rows, weighted
from onoma.world.sources.row import Row

_SURNAMES = (
    "last_names", "last_names_male", "last_names_female", "male_last_names", "unisex_last_names",
    "last_romanized_names",
)  # fmt: skip
_GIVEN = ("first_names", "first_names_male", "first_names_female", "first_romanized_names")


def _names(entry: str) -> tuple[dict[str, float], dict[str, float]]:
    """An entry such as sw:surnames takes only that list, since the other's source forbids our use."""
    locale, _, only = entry.partition(":")
    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    placeholders = importlib.import_module("faker.providers.person").Provider

    def gather(attributes: Iterable[str]) -> dict[str, float]:
        names: dict[str, float] = {}
        for attribute in attributes:
            values = getattr(provider, attribute, ())
            if values is not getattr(placeholders, attribute, None):
                names = weighted(values) | names
        return names

    # Icelandic has no list of surnames, only the stems that take -son and -dóttir.
    stems = getattr(provider, "last_names_without_suffix", ())
    patronyms = weighted([stem + ending for stem in stems for ending in ("son", "dóttir")])
    surnames, given = gather(_SURNAMES) | patronyms, gather(_GIVEN)
    return {} if only == "given" else surnames, {} if only == "surnames" else given


def read(wheel: Path, atlas: Atlas) -> Iterator[Row]:
    """Faker keeps its lists in code, so this imports from the wheel, whose hash has been checked."""
    if str(wheel) not in sys.path:
        sys.path.insert(0, str(wheel))
    for origin in atlas.origins:
        for locale in origin.faker_locales:
            yield from list_rows(*_names(locale), origin.name, "", f"faker/{locale}")
    for country in atlas.countries:
        for locale in country.faker_locales:
            yield from list_rows(*_names(locale), country.label, country.code, f"faker/{locale}")
