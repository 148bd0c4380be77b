"""The model that tells whether one English text follows from another. Only `verify` loads it."""

import re
import threading
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mempalace.errors import PalaceError
from mempalace.models import hub, runtime
from mempalace.models.converted import Converted
from mempalace.models.pinned import ENTAILMENT, LONGEST_PAIR, WEIGHTS

_IDLE_SECONDS = 300.0
_RETRY_SECONDS = 600
# The vocabulary is in order of frequency, and everyday English words are all among its first.
_COMMON_TOKENS = 30_000


class Odds(NamedTuple):
    """They add up to 1, and are in the order of the model's labels."""

    contradiction: float
    entailment: float
    neutral: float


class Entailment:
    """Safe to share between threads."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        self._session, self._tokenizer = runtime.load(model, tokenizer, max_tokens=None)

    def odds(self, premise: str, hypothesis: str) -> Odds | None:
        """None if they are too long together. To cut either short might cut off a "not"."""
        import numpy as np

        # Otherwise a text that holds "[SEP]" would end there.
        pair = tuple(text.replace("[", "(").replace("]", ")") for text in (premise, hypothesis))
        ids = self._tokenizer.encode(pair).ids
        if len(ids) > LONGEST_PAIR:
            return None
        [[odds]] = self._session.run(None, {"input_ids": np.array([ids], np.int64)})
        return Odds(*odds.tolist())

    def familiar_share(self, text: str) -> float:
        """Of the words in lower case, since names are strange in any language."""
        words = [word for word in re.findall(r"[^\W\d_]{3,}", text) if word.islower()][:50]
        tokens = [self._tokenizer.encode(word, add_special_tokens=False).ids for word in words]
        return sum(len(ids) == 1 and ids[0] < _COMMON_TOKENS for ids in tokens) / len(words) if words else 1


class Keeper:
    """Fetches the model when it is first wanted, and holds it in memory until it has been idle a while."""

    def __init__(self) -> None:
        self.files = Converted(ENTAILMENT)
        self._model: Entailment | None = None
        self._last_used = 0.0
        self._lock = threading.Lock()

    def model(self) -> Entailment:
        """It never waits for a download. If there is no model yet, the error says why."""
        with self._lock:
            if self._model is None:
                runtime.require()
                if not self.files.is_whole():
                    raise self._fetch()
                self._model = Entailment(self.files.model, self.files.tokenizer)
                threading.Thread(target=self._let_go_when_idle, name="entailment", daemon=True).start()
            self._last_used = time.monotonic()
            return self._model

    def _fetch(self) -> PalaceError:
        """Start it, where that may be done. Returns what to tell the caller."""
        if not self.files.is_under_way():
            if hub.is_offline() and not hub.cached(ENTAILMENT.repository, ENTAILMENT.revision, WEIGHTS):
                return PalaceError("The model is not on this machine.", "HF_HUB_OFFLINE forbids fetching it.")
            if failure := self.files.last_failure(_RETRY_SECONDS):
                return PalaceError(failure, f"It is tried again after {_RETRY_SECONDS // 60} minutes.")
            self.files.start()
        return PalaceError(
            "The model is being fetched, once for this machine (283 MB).",
            "Verify again in a minute, or after `reconnect`, which waits for it.",
        )

    def _let_go_when_idle(self) -> None:
        while True:
            time.sleep(_IDLE_SECONDS / 10)
            with self._lock:
                if time.monotonic() - self._last_used >= _IDLE_SECONDS:
                    self._model = None
                    break
        runtime.return_freed_memory()


@cache
def keeper() -> Keeper:
    """One for the process, however many palaces it has open."""
    return Keeper()
