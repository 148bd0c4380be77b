"""The two architectures: BERT (Devlin et al., 2019) and DeBERTa (He et al., 2021)."""

from collections.abc import Callable

import numpy as np
import onnx

from mempalace.models.conversion.graph import Array, Graph
from mempalace.models.pinned import LONGEST_PAIR
from mempalace.records import Json


def build(config: Json, weight: Callable[[str], Array]) -> onnx.ModelProto:
    """`config` is the model's `config.json`."""
    architectures = {"BertModel": _bert, "DebertaV2ForSequenceClassification": _deberta_classifier}
    return architectures[config["architectures"][0]](Graph(weight, config["layer_norm_eps"]), config)


def _bert(graph: Graph, config: Json) -> onnx.ModelProto:
    """It gives a vector for each token."""
    heads, width = config["num_attention_heads"], config["hidden_size"]
    # All tokens are of the first type, so that type's vector is added to every position's.
    places = graph.weight("embeddings.position_embeddings.weight")
    places = places + graph.weight("embeddings.token_type_embeddings.weight")[0]
    own_places = graph.rows(graph.constant(places), graph.integers(0), graph.node("Shape", graph.tokens))
    rows = graph.node("Add", graph.embedding("embeddings.word_embeddings"), own_places)
    rows = graph.normalised(rows, "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        queries, keys, values = (
            _by_head(graph, graph.linear(rows, f"{layer}.attention.self.{part}"), heads)
            for part in ("query", "key", "value")
        )
        attended = _attend(graph, _products(graph, queries, keys), values, scale=(width / heads) ** -0.5)
        rows = _rest_of_layer(graph, layer, rows, attended)
    return graph.model(graph.node("Unsqueeze", rows, graph.integers(0)), [1, "tokens", width])


def _deberta_classifier(graph: Graph, config: Json) -> onnx.ModelProto:
    """It gives the probability of each label."""
    heads, width, layers = config["num_attention_heads"], config["hidden_size"], config["num_hidden_layers"]
    distances = _Distances(graph, config)
    rows = graph.embedding("deberta.embeddings.word_embeddings")
    rows = graph.normalised(rows, "deberta.embeddings.LayerNorm")
    for number in range(layers):
        layer = f"deberta.encoder.layer.{number}"
        query, key, value = (f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        queries, keys, values = (
            _by_head(graph, graph.linear(rows, one), heads) for one in (query, key, value)
        )
        scores = graph.node(
            "Sum",
            _products(graph, queries, keys),
            distances.scores_of_queries(queries, key),
            distances.scores_of_keys(keys, query),
        )
        attended = _attend(graph, scores, values, scale=(3 * width / heads) ** -0.5)
        if number == layers - 1:  # only the first token is classified
            rows, attended = (
                graph.rows(one, graph.integers(0), graph.integers(1)) for one in (rows, attended)
            )
        rows = _rest_of_layer(graph, layer, rows, attended)
    logits = graph.exact_linear(graph.gelu(graph.exact_linear(rows, "pooler.dense")), "classifier")
    return graph.model(graph.node("Softmax", logits), [1, len(config["id2label"])])


class _Distances:
    """DeBERTa's attention also weighs how far apart two tokens are.

    The vectors of the distances do not depend on the text, so each layer's are worked out here, once.
    """

    def __init__(self, graph: Graph, config: Json) -> None:
        self._graph, self._heads = graph, config["num_attention_heads"]
        table = graph.weight("deberta.encoder.rel_embeddings.weight")
        table = table - table.mean(axis=1, keepdims=True)
        table = table / np.sqrt(table.var(axis=1, keepdims=True) + graph.epsilon)
        table = table * graph.weight("deberta.encoder.LayerNorm.weight")
        table = table + graph.weight("deberta.encoder.LayerNorm.bias")
        self._vectors = table[_buckets(np.arange(1 - LONGEST_PAIR, LONGEST_PAIR), config)]

        # A text of n tokens needs the 2n - 1 distances in the middle.
        count = graph.node("Shape", graph.tokens)
        self._first = graph.node("Sub", graph.integers(LONGEST_PAIR), count)
        self._end = graph.node("Add", graph.integers(LONGEST_PAIR - 1), count)
        places = graph.rows(graph.integers(*range(LONGEST_PAIR)), graph.integers(0), count)
        apart = graph.node("Sub", graph.node("Unsqueeze", places, graph.integers(1)), places)
        middle = graph.node("Sub", count, graph.integers(1))
        shape = graph.node("Concat", graph.integers(self._heads), count, count, axis=0)
        self._from_query = graph.node("Expand", graph.node("Add", middle, apart), shape)
        self._from_key = graph.node("Expand", graph.node("Sub", middle, apart), shape)

    def scores_of_queries(self, queries: str, projection: str) -> str:
        return self._scores(queries, projection, self._from_query)

    def scores_of_keys(self, keys: str, projection: str) -> str:
        return self._graph.node("Transpose", self._scores(keys, projection, self._from_key), perm=[0, 2, 1])

    def _scores(self, tokens: str, projection: str, columns: str) -> str:
        graph = self._graph
        projected = self._vectors @ graph.weight(f"{projection}.weight").T + graph.weight(
            f"{projection}.bias"
        )
        by_head = projected.reshape(len(projected), self._heads, -1).transpose(1, 2, 0)
        needed = graph.rows(graph.constant(by_head), self._first, self._end, axis=2)
        return graph.node("GatherElements", graph.node("MatMul", tokens, needed), columns, axis=2)


def _buckets(distances: Array, config: Json) -> Array:
    """The row of the model's table for each. Near ones have their own, and far ones share on a log scale."""
    count, farthest = config["position_buckets"], config["max_position_embeddings"] - 1
    near, far = count // 2, np.maximum(np.abs(distances), count // 2)
    shared = near + np.ceil(np.log(far / near) / np.log(farthest / near) * (near - 1))
    rows: Array = count + np.where(far > near, shared * np.sign(distances), distances).astype(np.intp)
    return rows


def _by_head(graph: Graph, rows: str, heads: int) -> str:
    return graph.node("Transpose", graph.node("Reshape", rows, graph.integers(0, heads, -1)), perm=[1, 0, 2])


def _products(graph: Graph, queries: str, keys: str) -> str:
    return graph.node("MatMul", queries, graph.node("Transpose", keys, perm=[0, 2, 1]))


def _attend(graph: Graph, scores: str, values: str, scale: float) -> str:
    shares = graph.node("Softmax", graph.node("Mul", scores, graph.constant(scale)))
    by_token = graph.node("Transpose", graph.node("MatMul", shares, values), perm=[1, 0, 2])
    return graph.node("Reshape", by_token, graph.integers(0, -1))


def _rest_of_layer(graph: Graph, layer: str, rows: str, attended: str) -> str:
    rows = graph.node("Add", rows, graph.linear(attended, f"{layer}.attention.output.dense"))
    rows = graph.normalised(rows, f"{layer}.attention.output.LayerNorm")
    widened = graph.gelu(graph.linear(rows, f"{layer}.intermediate.dense"))
    rows = graph.node("Add", rows, graph.linear(widened, f"{layer}.output.dense"))
    return graph.normalised(rows, f"{layer}.output.LayerNorm")
