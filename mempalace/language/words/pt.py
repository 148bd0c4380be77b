"""Portuguese."""

from mempalace.language.words import Words

WORDS = Words(
    newest=r"atua[li]\w*|actua[li]\w*|agora|hoje em dia|no momento|mais recentes?",
    oldest=r"origina[li]\w*|inicia[li]\w*|no in[ií]cio|no come[cç]o|a princípio",
    recent="recentemente|ultimamente",
    when="quando|que (?:dia|data|m[eê]s|ano)|quanto tempo",
    amount="quant[oa]s?",
    listing=r"^\W*(?:list[ae]|enumer[ae])|no total|ao todo",
    anything="aconteceu houve fizemos fiz falamos notas mostre",
    abbreviations="Sr Sra Dr Dra Prof Profa Eng Av aprox pág ex",
    user="usuário usuária utilizador",
    assistant="assistente ia",
    numbers="um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze treze catorze/quatorze quinze",
    dates={
        "1º": "1",
        "no|na|no dia|dia": "ON",
        "em": "IN",
        "de": "OF",
        "a": "TO",
        "desde|a partir de": "SINCE",
        "até|até o dia|até dia|até ao dia|até a|até o": "UNTIL",
        "antes de|antes do dia|antes da|antes do": "BEFORE",
        "depois de|depois do dia|depois da|após": "AFTER",
        "entre": "BETWEEN",
        "e": "AND",
        "toda|todo|cada": "EVERY",
        "no início de|no começo de": "EARLY",
        "em meados de": "MID",
        "no fim de|no final de": "LATE",
        "semana que vem": "NEXT WEEK",
        "mês que vem": "NEXT MONTH",
        "ano que vem": "NEXT YEAR",
        "nesta semana": "THIS WEEK",
        "neste mês": "THIS MONTH",
        "{0} dias atrás|faz {0} dias": "{0} DAYS AGO",
        "daqui a {0} dias": "{0} DAYS HENCE",
        "nos últimos {0} dias": "LAST {0} DAYS",
    },
    # These are also "second" to "sixth", so they are days only at the end of a clause.
    date_patterns={
        rf"(?:(?<=ON )|(?<=UNTIL )|(?<=SINCE )){short}(?=[.,;!?]|$| às| que vem| passada)": day
        for short, day in {
            "segunda": "MONDAY",
            "terça": "TUESDAY",
            "quarta": "WEDNESDAY",
            "quinta": "THURSDAY",
            "sexta": "FRIDAY",
        }.items()
    }
    | {"(?:ON )?(<weekday>) que vem": r"NEXT \1", "(?:ON )?(<weekday>) passada": r"LAST \1"},
)
