"""Japanese."""

from mempalace.language.words import Words

_DAYS = dict(zip("月火水木金土日", "MON TUES WEDNES THURS FRI SATUR SUN".split(), strict=True))  # noqa: SIM905

WORDS = Words(
    newest="現在|今の|今は|いま|最新",
    oldest="最初|当初|もともと|元々|初め",
    recent="最近|このごろ|この頃",
    when="いつ|何日|何月|何年|何曜日",
    amount="いくら|いくつ|何[個人円歳回]",
    listing="一覧|全部|すべて|合計",
    anything="あった あり した 起きた 話し 出来事 メモ 記録",
    particles="で(?:す|した)か?|ま(?:す|した)か?|について|どこ|だれ|誰|なに|何|どの|(?<![ぁ-ん])[はがをにのでとへも]",
    scripts="HIRAGANA KATAKANA CJK",
    user="ユーザー",
    assistant="アシスタント",
    numbers="一 二 三 四 五 六 七 八 九 十",
    dates={f"{day}曜": f"{name}DAY" for day, name in _DAYS.items()}
    | {
        "今朝|今夜|今晩|本日": "TODAY",
        "きのう|昨夜|昨晩": "YESTERDAY",
        "おととい": "2 DAYS AGO",
        "あした": "TOMORROW",
        "あさって": "2 DAYS HENCE",
        "去年": "LAST YEAR",
        "毎週": "EVERY",
        "{0}ヶ月前|{0}カ月前": "{0} MONTHS AGO",
        "過去{0}日間": "LAST {0} DAYS",
    },
    date_patterns={
        "LAST WEEK (?:の )?(<weekday>)": r"\1 BEFORE THIS WEEK",
        "NEXT WEEK (?:の )?(<weekday>)": r"\1 AFTER THIS WEEK",
        "THIS WEEK (?:の )?(<weekday>)": r"THIS \1",
        "(<date>) ?から ?(<date>) ?まで": r"\1 TO \2",
        "(<date>) ?までに?": r"UNTIL \1",
        "(<date>) ?(?:以降|以来)": r"SINCE \1",
        "(<date>) ?(?:以前|より前)": r"BEFORE \1",
        "(<date>) ?時点で?": r"AS OF \1",
    },
)
