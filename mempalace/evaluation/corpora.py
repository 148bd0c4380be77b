"""Questions together with the text that they ask about: a folder of days, LongMemEval or LoCoMo."""

import datetime as dt
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mempalace.errors import PalaceError, UsageError
from mempalace.evaluation.labels import Label, Question, read_labels
from mempalace.files import read_text
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.language.dates.reading import parse_day
from mempalace.language.dates.spans import Order
from mempalace.records import Draft, Json, name_key

_LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}
# An id such as D3:14 names a session and a turn. One string may hold several.
_LOCOMO_SESSION = re.compile(r"D:?(\d+):")


@dataclass
class Corpus:
    questions: list[Question] = field(default_factory=list)
    drafts: list[Draft] | None = None
    """None if the questions are about the user's own palace."""
    unlabelled: int = 0
    """Questions that the source left without evidence. They cannot be scored."""

    def sampled(self, size: int) -> "Corpus":
        """The same questions on every run, with only the wings that they ask about."""
        chosen = random.Random(0).sample(range(len(self.questions)), min(size, len(self.questions)))
        questions = [self.questions[at] for at in sorted(chosen)]
        wings = {question.wing and name_key(question.wing) for question in questions}
        drafts = self.drafts and [one for one in self.drafts if None in wings or name_key(one.wing) in wings]
        return Corpus(questions, drafts, self.unlabelled)


def read_corpus(path: Path, order: Order | None) -> Corpus:
    if path.is_dir():
        corpus = Corpus(read_labels(path / "questions.jsonl", order), list(_days(path, order)))
    else:
        corpus = _published(path) or Corpus(read_labels(path, order))
    if not corpus.questions:
        raise PalaceError(f"{path} has no labelled questions.", "docs/evaluation.md describes the formats.")
    return corpus


def _days(folder: Path, order: Order | None) -> Iterator[Draft]:
    paths = [path for path in sorted(folder.glob("[!.]*/[!.]*")) if path.suffix.lower() == ".md"]
    if not paths:
        raise PalaceError(
            f"{folder} has no <wing>/<date>.md files.", "To score your own palace, name the file of labels."
        )
    for path in paths:
        try:
            day = parse_day(path.stem, order)
        except UsageError as error:
            raise PalaceError(f"{path} is not named for a day: {error.message}", error.hint) from None
        if (text := read_text(path)).strip():
            yield Draft(path.parent.name, text, day, source_file=f"{path.parent.name}/{path.name}")


def _published(path: Path) -> Corpus | None:
    """Both benchmarks are one JSON list. Anything else is left for `read_labels` to judge."""
    source, corpus, drafts = Source(path), Corpus(), list[Draft]()
    try:
        if source.shape != "list" or not any(map(_is_published, source.head)):
            return None
        for number, record in enumerate(source.records(), 1):
            add = _add_longmemeval if "haystack_sessions" in record else _add_locomo
            try:
                add(record, corpus, drafts)
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise PalaceError(
                    f"Item {number} of {path} is not as LongMemEval and LoCoMo publish theirs ({error!r:.100}).",
                    "Use the file as it was published.",
                ) from None
    except Skipped as error:
        raise PalaceError(f"{path}: {error.message}.", "Check the path and the file.") from None
    corpus.drafts = drafts
    return corpus


def _is_published(record: Json) -> bool:
    return "haystack_sessions" in record or "qa" in record


def _add_longmemeval(record: Json, corpus: Corpus, drafts: list[Draft]) -> None:
    """Each question has a history of its own, which becomes its wing."""
    wing, labels = str(record["question_id"]), []
    history = (record[f"haystack_{part}"] for part in ("session_ids", "dates", "sessions"))
    for number, (session_id, when, turns) in enumerate(zip(*history, strict=True), 1):
        lines = (f"{turn['role'].capitalize()}: {turn['content']}" for turn in turns)
        # Numbered, because the published ids give away which sessions hold the answer.
        drafts += _session(wing, number, _longmemeval_time(when), lines)
        if session_id in record["answer_session_ids"]:
            labels.append(Label("source", _source(wing, number)))
    is_answerable = not wing.endswith("_abs")
    category, relevant = (record["question_type"], tuple(labels)) if is_answerable else ("abstention", ())
    asked = _longmemeval_time(record["question_date"]).date()
    question = Question(wing, record["question"], relevant, wing, asked, category)
    _add(corpus, question, needs_labels=is_answerable)


def _longmemeval_time(text: str) -> dt.datetime:
    return dt.datetime.strptime(text, "%Y/%m/%d (%a) %H:%M")


def _add_locomo(record: Json, corpus: Corpus, drafts: list[Draft]) -> None:
    wing, conversation = str(record["sample_id"]), record["conversation"]
    for key, turns in conversation.items():
        if session := re.fullmatch(r"session_(\d+)", key):
            when = dt.datetime.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            drafts += _session(wing, int(session[1]), when, map(_locomo_turn, turns))
    for number, entry in enumerate(record["qa"]):
        category = _LOCOMO_CATEGORIES[int(entry["category"])]
        evidence = "" if category == "adversarial" else " ".join(entry.get("evidence", ()))
        sessions = dict.fromkeys(map(int, _LOCOMO_SESSION.findall(evidence)))
        labels = tuple(Label("source", _source(wing, session)) for session in sessions)
        question = Question(f"{wing}-{number}", entry["question"], labels, wing, category=category)
        _add(corpus, question, needs_labels=category != "adversarial")


def _locomo_turn(turn: Json) -> str:
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return f"{turn['speaker']}: {turn['text']}{photo}"


def _add(corpus: Corpus, question: Question, *, needs_labels: bool) -> None:
    if needs_labels and not question.labels:
        corpus.unlabelled += 1
    else:
        corpus.questions.append(question)


def _session(wing: str, number: int, when: dt.datetime, turns: Iterable[str]) -> list[Draft]:
    text, source = "\n\n".join(turns), _source(wing, number)
    # With an origin, two sessions of one day with the same words stay two drawers.
    return [Draft(wing, text, when.date(), source_file=source, said_at=when, origin=source)] if text else []


def _source(wing: str, session: int) -> str:
    return f"{wing}/session-{session}"
