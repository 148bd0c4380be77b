"""`mempalace-hook --hook EVENT --harness HOST`: what a host runs as a session goes along.

It prints one JSON object and exits 0 whatever happens, since hosts read anything else as an order to
block. Capture only enqueues and imports little, not even `argparse` or `typing`: it runs on every turn.
"""

import gc
import json
import os
import sys
import time
from pathlib import Path

from mempalace import environment
from mempalace.errors import PalaceError, UsageError
from mempalace.files import plain_path
from mempalace.inbox import MAX_ENTRY_CHARACTERS, Inbox, file_safe, session_key
from mempalace.ingest.excluding import lies_in
from mempalace.markup import wrapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mempalace.records import Json

CAPTURE_EVENTS = ("stop", "precompact", "session-end")
# With the name that an answer must carry when the host's message gives none.
RECALL_EVENTS = {"session-start": "SessionStart", "prompt": "UserPromptSubmit"}
EVENTS = (*RECALL_EVENTS, *CAPTURE_EVENTS)
USAGE = f"mempalace-hook --hook {'|'.join(EVENTS)} --harness HOST [--palace DIR] [--config-dir DIR]"
CHECKPOINT_EVERY = 15
CHECKPOINT_REQUEST = (
    "Before you stop: file this session's decisions with mempalace_add_drawer, in the words that were used, "
    "and note where the work stands with mempalace_diary_write. Then stop."
)
# Flags override variables. Setting the variable lets the worker inherit them.
_FLAG_VARIABLES = {"--palace": "MEMPALACE_PALACE_PATH", "--config-dir": "MEMPALACE_CONFIG_DIR"}


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if {"-h", "--help"} & set(arguments):
        print(f"usage: {USAGE}\n\nHosts run this with a JSON message on stdin. `mempalace init` sets it up.")
        return 0
    flags = _flags(arguments)
    os.environ.update({name: flags[flag] for flag, name in _FLAG_VARIABLES.items() if flags.get(flag)})
    if "--read-only" in arguments:
        os.environ["MEMPALACE_READ_ONLY"] = "1"
    harness = file_safe(flags.get("--harness") or "unknown")
    try:
        answer = respond(flags.get("--hook", ""), harness, sys.stdin.buffer.read() if sys.stdin else b"")
    except Exception as error:
        answer = {}
        _report(harness, str(error) if isinstance(error, PalaceError) else f"The hook failed: {error!r}.")
    print(json.dumps(answer))
    gc.freeze()  # Collecting on the way out would only keep the host waiting.
    return 0


def respond(event: str, harness: str, stdin: bytes) -> "Json":
    if event not in EVENTS:
        raise UsageError(f"There is no hook event {event!r}.", f"Usage: {USAGE}")
    message = _parse(stdin)
    if "parent_agent_id" in message:
        return {}  # Copilot CLI also fires for its subagents, whose conclusions are in the parent's turn.
    message = _with_copilots_transcript(message)
    host = _sender(message, harness)
    settings = environment.raw_settings()
    hooks = settings.get("hooks") or {}
    if event == "prompt" and not environment.is_on(hooks.get("recall_on_prompt")):
        return {}
    if event in RECALL_EVENTS:
        return _recall(event, harness, host, message) if environment.is_on(hooks.get("enabled", True)) else {}
    if environment.is_on(settings.get("read_only")):
        return {}
    inbox = Inbox(environment.palace_path(settings.get("palace_path")))
    # Copilot CLI may run two hooks of ours for one turn, and only its own speaks to it.
    may_answer = host != "copilot" or harness == "copilot"
    return _capture(inbox, _entry(event, host, message), message, hooks, may_answer=may_answer)


def _flags(arguments: list[str]) -> dict[str, str]:
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    return {word: words[place + 1] for place, word in enumerate(words[:-1]) if word.startswith("--")}


def _parse(stdin: bytes) -> "Json":
    try:
        # Cursor on Windows sends one byte order mark, or two.
        message = json.loads(stdin.decode(errors="replace").lstrip("\ufeff"))
    except ValueError:
        message = None
    if not isinstance(message, dict):
        raise PalaceError("The hook's input was not a JSON object.", "Run `mempalace doctor`.")
    return message


def _text(message: "Json", *names: str) -> str:
    return next((message[name] for name in names if isinstance(message.get(name), str) and message[name]), "")


def _with_copilots_transcript(message: "Json") -> "Json":
    """Copilot CLI names it only when a turn ends, and has no other mark."""
    home = environment.variable("COPILOT_CLI") and (environment.variable("COPILOT_HOME") or "~/.copilot")
    session = file_safe(_text(message, "session_id", "sessionId"))
    # The variable alone says little: a host that was started from Copilot's shell has it too.
    if home and session and (folder := Path(home, "session-state", session).expanduser()).is_dir():
        return {"transcript_path": str(folder / "events.jsonl"), **message}
    return message


def _sender(message: "Json", harness: str) -> str:
    """Cursor, VS Code and Copilot CLI also run hooks that were written for other hosts."""
    transcript = _text(message, "transcript_path")
    if "cursor_version" in message:
        return "cursor"
    if Path(transcript).parent.parent.name == "session-state":
        return "copilot"
    return "vscode" if "github.copilot-chat" in transcript.lower() else harness


