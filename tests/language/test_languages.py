import datetime as dt
import pkgutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mempalace.errors import UsageError
from mempalace.language import layout, words
from mempalace.language.dates.reading import find_dates, parse_span
from mempalace.language.dates.spans import Calendar
from mempalace.language.identifying import languages_of
from mempalace.language.language import language
from mempalace.language.languages import ENGLISH, Languages
from mempalace.language.sentence import read_sentence

WEDNESDAY = dt.date(2026, 3, 18)


def calendar(codes):
    return Calendar(WEDNESDAY, languages=Languages.named(codes))


def dates(text, codes):
    return [
        f"{one.relation} {one.spans[0].in_words}".removeprefix("on ").replace("2026-", "")
        for one in find_dates(text, calendar(codes))
    ]


# Yesterday, March 14, three days ago, and by last Friday.
@pytest.mark.parametrize(
    ("code", "phrases"),
    {
        "de": "Was war gestern?|am 14. März|vor drei Tagen|bis Freitag",
        "fr": "hier|le 14 mars|il y a 3 jours|d’ici vendredi",
        "es": "ayer|el 14 de marzo de 2026|hace tres días|para el viernes",
        "pt": "ontem|14 de março|há 3 dias|até sexta.",
        "it": "ieri|il 14 marzo|tre giorni fa|entro venerdi",
        "nl": "gisteren|14 maart|3 dagen geleden|uiterlijk vrijdag",
        "ru": "вчера|14 марта 2026 года|три дня назад|к пятнице",
        "tr": "dün|14 Mart'ta|3 gün önce|cumaya kadar",
        "zh": "昨天发生了什么|三月十四日开会|3天前|周五之前交",
        "ja": "昨日の会議|3月14日|3日前|金曜日までに",
        "ko": "어제 뭐 했어|3월 14일에|3일 전|금요일까지",
        # These have no file of their own.
        "pl": "wczoraj|14 marca|3 dni temu",
        "sv": "igår|den 14 mars|för 3 dagar sedan",
        "hu": "tegnap|2026. március 14.|3 nappal ezelőtt",
        "vi": "hôm qua|ngày 14 tháng 3|3 ngày trước",
        "ar": "أمس|١٤ مارس|قبل 3 أيام",
    }.items(),
)
def test_dates_in_words(code, phrases):
    wanted = ["03-17", "03-14", "03-15", "until 03-13"]
    for phrase, day in zip(phrases.split("|"), wanted, strict=False):
        assert dates(phrase, code) == dates(phrase, f"{code},en") == [day], phrase


@pytest.mark.parametrize(
    ("codes", "text", "wanted"),
    [
        ("de", "Guten Morgen, ich komme morgen.", ["03-19"]),
        ("de", "jeden Freitag", []),
        ("de", "vom 3. bis 5. März", ["03-03 to 03-05"]),
        ("de", "am 14.3. um 9", ["03-14"]),
        ("de", "03.04.2026", ["04-03"]),
        ("de", "What happened yesterday?", ["03-17"]),
        ("de,fr", "Ich bin hier und warte.", []),
        ("es", "Abrimos por la mañana los lunes.", []),
        ("fr", "du 3 au 5 mars", ["03-03 to 03-05"]),
        ("zh", "下周一", ["03-23"]),
        ("zh", "每周五", []),
        ("en", "gestern, le 14 mars, 昨天", []),
    ],
)
def test_what_is_a_date_depends_on_the_words_around_it(codes, text, wanted):
    assert dates(text, codes) == wanted


def test_an_argument_may_be_in_the_language():
    assert parse_span("le 14 mars", calendar("fr")).in_words == "2026-03-14"
    with pytest.raises(UsageError, match="is not a date"):
        parse_span("le 14 mars à Paris", calendar("fr"))


PARTS = "14.|März|bis|am|vor|3|Tagen|İ|昨天|周五|之前|3月|日|一|,|-| "


@given(st.lists(st.sampled_from(PARTS.split("|")), max_size=12))
def test_mentions_are_slices_in_order(parts):
    text, end = "".join(parts), 0
    for one in find_dates(text, calendar("de,zh")):
        assert end <= one.start <= one.start + one.lead < one.end <= len(text)
        end = one.end
    with suppress(UsageError):
        assert parse_span(text, calendar("de,zh")).days > 0


def test_one_text_reads_differently_in_two_palaces_of_one_process():
    text = "Der Sack wiegt seit gestern 1.250 kg."
    for _ in range(2):
        german, english = (read_sentence(text, calendar(code)) for code in ("de", "en"))
        assert (len(german.dates), german.values[0].key) == (1, "1250000000")
        assert (len(english.dates), english.values[0].key) == (0, "1250000")


def test_sentence_ends():
    text = "Dr. Weber kommt am 14. März, ca. 9 Uhr. Das kostet z. B. 20 Euro."
    found = [text[a:b] for a, b in layout.sentences(text, languages=Languages(("de",)))]
    assert found == ["Dr. Weber kommt am 14. März, ca. 9 Uhr.", "Das kostet z. B. 20 Euro."]
    assert len(layout.sentences("किराया बढ़ गया। अब नौ सौ है।")) == 2


@pytest.mark.parametrize(
    "text", ["Usuario: hola\nAsistente: Usa siempre pnpm.", "用户：你好\n助手：总是用 pnpm。"]
)
def test_an_assistant_is_known_by_its_name_in_another_language(text):
    assert [one.speaker for one in layout.sections(text)] == ["User", "Assistant"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Die Miete ist ab Mai höher, und wir müssen das noch klären.", "de"),
        ("Czynsz jest od maja wyższy i nie wiem, co z tym zrobić.", "pl"),
        ("Аренда с мая выше, и мы не знаем, что с этим делать.", "ru"),
        ("房租从五月开始涨了，我们还不知道怎么办。", "zh"),
        ("家賃は五月から上がりますが、まだ決めていません。", "ja"),
        ("The rent is higher from May, and we do not know what to do.", "en"),
        ("def rent(a, e, o): return lease.total(a) + fees.monthly(e, o)", "en"),
    ],
)
def test_identifying(text, code):
    assert languages_of([text]).codes == (code,)


def test_naming_languages():
    assert Languages.named("DE, pt-BR,de") == Languages(("de", "pt"))
    assert Languages.named(["en"]) == ENGLISH
    for wrong in ("german", "xx", "../de", " , "):
        with pytest.raises(UsageError):
            Languages.named(wrong)


@pytest.mark.parametrize("code", [one.name for one in pkgutil.iter_modules(words.__path__)])
def test_no_cue_of_a_file_matches_everything(code):
    for cue in ("newest", "oldest", "recent", "when", "amount", "listing", "particles"):
        assert not language(code).cue(cue).search("xq 7")
