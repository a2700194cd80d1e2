"""What `Dataset` and `DataLoader` do in the tutorials: training rows -> batches of tensors."""

import bisect

import numpy as np
import torch

from onoma.arrays import Array
from onoma.models._network import NetworkSettings
from onoma.names.vectorizer import Vectorizer
from onoma.training.examples import Examples

_MIN_STEPS_PER_EPOCH = 25  # small data gets small batches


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
        self.settings = settings
        self.device = device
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
