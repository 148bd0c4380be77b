"""The text of a file: as it stands for code and prose, and extracted from PDF and DOCX."""

import logging
from pathlib import Path

from mempalace.ingest.media import media_kind
from mempalace.ingest.skips import NOT_UTF8, Skipped

MAX_FILE_BYTES = 64_000_000
_BLANK_BYTES = 4096  # Larger files are not opened just to see whether they are all white space.


def text_of(path: Path, warnings: set[str]) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Skipped("over 64 MB")
    suffix = path.suffix.lower()
    if suffix not in (".pdf", ".docx"):
        return _plain(path)
    try:
        return _pdf(path, warnings) if suffix == ".pdf" else _docx(path)
    except ImportError:
        raise Skipped("PDF and DOCX need the `documents` extra: install pypdf and python-docx") from None
    except Skipped:
        raise
    except Exception as error:  # On a damaged file these parsers raise almost anything.
        raise Skipped("a damaged or encrypted document") from error


def is_blank(path: Path) -> bool:
    """Whether a file has no text left. A media file is filed for its name, and so is never blank."""
    if media_kind(path) or not path.is_file() or path.stat().st_size > _BLANK_BYTES:
        return False
    return not path.read_text("utf-8-sig", "replace").strip()


def _plain(path: Path) -> str:
    data = path.read_bytes()
    try:
        text = data.decode("utf-8-sig", "surrogatepass")
    except UnicodeDecodeError:
        raise Skipped(NOT_UTF8) from None
    # An early NUL is git's test for a binary file. A note is allowed a stray one.
    if "\0" in text[: 4 if path.suffix.lower() in (".md", ".txt") else 8000]:
        raise Skipped(NOT_UTF8)
    return text


def _pdf(path: Path, warnings: set[str]) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pages = [page.extract_text().strip() for page in PdfReader(path).pages]
    if not any(pages):
        raise Skipped("a PDF with no text, such as a scan")
    if not all(pages):
        warnings.add("some of its pages have no text, and may be scans")
    return "\n\n".join(filter(None, pages))


def _docx(path: Path) -> str:
    import docx
    from docx.table import Table

    blocks = []
    for block in docx.Document(str(path)).iter_inner_content():
        if isinstance(block, Table):
            blocks.append("\n".join(" | ".join(cell.text for cell in row.cells) for row in block.rows))
        elif block.text.strip():
            # As Markdown, so that passages follow the document's headings.
            level = ((block.style and block.style.name) or "").removeprefix("Heading ")
            blocks.append(f"{'#' * int(level)} {block.text}" if level.isdigit() else block.text)
    return "\n\n".join(blocks)
