"""What the settings of an Obsidian vault or a Logseq graph say about its daily notes."""

import re
from contextlib import suppress
from pathlib import Path

from mempalace.files import decode
from mempalace.language.dates.spans import Order

_NAME_FORMATS = {
    ".obsidian/daily-notes.json": r'"format"\s*:\s*"([^"]*)"',
    "logseq/config.edn": r'(?m)^[^;\n]*:journal/file-name-format\s+"([^"]*)"',
}


def date_order(folder: Path) -> Order | None:
    """How the vault that holds this folder writes `03-04-2026` in a name."""
    for vault in (folder, *folder.parents):
        for settings, pattern in _NAME_FORMATS.items():
            with suppress(OSError):
                found = re.search(pattern, decode((vault / settings).read_bytes()))
                name = found[1].upper() if found else ""
                if re.search(r"\bD+[\W_]M+[\W_]Y", name):
                    return "day-first"
                if re.search(r"\bM+[\W_]D+[\W_]Y", name):
                    return "month-first"
    return None
