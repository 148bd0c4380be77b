"""A Word document as it reads once its tracked changes are accepted, with headings as in Markdown.

This walks the XML itself: python-docx passes over tracked insertions, content controls and text boxes.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from mempalace.ingest.archives import check_compression
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import MAX_RECORD_BYTES, Source

SUFFIX = ".docx"

# A fallback repeats a text box for older programs. Ruby text spells out the word below it.
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "", "endnoteReference": "e"}
_MARK = re.compile(r"\[\^e?-?\d+\]")


def text(source: Source) -> str:
    with zipfile.ZipFile(io.BytesIO(source.data())) as package:
        check_compression(package)
        levels = _heading_levels(_part(package, "styles"))
        blocks = list(_blocks(_part(package, "document"), levels))
        cited = {mark for block in blocks for mark in _MARK.findall(block)}
        for kind, prefix in (("footnotes", ""), ("endnotes", "e")):
            for note in _part(package, kind):
                if (mark := f"[^{prefix}{note.get('id')}]") in cited:
                    blocks.append(f"{mark}: {' '.join(_blocks(note, {})).strip()}")
                    cited.update(_MARK.findall(blocks[-1]))
        # Each once, though a document has up to three for every section.
        margins = (_part(package, kind) for kind in _kinds(package) if re.match("header|footer", kind))
        blocks += dict.fromkeys(
            block for margin in margins for block in _blocks(margin, {}) if _has_words(block)
        )
    return "\n\n".join(blocks)


def _kinds(package: zipfile.ZipFile) -> list[str]:
    return sorted(part[1] for name in package.namelist() if (part := re.fullmatch(r"word/(\w+)\.xml", name)))


def _part(package: zipfile.ZipFile, kind: str) -> Element:
    """Without namespaces, which differ between the usual and the strict form of the format."""
    # Word on the web saves `document2.xml`.
    names = [name for name in _kinds(package) if kind in (name, name.rstrip("0123456789"))]
    if not names:
        if kind == "document":
            raise zipfile.BadZipFile
        return Element(kind)
    if sum(one.file_size for one in package.infolist() if one.filename.endswith(".xml")) > MAX_RECORD_BYTES:
        raise Skipped("its text would unpack to over 64 MB")
    root = fromstring(package.read(f"word/{names[0]}.xml"))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
    return root


def _heading_levels(styles: Element) -> dict[str, int]:
    """By a style's id, which is in the author's language. Its name is always in English."""
    named = ((style, re.fullmatch(r"(?i)heading (\d)", _value(style, "name") or "")) for style in styles)
    return {style.get("styleId", ""): int(name[1]) for style, name in named if name}


def _blocks(parent: Element, levels: dict[str, int]) -> Iterator[str]:
    carried = ""
    for block in _within(parent, "p", "tbl"):
        if block.tag == "tbl":
            rows = (row for row in _within(block, "tr") if row.find("trPr/del") is None)
            yield "\n".join(" | ".join(map(_cell, _within(row, "tc"))) for row in rows)
            continue
        words, carried = carried + "".join(_characters(block)), ""
        if block.find("pPr/rPr/del") is not None:  # The break after it was deleted.
            carried = words
        elif words.strip():
            level = levels.get(_value(block, "pPr/pStyle") or "")
            yield f"{'#' * level} {words}" if level else words
        for box in _within(block, "txbxContent"):
            yield from _blocks(box, levels)
    if carried.strip():
        yield carried


def _cell(cell: Element) -> str:
    """A merged cell's text stands once, in its first row and column."""
    return "\n".join(_blocks(cell, {}))


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements of these kinds that are shown, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif _is_shown(child):
            yield from _within(child, *tags)


def _characters(parent: Element) -> Iterator[str]:
    for child in filter(_is_shown, parent):
        if child.tag == "t":
            yield child.text or ""
        elif child.tag in _CHARACTERS:
            yield "" if child.get("type") in ("page", "column") else _CHARACTERS[child.tag]
        elif child.tag in _NOTES:
            yield f"[^{_NOTES[child.tag]}{child.get('id')}]"
        elif child.tag == "r" and (_is_on(child, "rPr/strike") or _is_on(child, "rPr/dstrike")):
            struck = "".join(_characters(child))
            yield f"~~{struck}~~" if struck.strip() else struck
        elif child.tag != "txbxContent":
            yield from _characters(child)


def _is_shown(element: Element) -> bool:
    if element.tag == "sdt":
        return not _is_on(element, "sdtPr/showingPlcHdr")
    return element.tag not in _NOT_SHOWN and not (element.tag == "r" and _is_on(element, "rPr/vanish"))


def _is_on(element: Element, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false", "off")


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


def _has_words(block: str) -> bool:
    return any(map(str.isalpha, block))
