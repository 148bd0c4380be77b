"""The order of the steps, and those that concern the palace itself."""

import argparse
import json
from pathlib import Path

from mempalace import environment, hosts
from mempalace.cli import running, terminal
from mempalace.cli.setup import actions, connecting, languages, names, past
from mempalace.cli.setup.dialogue import Dialogue, short
from mempalace.config import save_settings
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.files import write_atomically
from mempalace.hosts import macos
from mempalace.hosts.trials import handshake
from mempalace.language.languages import Languages
from mempalace.language.plurals import counted
from mempalace.masking import mask
from mempalace.store import vectors


def run_wizard(ctx: Context, options: argparse.Namespace) -> int:
    talk = Dialogue(asks=not (options.yes or options.dry_run), dry_run=options.dry_run, as_json=options.json)
    folder = options.folder and Path(options.folder).expanduser().resolve()
    if folder and not folder.is_dir():
        raise UsageError(
            f"{folder} is not a folder.", "Name a project or a folder of notes, or leave DIR out."
        )
    if options.auto_mine and not folder:
        raise UsageError("--auto-mine has no folder to file.", "Name one: mempalace init DIR --auto-mine.")
    if options.allow_reading_tools and options.uninstall:
        raise UsageError("--uninstall withdraws what --allow-reading-tools grants.", "Give one of them.")
    if talk.as_json and talk.asks:
        raise UsageError("--json cannot ask questions.", "Add --yes or --dry-run.")
    if ctx.read_only and not (options.dry_run or options.uninstall):
        raise PalaceError("init writes, and this palace is open read-only.", "Run it without read-only.")
    if options.from_3x:
        terminal.warn("The --llm-* flags have no effect. The `llm` settings name a language model.")
    chosen = connecting.chosen(options.host)
    if options.uninstall:
        connecting.disconnect(talk, chosen)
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
    launch, is_local = hosts.Launch.of(ctx.settings), not ctx.url
    is_new = is_local and actions.is_new_set_up(ctx)
    named = options.language or ctx.settings.language
    given = Languages.named(named) if named else None
    _make_home(ctx, talk)
    if is_local:
        languages.settle(ctx, talk, given, [] if options.no_import else chosen, folder)
    elif options.language:
        terminal.warn("  The languages are left alone, since the team server's palace has its own.")
    ctx = actions.settle(ctx, talk, is_new=is_new)
    if folder and not is_local:
        terminal.warn(f"  {short(folder)} is left alone, since folders are filed only in a local palace.")
        folder = None
    if folder:
        with talk.attempt():
            names.confirm(ctx, talk, folder, use_llm=not options.no_llm)
    connected = connecting.connect(talk, chosen, launch, allow_reading=options.allow_reading_tools)
    if not options.no_import:
        past.offer_sessions(ctx, talk, chosen)
    if not options.no_import and is_local:
        past.offer_old_palace(ctx, talk)
    if folder:
        past.offer_folder(ctx, talk, folder, suggested=options.auto_mine)
    if warning := macos.guarded(ctx.settings.palace):
        talk.report["warning"] = warning
        terminal.warn(f"\n{warning} {macos.REMEDY}")
    if talk.dry_run:
        return
    talk.heading("Check")
    if is_local:
        _fetch_model(ctx, talk)
    with talk.attempt():
        talk.report["tools"] = handshake(launch.server, launch.variables)
        talk.say(f"  The server answers, with {talk.report['tools']} tools.", "green")
    talk.heading("Next")
    for host in connected:
        talk.say(f"  {host.title}: {host.next_step}")
    where = f' --palace "{ctx.settings.palace}"' if "MEMPALACE_PALACE_PATH" in launch.variables else ""
    talk.say(f'  Try: mempalace{where} search "what did we decide last week?"')


def _make_home(ctx: Context, talk: Dialogue) -> None:
    config, identity = environment.config_path(), environment.identity_path()
    talk.report["palace"] = ctx.url or str(ctx.settings.palace)
    talk.heading("Palace")
    talk.say(f"  Memories: {ctx.url or short(ctx.settings.palace)}")
    talk.say(f"  Settings: {short(config)}")
    talk.say(f"  Identity: {short(identity)}, which every session reads first")
    if talk.dry_run:
        return
    if not identity.exists():
        about = talk.ask("In a line or two, who are you and what do you work on? (Enter skips)")
        write_atomically(identity, about and f"{mask(about)[0]}\n")
    if not config.exists():
        save_settings({"hooks": {"auto_save": True}})
    if not ctx.url:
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
        running.catch_up(ctx, briefly=True)
        if pending := vectors.pending_count(ctx.db, ctx.scope):
            talk.say(f"  Keywords find {counted(pending, 'passage')} until the server has made the vectors.")
