"""Connecting hosts and disconnecting them, one question each."""

import difflib

from mempalace import hosts
from mempalace.cli import terminal
from mempalace.cli.setup.dialogue import Dialogue, short
from mempalace.errors import UsageError
from mempalace.hosts import Host, Launch
from mempalace.hosts.base import Change
from mempalace.masking import mask
from mempalace.ops.registry import operations


def chosen(wanted: list[str] | None) -> list[Host]:
    known = {host.name: host for host in hosts.known()}
    if unknown := set(wanted or ()) - known.keys():
        raise UsageError(f"There is no host {min(unknown)!r}.", f"The hosts are: {', '.join(known)}.")
    return [known[name] for name in dict.fromkeys(wanted)] if wanted else hosts.installed()


def connect(talk: Dialogue, offered: list[Host], launch: Launch, *, allow_reading: bool) -> list[Host]:
    """Gives the hosts that changed."""
    _begin(talk, offered)
    changed = []
    for host in offered:
        has_changed = _offer(talk, host, launch)
        if host.name in talk.report["hosts"] and (talk.dry_run or host.is_connected()):
            with talk.attempt():
                has_changed |= _offer_reading(talk, host, launch, is_granted=allow_reading)
                if ignored := host.passes_over():
                    talk.report["hosts"][host.name]["warning"] = ignored
                    terminal.warn(f"  {ignored}")
        if has_changed:
            changed.append(host)
    return changed


def disconnect(talk: Dialogue, offered: list[Host]) -> None:
    _begin(talk, offered)
    staying = {host.name: host for host in hosts.known() if host.is_connected()}
    for host in offered:
        others = [other for other in staying.values() if other.name != host.name]
        if _offer(talk, host.apart_from(others), None) or talk.dry_run:
            staying.pop(host.name, None)


def _begin(talk: Dialogue, offered: list[Host]) -> None:
    talk.report["hosts"] = {}
    if not offered:
        talk.heading("Hosts")
        talk.say("  None was found. Name one with --host, or see docs/hosts.md for any MCP host.")


def _offer(talk: Dialogue, host: Host, launch: Launch | None) -> bool:
    """Without a `launch`, to disconnect. Gives whether the host changed."""
    verb = "Connect" if launch else "Disconnect"
    talk.heading(host.title)
    with talk.attempt():
        changes = host.plan(launch)
        report = {"files": [str(change.path) for change in changes], "changed": False}
        talk.report["hosts"][host.name] = report
        for change in changes:
            _show(talk, change)
        if not changes:
            talk.say("  Already connected." if launch else "  Not connected.")
        elif talk.agrees(f"{verb} {host.title}?"):
            _apply(talk, host, launch, f"{verb}ed.")
            return True
    return False


def _offer_reading(talk: Dialogue, host: Host, launch: Launch, *, is_granted: bool) -> bool:
    """The suggested answer is no, so that `--yes` never widens what a host may do."""
    tools = tuple(f"mempalace_{name}" for name, one in operations().items() if one.tool and not one.writes)
    granting = host.allowing(tools)
    if not (changes := granting.plan(launch)):
        if is_granted:
            talk.say("  No rule to add: it may read already, or keeps that choice in its own screens.")
        return False
    if not (is_granted or talk.asks):
        talk.say("  To let it read memory without asking, add --allow-reading-tools.")
        return False
    for change in changes:
        _show(talk, change)
    question = f"Let {host.title} search and read memory without asking? Writing is left as it is."
    if talk.dry_run or not (is_granted or talk.agrees(question, suggested=False)):
        return False
    _apply(talk, granting, launch, "The reading tools are allowed.")
    talk.report["hosts"][host.name]["allowed"] = list(tools)
    return True


def _apply(talk: Dialogue, host: Host, launch: Launch | None, outcome: str) -> None:
    backups = host.apply(launch)
    report = talk.report["hosts"][host.name]
    report.update(changed=True, backups=[*dict.fromkeys([*report.get("backups", []), *map(str, backups)])])
    for backup in backups:
        talk.say(f"  Backup: {short(backup)}", "dim")
    talk.say(f"  {outcome}", "green")


def _show(talk: Dialogue, change: Change) -> None:
    verb = "create" if not change.before else "change" if change.after else "delete"
    talk.say(f"  {verb} {short(change.path)} ({', '.join(change.purposes)})")
    if talk.dry_run and not change.ours:
        lines = difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), n=0, lineterm="")
        # Hosts' files hold keys, and a dry run's output gets pasted into bug reports.
        for line in [line for line in lines if not line.startswith("@@")][2:]:
            talk.say(f"      {mask(line)[0]}", "green" if line.startswith("+") else "red")
