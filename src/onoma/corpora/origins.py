"""Reads data/origins.csv, which holds all that the project knows about each origin."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Origin:
    name: str
    group: str
    demonyms: list[str]
    faker_locales: list[str]
    mimesis_locales: list[str]
    name_order: str  # blank for given name first, or: family-first, either, two-surnames
    borrows: list[str]  # origins whose surnames many citizens of these countries bear
    script_copies: str  # the scheme in training/spellings.py by which these names are also written
    feminine: list[str]  # men's endings and women's, as ov>ova
    respellings: list[str]  # patterns and what emigrants' papers put for them, as ü>ue


def read_origins(path: Path) -> list[Origin]:
    def listed(cell: str) -> list[str]:
        return cell.split("|") if cell else []

    with path.open(encoding="utf-8", newline="") as file:
        return [
            Origin(
                row["origin"],
                row["group"],
                listed(row["demonyms"]),
                listed(row["faker_locales"]),
                listed(row["mimesis_locales"]),
                row["name_order"],
                listed(row["borrows"]),
                row["script_copies"],
                listed(row["feminine"]),
                row["respellings"].split(";") if row["respellings"] else [],
            )
            for row in csv.DictReader(file)
        ]


def label_groups(labels: list[str], origins: list[Origin]) -> dict[str, str]:
    """Each label's group, where every label is one of the origins."""
    groups = {origin.name: origin.group for origin in origins}
    return {label: groups[label] for label in labels} if set(labels) <= set(groups) else {}
