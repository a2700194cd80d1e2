"""What the torch families share: saving, and scoring blocks of one length."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import torch

from onoma.arrays import Array
from onoma.models import Model
from onoma.models._settings import NetworkSettings
from onoma.names.batch import Batch
from onoma.names.vectorizer import Vectorizer

__all__ = ["Network", "NetworkSettings"]

_CHARACTERS_AT_ONCE = 4096  # keeps a layer's activations in the processor's cache


class Network(torch.nn.Module, Model):
    """A family defines `Settings`, `build` and `forward`: indices [length, names] -> logits."""

    trainer = "loop"
    holds_names = False  # single characters at most
    libraries = ("torch", "pydantic")
    Settings: ClassVar[type[NetworkSettings]]
    log_mix: torch.Tensor

    def __init__(self, config: dict[str, Any], vectorizer: Vectorizer) -> None:
        super().__init__()
        self.config = config
        self.vectorizer = vectorizer
        self.n_tokens = len(vectorizer.tokens)
        self.n_labels = config["n_labels"]
        # The label mix that training saw, after class weights and row caps. `scores` takes it out.
        self.register_buffer("log_mix", torch.zeros(self.n_labels))
        self.build(self.Settings(**config["settings"]))

    def build(self, settings: Any) -> None:
        raise NotImplementedError

    def one_hot(self, indices: torch.Tensor) -> torch.Tensor:
        """[length, names] -> [length, names, tokens]"""
        blank = torch.zeros((*indices.shape, self.n_tokens), device=indices.device)
        return blank.scatter_(2, indices.unsqueeze(2), 1)

    @torch.inference_mode()
    def scores(self, batch: Batch) -> Array:
        scores = np.zeros((len(batch.status), self.n_labels), np.float32)
        for rows, codes in self.vectorizer.transform(batch):
            size = max(_CHARACTERS_AT_ONCE // len(codes), 1)
            for start in range(0, len(rows), size):
                indices = torch.from_numpy(codes[:, start : start + size]).to(self.log_mix.device)
                scores[rows[start : start + size]] = (self(indices) - self.log_mix).cpu().numpy()
        return scores

    def arrays(self) -> dict[str, Array]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    @classmethod
    def restore(
        cls, config: dict[str, Any], arrays: Mapping[str, Array], vectorizer: Vectorizer
    ) -> Self:
        network = cls(config, vectorizer)
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return network.eval()
