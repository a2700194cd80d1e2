"""The model as Python's users see it."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from onoma.answers import compounds, intake
from onoma.answers.cores import on_all_cores
from onoma.answers.countries import describe_unknown
from onoma.answers.fields import (
    Request,
    as_frame,
    check_top_k,
    joined,
    prediction_fields,
)
from onoma.answers.folder import write_scorer
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.estimates.categories import chosen_categories
from onoma.estimates.shares import shares_frame
from onoma.names import text
from onoma.names.batch import batch_slices, encode_one
from onoma.parsing import screening, words
from onoma.parsing.people import FullName, Names, People, Style, as_column, as_list

if TYPE_CHECKING:
    import pandas as pd


def _is_missing(cell: Any) -> bool:
    return cell is None or not text.as_text(cell)


def _is_one_surname(name: Any) -> bool:
    """Whether a name needs neither screening nor taking apart."""
    if not screening.is_plain(name):
        return False
    if name.isalpha():
        return True
    first, *others = text.normalize(name).split() or [""]
    return not others or (
        first in words.LEADING_PARTICLES and len(compounds.parts_in(" ".join(others))) == 1
    )


class Classifier:
    """A trained model. It never changes, so threads may share it; it can also be pickled.

    Its methods share these arguments:

    - `names`: one name, or any collection or single column of names.
    - `full_name`: True, "given-first" or "family-first" for full names; False to score each whole.
    - `given`: each person's given names, as evidence beside the surname. Full names bring their own.
    - `surname_only`: take the surname from each full name, and ignore the rest.
    - `country`: where the people live, as the prior. One code or English name, or one for each.
    """

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def __repr__(self) -> str:
        return f"<onoma {self._scorer.model.family} model of {len(self.labels)} labels>"

    @property
    def labels(self) -> list[str]:
        """In the order of the columns of `predict_proba`."""
        return self._scorer.labels

    @property
    def groups(self) -> dict[str, str]:
        """Each label's group, where the labels are origins."""
        return self._scorer.groups

    @property
    def prior(self) -> Array:
        """How likely each label is taken to be before a name is read."""
        return self._scorer.prior

    @property
    def info(self) -> dict[str, Any]:
        """The model's data, params and held-out figures."""
        return self._scorer.info

    def _batches(
        self, names: Names, given: Names, country: Names, full_name: FullName, surname_only: bool
    ) -> tuple[int, Iterator[People]]:
        """How many people there are, and each batch of them, ready to score."""
        typed = as_list(names)
        style = Style.of(full_name, surname_only)
        if given is not None:
            intake.check_given(self._scorer, style)
            given = as_column(given, len(typed), "given")
        if (
            full_name is None
            and not style.order
            and intake.look_like_full_names(typed, self._scorer)
        ):
            advice = "pass full_name=True to score their surnames, or full_name=False to score them whole"
            warnings.warn(f"these look like full names: {advice}", stacklevel=3)
        unknown: Counter[str] = Counter()
        people = People(
            typed, intake.country_rows(self._scorer, country, len(typed), unknown), given
        )
        if unknown:
            warnings.warn(describe_unknown(unknown), stacklevel=3)
        return len(typed), (
            intake.prepared(self._scorer, batch, style) for _, batch in people.batches()
        )

    def predict_proba(
        self,
        names: Names,
        *,
        full_name: FullName = None,
        given: Names = None,
        surname_only: bool = False,
        country: Names = None,
    ) -> Array:
        """An array [names, labels], with a row of NaN where there is no answer."""
        size, batches = self._batches(names, given, country, full_name, surname_only)
        result = np.empty((size, len(self.labels)))
        answers = on_all_cores(self._scorer.answer, batches, size)
        for rows, (probabilities, status, _) in zip(batch_slices(size), answers, strict=True):
            probabilities[~text.answered(status)] = np.nan
            result[rows] = probabilities
        return result

    def predict(
        self,
        names: Names,
        top_k: int = 3,
        *,
        coverage: float | None = None,
        groups: bool = False,
        all_probabilities: bool = False,
        bearers: bool = False,
        full_name: FullName = None,
        given: Names = None,
        surname_only: bool = False,
        country: Names = None,
    ) -> "pd.DataFrame":
        """One row of fields a name, on the input's index where it has one.

        `top_k` is how many origins to rank. `coverage` adds `origin_set`, the fewest origins that
        reach that probability. `groups` adds the likeliest group, `all_probabilities` a column for
        each label, and `bearers` how many people of each surname the model learnt from.
        """
        request = Request(
            top_k, coverage, groups, all_probabilities, bearers, bool(full_name or surname_only)
        )
        size, batches = self._batches(names, given, country, full_name, surname_only)
        fields = joined(
            list(
                on_all_cores(
                    lambda batch: prediction_fields(self._scorer, batch, request), batches, size
                )
            )
        )
        index = getattr(names, "index", None)
        return as_frame(fields, None if callable(index) else index)

    def rank(
        self,
        name: Any,
        top_k: int = 3,
        *,
        full_name: FullName = None,
        given: str | None = None,
        surname_only: bool = False,
        country: str | None = None,
    ) -> list[tuple[str, float]]:
        """The `top_k` likeliest labels of one name, with probabilities; none where there is no answer."""
        check_top_k(top_k)
        given, country = (None if _is_missing(cell) else cell for cell in (given, country))
        # The usual call, for which most of the work falls away.
        usual = not (full_name or given or surname_only or country) and _is_one_surname(name)
        batch = encode_one(name) if usual else None
        if batch and batch.folded and batch.scripts.item() in self._scorer.vectorizer.script_codes:
            probabilities = self._scorer.surname_origins(batch)[0][0]
        else:
            _, (people,) = self._batches([name], given, country, full_name, surname_only)
            (probabilities,), status, _ = self._scorer.answer(people)
            if not text.answered(status[0]):
                return []
        best = np.argsort(-probabilities, kind="stable")[:top_k].tolist()
        return [(self.labels[place], probabilities.item(place)) for place in best]

    def shares(
        self,
        names: Names,
        *,
        by: Names = None,
        weights: Names = None,
        groups: bool = False,
        map: Mapping[str, str] | None = None,
        full_name: FullName = None,
        given: Names = None,
        surname_only: bool = False,
        country: Names = None,
    ) -> "pd.DataFrame":
        """The list's estimated make-up: `origin`, `share`, `low` and `high`, the `rows` behind it,
        and `sampling_low` and `sampling_high`, which leave out the model's own error.

        `by` is a column whose values are estimated apart, and come back as `group`. `weights` is
        how many people each row stands for. `groups` adds origins up by the model's groups, and
        `map` by your own categories, as {origin or group: category}.
        """
        categories = chosen_categories(self.labels, self.groups, groups, map)
        size, batches = self._batches(names, given, country, full_name, surname_only)
        columns = {"by": by, "weights": weights}
        lists = [None if c is None else as_column(c, size, k) for k, c in columns.items()]
        return shares_frame(self._scorer, size, batches, categories, *lists)

    def with_prior(self, shares: "Mapping[str, float] | pd.Series | pd.DataFrame | str") -> Self:
        """This model for a list with another make-up.

        `shares` gives shares by origin or group, of which those left out share what remains of 1.
        It may also be the table that `shares` returns, or "equal".
        """
        return type(self)(self._scorer.with_prior(shares))

    def save(self, folder: str | os.PathLike[str]) -> None:
        write_scorer(Path(folder), self._scorer)


def scorer_of(classifier: Classifier) -> Scorer:
    """For onoma's own code, which works on batches."""
    return classifier._scorer
