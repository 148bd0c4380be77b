"""Bringing in files, notes and past conversations."""

from typing import Annotated, Literal

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError
from mempalace.files import absolute
from mempalace.ingest.folders import Folder
from mempalace.ingest.projects import as_name, project_settings
from mempalace.ingest.skips import WHAT_CAN_BE_READ
from mempalace.mining.tally import TallyReport
from mempalace.ops.registry import operation


class Mined(TallyReport):
    success: bool
    mode: str
    dry_run: bool


@operation(
    title="Import files",
    writes=True,
    destroys=True,
    idempotent=True,
    open_world=True,
    local=True,
    command="mine",
    positional=("source",),
)
def mine(
    ctx: Context,
    source: str,
    mode: Literal["projects", "convos", "extract"] = "projects",
    wing: str | None = None,
    agent: str = "mempalace",
    limit: Annotated[int, Field(ge=0)] = 0,
    dry_run: bool = False,
    extract: Literal["exchange", "general"] = "exchange",
    gitignore: bool = True,
    include_ignored: list[str] | None = None,
    include_subagents: bool = False,
    actions: bool = False,
) -> Mined:
    """Import notes, a project, mail, an export or past chats, word for word. A second run reads only what changed.

    A tool call stops after 45 seconds. If `finished` is false, call it again.

    Args:
        source: A folder, a file or an export's zip.
        mode: projects (or extract) for notes, code, documents and media; convos for chats.
        wing: Default: the folder's name, or each chat's own project.
        agent: Who is recorded as having filed it.
        limit: Read at most this many new or changed files.
        dry_run: Only say what would be filed.
        extract: general also tags decisions, preferences, milestones and problems in chats.
        gitignore: Obey .gitignore files.
        include_ignored: Paths in the folder to read whatever the ignore rules say.
        include_subagents: Also read subagents' transcripts.
        actions: Keep what each turn did, and add it to turns that were filed without.
    """
    from mempalace.drawers import wings
    from mempalace.ingest import vaults
    from mempalace.ingest.archives import is_archive
    from mempalace.ingest.reading import Reader
    from mempalace.mining.run import Run

    path = absolute(source)
    if not (path.is_dir() or path.is_file()):
        raise PalaceError(f"There is no file or folder {str(path)[:200]!r}.", "Give its full path.")
    root = path if path.is_dir() else path.parent
    chats_only, is_zip = mode == "convos", path.is_file() and is_archive(path)
    own_wing, exclude = (None, []) if chats_only or is_zip else project_settings(root)
    files_wing = None
    if not chats_only:
        files_wing = wing or (is_zip and as_name(path.stem)) or wings.of_folder(ctx, root, claim=not dry_run)
    named = wing or (own_wing and files_wing)
    excluded = [] if wing else ctx.settings.hooks.exclude
    reader = Reader(
        wing=named and filing.writable_wing(ctx, named),
        # A zip may hold only chats, which have wings of their own.
        files_wing=files_wing if is_zip else files_wing and filing.writable_wing(ctx, files_wing),
        added_by=filing.checked_name("author", agent),
        date_order=ctx.settings.date_order or vaults.date_order(root),
        languages=ctx.languages,
        subagents=include_subagents,
        tags=extract == "general",
        excluded=excluded,
        actions=actions or ctx.settings.hooks.actions,
        amends=actions,
        wing_of=wings.finder(ctx, claim=not (dry_run or named), excluded=excluded),
        opens_zips=chats_only or path.is_file(),
    )
    include = [part.strip() for paths in include_ignored or () for part in paths.split(",") if part.strip()]
    # A file that is named is wanted, whatever the rules say.
    folder = Folder(root, chats_only, gitignore, include if path.is_dir() else [path.name], exclude)
    run = Run(ctx, folder, reader, dry_run=dry_run, moves=bool(wing))
    run.read(list(folder.walk()) if path.is_dir() else [(path, None)], limit)
    hint = "Notes, code and documents take --mode projects." if chats_only else WHAT_CAN_BE_READ
    return {"success": True, "mode": mode, "dry_run": dry_run, **run.tally.report(hint)}


@operation(writes=True, local=True, tool=False, command="sweep", positional=("target",))
def sweep(ctx: Context, target: str, actions: bool = False) -> Mined:
    """File every exchange in a transcript, or a folder of them, that the palace does not have yet.

    Args:
        target: A transcript or a folder.
        actions: Keep what each turn did, and add it to turns that were filed without.
    """
    return mine(ctx, target, mode="convos", actions=actions)
