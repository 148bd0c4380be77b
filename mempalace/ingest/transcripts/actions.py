"""What an agent did with a tool. Hosts name their tools differently, but the tools are the same few.

An action keeps nothing of a call but what the record will show, so a huge transcript costs little memory.
"""

import json
import re
import shlex
from dataclasses import dataclass, field
from typing import Literal

from mempalace.ingest.transcripts.fields import dig, objects, string
from mempalace.ingest.transcripts.outputs import only_looks, refusal, shortened, telling_lines
from mempalace.markup import OUR_TAG, without_private
from mempalace.masking import mask_command

Kind = Literal[
    "command", "change", "plan", "todos", "todo", "subagent", "question", "memory", "reminder", "other"
]

# In lower case and without underscores.
_TOOLS: dict[Kind, str] = {
    "command": "bash shell pwsh powershell execcommand shellcommand localshell runshellcommand runinterminal"
    " runterminalcmd runterminalcommand terminal exec",
    "change": "write edit multiedit notebookedit applypatch strreplace strreplaceeditor searchreplace replace delete"
    " writefile editfile createfile deletefile editnotebook editnotebookfile inserteditintofile replacestringinfile"
    " multireplacestringinfile create",
    "plan": "exitplanmode createplan",
    "todos": "todowrite updateplan writetodos managetodolist",
    "todo": "taskcreate taskupdate",
    "subagent": "task agent subagent runsubagent waitagent delegatetoagent invokeagent codebaseinvestigator",
    "question": "askuserquestion askuser question",
}
_KINDS = {name: kind for kind, names in _TOOLS.items() for name in names.split()}
_READS_MEMORY = re.compile(
    r"\bmempalace[ _](?:search|wake[_-]up|(?:read_)?day|history|verify|ask|get_drawer|list_drawers|diary_read"
    r"|kg[_ ]query|kg[_ ]timeline|sessions|agenda)\b"
)
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_HERE_DOCUMENT = re.compile(r"""(?s)(<<-?[ \t]*["']?(\w+)["']?[^\n]*)\n.*?(?:\n[ \t]*\2$|\Z)""", re.MULTILINE)
_STATUS = re.compile(r"^(?:Process exited with code|\[?Exit [Cc]ode:?) (-?\d+)\]?$", re.MULTILINE)
# What hosts put around an output.
_FRAME = re.compile(
    r"^(?:(?:Chunk ID|Wall time|Original token count|Process Group PGID|agentId|Signal): .*|Output: ?)"
    r"|</?tool_use_error>|<usage>[^<]*</usage>|^</?task(?:_result| id=[^>]*)?>$"
    r"|^<(?:shellId: .* completed|exited) with exit code -?\d+>$|^\(Command exited with code -?\d+\)$",
    re.MULTILINE,
)
_COMMAND_CHARACTERS = 300
_ITEM_CHARACTERS = 160
_PROSE_CHARACTERS = 900
_RECALLED_CHARACTERS = 50_000


@dataclass
class Action:
    kind: Kind
    subject: str = ""
    """The command, a subagent's errand, or what was read from memory."""
    lines: list[str] = field(default_factory=list)
    """The paths, the to-do items, or what is kept of a plan, a conclusion or an output."""
    outcome: Literal["", "done", "failed", "declined"] = ""

    def finish(self, output: str, *, failed: bool = False) -> None:
        """Take in the result. A host that reports it twice is believed the first time."""
        if self.outcome:
            return
        if self.kind in ("command", "change") and (
            status := _STATUS.search(f"{output[:300]}\n{output[-200:]}")
        ):
            failed, output = failed or status[1] != "0", output.replace(status[0], "")
        self.outcome = "failed" if failed else "done"
        if self.kind == "memory":
            self.subject = output[:_RECALLED_CHARACTERS]
        elif self.kind == "command" and not only_looks(self.subject):
            self.lines = telling_lines(without_private(_FRAME.sub("", output)), failed=failed)
        elif self.kind == "command" and failed:
            self.lines = refusal(output)
        elif self.kind in ("subagent", "question") and not failed:
            self.lines = prose_lines(_FRAME.sub("", output))
        elif self.kind == "plan" and not self.lines:
            self.lines = prose_lines(output.partition("Approved Plan:")[2])
        elif self.kind == "todo" and self.lines and (number := re.match(r"Task (#\d{1,6}) created", output)):
            self.lines = [self.lines[0].replace("] ", f"] {number[1]} ", 1)]


