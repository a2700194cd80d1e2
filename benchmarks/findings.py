"""Whether differences and rates come out right, and their intervals hold, on lists of players.

A player's origin is taken to be their country's, so some of what counts as the model's error here is
the label's.
"""

import numpy as np
import pandas as pd
from common import table
from lists import LARGE, PARENTS, categories, half

import onoma

LISTS = 240
LOOK_ALIKE = [
    ("Russian", "Ukrainian"), ("Czech", "Slovak"), ("Swedish", "Norwegian"), ("Norwegian", "Danish"),
    ("Spanish", "Portuguese"), ("German", "Dutch"), ("English", "Irish"), ("Chinese", "Korean"),
    ("Serbo-Croatian", "Slovene"), ("Russian", "Bulgarian"),
]  # fmt: skip
_TEAM, _ALIKE = 5, 0.7  # people in a cluster, and the chance that each has the cluster's origin


class Lists:
    """Draws lists of six origins. Every other one has its people in clusters."""

    def __init__(self, tuning=False):
        self.players = half("players", tuning).reset_index(drop=True)
        self.rows = self.players.groupby("label").indices
        self.random = np.random.default_rng(2)

    def mix(self, labels=None):
        labels = (
            self.random.choice(sorted(self.rows), 6, replace=False) if labels is None else labels
        )
        return pd.Series(self.random.dirichlet(np.full(len(labels), 5)), labels)

    def beside(self, pair):
        others = self.random.choice(sorted(set(self.rows) - set(pair)), 4, replace=False)
        return self.mix(others)

    def draw(self, mix, size, clustered):
        own, of_team = (self.random.choice(mix.index, size, p=mix) for _ in range(2))
        teams = np.arange(size) // (_TEAM if clustered else 1)
        labels = np.where(self.random.random(size) < _ALIKE, of_team[teams], own)
        rows = np.zeros(size, int)
        for label in mix.index:
            rows[labels == label] = self.random.choice(self.rows[label], (labels == label).sum())
        return self.players.loc[rows].assign(team=teams).reset_index(drop=True)

    def outcomes(self, drawn, rates):
        """The people of a team have much the same luck."""
        own, of_team = self.random.random((2, len(drawn)))
        luck = np.where(self.random.random(len(drawn)) < _ALIKE, of_team[drawn["team"]], own)
        return luck < drawn["label"].map(rates).to_numpy()


def _options(drawn, turn, clustered):
    given = drawn["given"] if turn % 2 else None
    cluster = drawn["team"] if clustered else None
    return {"given": given, "cluster": cluster, "map": PARENTS, "full_name": False}


def _size(turn):
    return (500, 2000, 10_000)[turn % 3]


def share_cases(model, lists, clustered, told=True):
    """Two lists with unlike mixes. Gives the second's estimates, its true shares, and the true changes."""
    for turn in range(LISTS):
        before = lists.mix()
        after = lists.mix(before.index)
        yield _compared(model, lists, before, after, turn, clustered, told), after, after - before


def _compared(model, lists, before, after, turn, clustered, told=True):
    first, second = (lists.draw(mix, _size(turn), clustered) for mix in (before, after))
    both = pd.concat([first.assign(year=1), second.assign(year=2, team=-1 - second["team"])])
    options = _options(both, turn, clustered and told)
    found = model.shares(both["surname"], by=both["year"], reference=1, **options)
    return found[found["group"] == 2].set_index("origin")


def steady_share_cases(model, lists, clustered):
    """One origin stays at 5% while another, which looks like it, rises from 5% to 40%."""
    for turn in range(LISTS):
        rises, stays = pair = LOOK_ALIKE[turn % len(LOOK_ALIKE)]
        rest = lists.beside(pair)
        before, after = (
            pd.concat([pd.Series({stays: 0.05, rises: share}), rest * (0.95 - share)])
            for share in (0.05, 0.4)
        )
        yield _compared(model, lists, before, after, turn, clustered).loc[stays]


def _rates(model, lists, mix, rates, turn, clustered, told=True):
    drawn = lists.draw(mix, _size(turn), clustered)
    options = _options(drawn, turn, clustered and told)
    outcome = lists.outcomes(drawn, rates)
    return model.rates(drawn["surname"], outcome, reference=mix.idxmax(), **options).set_index(
        "origin"
    )


