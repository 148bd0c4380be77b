"""A plan: proposed changes in a file, one a line, for a person to edit before they are applied."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mempalace import files
from mempalace.errors import PalaceError
from mempalace.files import read_text, write_atomically
from mempalace.records import Json
from mempalace.store.drawers import digest

FOLDER = "plans"
_HEADER = """# Each line is one change. Edit it, or delete it or put # before it to leave it out.
# The doubtful ones already have a #: remove that to take them in. Then run the same command with --yes.
"""
_SEAL = "# as proposed: "


class Step(NamedTuple):
    action: str
    arguments: Json
    why: str
    is_sure: bool = True

    def report(self) -> Json:
        return {"do": self.action, **self.arguments, "why": self.why}


def write(path: Path, steps: Sequence[Step]) -> None:
    """Replace the last proposal, but never a person's edits."""
    if path.exists():
        body, _, seal = read_text(path).rpartition(_SEAL)
        if seal.strip() != digest(body).hex():
            raise PalaceError(
                f"{path} has been edited, or is not a plan.",
                "Apply it with --yes, or move it away to start again.",
            )
    if not steps:
        files.remove(path)
        return
    lines = (
        f"{'' if step.is_sure else '# '}{json.dumps(step.report(), ensure_ascii=False)}\n" for step in steps
    )
    body = _HEADER + "".join(lines)
    write_atomically(path, f"{body}{_SEAL}{digest(body).hex()}\n")


def read(path: Path) -> Iterator[tuple[int, Step]]:
    """Each step with its line's number."""
    if not path.is_file():
        raise PalaceError(f"There is no plan at {path}.", "Run the same command without --yes to write one.")
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            arguments = json.loads(line)
        except json.JSONDecodeError as error:
            problem = f"Line {number} of {path} is not JSON at column {error.colno}: {error.msg}."
            raise PalaceError(problem, "Correct it.") from None
        except RecursionError:
            raise PalaceError(f"Line {number} of {path} is nested too deeply.", "Correct it.") from None
        if not isinstance(arguments, dict) or "do" not in arguments:
            raise PalaceError(f'Line {number} of {path} has no "do".', "Write it like the other lines.")
        action, why = str(arguments.pop("do")), str(arguments.pop("why", ""))
        yield number, Step(action, arguments, why)
