"""Chinese."""

from mempalace.language.words import Words

_UNITS = ["", *"一二三四五六七八九"]
_NUMERALS = [tens + unit for tens in ("", "十", "二十", "三十") for unit in _UNITS][1:32]
_DAYS = dict(zip("一二三四五六日天", "MON TUES WEDNES THURS FRI SATUR SUN SUN".split(), strict=True))  # noqa: SIM905
_WEEKS = {"": "{}", "这": "THIS {}", "這": "THIS {}", "本": "THIS {}", "每": "EVERY {}"}
_WEEKS |= {"上": "{} BEFORE THIS WEEK", "上个": "{} BEFORE THIS WEEK"}
_WEEKS |= {"下": "{} AFTER THIS WEEK", "下个": "{} AFTER THIS WEEK"}

WORDS = Words(
    newest="现在|現在|目前|当前|當前|如今|最新",
    oldest="最初|最早|原来|原來|原本|原定|起初|一开始|一開始|最开始|本来|当初",
    recent="最近|近来|近期",
    when="什么时候|什麼時候|何时|哪天|哪一天|几号|幾號|几月|哪一?年|多久",
    amount="多少|多大|几个|幾個",
    listing="列出|列举|哪些|一共|总共|總共",
    anything="发生 發生 做 干 聊 说 讨论 事 事情 记录 笔记",
    particles="什么时候|什[么麼]|怎[么麼]样?|为什么|多[少久]|哪[个些里儿一]?|请问|我们?|你|[的了吗嗎呢吧是谁誰]",
    user="用户 用戶",
    assistant="助手 助理",
    numbers=" ".join(_NUMERALS).replace("二", "二/两/兩", 1),
    dates={f"{numeral}{unit}": f"{n}{unit}" for n, numeral in enumerate(_NUMERALS, 1) for unit in "月日号"}
    | {
        f"{which}{week}{day}": english.format(f"{name}DAY")
        for which, english in _WEEKS.items()
        for week in ("周", "週", "星期", "礼拜")
        for day, name in _DAYS.items()
    }
    | {
        "如今天|目前天|以前天|之前天|之后天|以后天|说明天|过去年": "",
        "今晚|今早|今日": "TODAY",
        "昨晚|昨日": "YESTERDAY",
        "明晚|明早|明日": "TOMORROW",
        "後天": "2 DAYS HENCE",
        "大前天": "3 DAYS AGO",
        "这周|這週|这个星期|这星期": "THIS WEEK",
        "上週|上个星期|上星期": "LAST WEEK",
        "下週|下个星期|下星期": "NEXT WEEK",
        "这个月|這個月": "THIS MONTH",
        "上個月": "LAST MONTH",
        "下個月": "NEXT MONTH",
        "截至|截止到": "AS OF",
        "最近{0}天|过去{0}天": "LAST {0} DAYS",
    },
    date_patterns={
        r"(\d月\d\d?)(?:號|(?![\d日号]))": r"\1日",
        r"(<date>) ?(?:以来|以來|起|开始)": r"SINCE \1",
        r"(<date>) ?[之以]?前": r"UNTIL \1",
        r"(<date>) ?[之以][后後]": r"AFTER \1",
        r"(<date>) ?[到至] ?(?=<date>)": r"\1 TO ",
    },
)
