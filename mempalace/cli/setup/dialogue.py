"""Asking and telling."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mempalace.cli import terminal
from mempalace.errors import PalaceError, UsageError
from mempalace.records import Json


@dataclass
class Dialogue:
    asks: bool
    dry_run: bool
    as_json: bool
    report: Json = field(default_factory=dict)
    """What `--json` prints."""
    problems: list[str] = field(default_factory=list)

    def say(self, text: str = "", style: str = "") -> None:
        terminal.console(stderr=self.as_json).print(terminal.harmless(text), style=style, soft_wrap=True)

    def heading(self, text: str) -> None:
        self.say(f"\n{text}", "bold")

    def ask(self, question: str) -> str:
        """Empty means the suggested answer."""
        if not self.asks:
            return ""
        print(terminal.harmless(f"  {question} "), end="", flush=True)
        line = sys.stdin.readline() if sys.stdin else ""
        if not line:
            print()
            raise UsageError("There is nobody to answer.", "Add --yes to take the suggested answers.")
        return line.strip()

    def agrees(self, question: str, *, suggested: bool = True) -> bool:
        """Never in a dry run."""
        while not self.dry_run:
            answer = self.ask(f"{question} [{'Y/n' if suggested else 'y/N'}]").lower()
            if answer in ("", "y", "yes", "n", "no"):
                return answer.startswith("y") if answer else suggested
        return False

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A step that fails is reported, and the others go on."""
        try:
            yield
        except UsageError:
            raise
        except PalaceError as error:
            self.problems.append(str(error))
            terminal.warn(f"  {error}")


def short(path: Path) -> str:
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)
