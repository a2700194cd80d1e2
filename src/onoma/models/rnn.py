"""A recurrent network of two linear maps over [character, hidden], after Sean Robertson."""

from typing import Literal

import torch
from pydantic import PositiveInt
from torch import nn

from onoma.models._network import Network, NetworkSettings


class RNN(Network):
    class Settings(NetworkSettings):
        hidden: PositiveInt
        activation: Literal["none", "tanh", "relu"]

    def build(self, settings: Settings) -> None:
        self.to_hidden = nn.Linear(self.n_tokens + settings.hidden, settings.hidden)
        self.to_output = nn.Linear(self.n_tokens + settings.hidden, self.n_labels)
        self.activation = {"none": nn.Identity, "tanh": nn.Tanh, "relu": nn.ReLU}[
            settings.activation
        ]()
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, indices: torch.Tensor) -> torch.Tensor:
        *earlier, last = self.one_hot(indices)  # each [names, tokens]
        hidden = last.new_zeros((len(last), self.to_hidden.out_features))
        for character in earlier:
            hidden = self.activation(self.to_hidden(torch.cat([character, hidden], dim=1)))
        logits: torch.Tensor = self.to_output(torch.cat([last, self.dropout(hidden)], dim=1))
        return logits
