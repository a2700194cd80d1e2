"""A multilayer perceptron over which characters occur, after Rao and McMahan. It ignores order."""

import torch
from pydantic import PositiveInt
from torch import nn

from onoma.models._network import Network, NetworkSettings


class MLP(Network):
    class Settings(NetworkSettings):
        hidden: PositiveInt

    def build(self, settings: Settings) -> None:
        self.layers = nn.Sequential(
            nn.Linear(self.n_tokens, settings.hidden),
            nn.ReLU(inplace=True),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.hidden, self.n_labels),
        )

    def forward(self, indices: torch.Tensor) -> torch.Tensor:
        blank = torch.zeros((indices.shape[1], self.n_tokens), device=indices.device)
        occurs = blank.scatter_(1, indices.T, 1)  # [names, tokens]
        logits: torch.Tensor = self.layers(occurs)
        return logits
