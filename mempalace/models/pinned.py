"""The models that are known here, each pinned to a commit of its repository and to its files' hashes."""

from collections.abc import Mapping
from typing import NamedTuple

from mempalace.config import DEFAULT_MODEL

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
LONGEST_PAIR = 192
"""The most tokens that the entailment model reads at once: a claim and its evidence."""


class Pinned(NamedTuple):
    repository: str
    revision: str
    sha256: Mapping[str, str]
    """By file."""
    onnx: str | None = None
    """Its ONNX file. Without one, its weights are converted on this machine."""


ENGLISH_EMBEDDER = Pinned(
    DEFAULT_MODEL,
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    onnx="onnx/model_quantized.onnx",
)
MULTILINGUAL_EMBEDDER = Pinned(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        CONFIG: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)
ENTAILMENT = Pinned(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    {
        CONFIG: "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342",
        TOKENIZER: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        WEIGHTS: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
)
BY_REPOSITORY = {one.repository: one for one in (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, ENTAILMENT)}
