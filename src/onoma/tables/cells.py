"""Markers of a missing value."""

from collections.abc import Collection


def blank_markers(names: list[str], markers: Collection[str]) -> tuple[list[str], int]:
    """The names with each marker of a missing value made blank, and how many there were."""
    markers = frozenset(markers) - {""}
    if markers.isdisjoint(names):
        return names, 0
    return ["" if name in markers else name for name in names], sum(
        name in markers for name in names
    )
