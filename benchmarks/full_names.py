"""What given names add, and how well full names are taken apart."""

import name_forms
import numpy as np
import world_peers
from common import read, table, world_surnames
from nameparser import locales, parser_for
from scoring import equal_prior_model, macro_recall, recall_and_error

import onoma
from onoma.names import text


def given_names():
    players = read("outside/players.csv")
    surnames, given = players["surname"], players["given"]
    rows = []

    def add(name, probabilities, labels):
        women = (players["sex"] == "f").to_numpy()
        by_sex = [
            f"{macro_recall(players['label'][own], probabilities[own], labels):.1f}"
            for own in (women, ~women)
        ]
        rows.append([name, recall_and_error(players["label"], probabilities, labels), *by_sex])

    for corpus in (world_peers.RAW, world_peers.CLEANED):
        joined = world_peers.joined_probabilities(corpus, surnames, given)
        add(f"Two fastText models, on {corpus}", joined, world_peers.surname_model(corpus).labels)
    model = equal_prior_model()
    for name, probabilities in {
        "the surname alone": model.predict_proba(surnames, full_name=False),
        "both names, in two columns": model.predict_proba(surnames, full_name=False, given=given),
        'one column, "First Last"': model.predict_proba(given + " " + surnames, full_name=True),
        'one column, "LAST, FIRST"': model.predict_proba(
            (surnames + ", " + given).str.upper(), full_name=True
        ),
    }.items():
        add(f"onoma, {name}", probabilities, model.labels)
    return table(["Model", "All", "Women", "Men"], rows)


def _share_found(found, surnames):
    pairs = zip(text.normalize_all(found), text.normalize_all(surnames), strict=True)
    return np.mean([ours == right for ours, right in pairs])


def _nameparser_at_its_best(names, surnames):
    """The best of: as it comes, with each language pack that may suit, and as its `suggest` sets those up."""
    packs = ([], [locales.RU, locales.TR_AZ], [locales.ZH], [locales.MS], [locales.VI])
    parsers = [parser_for(*own) for own in packs]
    parsers.append(parser_for(locales.JA, segmenter=locales.ja_segmenter()))
    sample = names.sample(min(len(names), 300), random_state=0).index
    parsers += [parser.suggest(names[sample].tolist()).parser for parser in parsers]

    def score(parser, rows):
        return _share_found([parser.parse(name).family for name in names[rows]], surnames[rows])

    return score(max(parsers, key=lambda parser: score(parser, sample)), names.index)


def parsing():
    rows = []
    for kind, form, names, surnames in name_forms.forms():
        ours = onoma.load().predict(names, 1, full_name=True)
        found = ours["origin_surname"]
        misses = ours["origin_status"][found != surnames]
        rows.append([
            kind, form, f"{len(names):,}", f"{_nameparser_at_its_best(names, surnames):.1%}",
            f"{_share_found(found, surnames):.1%}", f"{(misses == 'ok').sum() / len(names):.1%}",
        ])  # fmt: skip
    japanese = name_forms.japanese()
    origins = onoma.load().predict(japanese["surname"] + japanese["given"], 1, full_name=True)[
        "origin"
    ]
    header = ["Kind", "Form", "Names", "nameparser", "onoma", "Missed, yet `ok`"]
    called = f"Of the Japanese names with no space, {(origins == 'Japanese').mean():.1%} are called Japanese."
    return f"{table(header, rows)}\n\n{called}"


def refusals():
    everyone = world_surnames()
    people = everyone[everyone["given"] != ""]
    kinds = {
        "Surnames": (everyone, everyone["surname"], False),
        '"First Last"': (people, people["given"] + " " + people["surname"], True),
    }
    rows = []
    for kind, (own, names, full_name) in kinds.items():
        bearers = own["count"].groupby(names).sum()
        found = onoma.load().predict(bearers.index.tolist(), 1, full_name=full_name)
        shares = [
            np.average(found["origin_status"] == status, weights=bearers)
            for status in ("not-a-name", "several-names")
        ]
        rows.append([kind, f"{bearers.sum():,.0f}", *(f"{share:.3%}" for share in shares)])
    return table(["Read as", "Bearers", "`not-a-name`", "`several-names`"], rows)
