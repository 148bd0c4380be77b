"""Vectors from an OpenAI-compatible endpoint."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mempalace.config import EmbedderSettings
from mempalace.errors import PalaceError
from mempalace.masking import mask
from mempalace.models import endpoint

# Any model takes a text of this many characters, so a refusal of it has another cause.
_SHORTEST_CUT = 64


def embed(settings: EmbedderSettings, texts: Sequence[str]) -> NDArray[np.float32]:
    """A text that is too long for the endpoint gets the vector of its beginning, and costs no other text."""
    rows = _fitted(settings, list(texts))
    try:
        vectors = np.array(rows, np.float32)
    except (TypeError, ValueError):
        vectors = np.zeros(0, np.float32)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise _no_vectors(settings)
    return vectors


def _fitted(settings: EmbedderSettings, texts: list[str]) -> list[object]:
    try:
        return _asked(settings, texts)
    except endpoint.TooLongError:
        if half := len(texts) // 2:
            return _fitted(settings, texts[:half]) + _fitted(settings, texts[half:])
        [text] = texts
        if len(text) <= _SHORTEST_CUT:
            raise
        return _fitted(settings, [text[: len(text) * 3 // 4]])


def _asked(settings: EmbedderSettings, texts: list[str]) -> list[object]:
    body = {"model": settings.model, "input": texts}
    reply = endpoint.post(_url(settings), settings.api_key, body, timeout=30)
    try:
        # Gemini leaves out an index of 0, and some servers leave out all.
        ordered = sorted(reply["data"], key=lambda item: item.get("index") or 0)
        return [item["embedding"] for item, _ in zip(ordered, texts, strict=True)]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise _no_vectors(settings) from None


def _url(settings: EmbedderSettings) -> str:
    return f"{settings.url}".rstrip("/") + "/embeddings"


def _no_vectors(settings: EmbedderSettings) -> PalaceError:
    return PalaceError(
        f"{mask(_url(settings))[0]} did not return a vector for each text.", "Check `embedder.url`."
    )
