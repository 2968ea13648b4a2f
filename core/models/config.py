"""The settings that every kind of run has."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic.dataclasses import dataclass

from core.errors import InputError

Device = Literal["auto", "cuda", "mps", "cpu"]
DEVICES: tuple[str, ...] = get_args(Device)
ENCODERS = {
    "FacebookAI/roberta-base": "The default: accurate, and trains in minutes on a CPU. 500 MB.",
    "sentence-transformers/all-MiniLM-L6-v2": "Eight times as fast and less accurate. 90 MB.",
    "FacebookAI/roberta-large": "For a GPU. 1.4 GB.",
    "google-bert/bert-base-uncased": "The review paper's. 440 MB.",
}
ROBERTA, MINILM, ROBERTA_LARGE, BERT = ENCODERS

STRICT = ConfigDict(strict=True)
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Name = Annotated[str, StringConstraints(pattern=r"\S")]
Rate = Annotated[float, Field(gt=0, lt=1)]
Chance = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(gt=0, le=1)]


@dataclass(frozen=True, config=STRICT)
class RunConfig:
    """For `tuned_layers`, None means the whole encoder."""

    encoder: Name = ROBERTA
    frozen_epochs: Count = 8
    epochs: Count = 2
    tuned_layers: Count | None = 6
    learning_rate: Rate = 3e-5
    head_learning_rate: Rate = 1e-3
    weight_decay: Chance = 0.05
    dropout: Chance = 0.3
    batch_size: Positive = 4
    max_length: Annotated[int, Field(ge=16)] = 512
    width: Annotated[int, Field(ge=2)] = 128
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    device: Device = "auto"

    @model_validator(mode="wrap")
    @classmethod
    def _explain_refusal(cls, values: Any, validate: Callable[[Any], Self]) -> Self:
        try:
            config = validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = problem["loc"][0]
            name = fields(cls)[name].name if isinstance(name, int) else name
            wanted = problem["msg"].replace("Input should", "It must")
            raise InputError(f"The setting {name} is {problem['input']!r}. {wanted}.") from None
        if not config.epochs + config.frozen_epochs:
            raise InputError("The setting epochs is 0. It must be at least 1 when there are no frozen epochs.")
        return config

    def to_record(self) -> dict[str, Any]:
        return asdict(self)

    def identity(self) -> dict[str, Any]:
        """What a run keeps. It may resume on another device."""
        return {name: value for name, value in asdict(self).items() if name != "device"}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        names = [setting.name for setting in fields(cls)]
        if unknown := sorted(set(record) - set(names)):
            raise InputError(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(names)}.")
        return cls(**record)
