"""A model folder -> probabilities, rankings and statuses. Every door leads here."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from onoma.answers.calibration import Calibration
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
from onoma.answers.folder import read_folder, under, within, write_folder
from onoma.answers.people import Names, People, as_column, as_list
from onoma.answers.plausibility import Plausibility
from onoma.answers.priors import prior_from_shares
from onoma.answers.rules import check_rules, rules_of
from onoma.answers.scorer import Scorer
from onoma.answers.shares import shares_frame
from onoma.errors import OnomaError
from onoma.models import family_class
from onoma.names import fullnames, text
from onoma.names.batch import BATCH_SIZE, Array, encode_one
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer

if TYPE_CHECKING:
    import pandas as pd

FullName: TypeAlias = "bool | fullnames.Order | None"


def surnames_in(names: Sequence[Any], full_name: FullName) -> Sequence[Any]:
    """The part of each name that is scored."""
    if full_name:
        return fullnames.surnames_of(names, "auto" if full_name is True else full_name)
    if full_name is None and fullnames.look_like_full_names(names):
        advice = (
            "pass full_name=True to score their surnames, or full_name=False to score them whole"
        )
        warnings.warn(f"these look like full names: {advice}", stacklevel=4)
    return names


class Classifier(Scorer):
    """A trained model. It never changes, so threads may share it; it can also be pickled.

    Its methods share these arguments:

    - `names`: one name, or any collection or single column of names.
    - `full_name`: True, "given-first" or "family-first" for full names; False to score each whole.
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

    def _people(self, names: Names, full_name: FullName, country: Names) -> People:
        surnames = surnames_in(as_list(names), full_name)
        unknown: Counter[str] = Counter()
        people = People(surnames, self.country_rows(country, len(surnames), unknown))
        if unknown:
            warnings.warn(describe_unknown(unknown), stacklevel=3)
        return people

    def predict_proba(
        self, names: Names, *, full_name: FullName = None, country: Names = None
    ) -> Array:
        """An array [names, labels], with a row of NaN where there is no answer."""
        people = self._people(names, full_name, country)
        result = np.empty((len(people), len(self.labels)))
        for number, batch in enumerate(people.batches()):
            probabilities, status, _ = self.answer(batch)
            probabilities[~text.answered(status)] = np.nan
            result[number * BATCH_SIZE :][: len(batch)] = probabilities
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
        country: Names = None,
    ) -> "pd.DataFrame":
        """One row of fields a name, on the input's index where it has one.

        `top_k` is how many origins to rank. `coverage` adds `origin_set`, the fewest origins that
        reach that probability. `groups` adds the likeliest group, `all_probabilities` a column for
        each label, and `bearers` how many people of each surname the model learnt from.
        """
        request = Request(top_k, coverage, groups, all_probabilities, bearers)
        fields = self.fields(self._people(names, full_name, country), request, bool(full_name))
        index = getattr(names, "index", None)
        return as_frame(fields, None if callable(index) else index)

    def rank(
        self, name: Any, top_k: int = 3, *, full_name: FullName = None, country: str | None = None
    ) -> list[tuple[str, float]]:
        """The `top_k` likeliest labels of one name, with probabilities; none where there is no answer."""
        check_top_k(top_k)
        spaced = isinstance(name, str) and (" " in name or "," in name)
        people = People([name])
        if full_name or spaced or country is not None:
            people = self._people([name], full_name, country)
        batch = encode_one(people.surnames[0])
        if not batch.folded or batch.scripts.item() not in self.vectorizer.script_codes:
            return []
        evidence, _ = self.surname_evidence(batch)
        probabilities = self.calibration.probabilities(evidence, self.priors(people))[0]
        best = np.argsort(-probabilities, kind="stable")[:top_k].tolist()
        return [(self.labels[place], probabilities.item(place)) for place in best]

    def shares(
        self,
        names: Names,
        *,
        by: Names = None,
        weights: Names = None,
        full_name: FullName = None,
        country: Names = None,
    ) -> "pd.DataFrame":
        """The list's estimated make-up: `origin`, `share`, `low` and `high`.

        `by` is a column whose values are estimated apart, and come back as `group`. `weights` is
        how many people each row stands for.
        """
        people = self._people(names, full_name, country)
        columns = {"by": by, "weights": weights}
        lists = [None if c is None else as_column(c, len(people), k) for k, c in columns.items()]
        return shares_frame(self, people, *lists)

    def with_prior(self, shares: "Mapping[str, float] | pd.Series | pd.DataFrame | str") -> Self:
        """This model for a list with another make-up.

        `shares` gives shares by origin or group, of which those left out share what remains of 1.
        It may also be the table that `shares` returns, or "equal".
        """
        return replace(self, prior=prior_from_shares(shares, self.labels, self.groups, self.prior))

    def fields(
        self, people: People, request: Request, show_surname: bool = False
    ) -> dict[str, Column]:
        """What `predict` gives, without pandas."""
        answers = map(self.answer, people.batches())
        fields = joined([prediction_fields(*a, self.labels, self.groups, request) for a in answers])
        if show_surname:
            fields["origin_surname"] = Choice(np.arange(len(people)), people.surnames)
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
            "plausibility_limits": self.plausibility.limits,
            "vectorizer": asdict(self.vectorizer),
            "rules": rules_of(self.model),
        }
        arrays = {
            **under("model", self.model.arrays()),
            **under("lexicon", self.lexicon.arrays() if self.lexicon else {}),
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
        )
