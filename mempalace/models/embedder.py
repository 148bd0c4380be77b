"""Text to vectors, by a local ONNX model or an OpenAI-compatible endpoint."""

import re
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mempalace.config import EmbedderSettings
from mempalace.errors import PalaceError
from mempalace.models import model_files, remote_embedder, runtime

Vectors = NDArray[np.float32]


class Backend(Protocol):
    def __call__(self, texts: Sequence[str]) -> Vectors: ...


class Embedder:
    """Loads its model on first use. Safe to share between threads."""

    def __init__(self, settings: EmbedderSettings) -> None:
        self.settings = settings
        self.identity = model_files.identity(settings)
        self._backend: Backend | None = partial(remote_embedder.embed, settings) if settings.url else None
        self._loading = threading.Lock()
        self._has_searched = False
        self.recent: OrderedDict[str, bytes] = OrderedDict()
        """Vectors by text, for a caller to keep as long as this model is in use."""

    def load(self, *, download: bool) -> Backend:
        """With `download`, files that are missing or damaged are fetched."""
        if backend := self._backend:
            return backend
        runtime.require()
        try:
            return self._load(*model_files.locate(self.settings, download=False))
        except PalaceError:
            if not download:
                raise
        # Outside the lock, so that a search never waits for a download.
        return self._load(*model_files.locate(self.settings, download=True))

    def make_room(self) -> None:
        """Let go of the model until it is next needed, unless this process searches, and so would wait for it."""
        with self._loading:
            if isinstance(self._backend, OnnxModel) and not self._has_searched:
                self._backend = None
        runtime.return_freed_memory()

    def query(self, text: str) -> Vectors:
        """Of unit length."""
        with self._loading:
            self._has_searched = True
        [vector] = self.load(download=False)([self.settings.query_prefix + text])
        unit: Vectors = vector / max(np.linalg.norm(vector), 1e-12)
        return unit

    def unknown_share(self, text: str) -> float:
        """The share of a text's words that the model knows only in scraps, and so cannot place."""
        words = re.findall(r"[A-Za-z]{3,}", text)[:50]
        if not words or not isinstance(self._backend, OnnxModel):
            return 0
        return sum(self._backend.pieces(word) * 2.5 > len(word) + 1 for word in words) / len(words)

    def passages(self, texts: Sequence[str]) -> list[bytes]:
        """As they are stored: signed bytes, which moves a cosine by less than 0.002."""
        vectors = self.load(download=False)([self.settings.passage_prefix + text for text in texts])
        peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
        return [row.tobytes() for row in np.rint(vectors * 127 / peaks).astype(np.int8)]

    def _load(self, model: Path, tokenizer: Path) -> Backend:
        with self._loading:
            self._backend = self._backend or OnnxModel(model, tokenizer, self.settings)
            return self._backend


class OnnxModel:
    def __init__(self, model: Path, tokenizer: Path, settings: EmbedderSettings) -> None:
        self._session, self._tokenizer = runtime.load(model, tokenizer, max_tokens=settings.max_tokens)
        self._inputs = [declared.name for declared in self._session.get_inputs()]
        self._pooling = settings.pooling

    def __call__(self, texts: Sequence[str]) -> Vectors:
        # One at a time: it is faster on a CPU, and an int8 model's vector would depend on its batch.
        return np.array([self._embed(text) for text in texts], np.float32)

    def pieces(self, word: str) -> int:
        return len(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def _embed(self, text: str) -> Any:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        if tokens.ndim == 1:
            return tokens  # the model pools by itself
        return tokens[0] if self._pooling == "cls" else tokens.mean(axis=0)
