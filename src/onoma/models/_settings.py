"""The families' checked settings. They stand apart, so that checking them imports no torch."""

import math
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class NgramSettings(Section):
    epochs: PositiveInt
    learning_rate: float = Field(gt=0)
    dropout: float = Field(ge=0, lt=1)
    discount: float = Field(gt=0, lt=1)
    max_features: int = Field(ge=1000, le=2_000_000)
    max_lexicon: int = Field(ge=0, le=2_000_000)


class TransferSettings(NgramSettings):
    penalty: float = Field(gt=0)


class LoopSettings(Section):
    """What the networks share in `train`, and each may override."""

    optimizer: Literal["adam", "sgd"]
    weight_decay: float = Field(ge=0)
    schedule: Literal["one-cycle", "plateau", "constant"]
    patience: PositiveInt
    class_weights: float = Field(ge=0, le=1)
    character_dropout: float = Field(ge=0, lt=1)
    max_rows_per_epoch: PositiveInt
    draws_per_label: int = Field(ge=0)
    tuned_rows: int = Field(default=0, ge=0)


class NetworkSettings(LoopSettings):
    """A family adds the sizes of its own layers."""

    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: float = Field(gt=0)
    dropout: float = Field(ge=0, lt=1)

    def for_rows(self, rows: int) -> Self:
        """A network can learn few rows by heart, but not many. So on more than `tuned_rows` it is
        held back less, and takes larger batches, which are quicker. Where the rows overflow an epoch,
        fewer and fuller epochs show it more of the large labels."""
        if not 0 < self.tuned_rows < rows:
            return self
        times = rows / self.tuned_rows
        fuller = min(max(rows / self.max_rows_per_epoch, 1), 5)
        restraints = ("dropout", "weight_decay", "character_dropout")
        changes = {name: round(getattr(self, name) / times**0.5, 4) for name in restraints}
        changes["batch_size"] = round(self.batch_size * times**0.3)
        changes["max_rows_per_epoch"] = round(self.max_rows_per_epoch * fuller)
        return self.model_copy(update=changes | {"epochs": math.ceil(self.epochs / fuller)})
