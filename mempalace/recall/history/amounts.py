"""The size of a version's value, so that nobody who draws or compares versions has to read numbers again."""

from mempalace.language.figures.values import find_values
from mempalace.language.languages import Languages
from mempalace.recall.history.reports import QuotedVersion


def with_amount(version: QuotedVersion, languages: Languages) -> QuotedVersion:
    """Of a range, its upper end. It is read in its quotation, which tells the language and what a pound is."""
    quote, written = version["quote"], version["values"]
    own = [one for one in find_values(quote, [], languages) if quote[one.start : one.end] in written]
    if len({one.kind for one in own} - {"number"}) > 1 or not own:
        return version
    number, _, currency = own[-1].key.partition(" ")
    # Not a time, a weekday, or a version such as 3.10, which is more than 3.9.
    if not number.removeprefix("-").replace(".", "", 1).isdecimal() or ("." in number and number[-1] == "0"):
        return version
    return {**version, "amount": float(number), "unit": currency or own[-1].kind}
