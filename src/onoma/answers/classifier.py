"""A model folder -> probabilities, rankings and statuses. Every door leads here."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

import numpy as np

from onoma.answers.calibration import Calibration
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
from onoma.answers.plausibility import Plausibility
from onoma.answers.priors import prior_from_shares
from onoma.answers.rules import check_rules, rules_of
from onoma.answers.shares import shares_frame
from onoma.errors import OnomaError
from onoma.models import Model, family_class
from onoma.names import fullnames, text
from onoma.names.batch import BATCH_SIZE, Array, Batch, encode, encode_one
from onoma.names.vectorizer import Vectorizer

if TYPE_CHECKING:
    import pandas as pd

Names: TypeAlias = "str | Iterable[Any] | None"
FullName: TypeAlias = "bool | fullnames.Order | None"


def as_list(names: Names) -> list[Any]:
    """Any collection of names, or one name, as a list. `text.as_text` refuses what is no name."""
    if isinstance(names, list):
        return names
    if isinstance(names, str | bytes | Mapping):
        return [names]
    kind: Any = type(names)  # a lazy column would answer to any attribute itself
    if hasattr(kind, "shape"):  # NumPy, pandas, Polars, and Arrow's tables
        cells = np.asarray(names, object)
        if cells.ndim > 1 and cells.shape[1:] != (1,):
            raise OnomaError(
                f"expected one column of names, and got a table of shape {cells.shape}"
            )
        return cast(list[Any], cells.ravel().tolist())
    if hasattr(kind, "to_pylist"):  # Arrow's columns
        return cast(list[Any], kind.to_pylist(names))
    try:
        items = iter(names) if isinstance(names, Iterable) else iter([names])
    except TypeError:  # Spark's columns only claim to be iterable
        return [names]
    return list(items)


def surnames_in(names: Sequence[Any], full_name: FullName) -> Sequence[Any]:
    """The part of each name that is scored."""
    if full_name:
        return fullnames.surnames_of(names, "auto" if full_name is True else full_name)
    if full_name is None and fullnames.look_like_full_names(names):
        advice = (
            "pass full_name=True to score their surnames, or full_name=False to score them whole"
        )
        warnings.warn(f"these look like full names: {advice}", stacklevel=3)
    return names


@dataclass(frozen=True, repr=False, eq=False)
class Classifier:
    """A trained model. It never changes, so threads may share it; it can also be pickled."""

    labels: list[str]
    model: Model
    vectorizer: Vectorizer
    calibration: Calibration
    plausibility: Plausibility
    prior: Array  # how likely each label is taken to be beforehand
    groups: dict[str, str] = field(default_factory=dict)
    info: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<onoma {self.model.family} model of {len(self.labels)} labels>"

    def predict_proba(self, names: Names, *, full_name: FullName = None) -> Array:
        """An array [names, labels], with a row of NaN where there is no answer."""
        surnames = surnames_in(as_list(names), full_name)
        result = np.empty((len(surnames), len(self.labels)))
        for start, (probabilities, status) in zip(
            range(0, sys.maxsize, BATCH_SIZE), self.answers(surnames), strict=False
        ):
            probabilities[~text.answered(status)] = np.nan
            result[start : start + BATCH_SIZE] = probabilities
        return result

    def predict(
        self,
        names: Names,
        top_k: int = 3,
        *,
        coverage: float | None = None,
        groups: bool = False,
        all_probabilities: bool = False,
        full_name: FullName = None,
    ) -> "pd.DataFrame":
        """One row of fields a name, on the input's index where it has one."""
        surnames = surnames_in(as_list(names), full_name)
        fields = self.fields(
            surnames, Request(top_k, coverage, groups, all_probabilities), bool(full_name)
        )
        index = getattr(names, "index", None)
        return as_frame(fields, None if callable(index) else index)

    def rank(
        self, name: Any, top_k: int = 3, *, full_name: FullName = None
    ) -> list[tuple[str, float]]:
        """The likeliest labels of one name, with probabilities; none where there is no answer."""
        check_top_k(top_k)
        spaced = isinstance(name, str) and (" " in name or "," in name)
        batch = encode_one(surnames_in([name], full_name)[0] if full_name or spaced else name)
        if not batch.folded or batch.scripts.item() not in self.vectorizer.script_codes:
            return []
        probabilities = self.calibration.probabilities(self.evidence(batch), self.prior)[0]
        ranking = []
        for _ in range(min(top_k, len(self.labels))):
            best = probabilities.argmax()
            ranking.append((self.labels[best], probabilities.item(best)))
            probabilities[best] = -1
        return ranking

    def shares(
        self, names: Names, *, by: Names = None, weights: Names = None, full_name: FullName = None
    ) -> "pd.DataFrame":
        """The list's estimated make-up: `origin`, `share`, `low` and `high`, after `group` with `by`."""
        surnames = surnames_in(as_list(names), full_name)
        return shares_frame(
            self, surnames, *(None if c is None else as_list(c) for c in (by, weights))
        )

    def with_prior(self, shares: "Mapping[str, float] | pd.Series | pd.DataFrame") -> Self:
        """This model for a list with the given make-up: shares by label, or the table that `shares`
        returns. Labels left out share what remains of 1."""
        return replace(self, prior=prior_from_shares(shares, self.labels))

    def fields(
        self, surnames: Sequence[Any], request: Request, show_surname: bool = False
    ) -> dict[str, Column]:
        """What `predict` gives, without pandas."""
        fields = joined(
            [
                prediction_fields(*answer, self.labels, self.groups, request)
                for answer in self.answers(surnames)
            ]
        )
        if show_surname:
            fields["origin_surname"] = Choice(np.arange(len(surnames)), surnames)
        return fields

    def readability(self, batch: Batch) -> Array:
        """Each name's status, as far as it is known before scoring."""
        status = batch.status.copy()
        for script in np.unique(batch.scripts).tolist():
            if script not in self.vectorizer.script_codes:
                status[(batch.scripts == script) & (status == text.OK)] = text.UNKNOWN_SCRIPT
        return status

    def evidence(self, batch: Batch) -> Array:
        """[names, labels]: what the names say, before any prior."""
        return self.calibration.evidence(self.model.scores(batch))

    def likelihoods(self, batch: Batch) -> Array:
        return self.calibration.likelihoods(self.evidence(batch))

    def answer(self, batch: Batch) -> tuple[Array, Array]:
        """Probabilities and statuses. The probabilities of a name with no answer mean nothing."""
        probabilities = self.calibration.probabilities(self.evidence(batch), self.prior)
        status = self.readability(batch)
        best = probabilities[np.arange(len(status)), probabilities.argmax(axis=1)]
        doubted = (best < self.calibration.threshold) | self.plausibility.doubts(batch)
        status[doubted & (status == text.OK)] = text.UNCERTAIN
        return probabilities, status

    def answers(self, surnames: Sequence[Any]) -> Iterator[tuple[Array, Array]]:
        for start in range(0, max(len(surnames), 1), BATCH_SIZE):
            yield self.answer(encode(surnames[start : start + BATCH_SIZE]))

    def save(self, folder: str | os.PathLike[str]) -> None:
        settings = {
            "family": self.model.family,
            "labels": self.labels,
            "groups": self.groups,
            "info": self.info,
            "config": self.model.config,
            "calibration": asdict(self.calibration) | {"mix": self.prior.tolist()},
            "plausibility_limits": self.plausibility.limits,
            "vectorizer": asdict(self.vectorizer),
            "rules": rules_of(self.model),
        }
        write_folder(
            Path(folder), settings, {**self.model.arrays(), "plausibility": self.plausibility.odds}
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, arrays = read_folder(folder)
        if "calibration" not in settings:
            raise OnomaError(
                f"the model in {folder} is not calibrated yet. The finished one is data/model"
            )
        plausibility = Plausibility(arrays.pop("plausibility"), settings["plausibility_limits"])
        vectorizer = Vectorizer(**settings["vectorizer"])
        model = family_class(settings["family"]).restore(settings["config"], arrays, vectorizer)
        check_rules(settings.get("rules", {}), model, folder)
        prior = np.array(settings["calibration"].pop("mix"), np.float32)
        calibration = Calibration(**settings["calibration"])
        return cls(
            settings["labels"],
            model,
            vectorizer,
            calibration,
            plausibility,
            prior,
            settings["groups"],
            settings["info"],
        )
