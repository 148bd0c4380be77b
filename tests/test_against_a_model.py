"""Any sequence of adding, editing, mining, capturing, forgetting, moving and restoring, against a plain model.

Each sentence has a word that no other has, so a text is the set of its words. For a long run:

    MODEL_EXAMPLES=150 pytest tests/test_against_a_model.py
"""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from copy import deepcopy
from dataclasses import dataclass, field

import chats
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from mempalace import Palace
from mempalace.capture import drain
from mempalace.hook.entry import respond
from mempalace.inbox import Inbox

EXAMPLES = int(os.environ.get("MODEL_EXAMPLES", 3))
WORD = re.compile(r"zq\d{5}k")
picks = st.integers(0, 100)
# In a process of its own, since closing a file drops SQLite's locks on it.
READ_FILES = """import os, sys
for parent, _, names in os.walk(sys.argv[1]):
    for name in names:
        try: sys.stdout.buffer.write(open(os.path.join(parent, name), "rb").read())
        except FileNotFoundError: pass"""


@dataclass
class Model:
    texts: dict = field(default_factory=dict)
    """For each note, file and turn that has a drawer: its texts, the present one last."""
    read: dict = field(default_factory=dict)
    """For each file and turn: the words that the palace has met, and so never files again."""
    forgotten: set = field(default_factory=set)

    def words(self):
        return {word for texts in self.texts.values() for text in texts for word in text}

    def add(self, key, words):
        texts = self.texts.setdefault(key, [])
        texts.append(words | (texts[-1] if texts else set()))

    def read_source(self, key, words):
        if fresh := words - self.read.get(key, set()):
            self.add(key, fresh)
        self.read[key] = set(words)

    def forget(self, word, unit):
        before = self.words()
        [key] = [key for key, texts in self.texts.items() if any(word in text for text in texts)]
        texts = self.texts[key]
        left = [text - {word} if unit == "sentence" or word not in text else set() for text in texts]
        if left[-1]:
            self.texts[key] = [text for text in left if text]
        else:
            del self.texts[key]
        self.forgotten |= before - self.words()


def sentence(word):
    return f"The parcel {word} came on time."


def words_in(text):
    return set(WORD.findall(text))


def listed(histories):
    """In any order. Texts that have become alike count once."""
    return sorted((sorted(texts[-1]), sorted({tuple(sorted(one)) for one in texts})) for texts in histories)


