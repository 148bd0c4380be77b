import pytest
from hypothesis import given
from hypothesis import strategies as st

from mempalace.drawers.cutting import PASSAGE_CHARACTERS, split
from mempalace.language import layout
from mempalace.language.languages import ENGLISH
from mempalace.language.terms import terms
from mempalace.records import Drawer

PARTS = ["# Oven\n", "## ", "\n", "\n\n", "\r\n", "```\n", "---\n", "User: ", "Ana: ", "- ", " " * 800, "\0"]
PARTS += ["The rent is $1,200 from March 2. ", "门锁。" * 90, "x" * 800, "word " * 100]
TEXTS = st.lists(st.sampled_from(PARTS) | st.text(max_size=12), max_size=25).map("".join)


def passages_of(text, date="2026-03-18"):
    return split(
        Drawer("id", "w", "r", date, "given", text, "note", None, "ana", (), 0, "", "", None, {}), ENGLISH
    )


@given(TEXTS, st.dates())
def test_passages_are_exact_slices_that_cover_all_but_blanks(text, date):
    covered = 0
    for passage in passages_of(text, str(date)):
        assert 0 < len(passage.text) <= PASSAGE_CHARACTERS
        assert passage.start >= covered and not text[covered : passage.start].strip()
        covered = passage.start + len(passage.text)
        assert text[passage.start : covered] == passage.text == passage.text.strip()
    assert not text[covered:].strip()


@given(TEXTS)
def test_sentences_cover_all_but_blanks(text):
    joined = "".join(text[start:end] for start, end in layout.sentences(text))
    assert "".join(joined.split()) == "".join(text.split())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# Monday\n## Oven\nFixed.\n## Van\nSold.",
            [("Oven", "# Monday\n## Oven\nFixed."), ("Van", "## Van\nSold.")],
        ),
        (
            "User: Hi.\nNote: none\nAssistant: Hello.",
            [("", "User: Hi.\nNote: none"), ("", "Assistant: Hello.")],
        ),
        ("Ana: Hi.\nBo: Hello.\nAna: Bye.", [("", "Ana: Hi."), ("", "Bo: Hello."), ("", "Ana: Bye.")]),
        ("Decision: sell.\nOwner: Ana", [("", "Decision: sell.\nOwner: Ana")]),
        ("Run:\n```\n# comment\nls\n```", [("", "Run:\n```\n# comment\nls\n```")]),
        ("---\n# no heading\n---\nText.", [("", "---\n# no heading\n---\nText.")]),
        (f"{'a ' * 200}b\n\n{'c ' * 200}d", [("", f"{'a ' * 200}b"), ("", f"{'c ' * 200}d")]),
    ],
)
def test_passages_follow_headings_turns_and_paragraphs(text, expected, newline):
    passages = passages_of(text.replace("\n", newline))
    assert [(one.heading, one.text.replace(newline, "\n")) for one in passages] == expected


def test_a_sentence_does_not_end_at_an_abbreviation_or_a_decimal():
    text = "1. Dr. Quill paid $3.50 on Jan. 5. Then she left!\n- 门锁。好"
    assert [text[start:end] for start, end in layout.sentences(text)] == [
        *("1. Dr. Quill paid $3.50 on Jan. 5.", "Then she left!", "- 门锁。", "好")
    ]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("paint", "Painted"),
        ("buy", "bought"),
        ("cafe zoe", "Café Zoë"),
        ("STRASSE", "Straße"),
        ("门锁", "下周三更换仓库的门锁"),
        ("हिन्दी", "मैं हिन्दी बोलता हूँ।"),
        ("rel-7.3.1-kestrel", "Shipped (rel-7.3.1-kestrel)."),
        ("kestrel", "rel-7.3.1-kestrel"),
        ("1200", "$1,200"),
    ],
)
def test_a_query_meets_other_spellings(query, text):
    assert set() < set(terms(query)) <= set(terms(text))
