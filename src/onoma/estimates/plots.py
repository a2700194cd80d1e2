"""The figures of `--plot`: bars, a trend, or small multiples."""

import io
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from onoma.errors import printable, say
from onoma.estimates.shares import Share

_DARK, _LIGHT = "#17406b", "#b4cde6"
_STYLE: Any = {
    "text.parse_math": False,  # a label's $ is a dollar sign
    "text.usetex": False,
    "svg.hashsalt": "onoma",  # the same bytes on every run
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "grid.color": "#e6e6e6",
    "font.size": 8,
}
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_WIDTH, _DPI = 7, 300  # inches and dots: a journal's page
_COLUMNS = 3
# As much as can be read on one page.
_MOST_BARS, _MOST_BARS_A_PANEL, _MOST_TRENDS, _MOST_PANELS, _LONGEST_LABEL = 20, 8, 9, 18, 26
_LEAST_SHOWN = 0.005
_NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?")

Lists = dict[Hashable, dict[str, Share]]  # by group, then by origin


def _label(value: Any) -> str:
    label = printable(str(value)) or "(blank)"
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _rows(shares: dict[str, Share]) -> int:
    return next(iter(shares.values())).rows


def _leading(lists: Lists, most: int) -> tuple[list[str], str]:
    """The origins with the largest mean share, and a note if others are left out."""
    totals: dict[str, float] = defaultdict(float)
    visible = set()
    for shares in lists.values():
        for origin, found in shares.items():
            totals[origin] += found.share / len(lists)
            if found.share >= _LEAST_SHOWN:
                visible.add(origin)
    ranked = [origin for origin, _ in Counter(totals).most_common()]
    shown = [origin for origin in ranked if origin in visible][:most] or ranked[:most]
    rest = 1 - sum(totals[origin] for origin in shown)
    mean = " on average" if len(lists) > 1 else ""
    return shown, f"Others, not shown: {rest:.1%}{mean}." if rest >= 0.0005 else ""


