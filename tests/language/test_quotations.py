from hypothesis import given
from hypothesis import strategies as st

from mempalace.language.quotations import places

WORDS = st.lists(st.text("abé1房Я.", min_size=1, max_size=4), min_size=1, max_size=6)
GAPS = st.sampled_from([" ", "  ", "\r\n", "\xa0", " “", "’ "])


@given(before=WORDS, quoted=WORDS, after=WORDS, gap=GAPS)
def test_words_are_found_whatever_stands_between_them(before, quoted, after, gap):
    text = gap.join([*before, *quoted, *after])
    found = places(text, " ".join(quoted))
    assert found
    for start, end in found:
        assert "".join(text[start:end].replace(gap, " ").split()) == "".join(quoted)
