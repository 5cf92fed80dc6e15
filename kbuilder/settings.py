"""Settings, from arguments, then `KBUILDER_*` variables, then `./kbuilder.toml`."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, PositiveInt, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from kbuilder.errors import KBuilderError
from kbuilder.options import Clustering, Coarsening, PeakFinder, Periods, Strength

FILE = Path("kbuilder.toml")


class Settings(BaseSettings):
    """Everything that can be set. Passwords are not settings: builds record these."""

    model_config = SettingsConfigDict(env_prefix="KBUILDER_", env_ignore_empty=True, frozen=True)

    store: str = "kb"
    base_iri: str = "https://example.org/kb/"
    scheduler: str | None = None
    tagger: str = "dslim/distilbert-NER"
    coarsening: Coarsening = "default"
    weights: str | None = None
    seed: NonNegativeInt = 0
    window_days: PositiveInt | None = None
    peaks: PeakFinder = "rapid-rising"
    strength: Strength = "normalised"
    periods: Periods = "lasting"
    clusters: Clustering = "gtc"

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # Windows editors put a byte-order mark first, which TOML does not allow.
        written = tomllib.loads(FILE.read_text(encoding="utf-8-sig")) if FILE.is_file() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, written)

    def of_build(self) -> dict[str, Any]:
        """The settings that can change what a build finds."""
        return self.model_dump(exclude={"store", "base_iri", "scheduler"})


def load_settings(**given: Any) -> Settings:
    """Settings with `given` on top; a value of None counts as not given."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise KBuilderError(f"{FILE} is not valid TOML in UTF-8: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise KBuilderError(
            f"Setting {first['loc'][0]}: {first['msg']}. "
            f"Check your flags, KBUILDER_* variables and {FILE}."
        ) from None
