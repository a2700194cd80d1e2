"""How well `shares` estimates the make-up of lists drawn from the outside sets."""

import hashlib

import numpy as np
import pandas as pd
from common import read, table

import onoma

SIZES, LISTS = (200, 2000, 20_000), 20  # lists of each size
LARGE = 0.01  # the smallest share whose interval is judged
# The outside sets have one label where the model has several.
PARENTS = {"Scottish": "English", "Welsh": "English", "South Asian": "South Asian"}
PARENTS |= dict.fromkeys(["Hausa", "Igbo", "Niger Delta", "Yoruba"], "Nigerian")
HOMES = {
    "Czech": "CZ", "Danish": "DK", "Dutch": "NL", "English": "GB", "German": "DE", "Korean": "KR",
    "Portuguese": "PT", "Russian": "RU", "Slovak": "SK", "Slovene": "SI", "Swedish": "SE",
    "Ukrainian": "UA",
}  # fmt: skip


def half(name, tuning=False):
    """The constants of `shares` were tuned on one half of each set. No surname is in both."""
    rows = read(f"outside/{name}.csv")
    if "origins" in rows:  # those with one origin, which has enough names to draw from
        rows = rows.assign(label=rows["origins"])[~rows["origins"].str.contains("|", regex=False)]
        rows = rows[rows.groupby("label")["label"].transform("size") >= 20]
    return rows[
        [hashlib.sha256(s.lower().encode()).digest()[0] % 2 == tuning for s in rows["surname"]]
    ]


def _drawn(rows, mix, size, chance):
    weights = rows["label"].map(mix / rows["label"].value_counts())
    return rows.sample(size, replace=True, weights=weights, random_state=chance)


def mixed_lists(rows):
    """Each list, with the mix of labels that it was drawn by."""
    chance, labels = np.random.default_rng(1), sorted(set(rows["label"]))
    for size in SIZES * LISTS:
        mix = pd.Series(chance.dirichlet(np.full(len(labels), 0.3)), labels)
        yield _drawn(rows, mix, size, chance), mix


def home_lists(rows, size):
    """Lists of which four fifths have one country's main origin, each with its mix and country."""
    chance, labels = np.random.default_rng(1), sorted(set(rows["label"]))
    for label, country in list(HOMES.items()) * 5:
        mix = pd.Series(0.2 * chance.dirichlet(np.full(len(labels), 0.3)), labels)
        mix[label] += 0.8
        yield _drawn(rows, mix, size, chance), mix, country


def categories(model, groups):
    """What each of the model's origins, and each outside label, is scored as."""
    if groups:
        return model.groups | {"South Asian": "South Asian", "Nigerian": model.groups["Igbo"]}
    own = {o: PARENTS.get(o) or PARENTS.get(model.groups[o], o) for o in model.labels}
    return own | {parent: parent for parent in PARENTS.values()}


def _error(truth, guess):
    return truth.sub(guess, fill_value=0).abs().sum() / 2


def _errors(model, drawn, groups, **evidence):
    """The errors of counting and of `shares`, from the same evidence, and what `shares` gave."""
    scored_as = categories(model, groups)
    options = {"groups": True} if groups else {"map": PARENTS}
    found = model.shares(drawn["surname"], full_name=False, **options, **evidence)
    found = found.set_index("origin")
    chances = pd.DataFrame(
        model.predict_proba(drawn["surname"], full_name=False, **evidence), columns=model.labels
    ).dropna()
    tops = (chances @ pd.get_dummies(pd.Series(scored_as)[model.labels], dtype=float)).idxmax(
        axis=1
    )
    truth = drawn["label"].map(scored_as).value_counts(normalize=True)
    return _error(truth, tops.value_counts(normalize=True)), _error(truth, found["share"]), found


def _covered(truth, found):
    """Whether each interval holds the truth, where that or the estimate is large."""
    truth = truth.reindex(found.index, fill_value=0)
    judged = (truth >= LARGE) | (found["share"] >= LARGE)
    return list(truth.between(found["low"], found["high"])[judged])


def _mixed_row(model, name, given, groups):
    errors, covered, widths = [], [], []
    for drawn, mix in mixed_lists(half(name)):
        *both, found = _errors(model, drawn, groups, given=drawn["given"] if given else None)
        errors.append(both)
        truth = mix.groupby(categories(model, groups)).sum().reindex(found.index, fill_value=0)
        covered += _covered(truth, found)
        widths += list((found["high"] - found["low"])[truth >= LARGE])
    counting, own = np.mean(errors, axis=0)
    return [
        name + (", with given names" if given else ""),
        "groups" if groups else "origins",
        f"{counting:.3f}",
        f"{own:.3f}",
        f"**{own / counting:.2f}**",
        f"{np.mean(covered):.0%}",
        f"{100 * np.mean(widths):.1f}",
    ]


def _home_row(model, size):
    errors, covered = [], []
    for drawn, mix, home in home_lists(half("players"), size):
        results = [_errors(model, drawn, False, country=country) for country in (None, home, "JP")]
        errors.append([error for _, error, _ in results])
        covered += _covered(mix, results[1][2])
    means = (f"{error:.3f}" for error in np.mean(errors, axis=0))
    return [f"{size:,}", *means, f"{np.mean(covered):.0%}"]


def shares():
    model = onoma.load()
    cases = [("players", given, groups) for groups in (False, True) for given in (False, True)]
    cases += [(name, False, False) for name in ("true-origins", "wiktionary", "native-scripts")]
    mixed = table(
        ["Names from", "By", "Counting", "`shares`", "Ratio", "Intervals that cover", "Their width, points"],
        [_mixed_row(model, *case) for case in cases],
    )  # fmt: skip
    homes = table(
        [
            "Players in a list",
            "Error with no country",
            "With their own",
            "With a wrong one",
            "Intervals that cover, with their own",
        ],
        [_home_row(model, size) for size in (20, 100, 2000)],
    )
    return f"{mixed}\n\n{homes}"
