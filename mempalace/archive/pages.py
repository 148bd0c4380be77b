"""The palace as Markdown: one page a day."""

import datetime as dt
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TypedDict

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.files import sweep_partials, write_atomically
from mempalace.records import Drawer
from mempalace.store import drawers, shelves
from mempalace.store.scope import Scope

# Daily notes have the same names, and must never be overwritten.
_MARK = "<!-- Exported by mempalace. The next export replaces this page. -->"
# CommonMark's blocks of HTML that a blank line does not end.
_HTML_ENDS = {"<!--": "-->", "<![cdata[": "]]>", "<!": ">", "<?": "?>"} | {
    f"<{tag}": f"</{tag}>" for tag in ("pre", "script", "style", "textarea")
}


class Pages(TypedDict, total=False):
    folder: str
    pages: int
    stale_pages: list[str]


def write(ctx: Context, scope: Scope, folder: Path) -> Pages:
    sweep_partials(folder)
    with ctx.db.snapshot():
        pages = {folder / f"{day}.md" for day in shelves.filled_days(ctx.db, scope)}
        if foreign := sorted(page for page in pages if page.exists() and not _is_ours(page)):
            raise PalaceError(
                f"{foreign[0]} is not from an export.", "Choose another folder. Nothing was written."
            )
        days = groupby(drawers.in_written_order(ctx.db, scope), lambda drawer: drawer.date)
        for done, (day, own) in enumerate(days):
            ctx.progress(done, len(pages), "Writing pages")
            write_atomically(folder / f"{day}.md", "\n\n".join(_blocks(day, own)) + "\n")
    stale = sorted(page.name for page in folder.glob("????-??-??.md") if page not in pages and _is_ours(page))
    report: Pages = {"folder": str(folder), "pages": len(pages)}
    return {**report, "stale_pages": stale} if stale else report


def _is_ours(page: Path) -> bool:
    return page.is_file() and page.read_bytes().startswith(_MARK.encode())


def _blocks(day: str, own: Iterable[Drawer]) -> Iterator[str]:
    date = dt.date.fromisoformat(day)
    yield f"{_MARK}\n# {date:%A}, {date:%B} {date.day}, {date.year}"
    for drawer in own:
        place = drawer.wing if drawer.room == day else f"{drawer.wing} / {drawer.room}"
        about = [drawer.added_by, drawer.source_file, *(f"#{tag}" for tag in drawer.tags), drawer.drawer_id]
        yield f"---\n\n## {_code(place)}"
        yield " · ".join(_code(one) for one in about if one)
        yield drawer.content + _closing(drawer.content)


def _closing(text: str) -> str:
    """What ends a block of code or HTML that a drawer leaves open, which would swallow the rest of the day."""
    if not any(opening in text for opening in ("```", "~~~", "<")):
        return ""
    from markdown_it import MarkdownIt

    last = MarkdownIt("commonmark").disable("inline").parse(f"{text}\n\n---")[-1]
    if last.type == "fence":
        return f"\n{last.markup}"
    if last.type == "html_block":
        opening = last.content.lstrip().lower()
        return "\n" + next(end for start, end in _HTML_ENDS.items() if opening.startswith(start))
    return ""


def _code(name: str) -> str:
    return "`" + " ".join(name.replace("`", "'").split()) + "`"
