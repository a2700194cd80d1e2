"""Turns citizenships into likely origins, for the training rows of the world corpus.

A person's origin is likely in proportion to how common it is in their country, how well it fits
their surname, and how well it fits their given name. What fits a name is learnt from its other
bearers, so the two are worked out by turns.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from onoma.arrays import Array
from onoma.prepare.enrich import Enriched, given_forms
from onoma.prepare.normalize import MIXED
from onoma.world.atlas import Atlas
from onoma.world.name_fit import NameFit, sums_by
from onoma.world.sources import surname_table

_ROUNDS = 4  # finer origins spread a step further from their seeds in each
_SPELLING_ROUNDS = (0, 2)  # those that fit the spelling models anew, which is the slow part
_CHUNK = 20_000  # people at once
_LIST_IS_RIGHT = 0.9  # how much of a curated list is of its own origin
_ASSIMILATED = 0.4  # the share of people whose given name is their country's, not their surname's
_RULED_OUT = 0.003  # what is left of an origin that the model-labelled table denies a surname
_UNLISTED = 0.05  # the same, outside a seed's groups. Else America's Wongs would vouch for English
_STRAY = 0.03  # of a name's bearers
_BY_SURNAME = 0.5  # how much of a person's given name is counted under their surname's origin
_RARE = 8  # bearers; only so rare a name needs its source's label as a safeguard
_NOISE = 0.03  # of a person; a smaller share of an origin is dropped
# An origin stays with a name if it has this many bearers, or this share.
_MIN_COUNT, _MIN_SHARE = 1.5, 0.1


def _place_mixes(persons: pd.DataFrame, labels: list[str], atlas: Atlas) -> tuple[Array, Array]:
    """Each person's place, which is a country or a list, and [places, origins] make-ups."""
    known = {country.code: country.mix(labels) for country in atlas.countries}
    places, keys = pd.factorize(
        persons["country"].where(persons["country"] != "", "=" + persons["label"])
    )

    def of_list(label: str) -> Array:
        own: Array = np.array(labels) == label
        return _LIST_IS_RIGHT * own + (1 - _LIST_IS_RIGHT) / len(labels)

    mixes = [known[key] if key in known else of_list(key[1:]) for key in keys]
    return places, np.array(mixes, np.float32)


def _allowed(
    persons: pd.DataFrame, surnames: NameFit, labels: list[str], atlas: Atlas
) -> tuple[Array, Array]:
    """What the model-labelled table allows: each person's row in a [rules, origins] matrix."""
    groups = pd.Series(atlas.groups(labels) or dict.fromkeys(labels, ""))[labels].to_numpy()
    same_group = groups[:, None] == groups
    in_table = surname_table.is_from_table(persons)
    rules, forms = pd.factorize(surnames.form_of[in_table])
    listed = np.zeros((len(forms) + 1, len(labels)), bool)  # the last row is for all other names
    listed[rules, pd.Index(labels).get_indexer(pd.Index(persons["label"][in_table]))] = True
    decided = listed @ same_group
    decided[rules[persons["world_source"][in_table] == surname_table.REVIEWED]] = True
    listed[-1] = True
    rule_of = np.full(len(surnames.forms), -1)
    rule_of[forms] = np.arange(len(forms))
    return rule_of[surnames.form_of], np.select(
        [listed, decided], [1, _RULED_OUT], _UNLISTED
    ).astype(np.float32)


def _as_shares(weights: Array) -> sparse.csr_array:
    """[people, origins] weights, as sparse rows that sum to 1."""
    rows, origins = np.nonzero(weights >= _NOISE * weights.max(axis=1, keepdims=True))
    values = weights[rows, origins] + np.float32(1e-30)
    values /= np.bincount(rows, values)[rows]
    return sparse.csr_array((values, (rows, origins)), weights.shape)


def _chunks(size: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, size, _CHUNK))


def _rows_where(
    wanted: Array, these: sparse.csr_array, others: sparse.csr_array
) -> sparse.csr_array:
    """[people, origins]: `these` in proportion to `wanted`, and `others` for the rest."""
    part = wanted.astype(np.float32)[:, None]
    return sparse.csr_array(these * part + others * (1 - part))


