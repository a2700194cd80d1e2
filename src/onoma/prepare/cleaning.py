"""Turns citizenships into likely origins, for the training rows of the world corpus."""

import numpy as np
import pandas as pd
from scipy import sparse, special

from onoma.corpora.origins import Origin
from onoma.names import text
from onoma.names.batch import Array, encode
from onoma.prepare.normalize import is_world
from onoma.training.examples import damped
from onoma.training.ngram.features import Features
from onoma.training.ngram.linear import fit_linear

_FOLDS, _EPOCHS, _FEATURES = 3, 2, 100_000
_EM_STEPS = 3
_TYPICAL_BEARERS = 10_000  # each origin's counts are scaled to this size
_SPELLING_BEARERS = 20  # a name's spelling says as much as this many of its other bearers
_ASSIMILATED = 0.1  # immigrants' children often bear the given names of their new country
_LENDER_PRIOR, _RARE = 0.3, 8  # against the home origin; bearers
_MIN_MIX = 0.01  # any origin may live in any country
# A lender takes a name back where it has this many bearers, at more than 1 / ratio of the borrower's rate.
_MIN_LENT, _LENT_RATIO = 3, 3
_MIN_SHARE = 0.08  # of a name's bearers; below it, an origin is noise


def _sums(values: Array, groups: Array, weights: Array) -> Array:
    places = (groups, np.arange(len(groups)))
    totals: Array = sparse.csr_array((weights.astype(np.float32), places)) @ values
    return totals


class _Evidence:
    """What one part of people's names, the surname or the given name, says of their origins."""

    def __init__(self, forms: pd.Series, counts: Array, shares: Array, seed: int) -> None:
        self.counts = counts.astype(np.float32)
        self.form_codes, self.forms = pd.factorize(forms)
        fold_codes, _ = pd.factorize(np.array(text.fold_all(self.forms.tolist()), object))
        self.fold_codes = fold_codes[self.form_codes]
        self.spelling = self._out_of_fold(shares, fold_codes % _FOLDS, seed)

    def _out_of_fold(self, shares: Array, parts: Array, seed: int) -> Array:
        """Score each spelling with a model that saw no spelling with the same fold."""
        totals = _sums(shares, self.form_codes, self.counts)
        bearers = totals.sum(axis=1, keepdims=True)
        targets = sparse.csr_array(totals * damped(bearers) / bearers)
        _, inputs = Features.fit(encode(self.forms.tolist()), targets.sum(axis=1), _FEATURES)
        scores = np.zeros_like(totals)
        for part in range(_FOLDS):
            if not len(rest := np.flatnonzero(parts != part)):
                continue  # too few spellings to learn from
            *_, weights = fit_linear(
                inputs[rest],
                targets[rest],
                epochs=_EPOCHS,
                learning_rate=0.2,
                dropout=0.2,
                seed=seed,
            )
            scores[parts == part] = inputs[parts == part] @ weights
        chances: Array = special.softmax(scores, axis=1)
        return chances

    def likelihood(self, shares: Array) -> Array:
        """[people, origins], from the name's other bearers, and its spelling where they are few."""
        totals = _sums(shares, self.fold_codes, self.counts)
        others: Array = totals[self.fold_codes]
        others -= shares * self.counts[:, None]
        np.maximum(others, 0, out=others)
        others *= _TYPICAL_BEARERS / (totals.sum(axis=0) + _TYPICAL_BEARERS / 5)
        others += _SPELLING_BEARERS * self.spelling[self.form_codes]
        return others


def _return_borrowed(rows: pd.DataFrame, origins: list[Origin]) -> pd.Series:
    """Labels, with the names that are at home in a lender given back: a Samoan's Williams, or a
    Filipino's Reyes."""
    bearers = rows.groupby(["label", "fold"])["count"].sum()
    rates = bearers / bearers.groupby("label").transform("sum")
    most = bearers.groupby("fold").max()
    labels = rows["label"].copy()
    for origin in origins:
        own = rows.loc[rows["label"] == origin.name, "fold"]
        for lender in reversed(origin.borrows):
            if len(own) and lender in rates.index:
                at_home = bearers[lender] >= np.maximum(
                    _MIN_LENT, 0.3 * most[bearers[lender].index]
                )
                lent = own.map(rates[lender][at_home])
                labels[own.index[_LENT_RATIO * lent > own.map(rates[origin.name])]] = lender
    return labels


