"""What `forget` would erase, or has erased, in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, view
from mempalace.cli.views.upkeep import _amounts, _words
from mempalace.records import Json


@view("forget")
def _forgotten(result: Json) -> Lines:
    if result["dry_run"]:
        for match in (*result["matches"], *result["related"]):
            yield from _match(match)
    if not result["counts"]:
        yield result["hint"]
    elif result["dry_run"]:
        yield f"This would erase {_amounts(result['counts'])}. Add --no-dry-run to do it."
    else:
        yield f"Erased {_amounts(result['counts'])}. Backups, exports and the hosts' transcripts keep their copies."
    if unmatched := result.get("unmatched_ids"):
        yield Text(f"No match: {', '.join(unmatched)}.", "yellow")
    yield from (Text(f"It does not reach {path}.", "yellow") for path in result.get("out_of_reach", []))


def _match(match: Json) -> Lines:
    place = "  ".join(filter(None, (_words(match["kind"]), match.get("date"), match["wing"])))
    yield Text.assemble((f"{place}  ", "bold cyan"), (match.get("drawer_id") or match["id"], "dim"))
    yield match["text"]
    if "characters" in match and (match["text"].startswith("…") or match["text"].endswith("…")):
        yield Text(f"All of its {match['characters']:,} characters would go.", "yellow")
    yield ""
