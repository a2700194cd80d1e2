"""Reads the tables that hold all that the project knows of origins and of countries."""

import csv
import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from onoma.arrays import Array
from onoma.prepare.normalize import MIXED
from onoma.shipped import TABLES

_LABELLING_PERCENT = 60  # of a country's surnames, for its people to get an origin's label


@dataclass(frozen=True)
class Origin:
    name: str
    group: str
    name_order: str  # a row of parsing/customs.csv
    faker_locales: list[str]
    mimesis_locales: list[str]
    script_copies: str  # the scheme in prepare/spellings.py by which these names are also written
    feminine: list[str]  # men's endings and women's, as ov>ova
    respellings: list[str]  # patterns and what emigrants' papers put for them, as ü>ue


@dataclass(frozen=True)
class Country:
    """Or a region, such as GB-WLS, whose people are counted in its country's `millions`."""

    code: str
    other_names: list[str]
    millions: float
    demonyms: list[str]
    name_order: str  # blank for given name first; see sources/name2nat.py
    faker_locales: list[str]
    percent: dict[str, float]  # a rough make-up of its surnames, the largest origin first

    @property
    def label(self) -> str:
        origin, percent = next(iter(self.percent.items()))
        return origin if percent >= _LABELLING_PERCENT else MIXED

    def mix(self, labels: list[str]) -> Array:
        """Its make-up over these labels. They all share what the table leaves over."""
        mix = np.array([self.percent.get(label, 0.0) for label in labels])
        mix += max(100 - sum(self.percent.values()), 1) / len(labels)
        return mix / mix.sum()  # type: ignore[no-any-return]


def _listed(cell: str, separator: str = "|") -> list[str]:
    return cell.split(separator) if cell else []


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _origin(row: dict[str, str]) -> Origin:
    return Origin(
        row["origin"],
        row["group"],
        row["name_order"],
        _listed(row["faker_locales"]),
        _listed(row["mimesis_locales"]),
        row["script_copies"],
        _listed(row["feminine"]),
        _listed(row["respellings"], ";"),
    )


def _country(row: dict[str, str]) -> Country:
    parts = (part.rpartition(" ") for part in _listed(row["origins"]))
    return Country(
        row["code"],
        _listed(row["other_names"]),
        float(row["millions"]),
        _listed(row["demonyms"]),
        row["name_order"],
        _listed(row["faker_locales"]),
        {origin: float(percent) for origin, _, percent in parts},
    )


@dataclass(frozen=True)
class Atlas:
    origins: tuple[Origin, ...] = ()
    countries: tuple[Country, ...] = ()
    added: tuple[str, ...] = ()  # origins that the tables lack

    @classmethod
    @functools.cache
    def read(cls, folder: Path = TABLES) -> Self:
        return cls(
            tuple(map(_origin, read_table(folder / "origins.csv"))),
            tuple(map(_country, read_table(folder / "countries.csv"))),
        )

    def with_origins(self, groups: Mapping[str, str]) -> Self:
        """With the user's new labels as origins, each in its group."""
        known = {origin.name for origin in self.origins}
        added = tuple(label for label in groups if label not in known)
        origins = (Origin(label, groups[label], "", [], [], "", [], []) for label in added)
        return replace(self, origins=(*self.origins, *origins), added=(*self.added, *added))

    def groups(self, labels: list[str]) -> dict[str, str]:
        """Each label's group, where every label is one of the origins."""
        groups = {origin.name: origin.group for origin in self.origins}
        return {label: groups[label] for label in labels} if set(labels) <= set(groups) else {}

    def name_orders(self, labels: list[str]) -> list[str]:
        orders = {origin.name: origin.name_order for origin in self.origins}
        return [orders.get(label, "") for label in labels]

    def world_bearers(self, labels: list[str]) -> Array:
        """Millions of people with a surname of each origin, emigrants included. An added origin
        is taken to be as large as the middle one."""
        millions = [
            sum(c.millions * c.percent.get(label, 0) / 100 for c in self.countries)
            for label in labels
        ]
        sizes, added = np.maximum(millions, 1.0), np.isin(labels, self.added)
        return np.where(added, np.median(sizes[~added]), sizes)
