"""The four published recipes as plain scripts, which encode each name when it is drawn."""

import copy
import random
from typing import ClassVar

import numpy as np
import torch
from anyascii import anyascii
from torch import nn
from torch.utils.data import DataLoader

_LONGEST = 19  # what the published CNN's four layers reduce to one position


class Recipe(nn.Module):
    batch_size = 128
    collate = None

    def __init__(self, names, labels):
        super().__init__()
        torch.manual_seed(1337)
        random.seed(1337)
        self.labels = sorted(set(labels))
        self.rows = [
            (anyascii(name), self.labels.index(label))
            for name, label in zip(names, labels, strict=True)
        ]
        self.index = {
            c: n + 1 for n, c in enumerate(sorted({c for name, _ in self.rows for c in name}))
        }
        self.build(len(self.index) + 1, len(self.labels))
        self.fit()
        self.eval()

    def loader(self, rows, shuffle=False):
        recipe = self

        class Names(torch.utils.data.Dataset):
            def __len__(self):
                return len(rows)

            def __getitem__(self, place):
                return recipe.encode([recipe.index.get(c, 0) for c in rows[place][0]]), rows[place][
                    1
                ]

        return DataLoader(Names(), self.batch_size, shuffle, collate_fn=self.collate)

    def run_epoch(self, rows, loss_of, optimizer):
        self.train()
        for inputs, targets in self.loader(rows, shuffle=True):
            optimizer.zero_grad()
            loss_of(self(inputs), targets).backward()
            optimizer.step()

    def fit(self):
        """The book's loop, which holds out 15 parts in 85 to stop on."""
        random.shuffle(self.rows)
        cut = len(self.rows) * 70 // 85
        train, val = self.rows[:cut], self.rows[cut:]
        loss_of = nn.CrossEntropyLoss(
            1 / torch.tensor([label for _, label in self.rows]).bincount()
        )
        optimizer = torch.optim.Adam(self.parameters(), 0.001)
        schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=1)
        lowest, stale = np.inf, 0
        for _ in range(100):
            self.run_epoch(train, loss_of, optimizer)
            loss = loss_of(self.logits(val), torch.tensor([label for _, label in val])).item()
            schedule.step(loss)
            stale += 1
            if loss < lowest:
                lowest, stale, best = loss, 0, copy.deepcopy(self.state_dict())
            if stale == 5:
                break
        self.load_state_dict(best)

    @torch.no_grad()
    def logits(self, rows):
        return torch.cat([self(inputs) for inputs, _ in self.loader(rows)])

    def predict(self, names):
        _, top = self.logits([(anyascii(name), 0) for name in names]).softmax(1).topk(3)
        return np.array(self.labels)[top[:, 0]]


class Mlp(Recipe):
    def build(self, tokens, labels):
        self.layers = nn.Sequential(nn.Linear(tokens, 300), nn.ReLU(), nn.Linear(300, labels))

    def encode(self, indices):
        vector = np.zeros(len(self.index) + 1, np.float32)
        for index in indices:
            vector[index] = 1
        return vector

    def forward(self, inputs):
        return self.layers(inputs)


class Cnn(Mlp):
    def build(self, tokens, labels):
        self.layers = nn.Sequential()
        for inputs, stride in zip((tokens, 256, 256, 256), (1, 2, 2, 1), strict=True):
            self.layers.extend([nn.Conv1d(inputs, 256, 3, stride), nn.ELU()])
        self.layers.extend([nn.Flatten(), nn.Linear(256, labels)])

    def encode(self, indices):
        matrix = np.zeros((len(self.index) + 1, _LONGEST), np.float32)
        for place, index in enumerate(indices[:_LONGEST]):
            matrix[index, place] = 1
        return matrix


class Rnn(Recipe):
    def build(self, tokens, labels):
        self.to_hidden, self.to_output = (
            nn.Linear(tokens + 128, 128),
            nn.Linear(tokens + 128, labels),
        )

    def forward(self, name):
        steps, hidden = torch.zeros(len(name), 1, len(self.index) + 1), torch.zeros(1, 128)
        for place, character in enumerate(name):
            steps[place][0][self.index.get(character, 0)] = 1
        for step in steps:
            both = torch.cat([step, hidden], 1)
            hidden, output = self.to_hidden(both), self.to_output(both)
        return output

    def fit(self):
        by_label = [
            [name for name, own in self.rows if own == label] for label in range(len(self.labels))
        ]
        optimizer = torch.optim.SGD(self.parameters(), 0.005)
        for _ in range(100_000):
            label = random.randrange(len(by_label))
            optimizer.zero_grad()
            nn.functional.cross_entropy(
                self(random.choice(by_label[label])), torch.tensor([label])
            ).backward()
            optimizer.step()

    @torch.no_grad()
    def logits(self, rows):
        return torch.cat([self(name) for name, _ in rows])


class Gru(Recipe):
    batch_size = 256
    encode: ClassVar = staticmethod(torch.tensor)

    def build(self, tokens, labels):
        self.embedding, self.output = nn.Embedding(tokens, 100), nn.Linear(200, labels)
        self.gru = nn.GRU(100, 100, 2, bidirectional=True)

    @staticmethod
    def collate(rows):
        names, labels = zip(*rows, strict=True)
        return (nn.utils.rnn.pad_sequence(names), [len(name) for name in names]), torch.tensor(
            labels
        )

    def forward(self, inputs):
        padded, lengths = inputs
        _, last = self.gru(
            nn.utils.rnn.pack_padded_sequence(self.embedding(padded), lengths, enforce_sorted=False)
        )
        return self.output(torch.cat([last[-2], last[-1]], 1))

    def fit(self):
        optimizer = torch.optim.Adam(self.parameters(), 0.001)
        for _ in range(20):
            self.run_epoch(self.rows, nn.CrossEntropyLoss(), optimizer)


RECIPES = {"mlp": Mlp, "cnn": Cnn, "rnn": Rnn, "gru": Gru}
