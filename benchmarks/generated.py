"""Generated text, for palaces of any size."""

import datetime as dt
import itertools
import json
import random

from mempalace.config import EmbedderSettings
from mempalace.models.model_files import locate

FIRST_DAY, DAYS, WINGS, PASSAGES_A_DRAWER = dt.date(2023, 1, 1), 1000, 10, 5


class Writer:
    """English words at Zipf's frequencies, with a name and an amount in some sentences."""

    def __init__(self, seed):
        vocabulary = json.loads(locate(EmbedderSettings(), download=True)[1].read_bytes())["model"]["vocab"]
        self.words = [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 3]
        self.weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(self.words))))
        self.random = random.Random(seed)

    def phrase(self, length):
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=length))

    def passage(self):
        name = self.random.choice(self.words[5000:5300]).title()
        text = f"## {self.phrase(2)}\nWe {self.phrase(12)}. The {self.phrase(12)}."
        if self.random.random() < 0.2:
            text += f" The {self.phrase(2)} for {name} is ${self.random.randrange(5, 900)}."
        return text
