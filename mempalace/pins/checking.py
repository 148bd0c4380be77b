"""What a caller asks to pin, and the checks that it must pass."""

from dataclasses import dataclass, replace

from mempalace.context import Context
from mempalace.drawers import users_words
from mempalace.drawers.cutting import PASSAGE_CHARACTERS
from mempalace.drawers.finding import find
from mempalace.errors import PalaceError, UsageError
from mempalace.facts.cleaning import Cleaner
from mempalace.language import layout, quotations
from mempalace.language.dates.reading import coming_span, find_dates, parse_span
from mempalace.language.languages import Languages
from mempalace.language.terms import terms
from mempalace.pins import dues
from mempalace.records import Drawer
from mempalace.store import pins
from mempalace.store.pins import Authority, Pin, PinKind, Quotation

LONGEST_QUOTE = 10_000
_LONGEST_RULE = 1000


@dataclass(frozen=True)
class Request:
    """The arguments of `pin`. Without a quote, it is about the whole drawer."""

    drawer_id: str
    quote: str | None
    kind: PinKind
    topic: str | None = None
    due: str | None = None
    replaces: str | None = None
    replaces_quote: str | None = None
    everywhere: bool = False
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None


def authority(ctx: Context) -> Authority:
    return "person" if ctx.is_person else "agent"


def checked(ctx: Context, request: Request) -> Pin:
    """The pin that a request would make, or else a refusal that says what to change."""
    drawer = find(ctx, request.drawer_id)
    quote = _quotation(drawer, request, ctx.languages)
    pin = Pin(
        request.kind,
        authority(ctx),
        quote,
        _replaced(ctx, request, quote),
        is_users=users_words.are(drawer, quote.start, quote.end),
        everywhere=request.everywhere,
        due=_due(ctx, request, drawer),
        topic=request.topic and Cleaner().name("topic", request.topic),
    )
    check_whose(ctx, pin)
    return _with_triple(pin, request, drawer)


def check_whose(ctx: Context, pin: Pin) -> None:
    """A rule is put before every later conversation, so whose words make or end one is never taken on trust."""
    if not pin.is_users and (pin.kind == "rule" or pin.everywhere or _ends_a_rule(ctx, pin)):
        raise PalaceError(
            "Only the user's own words can make or end a rule, or hold everywhere. These are another "
            "speaker's, a tool's or a file's.",
            "Quote the user, or leave it unpinned.",
        )
    if not pin.everywhere:
        return
    if pin.kind not in ("rule", "fact"):
        raise UsageError("Only a rule or a fact can hold everywhere.", "Leave out everywhere.")
    if ctx.scope.wings is not None:
        raise PalaceError(
            "A caller who is limited to wings cannot pin for every wing.", "Leave out everywhere."
        )
    drawer = find(ctx, pin.quote.drawer_id)
    if not ctx.is_person and not users_words.were_captured(ctx.db, drawer, pin.quote.text):
        raise PalaceError(
            "everywhere takes the user's words as a hook captured them, or a person's confirmation.",
            "Leave it out, and the pin holds in its wing. The user can then run "
            "`mempalace confirm PIN_ID --everywhere` at a terminal.",
        )


def located(drawer: Drawer, quote: str | None, what: str = "quote") -> list[Quotation]:
    """Each place where the words stand. With no words, the whole drawer."""
    found = quotations.places(drawer.content, quote) if quote else [(0, len(drawer.content))]
    if not found:
        raise UsageError(
            f"The {what} does not stand in that drawer.",
            f"Copy it word for word. The nearest text is: {quotations.nearest(drawer.content, quote or '')}",
        )
    return [Quotation.of(drawer, start, end) for start, end in found]


def _quotation(drawer: Drawer, request: Request, languages: Languages) -> Quotation:
    found, own = located(drawer, request.quote), users_words.spans(drawer)
    if request.kind == "rule" and not request.quote and own:
        found = [Quotation.of(drawer, *own[0])]
    if request.replaces == drawer.drawer_id:
        found.reverse()  # the same words may stand in what they replace
    # An assistant often repeats what the user said.
    inside = ((one, span) for one in found for span in own if span[0] <= one.start and one.end <= span[1])
    quote, span = next(inside, (found[0], None))
    if request.kind == "rule" and span:
        quote = Quotation.of(drawer, *users_words.whole_sentences(drawer, quote.start, quote.end, languages))
    most = _LONGEST_RULE if request.kind == "rule" else LONGEST_QUOTE
    if len(quote.text) > most:
        raise UsageError(
            f"A {request.kind} is at most {most:,} characters long.", "Pin only the sentence that says it."
        )
    return quote