def rate_cases(model, lists, clustered, told=True):
    for turn in range(LISTS):
        mix = lists.mix()
        rates = pd.Series(lists.random.uniform(0.1, 0.5, len(mix)), mix.index)
        found = _rates(model, lists, mix, rates, turn, clustered, told)
        yield found, rates, (rates - rates[mix.idxmax()]).drop(mix.idxmax())


def equal_rate_cases(model, lists, clustered):
    """One origin has the reference's rate, while another, which looks like it, has twice that."""
    for turn in range(LISTS):
        differs, same = pair = LOOK_ALIKE[turn % len(LOOK_ALIKE)]
        rest = lists.beside(pair)
        mix = pd.concat([pd.Series({same: 0.1, differs: 0.25}), rest * 0.35])
        mix[rest.index[0]] += 0.3
        rates = pd.Series(0.2, mix.index).mask(mix.index == differs, 0.4)
        found = _rates(model, lists, mix, rates, turn, clustered)
        if same in found.index:
            yield found.loc[same]


def _covered(found, truth, prefix=""):
    found = found[found.index.isin(truth.index) & (found["share"] >= LARGE)]
    return list(truth[found.index].between(found[prefix + "low"], found[prefix + "high"]))


def _coverages(cases):
    covered = [
        (_covered(found, own), _covered(found, gaps, "difference_")) for found, own, gaps in cases
    ]
    return [f"{np.concatenate(side).mean():.1%}" for side in zip(*covered, strict=True)]


def _false_findings(cases):
    return f"{np.mean([not row['difference_low'] <= 0 <= row['difference_high'] for row in cases]):.1%}"


def intervals(tuning=False):
    model, lists = onoma.load(), Lists(tuning)
    rows = []
    for shown, clustered, told in (
        ("None", False, True), ("Named", True, True), ("There, but not named", True, False)
    ):  # fmt: skip
        row = [shown]
        for cases in (share_cases, rate_cases):
            row += _coverages(cases(model, lists, clustered, told))
        for cases in (steady_share_cases, equal_rate_cases):
            row.append(_false_findings(cases(model, lists, clustered)) if told else "")
        rows.append(row)
    header = [
        "Clusters",
        "Shares covered",
        "Their differences",
        "Rates covered",
        "Their differences",
    ]
    return table([*header, "A false change in a share", "A false gap in rates"], rows)


def rates():
    model, lists = onoma.load(), Lists()
    scored_as = pd.get_dummies(pd.Series(categories(model, False))[model.labels], dtype=float)
    results = []
    for _ in range(LISTS):
        mix = lists.mix()
        drawn = lists.draw(mix, 5000, False)
        outcome = pd.Series(
            lists.outcomes(drawn, pd.Series(lists.random.uniform(0.1, 0.5, 6), mix.index))
        )
        truth = outcome.groupby(drawn["label"]).mean()
        chances = pd.DataFrame(
            model.predict_proba(drawn["surname"], full_name=False), columns=model.labels
        )
        firsts = chances.fillna(0).idxmax(axis=1).map(categories(model, False))
        chances = chances.fillna(0) @ scored_as
        ours = model.rates(drawn["surname"], outcome, map=PARENTS, full_name=False)
        methods = {
            "Group by the first origin": outcome.groupby(firsts).mean(),
            "Weight by the probabilities": outcome.astype(float) @ chances / chances.sum(),
            "`rates`": ours.set_index("origin")["rate"],
        }
        for name, found in methods.items():
            found = found.reindex(truth.index).fillna(outcome.mean())
            results.append((name, (found - truth).abs().mean(), np.polyfit(truth, found, 1)[0]))
    means = pd.DataFrame(results).groupby(0, sort=False).mean()
    rows = [
        [name, f"{100 * error:.2f}", f"{error / means.iloc[0, 0]:.2f}", f"{slope:.2f}"]
        for name, (error, slope) in means.iterrows()
    ]
    return table(
        ["Method", "Mean error, points", "Against the first", "Share of a true gap that shows"],
        rows,
    )
