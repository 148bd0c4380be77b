"""The settings. Entry points load them once and pass them on."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from mempalace import environment
from mempalace.errors import PalaceError, UsageError
from mempalace.files import expanded, write_atomically

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class Section(BaseModel):
    # Unknown keys are let be: MemPalace 3.x keeps its own in the same file.
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class EmbedderSettings(Section):
    model: str = Field(
        default=DEFAULT_MODEL,
        description="A Hugging Face repository, a folder, or a model at `url`. Unset, it follows the languages.",
    )
    revision: str | None = Field(
        default=None, description="The repository's commit. The default model is pinned."
    )
    file: str | None = Field(default=None, description="The ONNX file in it. Default: `onnx/model.onnx`.")
    pooling: Literal["mean", "cls"] = Field(default="mean", description="`mean` or `cls`.")
    query_prefix: str = Field(default="", description="Put before each query, such as `query: ` for E5.")
    passage_prefix: str = Field(default="", description="Put before each passage.")
    max_tokens: int = Field(default=192, ge=16, description="How much of a passage the model reads.")
    url: str | None = Field(default=None, description="An OpenAI-compatible endpoint, up to `/v1`.")
    api_key: str | None = Field(default=None, description="Its key.", repr=False)


class LlmSettings(Section):
    url: str | None = Field(default=None, description="An OpenAI-compatible endpoint, up to `/v1`. Optional.")
    model: str | None = Field(default=None, description="The model to ask for.")
    api_key: str | None = Field(default=None, description="Its key.", repr=False)
    timeout: float = Field(default=120, gt=0, description="Seconds to wait for one reply.")


class HookSettings(Section):
    enabled: bool = Field(
        default=True, description="False turns hooks off: no capture, and nothing injected."
    )
    actions: bool = Field(
        default=False, description="Also capture what a turn did: commands, errors, changed files, plans."
    )
    auto_save: bool = Field(default=True, description="Capture finished turns. False pauses capture.")
    silent_save: bool = Field(
        default=True, description="False also asks the agent for a checkpoint now and then."
    )
    desktop_toast: bool = Field(
        default=False, description="Have the host show a notice when a turn is captured."
    )
    recall_on_prompt: bool = Field(default=False, description="Add strong keyword evidence to each prompt.")
    exclude: list[str] = Field(default=[], description="Folders and wings that are never captured.")


class Settings(Section):
    palace_path: str | None = Field(
        default=None, description="The palace. Default: `palace` in the config folder."
    )
    read_only: bool = Field(default=False, description="Refuse every change to memory.")
    language: tuple[str, ...] | None = Field(
        default=None,
        description="The languages for a new palace and for `reindex`, such as `de,en`. Default: `en`.",
    )
    date_order: Literal["month-first", "day-first"] | None = Field(
        default=None,
        description="How to read 03/04/2026: `month-first` or `day-first`. Unset, it is ambiguous.",
    )
    telemetry: bool = Field(
        default=False, description="Log search timings and counts to the palace's folder."
    )
    verify_model: bool = Field(
        default=True, description="Let `verify` fetch and use its model. False leaves it to compare wording."
    )
    confirm_forget: bool = Field(
        default=False, description="Ask the person before an agent erases anything with `forget`."
    )
    auto_backup: bool = Field(default=True, description="Back up this palace on each day with changes.")
    backup_path: str | None = Field(
        default=None, description="Where automatic backups go. Default: `backups` in the config folder."
    )
    backup_megabytes: int = Field(
        default=2000, ge=0, description="The most disk that they take together. The newest is always kept."
    )
    embedder: EmbedderSettings = Field(default_factory=EmbedderSettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    hooks: HookSettings = Field(default_factory=HookSettings)
    exact_limit: int = Field(
        default=2_000_000, ge=0, description="A scope up to this many passages skips the index."
    )
    index: str = Field(default="chroma", description="The vector index: a `mempalace.indexes` entry point.")
    chroma_url: str | None = Field(default=None, description="A Chroma server to hold the vector index.")
    chroma_token: str | None = Field(default=None, description="Its token.", repr=False)
    url: str | None = Field(
        default=None, description="A team server, which every program then uses instead of the palace."
    )
    token: str | None = Field(default=None, description="The bearer token for a team server.", repr=False)
    runners: dict[str, list[str]] = Field(
        default={}, description="Commands that `task launch` may run, by name."
    )

    @field_validator("language", mode="before")
    @classmethod
    def _as_codes(cls, written: object) -> object:
        from mempalace.language.languages import Languages

        if not isinstance(written, str | list | tuple):
            return written
        try:
            return Languages.named(written if isinstance(written, str) else map(str, written)).codes
        except UsageError as error:
            raise ValueError(f"{error.message} {error.hint}".rstrip(".")) from None

    @property
    def palace(self) -> Path:
        return environment.palace_path(self.palace_path)


def load_settings(palace: str | Path | None = None, *, read_only: bool = False) -> Settings:
    """Arguments override variables, which override `config.json`."""
    raw = environment.raw_settings()
    if palace:
        raw["palace_path"] = str(expanded(palace).absolute())
    if read_only:
        raw["read_only"] = True
    try:
        return Settings.model_validate(raw)
    except ValidationError as error:
        first = error.errors()[0]
        raise PalaceError(
            f"The setting {'.'.join(map(str, first['loc']))} is wrong: {first['msg'].removeprefix('Value error, ')}.",
            f"Correct it in {environment.config_path()} or in its MEMPALACE_ variable.",
        ) from None


def save_settings(changes: dict[str, Any]) -> None:
    """Merge `changes` into `config.json`, keeping every other key."""
    written = environment.read_config()
    for key, value in changes.items():
        written[key] = {**(written.get(key) or {}), **value} if isinstance(value, dict) else value
    write_atomically(environment.config_path(), json.dumps(written, indent=2, ensure_ascii=False) + "\n")
