import pytest
from hypothesis import given
from hypothesis import strategies as st

from mempalace.ingest.transcripts.injected import without_hosts_text, without_our_text
from mempalace.markup import without_private, wrapped


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>pin</private> b <private>\npin\n</private> c", "a [private] b [private] c"),
        ("a <PRIVATE>pin</Private > b", "a [private] b"),
        ("a <private>pin\n\nand more", "a [private]"),
        ("a <private>pin <private>pin</private> pin</private> b", "a [private] b"),
        ("a </private> b <private>pin</private>", "a </private> b [private]"),
        ("<private>pin `</private>` pin</private> b", "[private] b"),
        ("<private>\n```\npin\n```\n</private> b", "[private] b"),
        ("a stray ` and <private>pin</private>\n`b`", "a stray ` and [private]\n`b`"),
        ("```\nnever closed <private>pin</private>", "```\nnever closed [private]"),
        ("```x``` <private>pin</private>\n```\n```", "```x``` [private]\n```\n```"),
        ("`<private>` hides <private>pin</private>", "`<private>` hides [private]"),
    ],
)
def test_what_is_private_leaves_a_mark(text, kept):
    assert without_private(text) == without_private(kept) == kept


@pytest.mark.parametrize(
    "text",
    [
        "Write `<private>` and then `</private>`.",
        "``a ` <private> b``",
        "```xml\n<private>true</private>\n```\nWhy?",
        "~~~\r\n<private>\r\n~~~\r\nWhy?",
        "````\n```\n<private>\n```\n````",
        "class A<private_key> and <privateer>",
    ],
)
def test_a_private_tag_in_code_is_plain_text(text):
    assert without_private(text) == text


@pytest.mark.parametrize("tag", ["mempalace-memory", "system-reminder"])
@pytest.mark.parametrize(
    "prompt",
    [
        "Why does <{0}> come before my words and </{0}> after them?",
        'Is it "<{0}>this</{0}>"?',
        "What is this?\n```\n<{0}>\nmy words\n</{0}>\n```",
        "`<{0}>` opens it, and `</{0}>` closes it.",
    ],
)
def test_a_prompt_that_quotes_a_wrapper_is_verbatim(prompt, tag):
    text = prompt.format(tag)
    assert without_our_text(without_hosts_text(text)) == text


@given(
    st.lists(st.sampled_from(["</mempalace-memory>", "</MEMPALACE-Memory >", "< /mempalace-memory>", "x"]))
)
def test_no_drawer_can_close_our_wrapper_and_all_of_it_is_stripped_again(parts):
    injected = wrapped("".join(parts))
    assert injected.lower().replace(" ", "").count("</mempalace-memory") == 1
    assert (
        without_our_text(f"Is <mempalace-memory> yours?\n{injected}\nb")
        == "Is <mempalace-memory> yours?\n\nb"
    )
