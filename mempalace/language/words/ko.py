"""Korean."""

from mempalace.language.words import Words

WORDS = Words(
    newest="현재|지금|요즘|최신",
    oldest="원래|처음|애초|당초",
    recent="최근",
    when="언제|며칠|몇 ?[월년]",
    amount="얼마|몇",
    listing="목록|나열|모두|전부|총 ",
    anything="무슨 일 있었 했 이야기 메모 기록",
    particles=r"무엇|뭐|어디|누구|어떤|(?<=\w)(?:은|는|이|가|을|를|의|에|에서|인가요|입니까|예요|이에요|나요|어요|지|야)\b",
    user="사용자",
    assistant="어시스턴트",
    numbers="한 두 세 네 다섯 여섯 일곱 여덟 아홉 열",
    dates={
        "그제": "2 DAYS AGO",
        "어젯밤": "YESTERDAY",
        "지난 주|저번 주": "LAST WEEK",
        "이번주": "THIS WEEK",
        "다음주": "NEXT WEEK",
        "지난 달|저번 달": "LAST MONTH",
        "이번달": "THIS MONTH",
        "다음달": "NEXT MONTH",
        "지난해": "LAST YEAR",
        "매주": "EVERY",
        "최근 {0}일|지난 {0}일간": "LAST {0} DAYS",
    },
    date_patterns={
        "LAST WEEK (<weekday>)": r"\1 BEFORE THIS WEEK",
        "NEXT WEEK (<weekday>)": r"\1 AFTER THIS WEEK",
        "THIS WEEK (<weekday>)": r"THIS \1",
        "(<date>) ?부터 (<date>) ?까지": r"\1 TO \2",
        "(<date>) ?까지": r"UNTIL \1",
        "(<date>) ?(?:부터|이후)": r"SINCE \1",
        "(<date>) ?(?:이전|전에)": r"BEFORE \1",
        "(<date>) ?기준": r"AS OF \1",
    },
)
