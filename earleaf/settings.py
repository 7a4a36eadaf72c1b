"""Settings, from environment variables that start with EARLEAF_. docs/settings.md lists them."""

from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.errors import InputError
from core.models.card import DEFAULT_MODEL

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EARLEAF_", env_ignore_empty=True, frozen=True)

    data_dir: Folder = user_data_path("earleaf", appauthor=False)
    cache_dir: Folder = user_cache_path("earleaf", appauthor=False)
    model: str = DEFAULT_MODEL
    device: Literal["auto", "cpu", "cuda"] = "auto"
    season_start_month: int | None = Field(None, ge=1, le=12)
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s]+/?$")
    tile_url: str = Field(
        "https://tile.openstreetmap.org/{z}/{x}/{y}.png", pattern=r"^(off|https?://[^\s;,'\"]+)$"
    )
    tile_credit: str = "© OpenStreetMap contributors"


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"EARLEAF_{fault['loc'][0]}".upper()
        raise InputError(f"{name} cannot be “{fault['input']}”: {fault['msg']}.") from None
