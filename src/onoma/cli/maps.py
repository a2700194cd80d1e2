"""Reads `--map`, for each command that has it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from onoma.answers.scorer import Scorer
from onoma.errors import OnomaError
from onoma.estimates.categories import Categories, chosen_categories
from onoma.names.text import label_key
from onoma.tables.reading import open_table
from onoma.tables.table import ReadOptions, cell_text

_HEADERS = {"origin", "origins", "group", "label", "from"}


def _pairs(entry: str) -> Iterator[tuple[str, str]]:
    if "=" in entry and not Path(entry).exists():
        old, _, new = entry.rpartition("=")
        yield old, new
        return
    with open_table(entry, ReadOptions(header=False)) as table:
        rows = [list(map(cell_text, row)) for chunk in table.chunks for row in chunk.rows]
    if len(table.header) < 2 or any("".join(row[2:]).strip() for row in rows):
        raise OnomaError(f"{entry} needs two columns: each label, and what it becomes")
    yield from ((old, new) for old, new, *_ in rows)


def read_maps(entries: Iterable[str]) -> dict[str, str]:
    """Each entry is OLD=NEW or a file, and overrides those before it. A file's header comes as a
    pair like any other."""
    merged: dict[str, str] = {}
    for entry in entries:
        own: dict[str, str] = {}
        for old, new in _pairs(entry):
            if old.strip() and label_key(own.setdefault(old.strip(), new)) != label_key(new):
                raise OnomaError(f"{entry} maps {old!r} twice, to {own[old.strip()]!r} and {new!r}")
        merged |= own
    return merged


def read_categories(scorer: Scorer, groups: bool, maps: Iterable[str]) -> Categories:
    headers = _HEADERS - set(map(label_key, scorer.labels))
    own = {old: new for old, new in read_maps(maps).items() if label_key(old) not in headers}
    return chosen_categories(scorer.labels, scorer.groups, groups, own)