def given_names(persons: pd.DataFrame) -> pd.Series:
    """Normal forms on the index of their rows. A list's row may have several, or none."""
    given = persons["given"].str.split("|").explode().astype(object)
    forms = pd.Series(text.normalize_all(given.tolist()), given.index, object)
    readable: pd.Series = forms[encode(forms.tolist()).status == text.OK]
    return readable


def cleaned_rows(
    persons: pd.DataFrame, origins: list[Origin], keep: float, seed: int
) -> pd.DataFrame:
    """Rows of (form, label, count), in which a person may be shared among origins.

    A person's origin is likely in proportion to how well it fits the surname, how well it fits the
    given name, and how common it is in the person's country, which is learnt by EM.
    """
    if not is_world(persons):
        persons = persons.assign(given="", country=persons["label"], world_source="")
    persons = persons.reset_index(drop=True)
    labels = pd.Index(sorted(persons["label"].unique()))
    counts = persons["count"].to_numpy(np.float32)
    citizenship = labels.get_indexer(persons["label"])
    source = labels.get_indexer(_return_borrowed(persons, origins))
    returned = source != citizenship
    places = persons.groupby(["country", "world_source"]).ngroup().to_numpy()
    certain = np.eye(len(labels), dtype=np.float32)
    shares = certain[source]
    surnames = _Evidence(persons["form"], counts, shares, seed)

    # A list's given names tell what is typical of its origin, but nothing of any one row.
    given = given_names(persons)
    owners = given.index.to_numpy()
    personal = (persons["country"] != "").to_numpy()[owners]
    people, given_shares = owners[personal], certain[citizenship[owners]]
    firsts = (
        _Evidence(given, np.where(personal, counts[owners], 1), given_shares, seed)
        if len(people)
        else None
    )

    # A rare name that is spelt like a lender's is likely one, whatever its bearers are called.
    lenders = np.zeros_like(certain, bool)
    for origin in origins:
        lenders[np.ix_(labels == origin.name, labels.isin(origin.borrows))] = True
    rare = np.bincount(surnames.fold_codes, counts)[surnames.fold_codes] <= _RARE
    lenders = lenders[citizenship] & rare[:, None]

    for _ in range(_EM_STEPS):
        mix = _sums(shares, places, counts)
        prior = (mix / mix.sum(axis=1, keepdims=True) + _MIN_MIX)[places]
        if firsts:
            fit = firsts.likelihood(given_shares)[personal]
            prior[people] *= (
                fit + _ASSIMILATED * fit[np.arange(len(people)), citizenship[people], None]
            )
        at_home = prior[np.arange(len(prior)), citizenship, None]
        np.maximum(prior, _LENDER_PRIOR * at_home, out=prior, where=lenders)
        shares = surnames.likelihood(shares) * prior
        shares[returned] = certain[source[returned]]
        shares += 1e-30
        shares /= shares.sum(axis=1, keepdims=True)
        given_shares[personal] = shares[people]

    shares *= 1 - keep
    shares[np.arange(len(source)), source] += keep
    totals = _sums(shares, surnames.form_codes, counts)
    counted = totals >= np.minimum(_MIN_SHARE * totals.sum(axis=1, keepdims=True), 1)
    counted[np.arange(len(totals)), totals.argmax(axis=1)] = True
    counted[totals.argmax(axis=0), np.arange(len(labels))] = True  # no label is lost
    form, label = np.nonzero(counted)
    return pd.DataFrame(
        {"form": surnames.forms[form], "label": labels[label], "count": totals[form, label]}
    )