def _panels(count: int, height: float, **shared: bool) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, _COLUMNS)
    lines = -(-count // columns)
    figure = Figure((_WIDTH, lines * height + 0.8), layout="constrained")
    panels = list(figure.subplots(lines, columns, squeeze=False, **shared).flat)  # type: ignore[call-overload]
    for spare in panels[count:]:
        spare.remove()
    for axes in panels[:count]:
        axes.tick_params(labelbottom=True)
    return figure, panels[:count]


def _in_percent(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axis.grid(True)


def _bars(lists: Lists) -> tuple[Figure, list[str]]:
    """A panel for each group, with the same origins on the same scale."""
    notes = []
    if len(lists) > _MOST_PANELS:
        notes.append(f"The {_MOST_PANELS} largest of {len(lists):,} groups.")
        largest = sorted(lists, key=lambda group: -_rows(lists[group]))[:_MOST_PANELS]
        lists = {group: lists[group] for group in largest}
    origins, rest = _leading(lists, _MOST_BARS if len(lists) <= _COLUMNS else _MOST_BARS_A_PANEL)
    figure, panels = _panels(len(lists), 0.5 + 0.17 * len(origins), sharex=True, sharey=True)
    places = range(len(origins))
    for axes, (group, shares) in zip(panels, lists.items(), strict=True):
        _, _, share, low, high, _, inner_low, inner_high, *_ = zip(
            *(shares[origin] for origin in origins), strict=True
        )
        axes.hlines(places, low, high, _LIGHT, linewidth=7)
        axes.hlines(places, inner_low, inner_high, _DARK, linewidth=1.2)
        axes.plot(share, places, "o", color=_DARK, markersize=3.5, clip_on=False)
        size = f"n = {_rows(shares):,}"
        axes.set_title(size if group is None else f"{_label(group)}\n{size}")
        axes.tick_params(axis="y", length=0)
        _in_percent(axes.xaxis)
    panels[0].set_yticks(places, list(map(_label, origins)))
    panels[0].set_ylim(len(origins) - 0.4, -0.6)
    panels[0].set_xlim(0, min(panels[0].get_xlim()[1], 1))
    return figure, [*notes, rest]


def _trend(lists: Lists, by: str) -> tuple[Figure, list[str]]:
    """A panel for each origin. Each has its own scale from 0, or small ones would lie flat."""
    notes = [f"Not shown: {_rows(lists['']):,} rows with no {_label(by)}."] if "" in lists else []
    lists = {g: lists[g] for g in sorted(filter(None, lists), key=lambda g: float(str(g)))}
    times = [float(str(group)) for group in lists]
    origins, rest = _leading(lists, _MOST_TRENDS)
    figure, panels = _panels(len(origins), 1.7, sharex=True)
    for axes, origin in zip(panels, origins, strict=True):
        _, _, share, low, high, _, inner_low, inner_high, *_ = zip(
            *(shares[origin] for shares in lists.values()), strict=True
        )
        axes.fill_between(times, low, high, color=_LIGHT, linewidth=0)
        axes.vlines(times, inner_low, inner_high, _DARK, linewidth=min(1.2, 20 / len(times)))
        axes.plot(times, share, "o-", color=_DARK, markersize=min(3.5, 60 / len(times)), lw=0.8)
        axes.set_title(_label(origin))
        axes.set_ylim(0, min(1.05 * max(high), 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
        _in_percent(axes.yaxis)
    for axes in panels[-panels[0].get_gridspec().ncols :]:  # type: ignore[union-attr]
        axes.set_xlabel(_label(by))
    sizes = sorted(map(_rows, lists.values()))
    span = f"{sizes[0]:,}" + (f" to {sizes[-1]:,}" if sizes[-1] > sizes[0] else "")
    return figure, [f"n = {span} for each point. The scales differ.", *notes, rest]


def _is_trend(groups: Sequence[Hashable]) -> bool:
    values = [str(group) for group in groups if group]
    return len(values) > 2 and all(map(_NUMBER.fullmatch, values))


def _add_key(figure: Figure, key: dict[str, Line2D], notes: list[str]) -> Figure:
    title = " ".join(filter(None, notes))
    figure.legend(
        key.values(), key.keys(), loc="outside lower center", ncols=3, frameon=False, title=title
    )
    return figure


def _dot() -> Line2D:
    return Line2D([], [], color=_DARK, marker="o", markersize=3.5, linestyle="")


@mpl.rc_context(_STYLE)
def shares_figure(rows: Sequence[Share], by: str) -> Figure:
    """`by` is what the groups' column is called."""
    lists: Lists = defaultdict(dict)
    for row in rows:
        lists[row.group][row.origin] = row
    figure, notes = _trend(lists, by) if _is_trend(list(lists)) else _bars(lists)
    key = {
        "Estimated share": _dot(),
        "95% sampling interval": Line2D([], [], color=_DARK, linewidth=1.2),
        "With the model's error": Line2D([], [], color=_LIGHT, linewidth=7),
    }
    return _add_key(figure, key, notes)


@mpl.rc_context(_STYLE)
def rates_figure(
    rows: Sequence[Any], outcome: str, reference: str | None, in_percent: bool
) -> Figure:
    """A panel for each group: of the rates, or of their differences where there is a reference."""
    origins, groups = Counter[str](), Counter[Hashable]()
    for row in rows:
        origins[row.origin] += row.rows
        groups[row.group] += row.rows
    most = _MOST_BARS if len(groups) <= _COLUMNS else _MOST_BARS_A_PANEL
    shown = [origin for origin, _ in origins.most_common(most)]
    largest = dict(groups.most_common(_MOST_PANELS))
    figure, panels = _panels(len(largest), 0.7 + 0.2 * len(shown), sharex=True, sharey=True)
    axes_of = dict(zip((group for group in groups if group in largest), panels, strict=True))
    for row in rows:
        value, low, high = row[2:5] if reference is None else row[-3:]
        if row.group in axes_of and row.origin in shown and value is not None:
            axes, place = axes_of[row.group], shown.index(row.origin)
            axes.hlines(place, low, high, _LIGHT, linewidth=7)
            axes.plot(value, place, "o", color=_DARK, markersize=3.5)
    for group, axes in axes_of.items():
        if not axes.collections:
            axes.text(0.5, 0.5, "Too few of the reference", ha="center", transform=axes.transAxes)
        axes.set_title("" if group is None else _label(group))
        axes.tick_params(axis="y", length=0)
        axes.xaxis.grid(True)
        if in_percent:
            _in_percent(axes.xaxis)
        if reference is not None:
            axes.axvline(0, color=_DARK, linewidth=0.6)
    panels[0].set_yticks(range(len(shown)), list(map(_label, shown)))
    panels[0].set_ylim(len(shown) - 0.4, -0.6)
    notes = [
        f"The {kept} largest of {total:,} {kind}."
        for kept, total, kind in (
            (len(shown), len(origins), "origins"),
            (len(largest), len(groups), "groups"),
        )
        if kept < total
    ]
    what = _label(outcome) + ("" if reference is None else f", less that of {_label(reference)}")
    band = Line2D([], [], color=_LIGHT, linewidth=7)
    return _add_key(
        figure, {f"Mean of {what}": _dot(), "95% interval, with the model's error": band}, notes
    )


@mpl.rc_context(_STYLE)
def picture(figure: Figure, format: str) -> bytes:
    """`format` is png, svg or pdf."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(buffer, format=format, dpi=_DPI, metadata=_NO_DATE.get(format))
    if any("missing from" in str(warning.message) for warning in caught):
        say("The figure's font lacks some letters of its labels. Set font.family in matplotlibrc.")
    return buffer.getvalue()
