"""The base of every checked section of params.yaml, and the section that two models share."""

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
