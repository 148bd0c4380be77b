"""An HTML message as the plain text that its sender's program would have written."""

import re
from html.parser import HTMLParser

_NOT_SHOWN = {"title", "style", "script"}
_PARAGRAPHS = {"p", "blockquote", "table", "ul", "ol", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "tr", "li"}


def as_text(html: str) -> str:
    reader = _Reader()
    # Not `close`, which takes quadratic time over tags that never end. A last tag flushes the text instead.
    reader.feed(f"{html}<p>")
    reader.end_line()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(reader.lines))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._pieces: list[str] = []
        self._quotes = 0
        self._is_hidden = self._is_preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._at_tag(tag, opens=True)
        if tag == "br":
            self.end_line(even_if_blank=True)
        elif tag == "hr":
            self.end_line()
            self.lines.append("_" * 8)
        elif tag == "li":
            self._pieces.append("- ")
        elif tag in ("td", "th") and "".join(self._pieces[-3:]).strip():
            self._pieces.append(" | ")
        # Yahoo's quotation runs to the end of the message.
        self._quotes += tag == "blockquote" or ("class", "yahoo_quoted") in attrs

    def handle_endtag(self, tag: str) -> None:
        self._at_tag(tag, opens=False)
        if tag == "blockquote" and self._quotes:
            self._quotes -= 1

    def handle_data(self, data: str) -> None:
        if self._is_hidden:
            return
        *ended, rest = data.split("\n") if self._is_preformatted else [data]
        for line in ended:
            self._pieces.append(line)
            self.end_line(even_if_blank=True)
        self._pieces.append(rest)

    def end_line(self, even_if_blank: bool = False) -> None:
        line = " ".join("".join(self._pieces).split())
        self._pieces = []
        if line or even_if_blank:
            self.lines.append(f"> {line}" if self._quotes else line)

    def _at_tag(self, tag: str, opens: bool) -> None:
        if tag in _NOT_SHOWN:
            self._is_hidden = opens
        if tag == "pre":
            self._is_preformatted = opens
        if tag in _LINES or tag in _PARAGRAPHS:
            self.end_line()
        if tag in _PARAGRAPHS:
            self.lines.append("")
