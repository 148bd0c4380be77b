"""Train the classifiers that propose pins, one for each known embedder.

    python training/proposals.py [--cache FOLDER]

Afterwards, raise `VERSION` in `mempalace/pins/proposing/chore.py`, so that palaces are read again.
"""

import argparse
import random
import re
import shelve
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mempalace.config import EmbedderSettings
from mempalace.language.languages import ENGLISH, Languages
from mempalace.models.embedder import Embedder
from mempalace.models.pinned import MULTILINGUAL_EMBEDDER
from mempalace.pins.proposing import classifier, cues
from mempalace.pins.proposing.chore import MODELS

HERE = Path(__file__).parent
FILLINGS = 12
WRITTEN_WEIGHT = 3
"""A sentence that was written out says more than one more filling of a frame."""
DECAY, STEPS, RATE, MOMENTUM = 2e-4, 800, 0.5, 0.95
FOLDS = 4
LANGUAGES = Languages(("de", "es", "fr", "it", "pt", "ru", "zh", "ja"))


class Example(NamedTuple):
    text: str
    label: str
    weight: float
    source: str
    """Its frame, or the sentence as written. A test keeps those of one source together."""
    is_foreign: bool = False


def examples(is_multilingual: bool) -> Iterator[Example]:
    parts = tomllib.loads((HERE / "frames.toml").read_text(encoding="utf-8"))
    for label, frames in parts["frames"].items():
        for frame in frames:
            chance = random.Random(frame)
            for _ in range(FILLINGS):
                yield Example(varied(filled(frame, parts, chance), parts, chance), label, 1, frame)
    written = tomllib.loads((HERE / "sentences.toml").read_text(encoding="utf-8"))
    for language in written if is_multilingual else ["english"]:
        for label, lines in written[language].items():
            for line in lines.strip().splitlines():
                yield Example(line, label, WRITTEN_WEIGHT, line, language != "english")
                if language == "english":
                    yield Example(varied(line, parts, random.Random(line)), label, 1, line)


def filled(frame: str, parts: dict, chance: random.Random) -> str:
    do, did, thing = chance.choice(parts["tasks"]).split(" | ")
    habit, practice = chance.choice(parts["habits"]).split(" | ")
    occasion, day, soon = (chance.choice(parts[name]) for name in ("occasions", "days", "soon"))
    text = frame.format(
        do=do, did=did, thing=thing, habit=habit, practice=practice, occasion=occasion, day=day, soon=soon
    )
    return re.sub(r" (?=\.|$)", "", text[0].upper() + text[1:])


def varied(text: str, parts: dict, chance: random.Random) -> str:
    roll = chance.random()
    if roll < 0.3:
        return f"{chance.choice(parts['openers'])} {text if re.match(r'I[ ]', text) else text[0].lower() + text[1:]}"
    if roll < 0.45 and text.endswith("."):
        return f"{text[:-1]}, {chance.choice(parts['closers'])}."
    return text


def embedded(model: str, texts: list[str], cache: Path) -> list[bytes]:
    embedder = Embedder(EmbedderSettings(model=model))
    with shelve.open(str(cache / model.replace("/", "-"))) as known:
        for text in texts:
            if text not in known:
                embedder.load(download=True)
                [known[text]] = embedder.passages([text])
        return [known[text] for text in texts]


def fitted(inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A multinomial logistic regression, by gradient descent with momentum."""
    wanted = np.eye(len(classifier.LABELS), dtype=np.float32)[labels]
    shares = (weights / weights.sum()).astype(np.float32)[:, None]
    found = np.zeros((inputs.shape[1], wanted.shape[1]), np.float32)
    speed = np.zeros_like(found)
    for _ in range(STEPS):
        slope = inputs.T @ ((classifier.softmax(inputs @ found) - wanted) * shares) + DECAY * found
        speed = MOMENTUM * speed - RATE * slope
        found += speed
    return found


def train(model: str, cache: Path) -> None:
    is_multilingual = model == MULTILINGUAL_EMBEDDER.repository
    taught = list(dict.fromkeys(examples(is_multilingual)))
    vectors = embedded(model, [one.text for one in taught], cache)
    found = [cues.of(one.text, LANGUAGES if one.is_foreign else ENGLISH) for one in taught]
    rows = list(map(classifier.inputs, vectors, found))
    if is_multilingual:  # Each once more, as if in a language whose cues are unknown.
        rows += map(classifier.inputs, vectors, (one & cues.IN_ANY_LANGUAGE for one in found))
        taught *= 2
    inputs, weights = np.array(rows), np.array([one.weight for one in taught])
    labels = np.array([classifier.LABELS.index(one.label) for one in taught])
    is_held_out = np.array([random.Random(one.source).randrange(FOLDS) == 0 for one in taught])
    trial = fitted(inputs[~is_held_out], labels[~is_held_out], weights[~is_held_out])
    right = (inputs[is_held_out] @ trial).argmax(axis=1) == labels[is_held_out]
    print(f"{model}: {len(taught)} examples, {right.mean():.2f} right on frames and sentences held out")
    np.save(classifier.weights_path(model), fitted(inputs, labels, weights).astype(np.float16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cache", type=Path, help="keep the sentences' vectors here between runs")
    parser.add_argument("--model", choices=MODELS, help="train for this embedder alone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for model in [options.model] if options.model else MODELS:
            train(model, options.cache or Path(scratch))


if __name__ == "__main__":
    main()
