"""Wait for new events and print them. Exits 0 after the first, or 2 if none comes in time."""

import argparse
import json
import sys
import time
from pathlib import Path

from mempalace.cli import running, terminal
from mempalace.cli.parser import as_path
from mempalace.context import Context
from mempalace.files import read_text, write_atomically
from mempalace.records import Json, name_key

_FILTERS = {
    "stream": "on this stream",
    "room": "in this room",
    "topic": "with this topic",
    "type": "of this type",
    "status": "with this status",
    "to_agent": "for this agent, or for all",
    "from_agent": "by this agent",
    "correlation_id": "of this task",
}
_WAIT_MILLISECONDS = 50_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", help="Events for this agent or for all, except its own.")
    for name, which in _FILTERS.items():
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, action="append", help=f"Only events {which}. May be repeated.")
    parser.add_argument("--since-event-id", metavar="ID", help="Start after this event.")
    parser.add_argument(
        "--state-file", type=as_path, metavar="FILE", help="Keep the place here, to resume from."
    )
    parser.add_argument(
        "--from-start", action="store_true", help="Without a place, start at the first event."
    )
    parser.add_argument("--follow", action="store_true", help="Go on after the first match.")
    parser.add_argument("--idle-exit-ms", type=int, default=0, metavar="N", help="Give up after this long.")
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    wanted = {name: values for name in _FILTERS if (values := getattr(options, name))}
    if options.agent:
        wanted.setdefault("to_agent", []).append(options.agent)
    place, has_matched, idle_since = _start(ctx, options), False, time.monotonic()
    _save(place, options.state_file)  # or a watch that is stopped in its first wait would leave a gap
    while options.follow or not has_matched:
        left = options.idle_exit_ms - int((time.monotonic() - idle_since) * 1000)
        if options.idle_exit_ms and left <= 0:
            break
        patience = min(left, _WAIT_MILLISECONDS) if options.idle_exit_ms else _WAIT_MILLISECONDS
        waited = running.call(ctx, "event_wait", {"since_event_id": place, "timeout_ms": patience})
        for event in waited["events"]:
            if event["from_agent"] != options.agent and _matches(event, wanted):
                _print(event, as_json=options.json)
                has_matched, idle_since = True, time.monotonic()
            place = event["id"]
        _save(place, options.state_file)
    return 0 if has_matched else 2


def _start(ctx: Context, options: argparse.Namespace) -> str | None:
    if options.since_event_id:
        return str(options.since_event_id)
    if options.state_file and options.state_file.exists():
        return read_text(options.state_file).strip()
    latest = [] if options.from_start else running.call(ctx, "event_list", {"limit": 1})["events"]
    return latest[0]["id"] if latest else None


def _save(place: str | None, state_file: Path | None) -> None:
    if state_file:
        write_atomically(state_file, place or "")


def _matches(event: Json, wanted: dict[str, list[str]]) -> bool:
    def holds(name: str, value: str) -> bool:
        if name == "stream":
            return name_key(event[name]) == name_key(value)
        value = value.strip().lower() if name in ("type", "status") else value.strip()
        return event[name] in ((value, "*") if name == "to_agent" else (value,))

    return all(any(holds(name, value) for value in values) for name, values in wanted.items())


def _print(event: Json, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(event))  # one to a line
    else:
        terminal.show("event_list", {"events": [event]})
    sys.stdout.flush()
