"""Which folders are never captured. Hooks use this on every turn, so it needs the standard library alone."""

from pathlib import Path


def lies_in(folder: str, rules: list[str]) -> bool:
    """Whether `folder` is under one of the rules that are paths. The other rules name wings."""
    paths = (Path(rule).expanduser() for rule in rules)
    return any(path.is_absolute() and Path(folder).resolve().is_relative_to(path.resolve()) for path in paths)
