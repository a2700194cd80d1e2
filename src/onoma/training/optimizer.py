"""AdamW and SGD, by torch's own functions. Its classes for them import its compiler, which takes
longer than a small network's whole training."""

import torch
from torch.optim.adamw import adamw

from onoma.models._settings import NetworkSettings

_MAX_GRADIENT = 5.0


class Optimizer:
    def __init__(self, network: torch.nn.Module, settings: NetworkSettings) -> None:
        self.weights = list(network.parameters())
        self.settings = settings
        # For each weight: the running means of its gradient and of that squared, and its steps.
        self.state = [
            [torch.zeros_like(w), torch.zeros_like(w), w.new_zeros(())] for w in self.weights
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        used = [
            (w, w.grad, *own)
            for w, own in zip(self.weights, self.state, strict=True)
            if w.grad is not None
        ]
        weights, gradients, means, squares, steps = map(list, zip(*used, strict=True))
        decay = self.settings.weight_decay
        if self.settings.optimizer == "adam":
            adamw(
                weights, gradients, means, squares, [], steps, fused=True, amsgrad=False,
                beta1=0.9, beta2=0.999, lr=rate, weight_decay=decay, eps=1e-8, maximize=False,
            )  # fmt: skip
        else:
            torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT)
            for weight, gradient in zip(weights, gradients, strict=True):
                weight -= rate * (gradient + decay * weight)
