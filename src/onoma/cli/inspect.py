"""`explain` and `info`: the commands that look into a model."""

import json
import math
from typing import TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.cli.help import Command

if TYPE_CHECKING:
    from onoma.answers.scorer import Scorer

_SHOWN_LOG_ODDS = 0.1  # in the table; csv and jsonl give every part


@click.command(cls=Command)
@click.argument("name")
@options.model
@options.full_name
@options.country
@options.format()
def explain(
    name: str, model: str | None, family_file: str | None, format: str, **chosen: Any
) -> None:
    """Show which parts of a spelling carry the answer, against the runner-up."""
    from onoma.answers import explanation
    from onoma.cli.source import Source
    from onoma.tables.printing import write_lines, write_rows
    from onoma.tables.terminal import bar

    source = Source("", **chosen)
    found = explanation.explain(
        options.open_model(model, family_file), name, source.country, source.style
    )
    first, first_p = found.answer
    second, second_p = found.runner_up
    parts = found.parts
    if format != "table":
        write_rows(explanation.COLUMNS, explanation.as_rows(name, found), format)
        return
    widest = max((abs(part.log_odds) for part in parts), default=1)
    rows: list[list[Any]] = [
        [*part, first if part.log_odds > 0 else second, bar(abs(part.log_odds) / widest, 20)]
        for part in parts
        if abs(part.log_odds) >= _SHOWN_LOG_ODDS
    ]
    if small := [part.log_odds for part in parts if abs(part.log_odds) < _SHOWN_LOG_ODDS]:
        rows.append([f"{len(small)} small parts", "", math.fsum(small), "", ""])
    rows.append(["total", "", math.fsum(part.log_odds for part in parts), first, ""])
    write_lines([f"{name}: {first} {first_p:.1%}, against {second} {second_p:.1%}"])
    bearers = ", ".join(
        f"{label} {count:,.0f}" for label, count in found.bearers.items() if count >= 0.5
    )
    few = "less than one" if found.bearers else "none, so it goes by spelling alone"
    write_lines([f"Bearers learnt from: {bearers or few}"])
    write_lines([f"Status: uncertain, since {found.doubt}" if found.doubt else "Status: ok", ""])
    write_rows(["kind", "part", "log_odds", "for", ""], rows, format)


def _thresholds(scorer: "Scorer") -> str:
    calibration = scorer.calibration
    limits = [f"below {calibration.threshold:.2f}"]
    if calibration.known_threshold:
        limits.append(f"{calibration.known_threshold:.2f} for a known surname")
    if scorer.given and scorer.given.threshold != calibration.threshold:
        limits.append(f"{scorer.given.threshold:.2f} with a given name")
    return f"{', or '.join(limits)}. The aim: {calibration.precision:.0%} of ok answers are right"


@click.command(cls=Command)
@options.model
@options.format()
def info(model: str | None, family_file: str | None, format: str) -> None:
    """List a model's labels, its data and its held-out figures."""
    from onoma.cli.figures import write_figures
    from onoma.tables.printing import write_lines, write_rows

    scorer = options.open_model(model, family_file)
    facts, figures = scorer.info, scorer.info.get("figures", {})
    by_label = [
        scorer.groups,
        facts.get("rows_by_label", {}),
        figures.get("recall", {}),
        figures.get("people_recall", {}),
        dict(zip(scorer.labels, scorer.prior.tolist(), strict=True)),
    ]
    if format == "table":
        about = {
            "family": scorer.model.family,
            "data": facts.get("data"),
            "sources": facts.get("sources"),
            "commit": facts.get("commit"),
            "sha256": facts.get("data_sha256"),
            "countries": scorer.countries and f"{len(scorer.countries.names)} have a prior",
            "params": json.dumps(facts["params"], ensure_ascii=False)
            if "params" in facts
            else None,
            "given": scorer.given and "it reads given names too",
            "scripts": ", ".join(scorer.vectorizer.scripts),
            "uncertain": _thresholds(scorer),
            "figures": facts.get("measured_on"),
        }
        write_lines([*(f"{name:<10} {value}" for name, value in about.items() if value), ""])
        write_figures(figures)
        write_lines([""])
    rows = [[label, *(values.get(label) for values in by_label)] for label in scorer.labels]
    write_rows(["origin", "group", "spellings", "recall", "people_recall", "prior"], rows, format)
