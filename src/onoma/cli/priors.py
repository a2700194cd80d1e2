"""Reads `--prior`."""

import re
from pathlib import Path

from onoma.answers.priors import EQUAL
from onoma.answers.scorer import Scorer
from onoma.cli.source import Source
from onoma.errors import OnomaError
from onoma.tables import columns, headers
from onoma.tables.numbers import NumberColumn
from onoma.tables.reading import open_table
from onoma.tables.table import Chunk, ReadOptions


def _from_file(scorer: Scorer, path: str) -> Scorer:
    """The file has a column of labels and one of shares or counts, as `onoma shares` writes."""
    if not Path(path).exists():
        raise OnomaError(f"--prior: there is no file {path}")
    with open_table(path, ReadOptions()) as table:
        labels = columns.find_column(table, headers.LABEL, None, "the label") or 0
        shares = columns.find_column(table, headers.SHARE, None, "the share")
        if shares is None and len(table.header) != 2:
            raise OnomaError(f"{path} needs the columns origin and share")
        chunks = list(table.chunks)
    place = 1 - labels if shares is None else shares
    if table.guessed_header and re.search(r"\d", table.header[place]):  # a share, so no header
        chunks.insert(0, Chunk([list(table.header)], [1]))
    column = NumberColumn(table, place, blank=0)
    in_percent = not table.guessed_header and re.search("(?i)percent|pct|%", table.header[place])
    prior: dict[str, float] = {}
    for chunk in chunks:
        values = [
            value / 100 if in_percent and "%" not in cell else value
            for value, cell in zip(column.read(chunk), chunk.column(place), strict=True)
        ]
        for line, label, share in zip(chunk.lines, chunk.column(labels), values, strict=True):
            if label in prior:
                raise table.error(line, f"{label!r} is given twice. A prior is one list's make-up")
            if label.strip():
                prior[label] = share
    return scorer.with_prior(prior)


def with_chosen_prior(
    scorer: Scorer, prior: str | None, source: Source, weight: str | None = None
) -> Scorer:
    if prior and source.country:
        raise OnomaError("--prior and --country each set the prior. Give one of them")
    if not prior:
        return scorer
    if prior == EQUAL:
        return scorer.with_prior(EQUAL)
    if prior != "estimate":
        return _from_file(scorer, prior)
    if not (Path(source.file).is_file() or Path(source.file).is_dir()):
        raise OnomaError("--prior estimate reads its input twice, so it needs a file, not a pipe")
    from onoma.cli.tallying import tally_file
    from onoma.estimates.shares import estimated_prior
    from onoma.estimates.tally import Tally

    tally = Tally(scorer)
    tally_file(tally, scorer, source, weight=weight)
    shares = estimated_prior(tally)
    return scorer.with_prior(shares) if shares else scorer
