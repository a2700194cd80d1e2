"""What given names add, and how well full names are taken apart."""

import numpy as np
import world_peers
from common import read, table, world_surnames
from nameparser import Parser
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


def parsing():
    players = read("outside/players.csv")
    surnames, given = players["surname"], players["given"]
    first = given.str[0].str.upper()
    second = np.random.default_rng(0).permutation(first)  # few players have a middle name
    formats = {
        "Last AB": surnames + " " + first + second,
        "Last A.B.": surnames + " " + first + "." + second + ".",
        "First Last, MSc, RN": given + " " + surnames + ", MSc, RN",
    }

    def share_right(found):
        pairs = zip(found, surnames, strict=True)
        return f"{np.mean([text.normalize(a) == text.normalize(b) for a, b in pairs]):.1%}"

    rows = []
    for shown, names in formats.items():
        ours = onoma.load().predict(names, full_name=True)["origin_surname"]
        parser = Parser().suggest(names.sample(2000, random_state=0).tolist()).parser
        theirs = [parser.parse(name).family for name in names]
        rows.append([shown, share_right(theirs), share_right(map(text.as_text, ours))])
    return table(["Format", "nameparser", "onoma"], rows)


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
