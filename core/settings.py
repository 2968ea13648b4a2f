"""Settings, read from the environment. docs/settings.md describes each."""

from pathlib import Path

from pydantic import AliasChoices, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COREFDESK_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".corefdesk")
    database_url: str | None = Field(
        default=None, validation_alias=AliasChoices("COREFDESK_DATABASE_URL", "DATABASE_URL")
    )
    artefacts_url: str | None = None
    encoders: Path | None = None
    spacy_model: str | None = None
    local_worker: bool = True
    cluster: str | None = None

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = f"COREFDESK_{problem['loc'][0]}".upper()
        raise InputError(f"The setting {name} is {problem['input']!r}. {problem['msg']}.") from None
