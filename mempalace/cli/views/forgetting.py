"""What `forget` would erase, or has erased, in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, view
from mempalace.language.plurals import amounts, counted
from mempalace.records import Json


@view("forget")
def _forgotten(result: Json) -> Lines:
    if not result["counts"]:
        yield result["hint"]
    elif result["dry_run"]:
        yield from _items(result)
    else:
        yield f"Erased {amounts(result['counts'])}. Exports and backups made by hand keep their copies."
    yield from _remaining(result)
    if unmatched := result.get("unmatched_ids"):
        yield Text(f"No match: {', '.join(unmatched)}.", "yellow")
    yield from (Text(f"It does not reach {path}.", "yellow") for path in result.get("out_of_reach", []))
    if backups := result.get("backups"):
        yield backups["note"]
        yield from (Text(f"  {path}", "dim") for path in backups.get("paths", []) if result["dry_run"])
    if result["dry_run"] and result["counts"]:
        yield from _offers(result)


def _items(result: Json) -> Lines:
    finer = {one["drawer_id"]: one for one in result.get("by_sentence", {}).get("matches", [])}
    for item in (*result["matches"], *result["related"]):
        own_id = item.get("drawer_id") or item["id"]
        place = "  ".join(filter(None, (item["kind"].replace("_", " "), item.get("date"), item["wing"])))
        yield Text.assemble((f"{place}  ", "bold cyan"), (own_id, "dim"))
        if item["kind"] == "drawer" and own_id in finer:
            yield finer[own_id]["text"]
            yield Text(f"Either {_size(finer[own_id])}, or {_size(item)}.", "yellow")
        else:
            yield item["text"]
            yield Text(f"{item.get('why', '')} It would take {_size(item)}.".strip(), "dim")
        yield ""
    if more := result.get("not_shown"):
        yield f"And {more:,} more."


def _size(item: Json) -> str:
    characters, revisions = item.get("characters", len(item["text"])), item.get("revisions")
    if item["kind"] != "sentence":
        return counted(characters, "character") + (
            f" and {counted(revisions, 'revision')}" if revisions else ""
        )
    whole = counted(item["drawer_characters"], "character")
    return f"{counted(item['sentences'], 'sentence')} ({characters:,} of the drawer's {whole})"


def _remaining(result: Json) -> Lines:
    if holders := result.get("remaining"):
        yield Text("These stay:", "yellow")
        for holder in holders:
            name = " ".join(filter(None, (holder["kind"].replace("_", " "), holder["id"], holder["wing"])))
            yield f"  {name}: {holder['why']}"
        if more := result["remaining_count"] - len(holders):
            yield f"  And {more:,} more."


def _offers(result: Json) -> Lines:
    # A team server of version 1.0 gives no token.
    flags = "--no-dry-run" + (f" --token {result['token']}" if "token" in result else "")
    if finer := result.get("by_sentence"):
        yield f"To erase only {amounts(finer['counts'])}, add: --unit sentence --no-dry-run --token {finer['token']}"
        yield f"To erase {amounts(result['counts'])} ({result['characters']:,} characters), add: {flags}"
    else:
        yield f"This would erase {amounts(result['counts'])}. To do it, add: {flags}"
    if result.get("needs_person"):
        yield Text("confirm_forget is on, so a person must do that, at a terminal.", "yellow")
