"""The model as Python's users see it."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from onoma.answers import intake
from onoma.answers.cores import on_all_cores
from onoma.answers.countries import describe_unknown
from onoma.answers.fields import (
    Request,
    as_frame,
    check_top_k,
    prediction_fields,
)
from onoma.answers.folder import write_scorer
from onoma.answers.scorer import Scorer
from onoma.arrays import Array, rows_at
from onoma.errors import OnomaError
from onoma.estimates.categories import Categories, chosen_categories
from onoma.names import text
from onoma.parsing import screening, words
from onoma.parsing.people import FullName, Names, People, Rows, Style, as_column, as_list

if TYPE_CHECKING:
    import pandas as pd


def _is_missing(cell: Any) -> bool:
    return cell is None or not text.as_text(cell)


def _may_be_full(name: str) -> bool:
    first, _, others = name.lower().partition(" ")
    return bool(others) and (first not in words.LEADING_PARTICLES or " " in others)


class Classifier:
    """A trained model. It never changes, so threads may share it; it can also be pickled.

    Its methods share these arguments:

    - `names`: one name, or any collection or single column of names.
    - `full_name`: True, "given-first" or "family-first" for full names; False to score each whole.
    - `given`: each person's given names, as evidence beside the surname. Full names bring their own.
    - `surname_only`: take the surname from each full name, and ignore the rest.
    - `country`: where the people live, as the prior. One code or English name, or one for each.
    - `split_names`: what stands between the people of one cell. Each then gets a row, or is counted.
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

    def _rows(
        self,
        names: Names,
        given: Names,
        country: Names,
        full_name: FullName,
        surname_only: bool,
        split_names: str | None = None,
    ) -> Rows:
        typed = as_list(names)
        style = Style.of(full_name, surname_only, split_names)
        if given is not None:
            intake.check_given(self._scorer, style)
            given = as_column(given, len(typed), "given")
        unknown: Counter[str] = Counter()
        countries = intake.country_rows(self._scorer, country, len(typed), unknown)
        if unknown:
            warnings.warn(describe_unknown(unknown), stacklevel=3)
        rows = intake.read_rows(self._scorer, People(typed, countries, given), style)
        undecided = full_name is None and not style.order
        if undecided and intake.look_like_full_names(rows.texts or typed, self._scorer):
            advice = "pass full_name=True to score their surnames, or full_name=False to score them whole"
            warnings.warn(f"these look like full names: {advice}", stacklevel=3)
        return rows

    def _categories(self, groups: bool, map: Mapping[str, str] | None) -> Categories:
        return chosen_categories(self.labels, self.groups, groups, map)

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
        people, places, *_ = self._rows(names, given, country, full_name, surname_only)
        result = np.empty((len(people), len(self.labels)))
        answers = on_all_cores(self._scorer.answer, people)
        for rows, (probabilities, status, *_) in zip(people.slices(), answers, strict=True):
            probabilities[~text.answered(status)] = np.nan
            result[rows] = probabilities
        return rows_at(result, places)

    def predict(
        self,
        names: Names,
        top_k: int = 3,
        *,
        coverage: float | None = None,
        groups: bool = False,
        map: Mapping[str, str] | None = None,
        all_probabilities: bool = False,
        bearers: bool = False,
        full_name: FullName = None,
        given: Names = None,
        surname_only: bool = False,
        country: Names = None,
        split_names: str | None = None,
    ) -> "pd.DataFrame":
        """One row of fields a name, on the input's index where it has one.

        `top_k` is how many origins to rank. `coverage` adds `origin_set`, the fewest origins that
        reach that probability. `groups` or `map` adds the likeliest group, `all_probabilities` a column for
        each label, and `bearers` how many people of each surname the model learnt from.
        """
        categories = self._categories(groups, map) if groups or map else None
        shows_surname = bool(full_name or surname_only or split_names)
        request = Request(top_k, coverage, categories, all_probabilities, bearers, shows_surname)
        rows = self._rows(names, given, country, full_name, surname_only, split_names)
        index: Any = getattr(names, "index", None)
        index = None if callable(index) else index
        if rows.cells is not None:
            index = rows.cells if index is None else index[rows.cells]
        return as_frame(prediction_fields(self._scorer, rows, request), index)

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
        given = None if _is_missing(given) else given
        country = None if _is_missing(country) else country
        # The usual call, for which most of the work falls away.
        usual = not (full_name or given or surname_only or country) and screening.is_plain(name)
        usual = usual and (full_name is False or not _may_be_full(name))
        probabilities = self._scorer.origins_of_one(name) if usual else None
        if probabilities is None:
            people = self._rows([name], given, country, full_name, surname_only).people
            answers = self._scorer.answer(people)
            if not text.answered(answers.status[0]):
                return []
            probabilities = answers.probabilities[0]
        labels, ranked = self._scorer.labels, []
        for _ in labels[:top_k]:  # quicker than a sort
            best = probabilities.argmax()
            ranked.append((labels[best], probabilities.item(best)))
            probabilities[best] = -1
        return ranked

    def explain(
        self,
        name: str,
        *,
        full_name: FullName = None,
        surname_only: bool = False,
        country: str | None = None,
    ) -> "pd.DataFrame":
        """The parts of one answer. Their `log_odds` add up to its lead over the runner-up."""
        import pandas as pd

        from onoma.answers import explanation

        found = explanation.explain(self._scorer, name, country, Style.of(full_name, surname_only))
        frame = pd.DataFrame(explanation.as_rows(name, found), columns=explanation.COLUMNS)
        frame.attrs |= {"bearers": found.bearers, "doubt": found.doubt}
        return frame

    def shares(
        self,
        names: Names,
        *,
        by: Any = None,
        weights: Names = None,
        cluster: Names = None,
        reference: Any = None,
        groups: bool = False,
        map: Mapping[str, str] | None = None,
        full_name: FullName = None,
        given: Names = None,
        surname_only: bool = False,
        country: Names = None,
        split_names: str | None = None,
    ) -> "pd.DataFrame":
        """The list's estimated make-up: `origin`, `share`, `low` and `high`, the `rows` behind it,
        and `sampling_low` and `sampling_high`, which leave out the model's own error.

        `by` is a column whose values are estimated apart, and come back as `group`, or a table of
        such columns. `reference` is one of those values, and adds each share's `difference` from it.
        `weights` is how many people each row stands for, and rows with one value of `cluster` are
        not independent. `groups` adds origins up by the model's groups, and `map` by your own
        categories, as {origin or group: category}.
        """
        from onoma.estimates import frames, shares
        from onoma.estimates.tally import Tally

        if reference is not None and by is None:
            raise OnomaError("`reference` is a value of `by`, so it needs `by`")
        categories, cells, tally = (
            self._categories(groups, map),
            as_list(names),
            Tally(self._scorer),
        )
        columns, headers = frames.read_columns(len(cells), by, weights, cluster)
        tally.add(self._rows(cells, given, country, full_name, surname_only, split_names), columns)
        rows = shares.share_rows(tally, categories, reference)
        return frames.as_frame(rows, tally, headers, reference is not None)

    def rates(
        self,
        names: Names,
        outcome: Names,
        *,
        by: Any = None,
        weights: Names = None,
        cluster: Names = None,
        reference: Any = None,
        groups: bool = False,
        map: Mapping[str, str] | None = None,
        full_name: FullName = None,
        given: Names = None,
        surname_only: bool = False,
        country: Names = None,
        split_names: str | None = None,
    ) -> "pd.DataFrame":
        """The mean of a yes-or-no or numeric `outcome` for each origin: `origin`, `rate`, `low`,
        `high`, and the origin's `share` and `rows`. Origins too small to tell are left out.

        It takes the options of `shares`, but `reference` is an origin, a group or a category.
        """
        from onoma.estimates import frames, rates
        from onoma.estimates.tally import Tally

        frames.check_same_order(names, outcome)
        categories, cells = self._categories(groups, map), as_list(names)
        tally = Tally(self._scorer, rates.DETAIL)
        columns, headers = frames.read_columns(len(cells), by, weights, cluster, as_list(outcome))
        tally.add(self._rows(cells, given, country, full_name, surname_only, split_names), columns)
        rows, too_small = rates.rate_rows(tally, categories, reference)
        frame = frames.as_frame(rows, tally, headers, reference is not None)
        frame.attrs["rows_of_small_origins"] = too_small
        return frame

    def with_estimated_prior(
        self,
        names: Names,
        *,
        weights: Names = None,
        full_name: FullName = None,
        given: Names = None,
        surname_only: bool = False,
        split_names: str | None = None,
    ) -> Self:
        """This model with the list's own make-up as its prior, to which no spelling vouches for itself."""
        from onoma.estimates import frames, shares
        from onoma.estimates.tally import Tally

        cells, tally = as_list(names), Tally(self._scorer)
        columns, _ = frames.read_columns(len(cells), None, weights, None)
        tally.add(self._rows(cells, given, None, full_name, surname_only, split_names), columns)
        prior = shares.estimated_prior(tally)
        return self.with_prior(prior) if prior else self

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
