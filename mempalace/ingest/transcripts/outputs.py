"""The few lines of a command's output that are worth remembering. The rest is bulk, or a file's contents."""

import re

from mempalace.masking import mask

_LINE_CHARACTERS = 220
_MOST_ERRORS, _MOST_RESULTS = 3, 2
# Errors come early and verdicts late, so of a long output only the two ends are read.
_END_CHARACTERS = 50_000
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_ERROR = re.compile(
    r"^[\w.]*(?:Error|Exception)\b|\w(?:Error|Exception)(?::| \[)|^E {2,}\S|\b(?:ERROR|FATAL|FAIL(?:ED)?)\b"
    r"|\b(?:[Ee]rror|[Ff]atal|panic)(?:\[\w+\]| [A-Z]+\d+)?:|\bERR[!_]|\bpanicked at\b|^CONFLICT|^ ?! \[rejected\]"
    r"|(?i:command not found|no such file|permission denied|connection refused|segmentation fault|timed out)"
    r"|\bundefined reference\b|\bE[A-Z]{4,12}:|^\s*[✕✗✖×●] "
)
_RESULT = re.compile(
    r"\b\d+ (?:tests? )?(?:passed|failed|passing|failing|failures?|errors?|examples?)\b"
    r"|^\s*(?:Tests?(?: run| result)?:|Ran \d+ tests?|ok\s+\S+\s+[\d.(]|BUILD (?:SUCCESS|FAIL)|(?:Passed|Failed)! )"
    r"|^\[[^\]]{1,100} [0-9a-f]{7,40}\] "  # a commit
    r"|^https://\S+/(?:pull|merge_requests|issues|releases/tag)/\S+$"
)
_REFUSAL = re.compile(r"^fatal: |: (?:No such file or directory|Permission denied|command not found)$")
_LOOKS = (
    r"cd|pwd|ls|ll|dir|tree|cat|bat|head|tail|less|more|nl|wc|sed(?! -i)|awk|cut|sort|uniq|jq|e?grep|rg|ag|find|fd"
    r"|stat|file|which|type|echo|printf|env|printenv|diff|xxd|Get-\w+|Select-String"
    r"|git (?:status|diff|show|log|blame|grep|ls-files|branch|rev-parse)"
)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


def only_looks(command: str) -> bool:
    """Whether all that it does is to show files or their state."""
    bare = _QUOTED.sub("", command)
    parts = [part.strip() for part in re.split(r"&&|\|\||[;|\n]", bare) if part.strip()]
    writes = re.search(r"(?<![2&])>(?!&| ?/dev/null)| -delete\b", bare)
    return not writes and all(re.match(rf"(?:{_LOOKS})(?:\s|$)", part) for part in parts)


def telling_lines(output: str, *, failed: bool) -> list[str]:
    """A test's or commit's result and, if the command failed, its errors. They are masked, then shortened."""
    lines = _lines(output)
    results = [line for line in lines if _RESULT.search(line[:1000])][-_MOST_RESULTS:]
    # A pipe hides a failure's status, but not its tally.
    if not failed and not any(re.search(r"\b[1-9]\d* (?:fail|error)", line) for line in results):
        return [shortened(line, _LINE_CHARACTERS) for line in results]
    errors = [line for line in lines if line not in results and _ERROR.search(line[:1000])]
    if len(errors) > _MOST_ERRORS:
        errors = [*errors[: _MOST_ERRORS - 1], errors[-1]]
    chosen = [*errors, *results] or [line for line in lines[-1:] if " " in line.strip()]
    return [shortened(line, _LINE_CHARACTERS) for line in chosen]


def refusal(output: str) -> list[str]:
    """Of a command that shows files, only a last line such as `cat: a.txt: No such file or directory`."""
    last = _lines(output)[-1:]
    return [shortened(line, _LINE_CHARACTERS) for line in last if _REFUSAL.search(line)]


def shortened(text: str, size: int) -> str:
    """Masked first, since half of a secret would no longer be known for one."""
    text = mask(text[: size + 4000])[0].strip()
    return text if len(text) <= size else f"{text[:size].rstrip()}…"


def _lines(output: str) -> list[str]:
    if len(output) > 2 * _END_CHARACTERS:
        first, last = output[:_END_CHARACTERS], output[-_END_CHARACTERS:]
        output = first.rpartition("\n")[0] + "\n" + last.partition("\n")[2]
    return list(dict.fromkeys(line for line in _COLOUR.sub("", output).splitlines() if line.strip()))
