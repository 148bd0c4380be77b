"""The people, projects and topics of a folder, found by rule, for its owner to confirm."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from mempalace.config import LlmSettings
from mempalace.errors import PalaceError
from mempalace.ingest.folders import Folder
from mempalace.ingest.projects import project_wing
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.language.names import capitalised
from mempalace.masking import mask
from mempalace.models.llm import complete
from mempalace.records import name_key

_MOST_FILES = 400
_CHARACTERS_A_FILE = 20_000
_MOST_NAMES = 15
_CHARACTERS_FOR_A_MODEL = 12_000
_REVIEW = (
    "Correct this guess at the people, projects and topics in some notes: drop what is wrong and add what "
    "is missing. Answer with JSON of the same shape, where each name maps to a list of its aliases."
)
_PROSE = (".md", ".markdown", ".txt", ".rst", ".org")
_WORD = r"[A-ZÀ-ÖØ-Þ]\w{1,20}"
# What people do, and what is done to them. Tools and places rarely stand in these spots.
_BEFORE_A_PERSON = re.compile(r"(?i)\b(?:ask|asked|told|thanks?,?|met|emailed|cc|dear|hi|dr\.|mrs?\.|ms\.) $")
_AFTER_A_PERSON = re.compile(
    r" (?:said|asked|told|wrote|agreed|decided|suggested|proposed|thinks|wants|prefers|replied|mentioned"
    r"|confirmed|approved|joined|called|promised|noted|<[\w.+-]+@)"
)
_COMPANY = re.compile(r"(?i)\b(?:with|from) $")
_NICKNAME = re.compile(rf"""(?: \((?:aka |a\.k\.a\. )?["“]?({_WORD})["”]?\)|,? (?:aka|goes by) ({_WORD}))""")
_PROJECT = re.compile(rf"\b(?:Project|[Cc]odename:?) ({_WORD})\b")
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w-]{2,40})")
_HEADING = re.compile(r"(?m)^#{1,3} +([^\W\d]{3,20}(?:[ -][^\W\d]{1,20}){0,2})$")


@dataclass
class FolderNames:
    """Each name, with its aliases."""

    people: dict[str, list[str]]
    projects: dict[str, list[str]]
    topics: dict[str, list[str]]


def prose_in(folder: Path) -> Iterator[str]:
    """The opening of each note, as far as a moment allows. Secrets are masked."""
    found = islice(Folder(folder).walk(), _MOST_FILES * 25)
    notes = (path for path, skipped in found if not skipped and path.suffix.lower() in _PROSE)
    for path in islice(notes, _MOST_FILES):
        try:
            yield mask("\n".join(Source(path).text()[:_CHARACTERS_A_FILE].splitlines()))[0]
        except (OSError, Skipped):
            continue  # Mining reports these; a guess can do without them.


def find_names(folder: Path, texts: list[str]) -> FolderNames:
    named = Counter(name for text in texts for name in _PROJECT.findall(text))
    projects = [name for name, count in named.most_common(_MOST_NAMES) if count > 1]
    projects = list(dict.fromkeys(filter(None, [project_wing(str(folder)), *projects])))
    people = _people(texts, projects)
    taken = {name_key(name) for name in (*projects, *(f"project {name}" for name in projects), *people)}
    subjects = Counter(
        topic.strip().lower() for text in texts for topic in {*_TAG.findall(text), *_HEADING.findall(text)}
    )
    topics = [topic for topic, files in subjects.most_common() if files > 1 and name_key(topic) not in taken]
    topics.sort(key=lambda topic: (-subjects[topic], topic))
    aliased = {name: [f"Project {name}"] if name in named else [] for name in projects}
    return FolderNames(people, aliased, {topic: [] for topic in topics[:_MOST_NAMES]})


def reviewed(proposed: FolderNames, texts: list[str], settings: LlmSettings) -> FolderNames:
    """The names as a language model corrects them. A name that the notes do not hold is dropped."""
    notes = "\n\n".join(text[: max(_CHARACTERS_FOR_A_MODEL // len(texts), 600)] for text in texts)
    guess = json.dumps(asdict(proposed), ensure_ascii=False)
    reply = complete(settings, _REVIEW, f"Guess: {guess}\n\nNotes:\n{notes[:_CHARACTERS_FOR_A_MODEL]}")
    try:
        corrected = TypeAdapter(FolderNames).validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError:
        raise PalaceError("The language model gave no list of names.", "The rules' guess is used.") from None
    written = "\n".join([guess, *texts]).casefold()
    return FolderNames(
        *(
            {
                name: [a for a in aliases if a.casefold() in written]
                for name, aliases in names.items()
                if name.casefold() in written
            }
            for names in vars(corrected).values()
        )
    )


def _people(texts: list[str], projects: list[str]) -> dict[str, list[str]]:
    small = {word for text in texts for word in re.findall(r"(?<![\w@./<-])[a-z]+(?![\w@.-]\w)\b", text)}
    signs: Counter[str] = Counter()
    nicknames: dict[str, str] = {}
    sure = set()
    for text in texts:
        for found in capitalised(text):
            words = found.text.split()
            # "Ask Bob": a word that opens a run and is also written small is no part of the name.
            while words and (words[0].lower() in small or _BEFORE_A_PERSON.match(f"{words[0]} ")):
                words.pop(0)
            name = " ".join(words)
            if not name or name.isupper() or {*words} & {"Project", *projects}:
                continue
            start = found.end - len(name)
            before, nickname = text[max(start - 12, 0) : start], _NICKNAME.match(text, found.end)
            acts = _AFTER_A_PERSON.match(text, nickname.end() if nickname else found.end)
            in_company = len(words) > 1 and _COMPANY.search(before)
            signs[name] += 2 if acts or _BEFORE_A_PERSON.search(before) else int(bool(in_company))
            if found.is_sure:
                sure.add(name)
            if nickname and len(words) > 1:
                nicknames[nickname[1] or nickname[2]] = name
    # Any word may open a sentence and be followed by "confirmed".
    return {name: others for name, others in _with_aliases(signs, nicknames).items() if name in sure}


def _with_aliases(signs: Counter[str], nicknames: dict[str, str]) -> dict[str, list[str]]:
    """A first name is an alias only if one person has it. A word in brackets is one only if it acts."""
    full = [name for name in signs if " " in name]
    aliases = {short: name for short, name in nicknames.items() if signs[short]}
    for name in full:
        first = name.split()[0]
        if signs[first] and sum(other.split()[0] == first for other in full) == 1:
            aliases[first] = name
    for short, name in aliases.items():
        signs[name] += signs.pop(short)
    return {
        name: [short for short, owner in aliases.items() if owner == name]
        for name, count in signs.most_common(_MOST_NAMES)
        if count >= 3
    }
