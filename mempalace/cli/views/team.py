"""Events, tasks and tokens in a terminal."""

import textwrap

from rich.text import Text

from mempalace.cli.views import Lines, instant, notices, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("event_list", "event_wait")
def _events(result: Json) -> Lines:
    for event in sorted(result["events"], key=lambda event: event["hlc"] or ""):
        route = " → ".join(filter(None, (event["from_agent"], event["to_agent"])))
        place = f"{event['stream']} / {event['room']}"
        heading = (instant(event["created_at"]), event["type"], event["status"], route, place)
        ids = (event["id"], event["correlation_id"], *event["artifact_ids"])
        yield Text("  ".join(filter(None, heading)), "bold cyan")
        yield Text("  ".join(filter(None, ids)), "dim")
        yield textwrap.indent(event["body"], "  ") + "\n" if event["body"] else ""
    if not result["events"]:
        yield "No event came in time." if result.get("timed_out") else "No events match."
    yield from notices(result)


@view("event_append", "event_ack")
def _appended(result: Json) -> Lines:
    yield f"Added {result['event']['id']} to {result['event']['stream']}."
    yield from notices(result)


@view("artifact_put")
def _stored(result: Json) -> Lines:
    artifact = result["artifact"]
    yield f"Stored {artifact['id']}: {counted(artifact['size_bytes'], 'byte')}, SHA-256 {artifact['sha256']}."
    yield from (Text(warning, "yellow") for warning in artifact.get("warnings", []))


@view("logstream_sync")
def _synced(result: Json) -> Lines:
    for verb in ("sent", "fetched"):
        moved = result[verb]
        yield f"{verb.title()} {counted(moved['events'], 'event')} and {counted(moved['artifacts'], 'artifact')}."
    yield from notices(result)


@view("task_create")
def _created(result: Json) -> Lines:
    yield f"Created {result['task_id']}. Tell the worker:\n\n  {result['handoff']}"
    yield from notices(result)


@view("task_claim")
def _claimed(result: Json) -> Lines:
    task = result["task"]
    yield Text(f"{task['claimed_by']} holds {task['task_id']} until {instant(task['lease_until'])}.", "bold")
    yield f"Goal: {task['goal']}\nDone when: {task['done']}"
    yield f"To finish: mempalace logstream ack {task['event_id']} --from-agent NAME --status ready --body RESULT"


@view("task_list")
def _tasks(result: Json) -> Lines:
    for task in result["tasks"]:
        worker = task["claimed_by"] or task["to_agent"] or "*"
        state = f"{task['status']}  {task['project']}  {task['from_agent']} → {worker}"
        yield Text.assemble((task["task_id"], "bold cyan"), f"  {state}")
        yield "  " + textwrap.shorten(task["goal"][:400], 100, placeholder="…")
    if not result["tasks"]:
        yield "No tasks match."
    yield from notices(result)


@view("task_launch")
def _launched(result: Json) -> Lines:
    yield result["account"]
    yield f"{result['task_id']} is {result['status']}."


@view("token_create")
def _token(result: Json) -> Lines:
    yield f"The token for {result['name']} ({_rights(result)}) is shown only now:\n{result['token']}"


@view("token_revoke")
def _revoked(result: Json) -> Lines:
    yield f"Revoked the token of {result['revoked']}."
    if approved := result.get("also_revoked"):
        yield f"Those that it approved have ended too: {', '.join(approved)}."


@view("token_list")
def _tokens(result: Json) -> Lines:
    rows = [(token["name"], _rights(token), token["created_at"][:10]) for token in result["tokens"]]
    if rows:
        yield table(rows, "Name", "May", "Made")
    else:
        yield "No tokens yet. `mempalace token create NAME` makes one."


def _rights(token: Json) -> str:
    access = "read" if token["read_only"] else "read and write"
    app = f" (for {token['app']}, approved by {token['approved_by'] or '--token'})" if "app" in token else ""
    return f"{access} {', '.join(token['wings'] or ['every wing'])}{app}"
