"""Whether turns keep a record of what they did. 1.0.0 promised that they would not, so an upgrade asks."""

from dataclasses import replace

from mempalace import environment, hosts
from mempalace.cli.setup.dialogue import Dialogue
from mempalace.config import load_settings, save_settings
from mempalace.context import Context

_WHAT = "its commands, errors, changed files and plans, with secrets masked and no file's contents"


def is_new_set_up(ctx: Context) -> bool:
    was_used = ctx.db.path.exists() or "hooks" in environment.read_config()
    return not (was_used or any(host.is_connected() for host in hosts.installed()))


def settle(ctx: Context, talk: Dialogue, *, is_new: bool) -> Context:
    """Gives the context with the setting as it now is."""
    if "actions" in ctx.settings.hooks.model_fields_set:
        return ctx
    talk.heading("Actions")
    if is_new:
        is_on = True
        talk.say(f"  Each turn keeps a record of {_WHAT}.")
        talk.say("  To turn that off: mempalace hook settings --no-actions")
    else:
        talk.say(f"  Each turn can keep a record of {_WHAT}.")
        whom = f" Whoever may read the wing on {ctx.url} would see it." if ctx.url else ""
        is_on = talk.agrees(f"Turn that on?{whom}", suggested=False)
        if is_on:
            talk.say("  To add it to turns that are already filed: mempalace sweep --actions FOLDER")
        else:
            talk.say("  It is off. To turn it on: mempalace hook settings --actions")
    talk.report["actions"] = is_on
    if talk.dry_run or not (is_on or talk.asks):
        return ctx
    save_settings({"hooks": {"actions": is_on}})
    return replace(ctx, settings=ctx.settings.model_copy(update={"hooks": load_settings().hooks}))
