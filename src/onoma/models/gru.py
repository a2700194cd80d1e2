"""A bidirectional GRU over embedded characters, after the PyTorchZeroToAll lectures."""

import torch
from pydantic import PositiveInt
from torch import nn

from onoma.models._network import Network, NetworkSettings


class GRU(Network):
    class Settings(NetworkSettings):
        embedding: PositiveInt
        hidden: PositiveInt
        layers: PositiveInt

    def build(self, settings: Settings) -> None:
        self.embedding = nn.Embedding(self.n_tokens, settings.embedding)
        self.gru = nn.GRU(settings.embedding, settings.hidden, settings.layers, bidirectional=True)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.hidden, self.n_labels)

    def forward(self, indices: torch.Tensor) -> torch.Tensor:
        _, last = self.gru(self.embedding(indices))  # [2 × layers, names, hidden]
        logits: torch.Tensor = self.output(self.dropout(torch.cat([last[-2], last[-1]], dim=1)))
        return logits
