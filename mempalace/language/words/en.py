"""English, which every palace reads. Other languages' dates are put into the forms of `dates/forms.py`."""

from mempalace.language.words import Words

STOP_WORDS = """a about above after again all also am an and any are as at be because been before being between both
    but by could d did didn do does doesn doing don during each for from had has have having he her here hers
    herself him himself his how i if in into is isn it its itself just ll m me my myself nor of on once only
    or other our ours ourselves re s she should so some such t than that the their theirs them themselves
    then there these they this those through to too until ve very was wasn we were what when where which
    while who whom whose why with would you your yours yourself"""
IRREGULAR = """become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven
    eat:ate,eaten feel:felt find:found fly:flew,flown forget:forgot,forgotten get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hear:heard hold:held keep:kept know:knew,known lead:led lose:lost
    make:made meet:met pay:paid ride:rode run:ran say:said see:saw,seen sell:sold send:sent sing:sang,sung
    sleep:slept speak:spoke,spoken spend:spent swim:swam take:took,taken teach:taught tell:told
    think:thought throw:threw win:won write:wrote,written"""
"""Forms that no stemmer brings together."""

WORDS = Words(
    newest=r"current(?:ly)?|latest|newest|most recent(?:ly)?|(?:right )?now|these days|nowadays",
    oldest=r"original(?:ly)?|initial(?:ly)?|at first|at the (?:start|beginning|outset)|to (?:begin|start) with"
    r"|earliest|used to|(?<!the )first (?=\w+ed\b|meant|set|due|going)"
    r"|before (?:it|they|that|the \w+) (?:was |were |got )?(?:revised|changed|corrected|updated|raised|moved)",
    recent=r"recent(?:ly)?|lately",
    when=r"^\W*(?:when|(?:on |in )?(?:what|which) (?:day|date|month|year)|how long)",
    amount=r"^\W*how (?:much|many|old)",
    anything="""happen go say talk discuss work note log record write day week month anything everything show tell
        give list summary summarise summarize recap remember recall entry please can up new save file add
        recent lately latest newest most now""",
    abbreviations="Mr Mrs Ms Dr Prof St No vs e.g i.e approx Jan Feb Aug Sep Sept Oct Nov Dec",
)
