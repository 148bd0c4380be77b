"""What the page needs beside an operation's result, so that it reads no text by rules of its own."""

from collections.abc import Iterator
from typing import Any

from mempalace.language import layout, record, voices
from mempalace.language.plurals import counted
from mempalace.language.terms import terms
from mempalace.recall.excerpts import GAP
from mempalace.records import Json
from mempalace.ui.marks import marked

# A paragraph up to this long is taken to be on one matter.
_ONE_MATTER = 240


def add_to(name: str, result: Any) -> None:
    if name == "search":
        for hit in result["results"]:
            _add_to_hit(hit, set(result.get("terms", ())))
    elif name == "get_drawer":
        _add_to_drawer(result)
    elif name == "get_drawers":
        for drawer in (one for one in result["results"] if "error" not in one):
            _add_to_drawer(drawer)


def _add_to_hit(hit: Json, asked: set[str]) -> None:
    """`gist` is the words that answer, and so those that a later passage would replace."""
    text = hit["text"]
    hit["marked"] = marked(text, asked)
    sentences = [piece[start:end] for piece in text.split(GAP) for start, end in layout.sentences(piece)]
    best = max(sentences, key=lambda one: len(asked.intersection(terms(one))), default=text)
    hit["gist"] = text if len(text) <= _ONE_MATTER and "\n" not in text.strip() else best


def _add_to_drawer(drawer: Json) -> None:
    text = drawer["content"]
    if body := layout.after_front_matter(text):
        drawer["front_matter"] = text[:body]
    if drawer["metadata"]["kind"] == "exchange":
        drawer["speeches"] = list(_speeches(drawer))


def _speeches(turn: Json) -> Iterator[Json]:
    text = turn["content"]
    for start, end, voice in voices.turns(text, turn["metadata"]):
        words = text[start:end].strip()
        if voice == "tool":
            yield {"voice": voice, "text": words.partition("\n")[2], "summary": _in_brief(text, words)}
        else:
            yield {"voice": voice, "text": words.removeprefix(f"{voice.title()}:").lstrip()}


def _in_brief(turn: str, actions: str) -> str:
    commands, files = actions.count(f"\n{record.COMMAND}"), len(record.changed_files([turn]))
    parts = [
        commands and f"ran {counted(commands, 'command')}",
        files and f"changed {counted(files, 'file')}",
    ]
    return " and ".join(part for part in parts if part).capitalize() or "What it did"
