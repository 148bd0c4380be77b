"""What a session gets back after a compaction: its own goal, constraints and files."""

from mempalace.recall.sessions.gists import has_constraint
from mempalace.records import Json

_BUDGET = 3000
_LATEST_TURNS = 3


def own_state(outline: Json) -> str:
    """From the `sessions` tool's outline of it."""
    session, (first, *later) = outline["sessions"][0], outline["turns"]
    latest = [f"User: {turn['prompt']} Assistant: {turn['last_words']}" for turn in later[-_LATEST_TURNS:]]
    # In the order in which they get room.
    parts = {
        "It began with": [first["prompt"]],
        "Last words": [session["last_words"]],
        "The user also said": [turn["prompt"] for turn in later if has_constraint(turn["prompt"])],
        "Left to do": session.get("open", []),
        "Changed": [", ".join(session["files"])],
        "Lately": [line.removesuffix(" Assistant: ") for line in latest],
    }
    branch = f" on {session['branch']}" if session["branch"] else ""
    lines = [f"## This session so far{branch}"]
    room = _BUDGET - len(lines[0])
    for title, items in parts.items():
        kept: list[str] = []
        # Of many, the newest are kept.
        for line in (f"- {title}: {item}" for item in reversed(items) if item):
            if len(line) < min(room, _BUDGET // 2 - len("".join(kept))):
                kept.insert(0, line)
                room -= len(line) + 1
        lines += kept
    return "\n".join(lines)
