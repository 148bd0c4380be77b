"""Replaces secrets with a marker before text is stored.

Hooks import this module and every drawer passes through it. So it needs `re` alone, a pattern is
compiled and tried only where one of its cues begins, and no pattern backtracks far.
"""

import re
from collections.abc import Callable

# A token may follow an escaped line break, as in a JSON string.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"
_TOKENS = (
    # kind, cues in lower case, pattern
    ("github token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("github token", ("github_pat_",), r"github_pat_\w{30,}"),
    ("gitlab token", ("glpat-",), r"glpat-[\w-]{20,}"),
    ("api key", ("sk-",), r"sk-[\w-]{20,}"),
    ("api key", ("sk_", "gsk_"), r"g?sk_(?:live_|test_)?[A-Za-z0-9]{20,}"),
    ("api key", ("rk_live_", "whsec_"), r"(?:rk_live|whsec)_[A-Za-z0-9]{20,}"),
    ("api key", ("xai-", "pplx-"), r"(?:xai|pplx)-[A-Za-z0-9]{40,}"),
    ("aws key", ("akia",), r"AKIA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("aws key", ("asia",), r"ASIA[A-Z2-7]{16}(?![A-Za-z0-9])"),
    ("google key", ("aiza",), r"AIza[\w-]{35,}"),
    ("google key", ("ya29.", "gocspx-"), r"(?:ya29\.|GOCSPX-)[\w-]{24,}"),
    ("slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{12,}"),
    ("hugging face token", ("hf_",), r"hf_[A-Za-z0-9]{30,}"),
    ("mempalace token", ("mpt_",), r"mpt_[\w-]{43,}"),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{36,}"),
    ("pypi token", ("pypi-age",), r"pypi-AgE[\w-]{40,}"),
    ("sendgrid key", ("sg.",), r"SG\.[\w-]{22}\.[\w-]{43,}"),
    ("jwt", ("eyj",), r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}"),
)
# The body may be cut short, quoted, or inside a JSON string. The END line, if any, goes with it.
_BREAK = r"""(?:[\s>"'+,]|\\[nr])*+"""
_LABEL = "[A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_PRIVATE_KEY = (
    rf"(-----BEGIN {_LABEL}"
    rf"(?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,120}}+){{0,4}}+"
    rf"(?:{_BREAK}[A-Za-z0-9+/=]{{16,}}+)++"
    rf"(?:(?:{_BREAK}[A-Za-z0-9+/=]{{1,15}}+){{0,2}}{_BREAK}-----END {_LABEL})?)"
)
_WEBHOOK = r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{24,})"
_URL_PASSWORD = r"""://[^\s/:@"'\[]{0,128}+:([^\s/"'<>\[]{1,256})@(?=[\w\[])"""
_HEADER = r"(?i:bearer|authorization[\"']?:[ \t]{0,4}[\"']?(?:basic|token))[ \t]{1,4}([\w.~+/=-]{12,})"
# A name and its value. The value stops at what ends one in code, a query string or a sentence.
_VALUE = (
    r"""(?:\\?["']|\*\*)?[ \t]{0,40}+(?::=|=>|[:=])(?:\*\*)?[ \t]{0,4}+(?:\\?["'`])?"""
    r"""((?:[^\s"'`\\,;&.)}]|[.,)}](?=[^\s"'`\\.,;)}])|[;&](?!\w{1,40}=|\s|$))++)"""
)
_KEY_OWNERS = "|".join(
    f"(?<={word})|(?<={word}[ _-])"
    for word in ("api", "access", "secret", "private", "account", "auth", "encryption", "signing", "master")
)
_PASSWORD = r"(?i:pass(?:word|wd|phrase)|(?<=[_.])p(?:ass|wd))" + _VALUE
_PASSWORD_ARGUMENT = (
    r"""(?:(?i:<password>)|--password[ \t]{1,4}["']?|curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,64}:)"""
    r"""([^\s"'`<\\]{1,256})"""
)
# A program, and what it takes a password after. There even a plain word is one.
_PASSWORD_FLAGS = (
    (("mysql", "mariadb"), "-p(?=[^ ])"),
    (("sshpass", "login -"), "-p ?"),
    (("redis-cli",), "(?:-a|--pass) "),
    (("sqlcmd",), "-P ?"),
    (("keytool", "jarsigner"), "-(?:store|key)pass "),
)
# These names also open sentences, or take other words before their options.
_PASSWORD_FLAGS_IN_A_COMMAND = (
    (("login ", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport"), "-p ?"),
    (("mysql", "mariadb"), "-p(?=[^ ])"),
    (("zip ", "unzip "), "-P ?"),
    (("ldap",), "-w ?"),
    (("smbclient",), r"-U ?[^\s%]{1,64}%"),
    (("htpasswd",), r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} \S{1,200} \S{1,64} "),
)
_PROGRAM = r"(?<!\w)[\w-]++"
_ARGUMENTS = r"(?: +[^\s;&|`]++){0,24}? +"
# Not a pair of ports, as in `--name mysql -p3306:3306`.
_WORD = (
    r"""(?!\d+:\d)["']?((?<=')[^'\n]{1,256}(?=')|(?<=")[^"\n]{1,256}(?=")|[^\s"'`;&|-][^\s"'`;&|]{0,255})"""
)
_SQL_PASSWORD = (
    r"(?:IDENTIFIED (?:WITH \w+ )?BY|(?i:identified by|with password)|PASSWORD) \\?'([^'\\\n]{1,256})"
)
_PIPED_PASSWORD = (
    rf"""echo (?:-n )?{_WORD}["']? ?\| ?(?:sudo -S|chpasswd|[^\n|]{{0,200}}--(?:password-stdin|with-token))"""
)
# In prose or code these would also match what is no secret.
_IN_A_COMMAND = (
    r"(?:(?i:(?:password|passwd|passphrase|secret|token|api_?key|_pass|_pwd|_auth)=)"
    r"|--[a-z-]{0,30}(?:password|passphrase|secret|token|api-key)[ =]|-pass(?:in|out)? pass:"
    r"""|(?:-H ?|--header[ =])["']?[\w-]{0,30}(?i:api-?key|auth-key|token|secret|password): ?"""
    rf"""|curl [^\n]{{0,400}}?(?:-u ?|--user[ =])["']?[\w.@-]{{0,64}}:){_WORD}"""
)
_KEY = rf"(?i:secret|token|(?:{_KEY_OWNERS})key){_VALUE}"
# What stands to the right of `password =` in code: a call, a type, an attribute, a variable, a path.
_CODE = (
    r"[A-Za-z_][\w.]*+[(\[<]|[A-Z]\w{1,40}(?:Key|Token)[A-Za-z]{0,20}$"
    r"|[A-Za-z_]\w*+(?:\??\.[A-Za-z_]\w{0,30}+)++!?$|[a-z]++(?:_[a-z]++\d?)++$|[~.]{0,2}/|\w++://"
)
_PLACEHOLDER = (
    r"(?i)^[$%<{\[(*]|\$\{|\{\{|x{5}|\*{3}|\.{3}|…|example|placeholder|change_?me|^your[_-]|redacted"
)
_STAND_INS = {"password", "passwd", "pass", "pwd", "pw", "secret", "token"}


def _is_filled(value: str) -> bool:
    return value.lower() not in _STAND_INS and not re.search(_PLACEHOLDER, value)


def _is_issued(token: str) -> bool:
    """A provider's prefix and length are enough, except in `ghp_xxxx…` or `sk-learn-compatible-models`."""
    return not re.search(r"(?i:x{8})|^[a-z]+(?:[-_][a-z]{1,15}){3,}$", token)


def _is_token(value: str) -> bool:
    """Generated strings have digits or mixed case, which the words after "bearer" in prose lack."""
    return _is_filled(value) and bool(re.search(r"\d|[a-z][A-Z]", value))


def _is_password(value: str) -> bool:
    odd = re.search(r"[\d!@#$%^&*+=?~]", value.rstrip("!?*"))
    return len(value) >= 6 and bool(odd) and _is_filled(value) and not re.match(_CODE, value)


def _is_key(value: str) -> bool:
    mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return len(value) >= 16 and bool(mixed) and _is_password(value)


_Rule = tuple[str, tuple[str, ...], str, Callable[[str], bool]]
# Specific rules come first, so that a secret is reported under its most telling kind.
_RULES: tuple[_Rule, ...] = (
    ("private key", ("-----begin ",), _PRIVATE_KEY, bool),
    *((kind, cues, f"{_START}({pattern})", _is_issued) for kind, cues, pattern in _TOKENS),
    ("webhook", ("hooks.slack", "/api/webhooks/"), _WEBHOOK, _is_token),
    ("password", ("://",), _URL_PASSWORD, _is_filled),
    ("bearer token", ("bearer", "authorization"), _HEADER, _is_token),
    ("password", ("pass", "pwd"), _PASSWORD, _is_password),
    ("password", ("<password>", "--password", "curl "), _PASSWORD_ARGUMENT, _is_password),
    *(
        ("password", cues, f"{_PROGRAM}(?= -){_ARGUMENTS}{flag}{_WORD}", _is_filled)
        for cues, flag in _PASSWORD_FLAGS
    ),
    ("password", ("identified ", "with password", "password "), _SQL_PASSWORD, _is_filled),
    ("password", ("echo ",), _PIPED_PASSWORD, _is_filled),
    ("api key", ("secret", "token", "key"), _KEY, _is_key),
)
_COMMAND_RULES: tuple[_Rule, ...] = (
    *_RULES,
    *(
        ("password", cues, _PROGRAM + _ARGUMENTS + flag + _WORD, _is_filled)
        for cues, flag in _PASSWORD_FLAGS_IN_A_COMMAND
    ),
    ("password", ("pass", "secret", "token", "api", "_p", "_auth", "-", "curl "), _IN_A_COMMAND, _is_filled),
)


def mask(text: str) -> tuple[str, list[str]]:
    """The text with each secret replaced by `[masked:KIND]`, and the kind of each one replaced."""
    return _masked(text, _RULES)


def mask_command(command: str) -> str:
    """In a shell command, whatever is given as a password or a token is one, however plain."""
    return _masked(command, _COMMAND_RULES)[0]


def _masked(text: str, rules: tuple[_Rule, ...]) -> tuple[str, list[str]]:
    kinds: list[str] = []
    lower = _lower(text)
    for kind, cues, pattern, is_secret in rules:
        pieces, kept = [], 0
        for match in _matches(text, lower, cues, pattern):
            if is_secret(match[1]):
                pieces += [text[kept : match.start(1)], f"[masked:{kind.replace(' ', '-')}]"]
                kept = match.end(1)
                kinds.append(kind)
        if pieces:
            text = "".join(pieces) + text[kept:]
            lower = _lower(text)
    return text, kinds


def _lower(text: str) -> str:
    """Lower case with every offset kept, which `str.lower` does not promise."""
    return text.encode("ascii", "replace").lower().decode()


def _matches(text: str, lower: str, cues: tuple[str, ...], pattern: str) -> list[re.Match[str]]:
    """Matches of the pattern that begin at one of its cues, in order and without overlap."""
    starts = []
    for cue in cues:
        at = lower.find(cue)
        while at >= 0:
            starts.append(at)
            at = lower.find(cue, at + 1)
    found, end = [], 0
    for start in sorted(starts):
        if start >= end and (match := re.compile(pattern, re.ASCII).match(text, start)):
            found.append(match)
            end = match.end()
    return found
