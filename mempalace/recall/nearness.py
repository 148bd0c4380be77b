"""Every threshold that rests on the embedding model's cosines, for each model that is known here."""

from dataclasses import dataclass

from mempalace.models.pinned import MULTILINGUAL_EMBEDDER
from mempalace.store.catalogue import View


@dataclass(frozen=True)
class Nearness:
    """The defaults were set for all-MiniLM-L6-v2, on the corpora of docs/benchmarks.md."""

    least_candidate: float = 0.12
    """A passage that shares no term with the query must be at least this near it."""
    least_reach: float = 0.25
    """The nearest passage counts as fully near only when it is this much nearer than an ordinary one."""

    some_support: float = 0.27
    """Below this, the best passage is no evidence, however small the palace."""
    chance_support: float = 0.13
    chance_per_tenfold: float = 0.083
    """How near the nearest passage comes to an unrelated query. Among more passages, it is nearer."""
    unknown_words: float = 0.3
    """What is asked on top for a query whose words the model knows only in scraps."""
    unknown_name: float = 0.05
    """And for one with a name that occurs nowhere."""
    close_call: float = 0.15
    """Within this of what is enough, the query's bare words are compared too, which costs a second vector."""
    strong_support: float = 0.75

    later_for_the_first: float = 0.3
    """The least score of a later passage beside the first hit. A stricter cut loses changes told in other words."""
    later_for_the_rest: float = 0.8
    """And beside any other hit."""
    later_for_a_claim: float = 0.75
    """And beside a supported claim, where a warning that always came would say nothing."""
    later_for_an_event: float = 0.8
    """And beside a claim that something happened, which only a correction can change."""

    same_matter: float = 0.4
    """A passage this near a claim may support or contradict it in quite other words."""

    least_mention: float = 0.35
    """A history has mentions only if some passage scores this: its cosine, and up to a half for the topic's words."""

    any_topic: float = 0.3
    """A pin's topic names what a query asks about only as far as it is nearer than this."""
    same_topic: float = 0.5
    """A pin's topic this near a history's is the same, where no drawer has the history's own words."""


_USUAL = Nearness()
# It puts unrelated texts nearer to each other. A name that occurs nowhere may be there in another script, and a
# query's bare words told no more than the whole of it.
_MULTILINGUAL = Nearness(
    some_support=0.39,
    chance_support=0.3,
    chance_per_tenfold=0.04,
    unknown_words=0.15,
    unknown_name=0,
    close_call=0,
    least_mention=0.42,
)


def of(view: View) -> Nearness:
    """For the model that made the view's vectors."""
    return _MULTILINGUAL if MULTILINGUAL_EMBEDDER.repository in (view.embedder or "") else _USUAL