class Calls:
    """One transcript's tool calls, by the id that pairs each with its result."""

    def __init__(self) -> None:
        self._by_id: dict[str, Action] = {}

    def start(self, call_id: str, tool: str, arguments: object) -> Action | None:
        """None if the call is known already."""
        if call_id in self._by_id:
            return None
        action = action_of(tool, arguments)
        if call_id:
            self._by_id[call_id] = action
        return action

    def get(self, call_id: str) -> Action:
        """For a result whose call was not read, one that no turn holds."""
        return self._by_id.get(call_id) or Action("other")


def action_of(tool: str, arguments: object) -> Action:
    given = parsed(arguments)
    kind = _KINDS.get(tool.replace("_", "").lower(), "other")
    # Cursor calls every MCP tool through one of its own.
    if _READS_MEMORY.search(f"{tool.replace('_mempalace', ' mempalace')} {string(given, 'toolName')}"):
        return Action("memory")
    if kind == "command":
        return _command(dig(given, "command") or dig(given, "cmd"))
    if kind == "change" and string(given, "command") != "view":
        return Action("change", lines=_paths(given))
    if kind == "plan":
        return Action("plan", lines=prose_lines(string(given, "plan")))
    if kind == "todos":
        items = objects(given, "todos") or objects(given, "plan") or objects(given, "todoList")
        return Action("todos", lines=[_item(item) for item in items if dig(item, "status") != "cancelled"])
    if kind == "todo":
        is_change = dig(given, "status") or dig(given, "subject")
        return Action("todo", lines=[_item(given)] if is_change else [])
    if kind in ("subagent", "question"):
        return Action(kind, _one_line(string(given, "description"), _ITEM_CHARACTERS))
    return Action("other")


def reminders(added: list[str]) -> list[Action]:
    """Of the texts that a host's hooks put before the model, ours."""
    return [Action("reminder", text) for text in added if f"<{OUR_TAG}>" in text]


def parsed(value: object) -> object:
    """Some hosts write a call's arguments, or its result, as a string of JSON."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else value
    except (ValueError, RecursionError):
        return value


def prose_lines(text: str) -> list[str]:
    """A plan or a conclusion, without its blocks of code."""
    prose = "\n".join(without_private(text).split("```")[::2])
    return [line.strip() for line in shortened(prose, _PROSE_CHARACTERS).splitlines() if line.strip()]


def _command(command: object) -> Action:
    words = [word for word in command if isinstance(word, str)] if isinstance(command, list) else []
    runs_a_script = len(words) == 3 and words[1].lower() in ("-c", "-lc", "-command")
    text = words[2] if runs_a_script else string(command) or shlex.join(words)
    if paths := _PATCHED.findall(text):
        return Action("change", lines=paths)
    if _READS_MEMORY.match(text):
        return Action("memory")
    # What a here-document holds is a file's contents.
    text = mask_command(_HERE_DOCUMENT.sub(r"\1 …", text[:100_000]))
    text = "; ".join(line.strip() for line in text.replace("\\\n", " ").split("\n") if line.strip())
    return Action("command", _one_line(text, _COMMAND_CHARACTERS)) if text.strip() else Action("other")


def _paths(given: object) -> list[str]:
    patch = string(given) or string(given, "input") or string(given, "patch") or string(given, "patchText")
    keys = ("file_path", "filePath", "path", "notebook_path", "target_file", "target_notebook")
    named = (string(edit, key) for edit in (given, *objects(given, "replacements")) for key in keys)
    changes = dig(given, "changes")
    return [*filter(None, named), *_PATCHED.findall(patch), *(changes if isinstance(changes, dict) else ())]


def _item(item: object) -> str:
    box = "[x]" if dig(item, "status") in ("completed", "deleted") else "[ ]"
    number = string(item, "taskId") and f"#{string(item, 'taskId')}"
    keys = ("content", "step", "subject", "title", "description")
    text = next(filter(None, (string(item, key) for key in keys)), "")
    return _one_line(f"{box} {number} {text}", _ITEM_CHARACTERS)


def _one_line(text: str, size: int) -> str:
    return shortened(" ".join(without_private(text).split()), size)