def _project(message: "Json") -> str:
    # Cursor starts a user's hooks in its own folder.
    roots = message.get("workspace_roots")
    return plain_path(str(roots[0]) if isinstance(roots, list) and roots else _text(message, "cwd"))


def _entry(event: str, host: str, message: "Json") -> "Json":
    """A pointer to the transcript or, from a host that keeps none, the turn itself."""
    transcript = _text(message, "transcript_path")
    transcript = transcript and str(Path(plain_path(transcript)).expanduser().absolute())
    entry = {
        "event": event,
        "host": host,
        "at": time.time(),
        "session": _text(message, "conversation_id", "session_id", "sessionId") or transcript,
        "cwd": _project(message),
        "transcript": transcript,
        "size": _position(Path(transcript)),
    }
    reply = _text(message, "last_assistant_message")
    if not transcript:
        return {
            **entry,
            "prompt": _text(message, "prompt"),
            "reply": reply or _text(message, "prompt_response"),
        }
    # The transcript can lag the hook, and be without its last reply.
    return {**entry, "reply": reply if len(reply) <= MAX_ENTRY_CHARACTERS else ""}


def _position(transcript: Path) -> int:
    """How far it has come: a file's size or, for a session in a host's database, the time in milliseconds."""
    if transcript.is_file():
        return transcript.stat().st_size
    return time.time_ns() // 1_000_000 if transcript.parent.is_file() else 0


def _capture(inbox: Inbox, entry: "Json", message: "Json", hooks: "Json", *, may_answer: bool) -> "Json":
    inbox.heard(entry["host"])
    is_paused = not all(environment.is_on(hooks.get(name, True)) for name in ("enabled", "auto_save"))
    wanted = not (is_paused or _is_excluded(entry["cwd"], hooks.get("exclude")))
    name = f"turns-{session_key(entry)}"
    session = inbox.read_state(name)
    _track_gaps(session, entry["size"], wanted)
    answer = {}
    if wanted:
        inbox.put(entry)
        if entry["event"] == "stop" and may_answer:
            answer = _after_turn(session, entry["host"], message, hooks)
    # Saved before the host sees a request for a checkpoint, so that it can never be asked twice in a row.
    inbox.write_state(name, session)
    if wanted:
        inbox.wake_worker()
    return answer


def _is_excluded(folder: str, rules: object) -> bool:
    """Whether `folder` lies in an excluded one. The worker, which knows a folder's wing, checks the wings."""
    if not rules or not folder:
        return False
    if not isinstance(rules, list):
        raise PalaceError("The setting hooks.exclude is not a list.", 'Write it as ["~/private", "a wing"].')
    return lies_in(folder, rules)


def _track_gaps(session: "Json", size: int, wanted: bool) -> None:
    """Note what was written to the transcript while capture was off, so that no later turn files them."""
    start, session["size"] = session.get("size", 0), size
    if wanted or size <= start:
        return
    gaps = session.setdefault("gaps", [])
    if gaps and gaps[-1][1] == start:
        gaps[-1][1] = size
    else:
        gaps.append([start, size])


def _after_turn(session: "Json", host: str, message: "Json", hooks: "Json") -> "Json":
    answer = {}
    if environment.is_on(hooks.get("desktop_toast")) and host != "cursor":
        answer["systemMessage"] = "mempalace is filing this turn."
    prompted = message.get("stop_hook_active") or message.get("loop_count")
    if prompted or environment.is_on(hooks.get("silent_save", True)):
        return answer
    # Our own count is the guard against a loop: DSH has none, and never sets `stop_hook_active`.
    session["turns"] = session.get("turns", 0) + 1
    if session["turns"] % CHECKPOINT_EVERY:
        return answer
    request = wrapped(CHECKPOINT_REQUEST)
    if host == "cursor":
        return {"followup_message": request}
    block = {"decision": "block", "reason": request}
    if host == "vscode":
        return {**answer, "hookSpecificOutput": {"hookEventName": "Stop", **block}}
    return {**answer, **block}


def _recall(event: str, harness: str, host: str, message: "Json") -> "Json":
    from mempalace import hosts
    from mempalace.hook import reminders

    if host != harness and any(other.name == host and other.is_connected() for other in hosts.installed()):
        return {}  # That host's own hook answers too.
    entry = _entry(event, host, message)
    text = reminders.remind(entry, prompt=_text(message, "prompt"), source=_text(message, "source"))
    if not text:
        return {}
    if host == "cursor":
        return {"additional_context": wrapped(text)}
    if host == "copilot":
        return {"additionalContext": wrapped(text)}
    name = _text(message, "hook_event_name", "hookEventName") or RECALL_EVENTS[event]
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": wrapped(text)}}


def _report(host: str, reason: str) -> None:
    """Leave the failure where `status` shows it, unless the settings or the disk forbid even that."""
    try:
        settings = environment.raw_settings()
        if not environment.is_on(settings.get("read_only")):
            Inbox(environment.palace_path(settings.get("palace_path"))).note_failure(host, reason)
            return
    except Exception:
        pass
    print(f"mempalace: {reason}", file=sys.stderr)
