"""Plans and the audit in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, view
from mempalace.language.plurals import counted
from mempalace.records import Json

_STEPS = {
    "add": "{subject} → {predicate} → {object} from {valid_from}",
    "invalidate": "End {subject} → {predicate} → {object} on {ended}",
    "merge": "Merge the {what} {old!r} into {into!r}",
    "link": "Link {source_wing} / {source_room} ↔ {target_wing} / {target_room}",
}


@view("kg_suggest", "kg_normalize", "propose_tunnels")
def _plan(result: Json) -> Lines:
    if "applied" in result:
        same = f" {counted(result['unchanged'], 'step')} changed nothing." if result["unchanged"] else ""
        yield result.get("hint", f"Applied {counted(result['applied'], 'step')}.{same}")
        return
    for step in result["steps"]:
        until = f" until {step['valid_to']}" if "valid_to" in step else ""
        doubt = "  (doubtful: left out unless you take it in)" if step.get("doubtful") else ""
        yield Text.assemble(_STEPS[step["do"]].format_map(step) + until, (doubt, "yellow"))
        yield Text(f"    {step['why']}", "dim")
    if "plan" in result:
        yield f"\nNothing was changed. Review {result['plan']}, then run this again with --yes."
    else:
        yield result.get("hint", "Nothing to propose.")


@view("kg_merge")
def _merged(result: Json) -> Lines:
    yield f"Rewrote {counted(result['rewritten'], 'fact')}."
    yield from notices(result)


@view("audit")
def _audit(result: Json) -> Lines:
    for finding in result.get("findings", []):
        yield Text(f"{finding['what']}: {finding['count']:,} (-{finding['points']})", "bold yellow")
        yield from (f"  {example}" for example in finding["examples"])
        yield Text(f"  {finding['fix']}\n", "cyan")
    yield f"Score: {result['score']} of 100." + (" Nothing to put right." if result["score"] == 100 else "")
