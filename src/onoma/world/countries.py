"""Estimates each country's make-up, from the corpus's people and from countries.csv."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pycountry

from onoma.answers.countries import Countries
from onoma.arrays import Array
from onoma.parsing.people import People
from onoma.training.countries import ANYWHERE
from onoma.world.atlas import Atlas, Country

_SAMPLE, _EM_STEPS = 5000, 10
# Wikipedia's people are no fair sample, so however many they are, the table keeps half of the say.
_MOST_FROM_PEOPLE, _FEW_PEOPLE = 0.5, 300
_AT_HOME = 0.1  # the least share of an added origin, in a country that its rows name


def names_of(country: Country) -> list[str]:
    iso = pycountry.countries.get(alpha_2=country.code)
    fields = ("alpha_3", "name", "common_name", "official_name")
    names = [country.code, *(getattr(iso, field, "") for field in fields), *country.other_names]
    return [name for name in dict.fromkeys(names) if name]


def _mix_by_em(likelihoods: Array, start: Array) -> Array:
    mix = start
    for _ in range(_EM_STEPS):
        mix = mix * (likelihoods / (likelihoods @ mix)[:, None]).mean(axis=0)
    return mix


def with_added_origins(
    countries: Countries, extra: pd.DataFrame, atlas: Atlas, labels: Sequence[str], default: Array
) -> Countries:
    """countries.csv cannot say where an added origin lives, so its own rows do. If they name no
    country, then no country speaks against it."""
    if not atlas.added:
        return countries
    priors = countries.mixes.copy()
    for place in np.flatnonzero(np.isin(labels, atlas.added)).tolist():
        named = extra["country"][extra["label"] == labels[place]].tolist()
        homes = sorted(row for row in set(countries.rows_of(named, Counter())) if row >= 0)
        rows, least = (homes, _AT_HOME) if homes else (list(range(len(priors))), default[place])
        priors[rows, place] = priors[rows, place].clip(least)
    return Countries(countries.names, *[priors / priors.sum(axis=1, keepdims=True)] * 2)


def fit_countries(
    persons: pd.DataFrame,
    atlas: Atlas,
    labels: Sequence[str],
    likelihoods: Callable[[People], Array],
    default: Array,
) -> Countries:
    named = persons[persons["form"] != ""]
    # Where a country has a register of its whole population, that alone is counted.
    registered = named["world_source"] == "register"
    named = named[registered | ~named["country"].isin(named["country"][registered].unique())]
    people = dict(iter(named.groupby("country")))
    priors = []
    for country in atlas.countries:
        mix = country.mix(list(labels))
        if (own := people.get(country.code)) is not None:
            drawn = own["form"].sample(_SAMPLE, replace=True, weights=own["count"], random_state=0)
            size = own["count"].sum()
            trust = _MOST_FROM_PEOPLE * size / (size + _FEW_PEOPLE)
            mix = trust * _mix_by_em(likelihoods(People(drawn.tolist())), mix) + (1 - trust) * mix
        priors.append((1 - ANYWHERE) * mix + ANYWHERE * default)
    return Countries(list(map(names_of, atlas.countries)), *[np.array(priors, np.float32)] * 2)
