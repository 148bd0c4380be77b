"""The doctor's checks of hosts: what each was given, and what comes back when that is run."""

from collections.abc import Callable, Iterator
from functools import partial

from mempalace import hosts
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.hosts import macos, trials
from mempalace.language.plurals import counted
from mempalace.masking import mask
from mempalace.upkeep.findings import FIX, Finding


def checks(ctx: Context) -> Iterator[tuple[str, Callable[[], Finding]]]:
    if warning := macos.guarded(ctx.settings.palace):
        yield "location", partial(Finding, "warning", warning, macos.REMEDY)
    for host in hosts.installed():
        yield host.title, partial(_host, ctx, host)


def _host(ctx: Context, host: hosts.Host) -> Finding:
    launch = hosts.Launch.of(ctx.settings)
    if not host.is_connected():
        return Finding("warning", "It is not connected.", "If you use it, run `mempalace init`.")
    outdated, tried = host.check(launch), _try_out(host)
    if not outdated and (ignored := host.passes_over()):
        return Finding("problem", ignored, "Correct that file.")
    if not outdated:
        return tried
    message = " ".join(outdated if tried.status == "ok" else [tried.message, *outdated])
    if launch.variables:
        # A look at some other palace must not point the hosts at it.
        remedy = "To connect it to this palace, run `mempalace init`."
        return Finding("problem" if tried.status == "problem" else "warning", message, remedy)
    return Finding("problem", message, FIX, partial(host.apply, launch))


def _try_out(host: hosts.Host) -> Finding:
    answers: list[tuple[trials.Command, trials.Answer]] = []
    failures: dict[bool, PalaceError] = {}
    for command in host.commands():
        try:
            answers.append((command, trials.try_out(command, is_desktop_app=host.is_desktop_app)))
        except PalaceError as error:
            failures.setdefault(bool(command.event), error)  # Hooks mostly fail alike: one is told.
    if failures:
        errors = list(failures.values())
        return Finding("problem", mask(" ".join(error.message for error in errors))[0], errors[0].hint)
    for command, answer in answers:
        if answer.is_late:
            message = f"The {command.event} hook took longer than the {command.seconds:g} s that it is given."
            return Finding("warning", message, "If the machine is not just busy, raise that hook's timeout.")
    said = ["It is connected."]
    said += [f"The server answers, with {one.tools} reading tools." for _, one in answers if one.tools]
    if hooks := [answer for command, answer in answers if command.event]:
        wake_up = max(answer.context for answer in hooks)
        woken = f", with a wake-up of {wake_up:,} characters" if wake_up else ""
        said.append(f"{counted(len(hooks), 'hook')} answered{woken}.")
    return Finding("ok", " ".join(said))
