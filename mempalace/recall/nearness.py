"""Every threshold that rests on the embedding model's cosines. Another model needs its own.

They were set for all-MiniLM-L6-v2, on the corpora of docs/benchmarks.md.
"""

LEAST_CANDIDATE = 0.12
"""A passage that shares no term with the query must be at least this near it."""
LEAST_REACH = 0.25
"""The nearest passage counts as fully near only when it is this much nearer than an ordinary one."""

SOME_SUPPORT = 0.27
"""Below this, the best passage is no evidence, however small the palace."""
CHANCE_SUPPORT, CHANCE_PER_TENFOLD = 0.13, 0.083
"""How near the nearest passage comes to an unrelated query. Among more passages, it is nearer."""
UNKNOWN_WORDS = 0.3
"""What is asked on top for a query whose words the model knows only in scraps."""
UNKNOWN_NAME = 0.05
"""And for one with a name that occurs nowhere."""
CLOSE_CALL = 0.12
"""Within this of what is enough, the query's bare words are compared too, which costs a second vector."""
STRONG_SUPPORT = 0.75

LATER_FOR_THE_FIRST = 0.3
"""The least score of a later passage beside the first hit. A stricter cut loses changes told in other words."""
LATER_FOR_THE_REST = 0.8
"""And beside any other hit."""
LATER_FOR_A_CLAIM = 0.75
"""And beside a supported claim, where a warning that always came would say nothing."""
LATER_FOR_AN_EVENT = 0.8
"""And beside a claim that something happened, which only a correction can change."""

SAME_MATTER = 0.4
"""A passage this near a claim may support or contradict it in quite other words."""

LEAST_MENTION = 0.35
"""A history has mentions only if some passage scores this: its cosine, and up to a half for the topic's words."""

ANY_TOPIC = 0.3
"""A pin's topic names what a query asks about only as far as it is nearer than this."""
SAME_TOPIC = 0.5
"""A pin's topic this near a history's is the same, where no drawer has the history's own words."""
