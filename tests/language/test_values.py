"""Which spellings are one value."""

import pytest

from mempalace.language.figures.values import find_values
from mempalace.language.terms import terms


def read(text):
    return [(value.kind, value.key) for value in find_values(text, [])]


@pytest.mark.parametrize(
    "spellings",
    [
        ("1,200 euros", "1.200 euros", "€1.200", "1 200 €", "1.200,00 EUR", "€1.2k"),
        ("1.200.000 euros", "€1.2 million", "€1,200,000"),
        ("900 pounds", "£900", "900 quid"),
        ("weighs 9 pounds", "9 lbs", "9 pounds of flour"),
        ("-$500", "$-500", "−500 dollars"),
        ("twenty-five", "twenty five", "25"),
        ("等待30秒", "30"),
    ],
)
def test_spellings_of_one_value_agree(spellings):
    [first, *others] = map(read, spellings)
    assert len(first) == 1
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("one", "other"),
    [("-$500", "$500"), ("200°C", "200°F"), ("twenty", "twenty-five"), ("30秒", "999秒"), ("3.10", "3.1")],
)
def test_other_values_differ(one, other):
    assert [] != read(one) != read(other) != []


def test_a_dash_between_values_is_no_minus():
    assert read("$5-$9") == read("- $5 to $9")


def test_a_long_run_of_marks_leaves_its_neighbours_readable():
    assert {"kettl", "teapot"} <= set(terms("kettle " + "\u0316\u0301" * 20_000 + " teapot"))
