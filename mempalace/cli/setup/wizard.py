"""The order of the steps, and those that concern the palace and the hosts."""

import argparse
import difflib
import json
from pathlib import Path

from mempalace import environment, hosts
from mempalace.cli import running, terminal
from mempalace.cli.setup import names, past
from mempalace.cli.setup.dialogue import Dialogue, short
from mempalace.config import save_settings
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.files import write_atomically
from mempalace.hosts.base import Change
from mempalace.hosts.handshake import handshake
from mempalace.masking import mask
from mempalace.store import vectors


def run_wizard(ctx: Context, options: argparse.Namespace) -> int:
    talk = Dialogue(not (options.yes or options.dry_run), options.dry_run, options.json)
    folder = options.folder and Path(options.folder).expanduser().resolve()
    if folder and not folder.is_dir():
        raise UsageError(
            f"{folder} is not a folder.", "Name a project or a folder of notes, or leave DIR out."
        )
    if talk.as_json and talk.asks:
        raise UsageError("--json cannot ask questions.", "Add --yes or --dry-run.")
    if ctx.read_only and not (options.dry_run or options.uninstall):
        raise PalaceError("init writes, and this palace is open read-only.", "Run it without read-only.")
    if options.from_3x:
        terminal.warn(
            "--lang and the --llm-* flags have no effect. The `llm` settings name a language model."
        )
    chosen = _chosen(options.host)
    if options.uninstall:
        _connect(talk, chosen, None)
        talk.say(f"\nYour memories stay in {short(ctx.settings.palace)}.")
    else:
        _set_up(ctx, talk, chosen, folder, options)
    if talk.dry_run:
        talk.say("\nThis was a dry run: nothing was changed.")
    if talk.as_json:
        outcome = {"success": not talk.problems, "dry_run": talk.dry_run, "problems": talk.problems}
        print(json.dumps(outcome | talk.report, indent=2))
    return int(bool(talk.problems))


def _set_up(
    ctx: Context, talk: Dialogue, chosen: list[hosts.Host], folder: Path | None, options: argparse.Namespace
) -> None:
    launch, is_local = hosts.Launch.of(ctx.settings), not ctx.settings.url
    _make_home(ctx, talk)
    if folder and is_local:
        with talk.attempt():
            names.confirm(ctx, talk, folder, use_llm=not options.no_llm)
    connected = _connect(talk, chosen, launch)
    if not options.no_import:
        past.offer_sessions(ctx, talk, chosen)
    if not options.no_import and is_local:
        past.offer_old_palace(ctx, talk)
    if folder and is_local:
        past.offer_folder(ctx, talk, folder, suggested=options.auto_mine)
    if talk.dry_run:
        return
    talk.heading("Check")
    if is_local:
        _fetch_model(ctx, talk)
    with talk.attempt():
        talk.report["tools"] = handshake(launch)
        talk.say(f"  The server answers, with {talk.report['tools']} tools.", "green")
    talk.heading("Next")
    for host in connected:
        talk.say(f"  {host.title}: {host.next_step}")
    where = f' --palace "{ctx.settings.palace}"' if "MEMPALACE_PALACE_PATH" in launch.variables else ""
    talk.say(f'  Try: mempalace{where} search "what did we decide last week?"')


def _chosen(wanted: list[str] | None) -> list[hosts.Host]:
    known = {host.name: host for host in hosts.known()}
    if unknown := set(wanted or ()) - known.keys():
        raise UsageError(f"There is no host {min(unknown)!r}.", f"The hosts are: {', '.join(known)}.")
    return [known[name] for name in dict.fromkeys(wanted)] if wanted else hosts.installed()


def _make_home(ctx: Context, talk: Dialogue) -> None:
    config, identity = environment.config_path(), environment.identity_path()
    talk.report["palace"] = ctx.settings.url or str(ctx.settings.palace)
    talk.heading("Palace")
    talk.say(f"  Memories: {ctx.settings.url or short(ctx.settings.palace)}")
    talk.say(f"  Settings: {short(config)}")
    talk.say(f"  Identity: {short(identity)}, which every session reads first")
    if talk.dry_run:
        return
    if not identity.exists():
        about = talk.ask("In a line or two, who are you and what do you work on? (Enter skips)")
        write_atomically(identity, about and f"{mask(about)[0]}\n")
    if not config.exists():
        save_settings({"hooks": {"auto_save": True}})
    if not ctx.settings.url:
        with ctx.db.connection(create=True):
            pass


def _fetch_model(ctx: Context, talk: Dialogue) -> None:
    try:
        with terminal.console(stderr=True).status("Fetching the model"):
            ctx.indexer.embedder.load(download=True)
    except PalaceError as error:
        terminal.warn(f"  {error}")  # No failure: the palace works by keywords until the model comes.
    else:
        talk.say("  The model is ready.", "green")
        running.make_vectors(ctx, briefly=True)
        if pending := vectors.pending_count(ctx.db, ctx.scope):
            talk.say(f"  Keywords find {pending:,} passages until the server has made their vectors.")


def _connect(talk: Dialogue, chosen: list[hosts.Host], launch: hosts.Launch | None) -> list[hosts.Host]:
    """Without a `launch`, disconnect. Gives the hosts that changed."""
    changed, reports = [], talk.report.setdefault("hosts", {})
    if not chosen:
        talk.heading("Hosts")
        talk.say("  None was found. Name one with --host, or see docs/hosts.md for any MCP host.")
    for host in chosen:
        talk.heading(host.title)
        with talk.attempt():
            changes = host.plan(launch)
            report = reports[host.name] = {
                "files": [str(change.path) for change in changes],
                "changed": False,
            }
            for change in changes:
                _show(talk, change)
            if not changes:
                talk.say("  Already connected." if launch else "  Not connected.")
            elif talk.agrees(f"{'Connect' if launch else 'Disconnect'} {host.title}?"):
                backups = host.apply(launch)
                report |= {"changed": True, "backups": list(map(str, backups))}
                changed.append(host)
                for backup in backups:
                    talk.say(f"  Backup: {short(backup)}", "dim")
                talk.say("  Connected." if launch else "  Disconnected.", "green")
    return changed


def _show(talk: Dialogue, change: Change) -> None:
    verb = "create" if not change.before else "change" if change.after else "delete"
    talk.say(f"  {verb} {short(change.path)} ({', '.join(change.purposes)})")
    if talk.dry_run and not change.ours:
        lines = difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), n=0, lineterm="")
        # Hosts' files hold keys, and a dry run's output gets pasted into bug reports.
        for line in [line for line in lines if not line.startswith("@@")][2:]:
            talk.say(f"      {mask(line)[0]}", "green" if line.startswith("+") else "red")
