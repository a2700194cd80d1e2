"""Convolutions over a one-hot matrix of characters × positions, after Rao and McMahan."""

import torch
from pydantic import Field, PositiveInt
from torch import nn

from onoma.models._network import Network, NetworkSettings


class CNN(Network):
    class Settings(NetworkSettings):
        channels: PositiveInt
        strides: list[PositiveInt] = Field(min_length=1)

    def build(self, settings: Settings) -> None:
        self.convolutions = nn.Sequential()
        for layer, stride in enumerate(settings.strides):
            inputs = settings.channels if layer else self.n_tokens
            self.convolutions.append(nn.Conv1d(inputs, settings.channels, 3, stride, padding=1))
            self.convolutions.append(nn.ELU(inplace=True))
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(settings.channels, self.n_labels)

    def forward(self, indices: torch.Tensor) -> torch.Tensor:
        # Backwards, so that the strides line up with the ending, which says the most.
        matrix = self.one_hot(indices.flip(0)).permute(1, 2, 0)  # [names, tokens, length]
        features = self.convolutions(matrix).amax(dim=2)  # [names, channels], from any length
        logits: torch.Tensor = self.output(self.dropout(features))
        return logits
