"""mimesis's lists of names by locale."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from onoma.world.atlas import Atlas
from onoma.world.sources.lists import list_rows, weighted
from onoma.world.sources.row import Row


def _both_sexes(names: Any) -> dict[str, float]:
    return weighted(set().union(*names.values()) if isinstance(names, dict) else set(names))


def read(wheel: Path, atlas: Atlas) -> Iterator[Row]:
    with zipfile.ZipFile(wheel) as archive:
        for origin in atlas.origins:
            for locale in origin.mimesis_locales:
                person = json.loads(archive.read(f"mimesis/datasets/{locale}/person.json"))
                surnames, given = (_both_sexes(person.get(k, [])) for k in ("surnames", "names"))
                yield from list_rows(surnames, given, origin.name, "", f"mimesis/{locale}")
