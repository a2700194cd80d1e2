"""A model folder -> probabilities, rankings and statuses. Every door leads here."""

import functools
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from onoma.answers import compounds
from onoma.answers.calibration import Calibration
from onoma.answers.cores import on_all_cores
from onoma.answers.countries import Countries, describe_unknown
from onoma.answers.fields import (
    Choice,
    Column,
    Request,
    as_frame,
    check_top_k,
    joined,
    prediction_fields,
)
from onoma.answers.folder import read_folder, write_folder
from onoma.answers.given import GivenNames
from onoma.answers.plausibility import Plausibility
from onoma.answers.priors import prior_from_shares
from onoma.answers.rules import check_rules, rules_of
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.estimates.categories import chosen_categories
from onoma.estimates.shares import shares_frame
from onoma.models import family_class, under, within
from onoma.names import text
from onoma.names.batch import BATCH_SIZE, encode_one
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer
from onoma.parsing import fullnames, screening
from onoma.parsing.name_order import NameReader, spaced_sample
from onoma.parsing.people import FullName, Names, People, Style, as_column, as_list
from onoma.shipped import SHIPPED_MODEL

if TYPE_CHECKING:
    import pandas as pd


@functools.cache
def shipped() -> "Classifier":
    if not SHIPPED_MODEL.is_dir():  # as in the code that travels with a logged model
        raise OnomaError("this model needs the shipped one to take full names apart. Pass surnames")
    return Classifier.load(SHIPPED_MODEL)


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
        first in fullnames.LEADING_PARTICLES and len(compounds.parts_in(" ".join(others))) == 1
    )


