"""Trains whichever family the parameters name."""

from pathlib import Path

import numpy as np

from onoma.models import hybrid
from onoma.names.vectorizer import Vectorizer
from onoma.training.examples import Examples, HeldOut, Validation
from onoma.training.history import Trained
from onoma.training.mixing import fit_mixing
from onoma.training.ngram.fit import fit_ngram
from onoma.workflow.params import Params


def _fit_hybrid(members: list[Trained], validation: Validation, vectorizer: Vectorizer) -> Trained:
    models = [member.model for member in members]
    spellings, people = validation
    both = HeldOut(
        spellings.forms + people.forms,
        np.r_[spellings.targets, people.targets],
        np.r_[spellings.weights, people.weights],
    )
    parts = hybrid.member_parts(models, both.batch)
    weights = fit_mixing(parts, both, [1 / len(models)] * len(parts)).weights
    return Trained(hybrid.Family(models, weights, vectorizer), members[-1].history)


def train_family(
    params: Params,
    examples: Examples,
    validation: Validation,
    vectorizer: Vectorizer,
    *,
    checkpoints: Path | None = None,
    verbose: bool = False,
) -> Trained:
    def train(family: str) -> Trained:
        settings = params.settings(family)
        if family == "ngram":
            return fit_ngram(settings, examples, validation, seed=params.seed, verbose=verbose)
        if family == "hybrid":
            return _fit_hybrid(
                [train(member) for member in settings.members], validation, vectorizer
            )
        from onoma.training.loop import fit_network  # only now: it imports torch

        return fit_network(
            family, settings, examples, validation.spellings, vectorizer,
            seed=params.seed, device=params.train.device, checkpoints=checkpoints, verbose=verbose,
        )  # fmt: skip

    if params.train.device == "cuda":  # fails at once where there is no GPU, whatever the family
        from onoma.training.loop import choose_device

        choose_device("cuda")
    return train(params.model)
