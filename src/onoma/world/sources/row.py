"""What every source's reader gives."""

from typing import NamedTuple


class Row(NamedTuple):
    """People of one name. A source that does not pair names leaves `surname` or `given` blank."""

    surname: str
    label: str
    count: float  # type: ignore[assignment]
    given: str
    country: str  # a code in countries.csv, or blank for a list of one origin
    world_source: str
    sex: str = ""  # f or m, as the given name suggests; for the report only
