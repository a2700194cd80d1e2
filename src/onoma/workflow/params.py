"""Reads and checks params.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, Field, PositiveInt, ValidationError

from onoma.errors import OnomaError
from onoma.models import family_names
from onoma.models._settings import NgramSettings, Section
from onoma.training.job import settings_class

B = TypeVar("B", bound=BaseModel)
# YAML is read as text alone, since DVC's YAML 1.2 and PyYAML's 1.1 differ on 1e-05 and NO.
Text = Annotated[str, BeforeValidator(lambda value: "" if value in (None, "null", "~") else value)]
Fraction = Annotated[float, Field(ge=0, le=1)]


def _null_as_none(value: Any) -> Any:
    return None if value in ("null", "~", "") else value


Choice = Annotated[bool | None, BeforeValidator(_null_as_none)]  # null leaves it to onoma


class Data(Section):
    path: str = Field(min_length=1)
    extra: Text = ""
    name_column: Text
    label_column: Text
    encoding: Text
    delimiter: Text
    sheet: Text
    header: Choice = None
    quoting: Choice = None
    full_name: Choice = None
    na_values: list[str]


class Normalize(Section):
    label_map: dict[str, Text]


class SplitShares(Section):
    val: float = Field(gt=0, lt=0.5)
    test: float = Field(ge=0, lt=0.5)
    bearers: float = Field(ge=0, le=0.2)


class Enrich(Section):
    clean_labels: Literal["world", "always", "never"]
    keep_label: Fraction
    add_spellings: bool


class Vectorize(Section):
    keep_accents: bool
    max_characters: PositiveInt


class Train(Section):
    device: Literal["auto", "cpu", "cuda"]
    recipe: Literal["tuned", "published"]
    optimizer: Literal["adam", "sgd"]
    weight_decay: float = Field(ge=0)
    schedule: Literal["one-cycle", "plateau", "constant"]
    patience: PositiveInt
    class_weights: Fraction
    character_dropout: float = Field(ge=0, lt=1)
    max_rows_per_epoch: PositiveInt
    draws_per_label: int = Field(ge=0)


class Calibrate(Section):
    precision: float = Field(gt=0, lt=1)


class Track(Section):
    experiment: str = Field(min_length=1)
    upload_names: bool


class Params(Section):
    model: str
    seed: int = Field(ge=0, lt=2**32)
    balance: Fraction
    refit: bool = True
    data: Data
    normalize: Normalize
    split: SplitShares
    enrich: Enrich
    vectorize: Vectorize
    train: Train
    given: NgramSettings
    calibrate: Calibrate
    track: Track
    models: dict[str, dict[str, Any]]

    def settings(self, family: str) -> Any:
        """One family's checked settings: the `train` keys that it has, overridden by its own."""
        schema = settings_class(family)
        shared = self.train.model_dump(include=set(schema.model_fields))
        own = dict(self.models[family])
        published = own.pop("published", {})
        if self.train.recipe == "published":
            own |= published
        return _checked(schema, shared | own, ("models", family))

    def chosen_settings(self) -> dict[str, Any]:
        """The settings of the chosen family, and of its members if it has any."""
        members = getattr(self.settings(self.model), "members", [])
        allowed = sorted(set(self.models) - {self.model})
        if len(set(members) & set(allowed)) < len(members):
            raise OnomaError(
                f"params.yaml: models.{self.model}.members allows each of these once: {', '.join(allowed)}"
            )
        return {family: self.settings(family) for family in (self.model, *members)}

    def effective_settings(self) -> dict[str, dict[str, Any]]:
        """The same, as plain values."""
        return {family: own.model_dump() for family, own in self.chosen_settings().items()}


def _checked(schema: type[B], values: Any, place: tuple[str, ...] = ()) -> B:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        problems: list[str] = []
        for problem in error.errors():
            key = ".".join(map(str, (*place, *problem["loc"]))) or "the file"
            if problem["type"] == "extra_forbidden":
                block: Any = schema
                for name in problem["loc"][:-1]:
                    block = block.model_fields[name].annotation
                problems.insert(
                    0, f"{key} is not a parameter. Allowed here: {', '.join(block.model_fields)}"
                )
            elif problem["type"] == "missing":
                problems.append(f"{key} is missing")
            else:
                problems.append(f"{key} is {problem['input']!r}. {problem['msg']}")
        raise OnomaError("params.yaml: " + "\n  ".join(problems)) from None


def read_params(
    path: Path = Path("params.yaml"), overrides: Mapping[str, Any] | None = None
) -> Params:
    """`overrides` has dotted keys, as `dvc exp run -S` does."""
    try:
        values = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise OnomaError(f"{path} is not valid YAML: {error}") from None
    for key, value in (overrides or {}).items():
        *blocks, name = key.split(".")
        block = values
        for step in blocks:
            block = block.setdefault(step, {})
        block[name] = value
    params = _checked(Params, values)
    families = ", ".join(family_names())
    for key, family in (
        ("model", params.model),
        *((f"models.{name}", name) for name in params.models),
    ):
        if family not in family_names():
            raise OnomaError(
                f"params.yaml: {key}: no family is called {family!r}. Allowed: {families}"
            )
    if params.model not in params.models:
        raise OnomaError(f"params.yaml: models.{params.model} is missing")
    return params
