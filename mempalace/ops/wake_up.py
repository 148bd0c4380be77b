"""Starting a conversation already knowing where things stand."""

from typing import TypedDict

from mempalace import environment
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.files import decode
from mempalace.masking import mask
from mempalace.ops.arguments import Budget
from mempalace.ops.registry import operation
from mempalace.recall.waking.wake_up import wake_up_text


class WakeUp(TypedDict):
    text: str


@operation(core=True, command="wake-up")
def wake_up(
    ctx: Context,
    wing: str | None = None,
    budget: Budget = 3200,
    brief: bool = False,
    as_of: str | None = None,
) -> WakeUp:
    """Where things stand: the user's rules, to-dos, key facts, changes and last session. Call it first.

    Args:
        budget: Characters at most.
        brief: Only what always holds.
    """
    # The identity file is this machine's, and not a remote caller's.
    identity = "" if ctx.is_remote else _identity(budget)
    return {"text": wake_up_text(ctx, wing, identity, budget, as_of=as_of, brief=brief)}


def _identity(most: int) -> str:
    path = environment.identity_path()
    try:
        return mask("\n".join(decode(path.read_bytes())[:most].splitlines()))[0]
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise PalaceError(f"Cannot read {path}: {error.strerror}.", "Check its permissions.") from None