def _replaced(ctx: Context, request: Request, quote: Quotation) -> Quotation | None:
    if not request.replaces:
        if request.kind == "done" or request.replaces_quote:
            raise UsageError("The argument replaces is missing.", "Give the drawer_id of the earlier note.")
        return None
    earlier = find(ctx, request.replaces)
    if (earlier.date, earlier.said_at) > (quote.date, quote.said_at):
        raise UsageError(
            f"A note of {quote.date} cannot replace one that came after it, on {earlier.date}.",
            "Pin the later note, and give the earlier one as replaces. If a date is wrong, correct the drawer.",
        )
    if request.replaces_quote:
        replaced = located(earlier, request.replaces_quote, "replaces_quote")[0]
    else:
        replaced = _meant(ctx, earlier, quote)
    # With each link pointing strictly backward, no chain can be a cycle.
    if replaced.overlaps(quote) or replaced.order >= quote.order:
        raise UsageError(
            "A quotation cannot replace itself, or words that come after it.",
            "Give the earlier words as replaces_quote.",
        )
    return replaced


def _meant(ctx: Context, earlier: Drawer, quote: Quotation) -> Quotation:
    """All of a short note on one matter. Of any other, the sentence that is plainly nearest."""
    text = earlier.content[: quote.start] if earlier.drawer_id == quote.drawer_id else earlier.content
    items = [line for line in text.splitlines() if layout.LIST_MARKER.match(line) or line.startswith("|")]
    pinned = [pin.quote for pin in pins.on_drawers(ctx.db, ctx.scope, [earlier.drawer_id]) if pin.is_decided]
    has_several = len(items) > 1 or any(not one.overlaps(pinned[0]) for one in pinned)
    if len(text) <= PASSAGE_CHARACTERS and not has_several:
        return Quotation.of(earlier, 0, len(text))
    wanted = set(terms(quote.text))
    sentences = layout.sentences(text, 0, ctx.languages)
    shared = sorted((len(wanted.intersection(terms(text[a:b]))), a, b) for a, b in sentences)
    if not shared or not shared[-1][0] or (len(shared) > 1 and shared[-1][0] == shared[-2][0]):
        raise UsageError(
            "The earlier drawer says several things, and it is not clear which is replaced.",
            f"Give replaces_quote. The nearest text is: {quotations.nearest(text, quote.text)}",
        )
    return Quotation.of(earlier, *shared[-1][1:])


def _ends_a_rule(ctx: Context, pin: Pin) -> bool:
    if not (replaced := pin.replaces):
        return False
    there = pins.on_drawers(ctx.db, ctx.scope, [replaced.drawer_id])
    rules = [one for one in there if one.kind == "rule" and one.is_decided]
    return any(rule.quote.overlaps(replaced) for rule in rules)


def _due(ctx: Context, request: Request, drawer: Drawer) -> str | None:
    """Read against the note's own day. In a span, an event comes at the start and a to-do is due by the end."""
    if not request.due:
        return None
    if request.kind not in ("todo", "event"):
        raise UsageError(f"A {request.kind} has no due date.", "Leave out due, or pin a todo or an event.")
    calendar = dues.calendar_of(ctx, drawer.date)
    span = parse_span(request.due, calendar)
    if span.last < calendar.today and (named := find_dates(request.due, calendar)):
        span = coming_span(named[0], calendar)
    return str(span.first if request.kind == "event" else span.last)


def _with_triple(pin: Pin, request: Request, drawer: Drawer) -> Pin:
    if not (request.subject or request.predicate or request.object):
        return pin
    if not (request.subject and request.predicate and request.object) or pin.kind == "done":
        raise UsageError(
            "subject, predicate and object go together, and never with done.", "Give all three, or none."
        )
    if not quotations.places(drawer.content.casefold(), request.object.casefold()):
        raise UsageError(
            "The object does not stand in that drawer.", "Copy the value as it is written there."
        )
    cleaner = Cleaner()
    subject, predicate = cleaner.name("subject", request.subject), cleaner.predicate(request.predicate)
    return replace(pin, subject=subject, predicate=predicate, object=cleaner.value(predicate, request.object))
