"""The `hook` commands in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("hook_settings", "pause_capture", "resume_capture", "exclude_project")
def _settings(result: Json) -> Lines:
    if "updated" in result:
        yield "Saved." if result["updated"] else "It was so already, and nothing changed."
    settings = result["settings"]
    if not settings["enabled"]:
        yield Text("Hooks are switched off by hooks.enabled, so none of this has any effect.", "yellow")
    yield table(
        [
            ("Capture", "on" if settings["auto_save"] else "paused, until `mempalace hook resume`"),
            ("Record of actions", "on" if settings["actions"] else "off"),
            ("Excluded", "\n".join(settings["exclude"]) or "nothing"),
            ("Recall on each prompt", "on" if settings["recall_on_prompt"] else "off"),
            ("Prompted checkpoints", "off" if settings["silent_save"] else "on"),
            ("Notice after each turn", "on" if settings["desktop_toast"] else "off"),
        ]
    )


@view("drain_inbox")
def _drained(result: Json) -> Lines:
    yield f"Filed {counted(result['filed'], 'new turn')}."
    if result["waiting"]:
        yield Text(f"{counted(result['waiting'], 'turn')} still waiting.", "yellow")
    if result["failed"]:
        failed = counted(result["failed"], "capture")
        yield Text(f"{failed} failed. `mempalace status` says why, and --retry tries again.", "yellow")
