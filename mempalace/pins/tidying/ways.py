"""Which model tidies when we run one ourselves, and where the drawers then go."""

import shutil
from typing import Literal
from urllib.parse import urlsplit

from mempalace.config import Settings
from mempalace.errors import PalaceError

Way = Literal["endpoint", "claude", "codex"]
_HOSTS: dict[Way, str] = {"claude": "Claude Code", "codex": "Codex"}


def available(settings: Settings) -> list[Way]:
    endpoint: list[Way] = ["endpoint"] if settings.llm.url else []
    return [*endpoint, *(program for program in _HOSTS if shutil.which(program))]


def chosen(settings: Settings, asked: Way | None) -> Way:
    ways = available(settings)
    if asked in ways or (ways and not asked):
        return asked or ways[0]
    if asked in _HOSTS:
        raise PalaceError(
            f"The program {asked} was not found.", "Install it, or choose another with --using."
        )
    raise PalaceError(
        "No language model is set up." if asked else "There is no model to tidy with.",
        "Set `llm.url` and `llm.model` in config.json, or install Claude Code or Codex. "
        'In any host, you can also say "tidy my memory".',
    )


def recipient(settings: Settings, way: Way) -> str:
    """For telling a person where their text goes."""
    if way == "endpoint":
        return f"the model at {urlsplit(settings.llm.url or '').hostname}"
    return f"the provider of the model that {_HOSTS[way]} uses, on your plan"
