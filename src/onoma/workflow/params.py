"""Reads and checks params.yaml."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, Field, PositiveInt, ValidationError, create_model

from onoma.errors import OnomaError
from onoma.models import family_class, family_names
from onoma.models._settings import (
    LoopSettings,
    NetworkSettings,
    NgramSettings,
    Section,
    TransferSettings,
)
from onoma.shipped import PIPELINE
from onoma.world import is_world

OWN_FAMILIES = "src/families"
RETIRED = "hybrid"
_NOT_NETWORKS = {"ngram": NgramSettings, "transfer": TransferSettings}
B = TypeVar("B", bound=BaseModel)
# YAML is read as text alone, since DVC's YAML 1.2 and PyYAML's 1.1 differ on 1e-05 and NO.
Text = Annotated[str, BeforeValidator(lambda value: "" if value in (None, "null", "~") else value)]
Fraction = Annotated[float, Field(ge=0, le=1)]


def _null_as_none(value: Any) -> Any:
    return None if value in ("null", "~", "") else value


Choice = Annotated[bool | None, BeforeValidator(_null_as_none)]  # null leaves it to onoma


class Data(Section):
    path: str = Field(min_length=1)
    extra: Text
    name_column: Text
    label_column: Text
    encoding: Text
    delimiter: Text
    sheet: Text
    header: Choice
    quoting: Choice
    full_name: Choice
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


class Train(LoopSettings):
    device: Literal["auto", "cpu", "cuda"]
    recipe: Literal["tuned", "published"]


class Calibrate(Section):
    precision: Annotated[Annotated[float, Field(gt=0, lt=1)] | None, BeforeValidator(_null_as_none)]


class Track(Section):
    experiment: str = Field(min_length=1)
    upload_names: bool


class Params(Section):
    model: str
    seed: int = Field(ge=0, lt=2**32)
    balance: Fraction
    refit: bool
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
    _project: Path

    @cached_property
    def world(self) -> bool:
        """Whether the data is the world corpus. No other code works that out."""
        return is_world(self._project, self.data.path)

    def family_file(self, family: str) -> Path | None:
        """The code of a family of the user's own."""
        file = self._project / OWN_FAMILIES / f"{family}.py"
        return file if file.is_file() else None

    def family(self) -> Any:
        return family_class(self.model, self.family_file(self.model))

    def written_settings(self, family: str, schema: Any = NetworkSettings) -> dict[str, Any]:
        """The `train` keys that a family has, overridden by its own."""
        own = dict(self.models[family])
        published = own.pop("published", {})
        if self.train.recipe == "published" and published:
            own |= {"tuned_rows": 0} | published
        return self.train.model_dump(include=set(schema.model_fields)) | own

    def settings(self, family: str) -> Any:
        """The same, checked. For a network that takes torch."""
        schema = (
            _NOT_NETWORKS.get(family) or family_class(family, self.family_file(family)).Settings
        )
        return _checked(schema, self.written_settings(family, schema), ("models", family))

    def chosen_settings(self) -> dict[str, Any]:
        return {self.model: self.settings(self.model)}

    def quickly_checked_settings(self) -> dict[str, Any]:
        """The chosen family's, without importing torch for one of our networks. Of that one's layer
        sizes only the keys are checked, against the defaults."""
        if self.model in _NOT_NETWORKS or self.family_file(self.model):
            return dict(self.settings(self.model))
        sizes = _defaults()["models"][self.model].keys() - {
            "published",
            *NetworkSettings.model_fields,
        }
        fields: Any = dict.fromkeys(sorted(sizes), (Any, ...))
        schema = create_model("Settings", __base__=NetworkSettings, **fields)
        return dict(_checked(schema, self.written_settings(self.model), ("models", self.model)))

    @property
    def max_lexicon(self) -> int:
        """A network holds no names of a user's. On the world corpus it gets the lexicon of `ngram`."""
        if self.model in _NOT_NETWORKS:
            return int(self.settings(self.model).max_lexicon)
        return int(self.settings("ngram").max_lexicon) if self.world else 0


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


def _read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise OnomaError(f"{path} is not valid YAML: {error}") from None


@cache
def _defaults() -> Any:
    return _read_yaml(PIPELINE / "params.yaml")


def _over(defaults: Any, own: Any) -> Any:
    if not (isinstance(defaults, dict) and isinstance(own, dict)):
        return own
    return defaults | {key: _over(defaults.get(key), value) for key, value in own.items()}


def read_values(path: Path, overrides: Mapping[str, Any] | None = None) -> Any:
    """Unchecked, with the defaults for what the file lacks. `overrides` has dotted keys, as
    `dvc exp run -S` does."""
    values = _over(_defaults(), _read_yaml(path) or {})
    for key, value in (overrides or {}).items():
        for name in reversed(key.split(".")):
            value = {name: value}
        values = _over(values, value)
    return values


def builds_on_shipped(family: str) -> bool:
    return family in _NOT_NETWORKS and family_class(family).builds_on_shipped


def check_suits_world(family: str) -> None:
    if builds_on_shipped(family):
        raise OnomaError(
            "transfer builds on the shipped model, which has seen the world corpus's test rows. "
            "Point data.path at your own names, or choose another model, such as ngram"
        )


def read_params(
    path: Path = Path("params.yaml"), overrides: Mapping[str, Any] | None = None
) -> Params:
    params = _checked(Params, read_values(path, overrides))
    params._project = path.parent
    own = sorted(file.stem for file in (path.parent / OWN_FAMILIES).glob("*.py"))
    if clashes := set(own) & set(family_names()):
        raise OnomaError(f"onoma has a family {min(clashes)} too. Rename yours, in {OWN_FAMILIES}")
    families = [name for name in (*family_names(), *own) if name != RETIRED]
    if params.model not in families:
        cause = "is no longer trained" if params.model == RETIRED else "is no family"
        raise OnomaError(
            f"params.yaml: model: {params.model!r} {cause}. Allowed: {', '.join(families)}"
        )
    if params.model not in params.models:
        raise OnomaError(f"params.yaml: models.{params.model} is missing")
    return params