class Memory(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.root = root
        self.notes, self.transcript = root / "notes", root / "chats" / "session-one.jsonl"
        for folder in (self.notes, self.transcript.parent):
            folder.mkdir(parents=True)
        self.palace = Palace()
        self.model, self.backed_up, self.has_export = Model(), None, False
        self.files, self.turns = {}, []
        self.numbers = itertools.count()

    def teardown(self):
        self.palace.close()
        shutil.rmtree(self.root)

    def new_words(self, count):
        return [f"zq{next(self.numbers):05}k" for _ in range(count)]

    def drawers(self):
        ids = [one["drawer_id"] for one in self.palace.list_drawers(limit=100)["drawers"]]
        return self.palace.get_drawers(drawer_ids=ids)["results"] if ids else []

    def chosen(self, pick):
        key = list(self.model.texts)[pick % len(self.model.texts)]
        return key, next(
            one for one in self.drawers() if words_in(one["content"]) == self.model.texts[key][-1]
        )

    @initialize()
    def begin(self):
        self.add(2)

    @rule(count=st.integers(1, 3))
    def add(self, count):
        words = self.new_words(count)
        content = " ".join(map(sentence, words))
        filed = self.palace.add_drawer(wing="home", content=content)
        assert self.palace.get_drawer(filed["drawer_id"])["content"] == content
        self.model.add(words[0], set(words))

    @precondition(lambda self: self.model.texts)
    @rule(pick=picks, which=picks, cuts=st.booleans())
    def edit(self, pick, which, cuts):
        key, drawer = self.chosen(pick)
        content, words = drawer["content"], WORD.findall(drawer["content"])
        old = sentence(words[which % len(words)])
        new = "" if cuts and len(words) > 1 else sentence(*self.new_words(1))
        content = content.replace(old, new)
        self.palace.update_drawer(drawer["drawer_id"], content=content)
        self.model.texts[key].append(words_in(content))

    @rule(name=st.sampled_from(["shed.md", "loft.md"]), count=st.integers(0, 2))
    def write_and_mine(self, name, count):
        if count:
            self.files.setdefault(name, []).extend(self.new_words(count))
            (self.notes / name).write_text("".join(f"{sentence(word)}\n" for word in self.files[name]))
        self.palace.mine(str(self.notes), wing="home")
        for key, words in self.files.items():
            self.model.read_source(key, set(words))

    @rule()
    def capture(self):
        words = self.new_words(3)
        with self.transcript.open("a") as file:
            for role, said in (("user", words[:2]), ("assistant", words[2:])):
                row = chats.claude_row(role, " ".join(map(sentence, said)), next(self.numbers), "session-one")
                file.write(json.dumps(row) + "\n")
        message = {"session_id": "session-one", "transcript_path": str(self.transcript), "cwd": "/work/home"}
        respond("stop", "claude-code", json.dumps(message).encode())
        self.palace.drain_inbox()
        self.turns.append(words)
        self.model.read_source(words[0], set(words))

    @precondition(lambda self: self.turns)
    @rule()
    def sweep(self):
        self.palace.mine(str(self.transcript), mode="convos")
        for words in self.turns:
            self.model.read_source(words[0], set(words))

    @precondition(lambda self: self.model.texts)
    @rule(pick=picks, unit=st.sampled_from(["drawer", "sentence"]))
    def forget(self, pick, unit):
        words = sorted(self.model.words())
        word = words[pick % len(words)]
        token = self.palace.forget(word, unit=unit)["token"]
        self.palace.forget(word, unit=unit, token=token, dry_run=False)
        self.model.forget(word, unit)
        self.no_file_holds_a_forgotten_word()

    @rule()
    def export(self):
        self.palace.export(self.root / "export")
        self.has_export = True

    @precondition(lambda self: self.has_export)
    @rule()
    def import_an_earlier_export(self):
        """It changes no present text, and brings nothing back."""
        assert self.palace.import_from(self.root / "export")["success"]

    @rule()
    def move_by_export_while_open(self):
        self.palace.export(self.root / "moving")
        for file in (self.root / "palace").glob("palace.sqlite3*"):
            file.unlink(missing_ok=True)
        assert self.palace.import_from(self.root / "moving")["success"]

    @rule()
    def back_up(self):
        self.palace.backup(self.root / "backup")
        self.backed_up = deepcopy(self.model)

    @precondition(lambda self: self.backed_up)
    @rule()
    def restore(self):
        with Palace() as another_process:
            another_process.restore(self.root / "backup", replace=True)
        self.model, self.has_export = deepcopy(self.backed_up), False
        self.no_file_holds_a_forgotten_word()

    @rule()
    def reopen(self):
        self.palace.close()
        self.palace = Palace()

    @invariant()
    def it_holds_what_the_model_does(self):
        held = [
            [words_in(text["content"]) for text in [*one.get("revisions", []), one]] for one in self.drawers()
        ]
        assert listed(held) == listed(self.model.texts.values())

    @invariant()
    def search_finds_the_newest_word_and_no_forgotten_one(self):
        present = {word for texts in self.model.texts.values() for word in texts[-1]}
        for word in [*sorted(present)[-1:], *sorted(self.model.forgotten)[-1:]]:
            found = words_in(json.dumps(self.palace.search(word)["results"]))
            assert (word in found) == (word in present)

    def no_file_holds_a_forgotten_word(self):
        data = subprocess.check_output([sys.executable, "-S", "-c", READ_FILES, self.root / "palace"])
        found = words_in(data.decode("latin-1"))
        assert found >= {word for texts in self.model.texts.values() for word in texts[-1]}
        assert not found & self.model.forgotten


@pytest.mark.usefixtures("palace")
def test_the_palace_never_differs_from_the_model(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMPALACE_PALACE_PATH", str(tmp_path / "run" / "palace"))
    monkeypatch.setattr(Inbox, "wake_worker", lambda self: None)
    monkeypatch.setattr(drain, "SETTLE_SECONDS", 0)
    # Shrinking would take minutes.
    how = settings(
        phases=[Phase.generate],
        max_examples=EXAMPLES,
        stateful_step_count=30,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Memory(tmp_path / "run"), settings=how)
