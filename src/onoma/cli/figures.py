"""A model's test figures, as `onoma info` and `make run` print them."""

from collections.abc import Mapping
from typing import Any

from onoma.tables.printing import write_lines, write_rows


def write_figures(figures: Mapping[str, Any]) -> None:
    if origins := figures.get("origins"):
        ways = [origins[way] for way in ("surname", "given", "country")]
        write_lines(
            [f"To quote: against the model-labelled origins of {origins['people']:,} people"]
        )
        header = ["figure", "surname", "with given name", "and country"]
        write_rows(header, [[name, *(way[name] for way in ways)] for name in ways[0]], "table")
        write_lines(["", "Against the data's own labels, which are mostly citizenships"])
    header = ["figure", "unseen spellings", "people at random"]
    rows = [[name, figures[name], people] for name, people in figures.get("people", {}).items()]
    if baseline := figures.get("baseline"):
        header.append("commonest label")
        rows = [[*row, baseline.get(row[0])] for row in rows]
    write_rows(header, rows, "table")
