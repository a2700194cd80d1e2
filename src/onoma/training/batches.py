"""What `Dataset` and `DataLoader` do in the tutorials: training rows -> batches of tensors."""

import bisect

import numpy as np
import torch

from onoma.arrays import Array
from onoma.models._settings import NetworkSettings
from onoma.names.vectorizer import Vectorizer
from onoma.training.examples import Examples

_MIN_STEPS_PER_EPOCH = 25  # small data gets small batches


class Batches:
    """Training rows, encoded once. Each batch holds names of one length, so none is padded."""

    def __init__(
        self,
        examples: Examples,
        vectorizer: Vectorizer,
        settings: NetworkSettings,
        device: torch.device,
    ) -> None:
        self.device = device
        # Each name is a column, in the tensor of all the names of its length.
        self.indices = {}
        self.lengths, self.places = np.zeros((2, len(examples.forms)), np.int64)
        for names, codes in vectorizer.transform(examples.batch):
            self.indices[len(codes)] = torch.from_numpy(codes).to(device)  # [length, names]
            self.lengths[names], self.places[names] = len(codes), np.arange(len(names))

        # A row is a name with one of its labels. On small data, each epoch draws each row once.
        rows = examples.weights.tocoo()
        self.forms, labels = rows.coords
        self.targets = torch.tensor(labels, dtype=torch.int64, device=device)
        share = rows.data / np.bincount(labels, rows.data)[labels]  # each row's, of its label
        drawn, self.rates = _capped(labels, share, settings)
        self.size = int(np.clip(drawn.sum() // _MIN_STEPS_PER_EPOCH, 1, settings.batch_size))

        # The loss gives each label its place in `mix`, however often its rows are drawn.
        mix = drawn ** (1 - settings.class_weights)
        self.mix = mix / mix.sum()
        weights = share * self.mix[labels] * drawn.sum() / self.rates
        self.weights = torch.tensor(weights, dtype=torch.float32, device=device)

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


def _capped(labels: Array, share: Array, settings: NetworkSettings) -> tuple[Array, Array]:
    """How many rows an epoch draws from each label, and how often it draws each row. A label over
    the cap gives a new sample to each epoch, its heavy rows more often."""
    sizes = np.bincount(labels)
    caps = range(1, sizes.max() + 1)
    cap = bisect.bisect(caps, settings.max_rows_per_epoch, key=lambda n: np.minimum(sizes, n).sum())
    drawn = np.minimum(sizes, max(cap, 1))
    if settings.draws_per_label:
        drawn = np.full(len(sizes), settings.draws_per_label)
    return drawn, np.where((drawn == sizes)[labels], 1, share * drawn[labels])