class Classifier(Scorer):
    """A trained model. It never changes, so threads may share it; it can also be pickled.

    Its methods share these arguments:

    - `names`: one name, or any collection or single column of names.
    - `full_name`: True, "given-first" or "family-first" for full names; False to score each whole.
    - `given`: each person's given names, as evidence beside the surname. Full names bring their own.
    - `surname_only`: take the surname from each full name, and ignore the rest.
    - `country`: where the people live, as the prior. One code or English name, or one for each.
    """

    def __repr__(self) -> str:
        return f"<onoma {self.model.family} model of {len(self.labels)} labels>"

    def country_rows(self, country: Names, size: int, unknown: Counter[str]) -> Array | None:
        """One country must be known. In a column, the values that are not go into `unknown`."""
        if country is None:
            return None
        if self.countries is None:
            raise OnomaError(
                "this model has no priors by country. Only the world corpus gives them"
            )
        if isinstance(country, str):
            return np.full(size, self.countries.known_row(country))
        return self.countries.rows_of(as_column(country, size, "country"), unknown)

    @functools.cached_property
    def name_reader(self) -> NameReader:
        """Only a model of the world corpus knows enough names. The others borrow the shipped one's."""
        if self.given and self.given.name_orders and self.lexicon:
            return NameReader(self, self.given, self.lexicon)
        return shipped().name_reader

    def look_like_full_names(self, names: Sequence[Any]) -> bool:
        sample = spaced_sample(names)
        return sample is not None and self.name_reader.holds_full_names(*sample)

    def prepared(self, people: People, style: Style) -> People:
        """People as they were typed -> screened, with any full names taken apart."""
        given: Sequence[str] | None
        if style.order is None:
            surnames, status = screening.screen(people.surnames)
            given = people.given and screening.screen(people.given)[0]
        else:
            surnames, given, status = self.name_reader.split(people.surnames, style.order)
        return People(surnames, people.countries, None if style.surname_only else given, status)

    def check_given(self, style: Style) -> None:
        """For a caller that has a column of given names."""
        if style.order:
            raise OnomaError("full names bring their own given names, so pass no others")
        if self.given is None:
            raise OnomaError(
                "this model has learnt no given names. Train it on data with a `given` column"
            )

    def _batches(
        self, names: Names, given: Names, country: Names, full_name: FullName, surname_only: bool
    ) -> tuple[int, Iterator[People]]:
        """How many people there are, and each batch of them, ready to score."""
        typed = as_list(names)
        style = Style.of(full_name, surname_only)
        if given is not None:
            self.check_given(style)
            given = as_column(given, len(typed), "given")
        if full_name is None and not style.order and self.look_like_full_names(typed):
            advice = "pass full_name=True to score their surnames, or full_name=False to score them whole"
            warnings.warn(f"these look like full names: {advice}", stacklevel=3)
        unknown: Counter[str] = Counter()
        people = People(typed, self.country_rows(country, len(typed), unknown), given)
        if unknown:
            warnings.warn(describe_unknown(unknown), stacklevel=3)
        return len(typed), (self.prepared(batch, style) for batch in people.batches())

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
        for number, (probabilities, status, _) in enumerate(
            on_all_cores(self.answer, batches, size)
        ):
            probabilities[~text.answered(status)] = np.nan
            result[number * BATCH_SIZE :][: len(status)] = probabilities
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
            list(on_all_cores(lambda batch: self.fields(batch, request), batches, size))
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
        if batch and batch.folded and batch.scripts.item() in self.vectorizer.script_codes:
            evidence, _ = self.surname_evidence(batch)
            probabilities = self.calibration.probabilities(evidence, self.prior)[0]
        else:
            _, (people,) = self._batches([name], given, country, full_name, surname_only)
            (probabilities,), status, _ = self.answer(people)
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
        categories = chosen_categories(self, groups, map)
        size, batches = self._batches(names, given, country, full_name, surname_only)
        columns = {"by": by, "weights": weights}
        lists = [None if c is None else as_column(c, size, k) for k, c in columns.items()]
        return shares_frame(self, batches, categories, *lists)

    def with_prior(self, shares: "Mapping[str, float] | pd.Series | pd.DataFrame | str") -> Self:
        """This model for a list with another make-up.

        `shares` gives shares by origin or group, of which those left out share what remains of 1.
        It may also be the table that `shares` returns, or "equal".
        """
        return replace(self, prior=prior_from_shares(shares, self.labels, self.groups, self.prior))

    def fields(self, people: People, request: Request) -> dict[str, Column]:
        """What `predict` gives for one batch, without pandas."""
        answers = self.answer(people)
        fields = prediction_fields(*answers, self.labels, self.groups, request)
        if request.surname:
            shown = np.where(answers.status < text.NOT_A_NAME, np.arange(len(people)), -1)
            fields["origin_surname"] = Choice(shown, people.surnames)
        return fields

    def save(self, folder: str | os.PathLike[str]) -> None:
        settings = {
            "family": self.model.family,
            "labels": self.labels,
            "groups": self.groups,
            "info": self.info,
            "config": self.model.config,
            "calibration": asdict(self.calibration),
            "prior": self.prior.tolist(),
            "lexicon": self.lexicon and self.lexicon.settings(),
            "countries": self.countries and self.countries.names,
            "given": self.given and self.given.settings(),
            "by_parts": self.by_parts,
            "plausibility_limits": self.plausibility.limits,
            "vectorizer": asdict(self.vectorizer),
            "rules": rules_of(self.model),
        }
        arrays = {
            **under("model", self.model.arrays()),
            **under("lexicon", self.lexicon.arrays() if self.lexicon else {}),
            **under("given", self.given.arrays() if self.given else {}),
            **({"countries": self.countries.priors} if self.countries else {}),
            "plausibility": self.plausibility.odds,
        }
        write_folder(Path(folder), settings, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, arrays = read_folder(folder)
        if "calibration" not in settings:
            raise OnomaError(
                f"the model in {folder} is not calibrated yet. The finished one is data/model"
            )
        vectorizer = Vectorizer(**settings["vectorizer"])
        family = family_class(settings["family"])
        model = family.restore(settings["config"], within("model", arrays), vectorizer)
        check_rules(settings.get("rules", {}), model, folder)
        return cls(
            settings["labels"],
            model,
            vectorizer,
            Calibration(**settings["calibration"]),
            Plausibility(arrays["plausibility"], settings["plausibility_limits"]),
            np.array(settings["prior"], np.float32),
            settings["lexicon"] and Lexicon.restore(settings["lexicon"], within("lexicon", arrays)),
            settings["groups"],
            settings["countries"] and Countries(settings["countries"], arrays["countries"]),
            settings["info"],
            settings["given"] and GivenNames.restore(settings["given"], within("given", arrays)),
            settings["by_parts"],
        )
