"""A project is its repository: worktrees, clones and a renamed folder share a wing, and namesakes do not."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import count
from pathlib import Path, PurePosixPath

from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.ingest.projects import Project, as_name, project_of
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import exchanges_in
from mempalace.ingest.transcripts.turns import Conversation
from mempalace.records import name_key
from mempalace.store import projects
from mempalace.store.scope import Scope

_TRANSCRIPTS_ASKED, _OPENING_BYTES = 30, 500_000
_TEAM_SERVER_SECONDS = 30


def finder(
    ctx: Context, *, claim: bool, excluded: Iterable[str] = ()
) -> Callable[[Conversation], str | None]:
    """Gives each conversation's wing, asking once for each project. An excluded one keeps its bare name."""
    unwanted = set(map(name_key, excluded))

    @cache
    def of_project(project: Project) -> str:
        if name_key(project.name) in unwanted:
            return project.name
        return wing_of(ctx, project, claim=claim, seconds=_TEAM_SERVER_SECONDS)

    @lru_cache(maxsize=64)
    def of_conversation(conversation: Conversation) -> str | None:
        project = conversation.project()
        return of_project(project) if project else None

    return of_conversation


def lookup(ctx: Context) -> Callable[[Conversation], str | None]:
    """As the inbox's turns will be filed here, whichever wings the caller may see."""
    return finder(replace(ctx, scope=Scope(), url=None, is_remote=False), claim=False)


def of_folder(ctx: Context, folder: Path, *, claim: bool) -> str:
    """For the files in it: its project's wing if it is that project's root, or else its own name."""
    project = project_of(str(folder))
    if project and (project.is_named or Path(project.folder) == folder):
        return wing_of(ctx, project, claim=claim and project.is_repository)
    return as_name(folder.name) or "files"


def wing_of(ctx: Context, project: Project, *, claim: bool = False, seconds: float | None = None) -> str:
    """`claim` keeps the answer for good. `seconds` limits the wait for a team server."""
    if ctx.url:
        try:
            return str(
                ctx.server(seconds).post("project", {"project": vars(project), "claim": claim})["wing"]
            )
        except NotFoundError:
            return project.name  # A server of 1.0.0.
    wing = _choose(ctx, project)
    if not claim or ctx.read_only or not ctx.scope.allows(wing):
        return wing
    if any(projects.wing_by(ctx.db, ctx.scope, *key) != wing for key in _keys(project)):
        with ctx.db.transaction():
            wing = _choose(ctx, project)  # Another process may have given it to a namesake meanwhile.
            for key in _keys(project):
                projects.save(ctx.db, ctx.scope, *key, wing)
    return wing


def has_moved(ctx: Context, old: Path, new: Path) -> bool:
    """Whether the checkout in `new` is the one that was in `old`."""
    project = project_of(str(new))
    if not project or not project.stamp or Path(project.folder) != new:
        return False
    return bool(projects.wing_by(ctx.db, ctx.scope, "folder", _place(project, old.as_posix())))


def _keys(project: Project) -> list[tuple[projects.KeyKind, str]]:
    repository = filter(None, (project.remote, project.stamp))
    folders = dict.fromkeys([project.folder, _place(project, project.folder)])
    return [*(("repository", key) for key in repository), *(("folder", key) for key in folders)]


def _place(project: Project, folder: str) -> str:
    """The key for this very checkout in that folder."""
    return f"{project.stamp} {folder}".lstrip()


def _choose(ctx: Context, project: Project) -> str:
    def known(kind: projects.KeyKind, key: str) -> str | None:
        return projects.wing_by(ctx.db, ctx.scope, kind, key)

    usual = known("name", name_key(project.name)) or project.name
    if project.is_named:
        return usual
    if not project.is_repository:
        # The folder may be gone, and have been a worktree or a subfolder of a known one.
        parents = (
            () if ctx.is_remote or Path(project.folder).exists() else PurePosixPath(project.folder).parents
        )
        above = (wing for one in parents if (wing := known("folder", str(one))))
        inherited = next((wing for wing in above if projects.has_repository(ctx.db, wing)), None)
        return known("folder", project.folder) or inherited or usual
    if wing := known("repository", project.remote) or known("repository", project.stamp):
        return wing
    if (wing := known("folder", project.folder)) and not projects.has_repository(ctx.db, wing):
        return wing  # It has become a repository.
    return _free_wing(ctx, project, usual)


def _free_wing(ctx: Context, project: Project, usual: str) -> str:
    if not ctx.scope.allows(usual) or _is_free(ctx, project, usual):
        return usual
    with_owner = as_name(f"{project.owner[:40]}-{project.name[:80]}".strip("-")) or usual
    names = (with_owner if number == 1 else f"{with_owner}-{number}" for number in count(1))
    wing = next(name for name in names if not ctx.scope.allows(name) or _is_free(ctx, project, name))
    # Whoever is limited to a wing was meant to file there.
    return wing if ctx.scope.allows(wing) else usual


def _is_free(ctx: Context, project: Project, wing: str) -> bool:
    """1.0.0 kept no record of projects, so a wing's transcripts have to say whose it is."""
    is_taken = projects.has_repository(ctx.db, wing)
    if is_taken and projects.wing_by(ctx.db, ctx.scope, "folder", project.folder):
        return False  # Its folder held another repository before.
    for transcript in projects.transcripts(ctx.db, wing, _TRANSCRIPTS_ASKED):
        theirs = None if ctx.is_remote else _project_in(Path(transcript))
        if theirs and theirs.is_repository:
            if {theirs.remote, theirs.stamp} & {project.remote, project.stamp} - {""}:
                return True
            is_taken = True
        elif f"{re.sub('[^A-Za-z0-9]', '-', project.folder)}/" in transcript.replace("\\", "/"):
            return True  # Claude Code names a transcript's folder for the project's.
    return not is_taken


def _project_in(transcript: Path) -> Project | None:
    with suppress(Skipped, OSError):
        for exchange in exchanges_in(Source(transcript, end=_OPENING_BYTES)):
            return exchange.opening.conversation.project()
    return None
