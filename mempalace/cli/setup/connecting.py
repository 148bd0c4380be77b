"""Connecting hosts and disconnecting them, one question each."""

import difflib

from mempalace import hosts
from mempalace.cli.setup.dialogue import Dialogue, short
from mempalace.errors import UsageError
from mempalace.hosts import Host, Launch
from mempalace.hosts.base import Change
from mempalace.masking import mask


def chosen(wanted: list[str] | None) -> list[Host]:
    known = {host.name: host for host in hosts.known()}
    if unknown := set(wanted or ()) - known.keys():
        raise UsageError(f"There is no host {min(unknown)!r}.", f"The hosts are: {', '.join(known)}.")
    return [known[name] for name in dict.fromkeys(wanted)] if wanted else hosts.installed()


def connect(talk: Dialogue, offered: list[Host], launch: Launch) -> list[Host]:
    """Gives the hosts that changed."""
    _begin(talk, offered)
    return [host for host in offered if _offer(talk, host, launch)]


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
            backups = host.apply(launch)
            report.update(changed=True, backups=list(map(str, backups)))
            for backup in backups:
                talk.say(f"  Backup: {short(backup)}", "dim")
            talk.say(f"  {verb}ed.", "green")
            return True
    return False


def _show(talk: Dialogue, change: Change) -> None:
    verb = "create" if not change.before else "change" if change.after else "delete"
    talk.say(f"  {verb} {short(change.path)} ({', '.join(change.purposes)})")
    if talk.dry_run and not change.ours:
        lines = difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), n=0, lineterm="")
        # Hosts' files hold keys, and a dry run's output gets pasted into bug reports.
        for line in [line for line in lines if not line.startswith("@@")][2:]:
            talk.say(f"      {mask(line)[0]}", "green" if line.startswith("+") else "red")
