"""Trains a hybrid's members, and then the weights with which their scores are added."""

from pydantic import Field

from onoma.models._settings import Section
from onoma.models.hybrid import Hybrid, member_parts
from onoma.training.history import Trained
from onoma.training.job import Job
from onoma.training.mixing import fit_mixing


class Settings(Section):
    members: list[str] = Field(min_length=2)


def fit(family: str, job: Job) -> Trained:
    members = [job.fit(member) for member in job.settings[family].members]
    models = [member.model for member in members]
    spellings = job.validation.spellings
    parts = member_parts(models, spellings.batch)
    weights = fit_mixing(parts, spellings, [1 / len(models)] * len(parts)).weights
    return job.finished(Hybrid(models, weights, job.vectorizer), members[-1].history)


def refit(model: Hybrid, job: Job) -> Hybrid:
    members = [job.refit(member) for member in model.members]
    return Hybrid(members, model.config["weights"], job.vectorizer)
