"""The one training loop of all networks."""

import bisect
import copy
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from onoma.errors import OnomaError, say
from onoma.files import replacing
from onoma.models import family_class
from onoma.models._network import Network, NetworkSettings
from onoma.names.batch import Array
from onoma.names.vectorizer import Vectorizer
from onoma.training.examples import Examples, HeldOut
from onoma.training.history import Trained, epoch_figures, epoch_progress

_MIN_STEPS_PER_EPOCH = 25  # small data gets small batches
_SCALES = (0.6, 0.7, 0.8, 0.9, 1.0)
_WARM_UP, _MAX_GRADIENT = 0.1, 5.0


def choose_device(wanted: str) -> torch.device:
    if wanted == "cuda" and not torch.cuda.is_available():
        raise OnomaError("train.device is cuda, but PyTorch finds no GPU. Set it to auto or cpu")
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


def _cap_per_label(sizes: Array, rows: int) -> int:
    """The highest cap on each label's rows that keeps their sum within `rows`."""
    caps = range(1, sizes.max() + 1)
    return max(bisect.bisect(caps, rows, key=lambda cap: np.minimum(sizes, cap).sum()), 1)


class Batches:
    """Training rows, encoded once. Each batch holds names of one length, so none is padded."""

    def __init__(
        self,
        examples: Examples,
        vectorizer: Vectorizer,
        settings: NetworkSettings,
        device: torch.device,
    ) -> None:
        pairs = examples.weights.tocoo()
        self.forms, self.labels = pairs.coords
        self.settings, self.device = settings, device
        self.lengths, self.places = np.zeros((2, len(examples.forms)), np.int64)
        self.indices = {}
        for rows, codes in vectorizer.transform(examples.batch):
            self.lengths[rows], self.places[rows] = len(codes), np.arange(len(rows))
            self.indices[len(codes)] = torch.from_numpy(codes).to(device)

        # A label over the cap gives a new sample of its rows to each epoch, heavy rows more often.
        sizes, totals = np.bincount(self.labels), np.bincount(self.labels, pairs.data)
        drawn = np.minimum(sizes, _cap_per_label(sizes, settings.max_rows_per_epoch))
        if settings.draws_per_label:
            drawn = np.full(len(sizes), settings.draws_per_label)
        self.rates = np.where(
            (drawn == sizes)[self.labels], 1, pairs.data * (drawn / totals)[self.labels]
        )
        mix = drawn ** (1 - settings.class_weights)
        weights = (
            pairs.data
            / totals[self.labels]
            / self.rates
            * mix[self.labels]
            * drawn.sum()
            / mix.sum()
        )
        self.mix = mix / mix.sum()
        self.weights = torch.tensor(weights, dtype=torch.float32, device=device)
        self.targets = torch.tensor(self.labels, dtype=torch.int64, device=device)
        self.size = int(np.clip(drawn.sum() // _MIN_STEPS_PER_EPOCH, 1, settings.batch_size))

    def epoch(self, random: np.random.Generator) -> list[Array]:
        times = np.floor(self.rates + random.random(len(self.rates))).astype(np.int64)
        rows = random.permutation(np.repeat(np.arange(len(times)), times))
        lengths = self.lengths[self.forms[rows]]
        batches: list[Array] = []
        for length in np.unique(lengths):
            same = rows[lengths == length]
            batches += np.array_split(same, -(-len(same) // self.size))
        return [batches[place] for place in random.permutation(len(batches))]

    def tensors(self, rows: Array) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        forms, picks = self.forms[rows], torch.from_numpy(rows).to(self.device)
        places = torch.from_numpy(self.places[forms]).to(self.device)
        indices = self.indices[self.lengths[forms[0]]].index_select(1, places)
        return indices, self.targets[picks], self.weights[picks]


class Trainer:
    """All of a run's state. A checkpoint after any epoch resumes to the same result."""

    def __init__(
        self,
        network: Network,
        settings: NetworkSettings,
        batches: Batches,
        held: HeldOut,
        seed: int,
    ) -> None:
        self.network, self.settings, self.batches, self.held, self.seed = (
            network,
            settings,
            batches,
            held,
            seed,
        )
        self.held_blocks = network.vectorizer.transform(held.batch)
        optimizer = torch.optim.AdamW if settings.optimizer == "adam" else torch.optim.SGD
        self.optimizer = optimizer(
            network.parameters(),
            settings.learning_rate,
            weight_decay=settings.weight_decay,
            fused=True,
        )
        self.history: list[dict[str, float]] = []
        self.best: dict[str, Any] = {}

    def _stale_epochs(self) -> Iterator[int]:
        """For each epoch so far, how many had passed since the best validation loss."""
        lowest, stale = np.inf, 0
        for row in self.history:
            stale = 0 if row["val_loss"] < lowest or not len(self.held.targets) else stale + 1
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

    def _train_epoch(self, epoch: int) -> tuple[float, float]:
        random = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(random.integers(2**32))
        self.network.train()
        steps = self.batches.epoch(random)
        totals = torch.zeros(3, device=self.batches.device)
        for step, rows in enumerate(steps):
            self.optimizer.param_groups[0]["lr"] = self._rate(
                (epoch + (step + 0.5) / len(steps)) / self.settings.epochs
            )
            indices, targets, weights = self.batches.tensors(rows)
            if hidden := self.settings.character_dropout:  # also teaches the unknown token
                indices = indices * (torch.rand(indices.shape, device=indices.device) >= hidden)
            logits = self.network(indices)
            loss = functional.cross_entropy(logits, targets, reduction="none") @ weights
            self.optimizer.zero_grad()
            # By the full batch size, so that the few names of a rare length weigh no more than others.
            (loss / self.batches.size).backward()  # type: ignore[no-untyped-call]
            if self.settings.optimizer == "sgd":
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT)
            self.optimizer.step()
            right = (logits.argmax(dim=1) == targets).float() @ weights
            totals += torch.stack([loss.detach(), right, weights.sum()])
        loss_sum, right_sum, weight_sum = totals.tolist()
        return loss_sum / weight_sum, right_sum / weight_sum

    def run_epoch(self) -> dict[str, float]:
        train = self._train_epoch(len(self.history))
        scores = self.network.eval().block_scores(self.held_blocks, len(self.held.targets))
        # At its best temperature: overconfidence is no reason to stop, since calibration removes it.
        val = min(
            self.held.loss_and_accuracy(scores * scale, self.batches.mix) for scale in _SCALES
        )
        self.history.append(epoch_figures(len(self.history) + 1, train, val))
        if list(self._stale_epochs())[-1] == 0:
            self.best = copy.deepcopy(self.network.state_dict())
        return self.history[-1]

    def save(self, path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            torch.save(
                [self.network.state_dict(), self.optimizer.state_dict(), self.best, self.history],
                file,
            )

    def resume(self, path: Path) -> None:
        network, optimizer, self.best, self.history = torch.load(
            path, self.batches.device, weights_only=True
        )
        self.network.load_state_dict(network)
        self.optimizer.load_state_dict(optimizer)


@contextmanager
def _denormals_flushed() -> Iterator[None]:
    """Vanishing gradients would otherwise slow the processor tenfold."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def fit_network(
    family: str,
    settings: NetworkSettings,
    examples: Examples,
    held: HeldOut,
    vectorizer: Vectorizer,
    *,
    seed: int,
    device: str,
    checkpoints: Path | None,
    verbose: bool,
) -> Trained:
    torch.manual_seed(seed)
    config = {"n_labels": len(examples.labels), "settings": settings.model_dump()}
    batches = Batches(examples, vectorizer, settings, choose_device(device))
    network = family_class(family)(config, vectorizer).to(batches.device)
    network.log_mix.copy_(torch.from_numpy(np.log(batches.mix)))
    trainer = Trainer(network, settings, batches, held, seed)
    checkpoint = checkpoints and checkpoints / f"{family}.pt"
    if checkpoint and checkpoint.exists():
        trainer.resume(checkpoint)
        say(f"Resuming {family} after epoch {len(trainer.history)}.")
    with _denormals_flushed(), epoch_progress(family, settings.epochs, verbose) as show:
        while not trainer.finished:
            figures = trainer.run_epoch()
            if checkpoint:
                trainer.save(checkpoint)
            show(figures)
    network.load_state_dict(trainer.best)
    return Trained(network.cpu().eval(), trainer.history)
