"""The text of a PDF's pages."""

import io
import logging

from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source

SUFFIX = ".pdf"


def text(source: Source) -> str:
    try:
        from pypdf import PdfReader
    except ImportError:
        raise Skipped("PDF needs the `documents` extra: install pypdf") from None

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pages = [page.extract_text().strip() for page in PdfReader(io.BytesIO(source.data())).pages]
    if not any(pages):
        raise Skipped("a PDF with no text, such as a scan")
    if not all(pages):
        source.warnings.add("some of its pages have no text, and may be scans")
    return "\n\n".join(filter(None, pages))
