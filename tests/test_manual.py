"""The manual's examples work: each page's commands are typed in order, in one fresh home."""

import datetime as dt
import json
import re
import shlex
import shutil
from pathlib import Path

import chats
import palace_3x
import pytest
from furnishing import PATCH
from scripted import ScriptedServer, calls
from support import ROOT

from mempalace.cli.parser import parse
from mempalace.config import Settings
from mempalace.pins.tidying import errand

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their blocks are synopses, which the parser itself writes.
GENERATED = ("commands.md", "tools.md")
# These wait for a person, another program or a signal, or fetch a large model. Their own tests run them.
ONLY_PARSED = re.compile(
    r"ui|serve|init(?!.*--(yes|dry-run|uninstall))|.*--(follow|language)|task launch|tidy (background|undo)|demo"
)
# `verify` exits 1 when a claim is not supported, which is what its examples show.
EXPECTED_TO_FAIL = ("verify",)
ID = re.compile(r"\b(drawer|pin|task|art)_\w+…?|\b[0-9a-f]{16}\b")
TALK = [("Why does the price check fail?", "It raises KeyError: 'vat_rate'.")]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def steps(page):
    """Each command, with the lines that the page says it prints."""
    for text in blocks(page, "console", "sh"):
        parts = re.split(r"^(?:\$ )?mempalace (.*)", text.replace("\\\n", ""), flags=re.MULTILINE)
        for command, printed in zip(parts[1::2], parts[2::2], strict=True):
            yield command.partition(" | ")[0], printed.splitlines() if text.startswith("$") else []


def without_ids(lines):
    return {ID.sub("ID", line).rstrip() for line in lines if line.strip()}


class Props:
    """What a page takes for granted. Each method is named after its page."""

    def __init__(self, palace, home, request):
        self.palace, self.home, self.request = palace, home, request
        self.stand_ins = {}
        """What to type for a word of the page, by its beginning."""

    def typed(self, word):
        return next((real for start, real in self.stand_ins.items() if word.startswith(start)), word)

    def ask(self):
        self.palace.add_drawer("The rent is now $1,350 a month.", wing="home", date="2026-03-02")
        self.palace.add_drawer(
            "Fixed the oven.",
            wing="shop",
            date=dt.date.today() - dt.timedelta(7),
        )
        self._model("The rent is $1,350 a month.", "oven repair")

    def connectors(self):
        self.palace.token_create("claude")

    def evaluation(self):
        labels, world = blocks(ROOT / "docs/evaluation.md", "json")
        self.palace.add_drawer("The boiler was serviced.", wing="home", date="2026-03-02")
        rent = self.palace.add_drawer("The rent is $900.", wing="home", date="2026-01-05")["drawer_id"]
        turn = {"speaker": "Ana", "dia_id": "D1:1", "text": "I adopted a beagle."}
        talk = {"session_1_date_time": "1:56 pm on 8 May, 2023", "session_1": [turn]}
        asked = [{"question": "What did Ana adopt?", "evidence": ["D1:1"], "category": 4}]
        locomo = json.dumps([{"sample_id": "one", "conversation": talk, "qa": asked}])
        labels = re.sub(r"drawer_[0-9a-f]+", rent, labels)
        chats.write(Path(), {"labels.jsonl": labels, "worlds/flat.json": world, "locomo10.json": locomo})

    def forgetting(self):
        day = "The gate code is heron-7741.\n" + "Nothing else happened today.\n" * 1300
        self.palace.add_drawer(day[:35_011] + ".", wing="home", date="2026-03-04")

    def importing(self):
        self.sessions()
        mail = "From a@example.com Mon Mar  2 09:00:00 2026\nFrom: a@example.com\nSubject: Hi\n\nHello.\n"
        export = chats.zipped({"conversations.json": chats.chatgpt(TALK)})
        chats.write(Path(), {"chatgpt-export.zip": export, "All mail.mbox": mail})
        chats.write(self.home, {"notes/2026-03-02.md": "Pruned the pear tree."})

    def moving(self):
        shutil.unpack_archive(palace_3x.ARCHIVE, self.home, filter="data")

    def pins(self):
        def reads_on(request):
            batch = re.search(r'"batch": ?"(.*?)"', request["messages"][-1]["content"])
            return calls(errand.TOOL, {"batch": batch[1], "pins": []} if batch else {})

        self._model(reads_on)

    def sessions(self):
        chats.write(self.home, {".claude/projects/shop/5f1c.jsonl": chats.claude_code(TALK, chat="5f1c09")})
        self.palace.sweep(self.home / ".claude/projects")
        for wing in ("api", "invoices"):
            self.palace.add_drawer(f"A note on the {wing}.", wing=wing)

    def team(self):
        patch = self.palace.patch_submit(content=PATCH, from_agent="builder", stream="project/shop")
        self.stand_ins = {"$(git rev-parse": "3fa91c2", "art_": patch["artifact"]["id"]}

    def _model(self, *replies):
        server = ScriptedServer(*replies)
        self.request.addfinalizer(server.__exit__)
        self.request.getfixturevalue("monkeypatch").setenv("MEMPALACE_LLM_URL", server.url)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name not in GENERATED and any(steps(page))],
    ids=lambda page: page.stem,
)
def test_commands_work_and_print_what_the_page_shows(page, cli, palace, home, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    props = Props(palace, home, request)
    getattr(props, page.stem, lambda: None)()
    for command, printed in steps(page):
        words = [props.typed(word) for word in shlex.split(command, comments=True)]
        if ONLY_PARSED.match(" ".join(words)):
            assert parse(words)._command
            continue
        outcome = cli(*words)
        assert outcome.code == (words[0] in EXPECTED_TO_FAIL), f"{command}\n{outcome.out}{outcome.err}"
        assert without_ids(printed) <= without_ids(outcome.out.splitlines()), f"{command}\n{outcome.out}"
        if filed := re.search(r"drawer_[0-9a-f]+", outcome.out):
            props.stand_ins["DRAWER_ID"] = filed[0]


def test_the_python_example_runs(tmp_path, monkeypatch, model, capsys):
    monkeypatch.chdir(tmp_path)
    [example] = blocks(ROOT / "docs/python.md", "python")
    exec(example, {})
    assert "There is no drawer" in capsys.readouterr().out


def test_settings_in_examples_are_read_as_they_are_written():
    shown = [text for page in PAGES for text in blocks(page, "json")]
    examples = [
        json.loads(text) for text in shown if re.match(rf'{{"({"|".join(Settings.model_fields)})"', text)
    ]
    assert len(examples) >= 3
    for example in examples:
        assert Settings(**example).model_dump(exclude_unset=True, mode="json") == example