def _as_rows(names: NameFit, shares: sparse.csr_array, labels: list[str]) -> pd.DataFrame:
    totals = sums_by(names.form_of, shares, names.counts).tocoo()  # [forms, origins]
    form, label = totals.coords
    rows = pd.DataFrame(
        {"form": names.forms[form], "label": np.array(labels)[label], "count": totals.data}
    )
    share = totals.data / np.bincount(form, totals.data)[form].clip(1e-9)
    largest = totals.data == rows.groupby("label")["count"].transform("max")  # no label is lost
    kept = (totals.data >= _MIN_COUNT) | (share >= _MIN_SHARE) | largest
    return pd.DataFrame(rows[kept & (rows["form"] != "") & (rows["count"] > 0)])


def _without_strays(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """A few Johnsons of a thousand, in a country with few people in the corpus, make no origin."""
    bearers = rows.groupby("form")["count"].transform("sum")
    listed = pd.MultiIndex.from_frame(rows[["form", "label"]]).isin(
        pd.MultiIndex.from_frame(table[["form", "label"]])
    )
    largest = rows["count"] == rows.groupby("label")["count"].transform("max")
    return rows[listed | largest | (rows["count"] >= _STRAY * bearers)]


def clean_labels(persons: pd.DataFrame, atlas: Atlas, keep: float, seed: int) -> Enriched:
    if not atlas.countries:  # a user's own rows
        persons = persons.assign(given=persons.get("given", ""), country="", world_source="")
    labels = sorted(set(persons["label"].unique()) - {MIXED})
    counts = persons["count"].to_numpy(np.float32)
    place_of, mixes = _place_mixes(persons, labels, atlas)
    surnames = NameFit(persons["form"], counts, place_of, seed)
    given = NameFit(given_forms(persons), counts, place_of, seed)
    rule_of, rules = _allowed(persons, surnames, labels, atlas)
    certain = surname_table.is_from_table(persons)

    # [people, origins]. People of mixed countries have no origin to begin with.
    stated = pd.Index(labels).get_indexer(pd.Index(persons["label"]))
    has_label = np.flatnonzero(stated >= 0)
    ones = rules[rule_of[has_label], stated[has_label]]
    source = sparse.csr_array((ones, (has_label, stated[has_label])), (len(persons), len(labels)))
    shares = given_shares = source

    for round_ in range(_ROUNDS):
        # At first only other places may vouch for a name, so that borrowed names go home.
        for names, own in ((surnames, shares), (given, given_shares)):
            names.learn(own, spelling=round_ in _SPELLING_ROUNDS, by_place=round_ == 0)
        surname_parts, given_parts = [], []
        for part in _chunks(len(persons)):
            mix = mixes[place_of[part]]  # [people, origins], as are the next four
            allowed = rules[rule_of[part]]
            # A seed's writer may not have known that the name is at home elsewhere too, as Rao is in China.
            allowed[(mix > 0.5) & (allowed == np.float32(_UNLISTED))] = 1
            by_surname = mix * surnames.likelihood(part) * allowed
            given_fit = given.likelihood(part)
            local = _ASSIMILATED * mix * given_fit
            inherited = (1 - _ASSIMILATED) * by_surname * given_fit
            surname_parts.append(_as_shares(inherited + by_surname * local.sum(1, keepdims=True)))
            given_parts.append(_as_shares(inherited + local * by_surname.sum(1, keepdims=True)))
        shares = _rows_where(certain, source, sparse.vstack(surname_parts, "csr"))
        given_shares = sparse.vstack(given_parts, "csr")

    rare = np.bincount(surnames.fold_of, counts)[surnames.fold_of] <= _RARE
    shares = _rows_where(keep * (rare & (stated >= 0)), source, shares)
    rows = _without_strays(_as_rows(surnames, shares, labels), persons[certain])
    # A given name is to tell of the surname, so Kevin Chen makes Kevin a little Chinese.
    given_shares = _rows_where(_BY_SURNAME * ~surnames.blank, shares, given_shares)
    return Enriched(rows, _as_rows(given, given_shares, labels))
