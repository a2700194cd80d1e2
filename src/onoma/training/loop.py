"""The one training loop of all networks."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from onoma.errors import OnomaError, say
from onoma.files import replacing
from onoma.models._network import Network, NetworkSettings
from onoma.training.batches import Batches
from onoma.training.examples import HeldOut
from onoma.training.history import Trained, epoch_figures, epoch_progress
from onoma.training.job import Job
from onoma.training.optimizer import Optimizer

_WARM_UP = 0.1  # of the steps
_ENOUGH_TO_NORMALISE = 8  # names in a batch


def choose_device(wanted: str) -> torch.device:
    if wanted == "cuda" and not torch.cuda.is_available():
        raise OnomaError("train.device is cuda, but PyTorch finds no GPU. Set it to auto or cpu")
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


class Trainer:
    """All of a run's state. A checkpoint after any epoch resumes to the same result."""

    def __init__(
        self, network: Network, settings: NetworkSettings, batches: Batches, job: Job
    ) -> None:
        self.network = network
        self.settings = settings
        self.batches = batches
        self.job = job
        self.optimizer = Optimizer(network, settings)
        self.history: list[dict[str, float]] = []
        self.best: dict[str, Any] = {}

    def _stale_epochs(self) -> Iterator[int]:
        """For each epoch so far, how many had passed since the best validation loss."""
        lowest, stale = np.inf, 0
        for row in self.history:
            stale = (
                0
                if row["val_loss"] < lowest or not len(self.job.validation.spellings.targets)
                else stale + 1
            )
            lowest = min(lowest, row["val_loss"])
            yield stale

    @property
    def finished(self) -> bool:
        return (
            len(self.history) >= self.settings.epochs
            or self.settings.patience in self._stale_epochs()
        )

    def _rate(self, progress: float) -> float:
        factor = 1.0
        if self.settings.schedule == "one-cycle":
            factor = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        elif self.settings.schedule == "plateau":
            factor = 0.5 ** sum(stale > 0 and stale % 2 == 0 for stale in self._stale_epochs())
        return self.settings.learning_rate * factor

    def _train_epoch(self, epoch: int) -> None:
        random = np.random.default_rng([self.job.seed, epoch])
        torch.manual_seed(random.integers(2**32))
        self.network.train()
        norms = [m for m in self.network.modules() if isinstance(m, torch.nn.BatchNorm1d)]
        steps = self.batches.epoch(random)
        for step, rows in enumerate(steps):
            indices, targets, weights = self.batches.tensors(rows)
            if hidden := self.settings.character_dropout:  # also teaches the unknown token
                indices = indices * (torch.rand(indices.shape, device=indices.device) >= hidden)
            for layer in norms:  # the few names of a rare length go by the running means
                layer.train(len(rows) >= _ENOUGH_TO_NORMALISE)
            logits = self.network(indices)
            loss = functional.cross_entropy(logits, targets, reduction="none") @ weights
            self.network.zero_grad()
            # By the full batch size, so that the few names of a rare length weigh no more than others.
            (loss / self.batches.size).backward()  # type: ignore[no-untyped-call]
            self.optimizer.step(
                self._rate((epoch + (step + 0.5) / len(steps)) / self.settings.epochs)
            )

    def _curve_point(self, rows: HeldOut) -> tuple[float, float]:
        return rows.loss_and_accuracy(self.network.eval().scores(rows.batch), self.job.curve_mix)

    def run_epoch(self) -> dict[str, float]:
        self._train_epoch(len(self.history))
        train = self._curve_point(self.job.examples.sample)
        val = self._curve_point(self.job.validation.spellings)
        self.history.append(epoch_figures(len(self.history) + 1, train, val))
        if list(self._stale_epochs())[-1] == 0:
            self.best = copy.deepcopy(self.network.state_dict())
        return self.history[-1]

    def save(self, path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            torch.save(
                [self.network.state_dict(), self.optimizer.state, self.best, self.history],
                file,
            )

    def resume(self, path: Path) -> None:
        network, self.optimizer.state, self.best, self.history = torch.load(
            path, self.batches.device, weights_only=True
        )
        self.network.load_state_dict(network)


@contextmanager
def _quick_arithmetic() -> Iterator[None]:
    """Vanishing gradients would slow the processor tenfold. So would threads that wait for each
    other on a busy machine, and layers this small gain little from a second one."""
    threads = torch.get_num_threads()
    torch.set_flush_denormal(True)
    torch.set_num_threads(threads if "OMP_NUM_THREADS" in os.environ else 1)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def fit(job: Job) -> Trained:
    family = job.family.family
    settings: NetworkSettings = job.settings.for_rows(job.examples.weights.nnz)
    if job.verbose and settings != job.settings:
        changed = sorted(key for key, value in settings if value != getattr(job.settings, key))
        say("For so many rows: " + ", ".join(f"{k} {getattr(settings, k)}" for k in changed))
    torch.manual_seed(job.seed)
    config = {"n_labels": len(job.examples.labels), "settings": settings.model_dump()}
    batches = Batches(job.examples, job.vectorizer, settings, choose_device(job.device))
    network = job.family(config, job.vectorizer).to(batches.device)
    network.log_mix.copy_(torch.from_numpy(np.log(batches.mix)))
    trainer = Trainer(network, settings, batches, job)
    checkpoint = job.checkpoints and job.checkpoints / f"{family}.pt"
    if checkpoint and checkpoint.exists():
        trainer.resume(checkpoint)
        say(f"Resuming {family} after epoch {len(trainer.history)}.")
    with _quick_arithmetic(), epoch_progress(family, settings.epochs, job.verbose) as show:
        while not trainer.finished:
            figures = trainer.run_epoch()
            if checkpoint:
                trainer.save(checkpoint)
            show(figures)
    network.load_state_dict(trainer.best)
    return Trained(network.cpu().eval(), trainer.history)
