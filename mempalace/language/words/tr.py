"""Turkish."""

from mempalace.language.words import Words

WORDS = Words(
    newest=r"[şs]u an\w*|[şs]imdi\w*|g[üu]ncel|mevcut|art[ıi]k|en son",
    oldest=r"ba[şs]lang[ıi][çc]ta\w*|ba[şs]ta|ilk ba[şs]ta|eskiden|önceden",
    recent="son zamanlarda|geçenlerde|yakın zamanda",
    past=r"\w+[dt][ıiuü][mnk]?(?=\W*$)|\w+m[ıiuü]ş\w*",
    when=r"ne zaman\w*|hangi (?:g[üu]n|tarih|ay|y[ıi]l)\w*",
    amount=r"ne kadar\w*|ka[çc]",
    listing=r"listele\w*|toplam\w*",
    anything="oldu yaptık yaptım konuştuk notlar göster günü",
    particles="nedir neydi nelerdir neler kimdir hangisidir",
    abbreviations="Dr Prof Doç Av Sn Cad Sok Mah No vb örn",
    numbers="bir iki üç dört beş altı yedi sekiz dokuz on",
    dates={
        "pazar|geçen gün": "",
        "pazar günü|pazar gününe": "SUNDAY",
        "pazartesiye|pazartesiden": "MONDAY",
        "salıya|salıdan": "TUESDAY",
        "çarşambaya|çarşambadan": "WEDNESDAY",
        "perşembeye|perşembeden": "THURSDAY",
        "cumaya|cumadan": "FRIDAY",
        "cumartesiye|cumartesiden": "SATURDAY",
        "yarına": "TOMORROW",
        "dünkü|dünden": "YESTERDAY",
        "bu sabah|bu akşam|bugünkü": "TODAY",
        "her": "EVERY",
        "haftaya": "NEXT WEEK",
        "geçen sene": "LAST YEAR",
        "bu sene": "THIS YEAR",
        "son {0} gün|son {0} günde": "LAST {0} DAYS",
    },
    date_patterns={
        r"NEXT WEEK (<weekday>)": r"\1 AFTER THIS WEEK",
        r"(<date>)(?:'\w+| gününe)? kadar": r"UNTIL \1",
        r"(<date>)(?:'\w+)? (?:beri|itibaren)": r"SINCE \1",
        r"(<date>)(?:'\w+)? önce": r"BEFORE \1",
        r"(<date>)(?:'\w+)? sonra": r"AFTER \1",
        r"(<date>) itibar[ıi]yla": r"AS OF \1",
        r"(<date>)(?:'[dt][ae](?:ki)?| ayında\w*| yılında\w*)\b": r"IN \1",
    },
)
