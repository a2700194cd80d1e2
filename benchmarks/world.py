"""The shipped model's accuracy on surnames, beside fastText trained on the same sources."""

import functools
import random
import string

import numpy as np
import world_peers
from anyascii import anyascii
from common import read, table
from scoring import equal_prior_model, recall_and_error

import onoma

_OUTSIDE = ("players", "wiktionary", "native-scripts", "finer-origins")
_HISPANIC = ("Spanish", "Basque", "Catalan", "Quechua")
_ASIAN_GROUPS = ("East Asian", "South Asian", "Southeast Asian", "Pacific")


def _row(name, probabilities_of, labels):
    sets = [read(f"outside/{each}.csv") for each in _OUTSIDE]
    return [
        name,
        *(recall_and_error(own["label"], probabilities_of(own["surname"]), labels) for own in sets),
    ]


def against_peers():
    rows = []
    for corpus in (world_peers.RAW, world_peers.CLEANED):
        peer = world_peers.surname_model(corpus)
        equally = functools.partial(peer.probabilities, balance=1)
        rows.append(_row(f"fastText, on {corpus}", equally, peer.labels))
    model = equal_prior_model()
    ours = functools.partial(model.predict_proba, full_name=False)
    rows.append(_row("The shipped model", ours, model.labels))
    rows.append(
        _row(
            "The same, on upper-case ASCII",
            lambda names: ours([anyascii(name).upper() for name in names]),
            model.labels,
        )
    )
    chosen = ", ".join(f"{key} {value}" for key, value in world_peers.settings().items())
    return f"{table(['Model', *_OUTSIDE], rows)}\n\nfastText's settings: {chosen}."


def _f1(bearers, percent, chosen):
    """Of taking all bearers of the chosen surnames for members, of whom `percent` truly are."""
    members = bearers * percent / 100
    return f"{200 * members[chosen].sum() / (members.sum() + bearers[chosen].sum()):.1f}"


def census():
    model = onoma.load()
    names = read("outside/us-census.csv")
    rows = []
    for prior, country in (("The default", None), ("`--country US`", "US")):
        found = model.predict(names["surname"], full_name=False, country=country)
        asian = found["origin"].map(model.groups).isin(_ASIAN_GROUPS)
        uncertain = np.average(found["origin_status"] == "uncertain", weights=names["count"])
        rows.append(
            [
                prior,
                _f1(names["count"], names["pcthispanic"], found["origin"].isin(_HISPANIC)),
                _f1(names["count"], names["pcthispanic"], found["origin"] == "Spanish"),
                _f1(names["count"], names["pctapi"], asian),
                f"{uncertain:.1%}",
            ]
        )
    header = ["Prior", "Hispanic", "By Spanish alone", "Asian or Pacific", "Bearers `uncertain`"]
    return table(header, rows)


def own_split():
    figures = onoma.load().info["figures"]
    shown = {
        "balanced_accuracy": "Macro recall",
        "top3_accuracy": "Top 3",
        "ok_share": "Answers `ok`",
        "ok_precision": "Of those, right",
        "set90_coverage": "90% sets cover",
    }
    rows = [
        [name, *(f"{100 * values[key]:.1f}" for key in shown), f"{values['ece']:.3f}"]
        for name, values in (("Unseen spellings", figures), ("People at random", figures["people"]))
    ]
    return table(["Test rows", *shown.values(), "Calibration error"], rows)


def mashing():
    chance = random.Random(0)
    keys = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    kinds = {
        "Random letters": lambda: "".join(
            chance.choices(string.ascii_lowercase, k=chance.randint(5, 12))
        ),
        "One row of keys": lambda: "".join(
            chance.choices(chance.choice(keys), k=chance.randint(5, 12))
        ),
        "Runs along the rows": lambda: "".join(
            chance.choice(keys)[chance.randint(0, 3) :][: chance.randint(3, 6)] for _ in range(2)
        ),
    }
    rows = []
    for kind, make in kinds.items():
        statuses = onoma.load().predict([make() for _ in range(5000)])["origin_status"]
        rows.append([kind, f"{(statuses == 'uncertain').mean():.1%}"])
    return table(["Made-up input", "Marked `uncertain`"], rows)


def origins():
    model = onoma.load()
    recalls = [model.info["figures"][key] for key in ("recall", "people_recall")]
    rows = [
        [
            label,
            model.groups[label],
            f"{model.info['rows_by_label'][label]:,}",
            *(f"{100 * recall[label]:.0f}" if label in recall else "–" for recall in recalls),
        ]
        for label in model.labels
    ]
    return table(["Origin", "Group", "Spellings", "Recall, unseen", "Recall, people"], rows)
