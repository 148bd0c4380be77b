"""Checked claims in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, view
from mempalace.recall.verify.reports import Verification

_STYLES = {"supported": "green", "outdated": "yellow", "contradicted": "red", "unsupported": "red"}
_INDENT = " " * 13


@view("verify")
def _claims(result: Verification) -> Lines:
    for claim in result["claims"]:
        status = claim["status"]
        yield Text.assemble((status.ljust(len(_INDENT)), f"bold {_STYLES[status]}"), claim["claim"])
        if claim["quote"]:
            yield Text(f"{_INDENT}{claim['date']}: {claim['quote']}", "dim")
        if claim["reason"]:
            yield Text(f"{_INDENT}{claim['reason']}", "dim")
        for later in claim.get("later", []):
            yield Text(f"{_INDENT}Later, {later['date']}: {later['text']}", "yellow")
    yield from notices(result, "dim")
