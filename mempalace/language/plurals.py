"""Counts in words."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def amounts(counts: dict[str, int]) -> str:
    """Such as "2 drawers, 1 queued turn"."""
    return ", ".join(counted(count, kind.replace("_", " ")) for kind, count in counts.items()) or "nothing"
