"""The detached process that a hook starts. It empties the inbox, makes the vectors, and exits."""

import os
import sys
from contextlib import closing, suppress
from pathlib import Path

from mempalace.errors import PalaceError
from mempalace.inbox import Inbox

# While the palace is locked or the team server is away. After these, the next hook or server tries again.
_RETRY_PAUSES = (2, 8, 20)
_CHORE_SECONDS = 20


def main(palace: Path) -> None:
    inbox = Inbox(palace)
    claim = inbox.claim()
    if claim is None:
        return
    try:
        # Held during the slow imports, so that a burst of hooks starts one worker and not one each.
        with claim:
            from mempalace.capture.drain import Drain
            from mempalace.config import load_settings
            from mempalace.ops import route
            from mempalace.upkeep import chores
            from mempalace.upkeep.backups import chore as backups

            settings = load_settings(palace)
        if settings.read_only:
            return
        with closing(route.open_context(settings, "hook")) as ctx:
            drain = Drain(ctx)
            drain.run(_RETRY_PAUSES)
            if drain.filed and not ctx.url:
                try:
                    ctx.indexer.embedder.load(download=False)
                except PalaceError:
                    # The one chore that needs no model. Keywords find the turns until a server fetches it.
                    backups.start_if_due(ctx)
                else:
                    with suppress(PalaceError):
                        chores.catch_up(ctx, _CHORE_SECONDS)
    except Exception as error:
        reason = str(error) if isinstance(error, PalaceError) else f"The worker failed: {error!r}."
        inbox.write_state("blocked", {"reason": reason})


if __name__ == "__main__":
    # Hold on to nothing of the host's: neither its pipes nor its folder.
    os.closerange(3, 256)
    os.chdir(Path(sys.argv[1]).anchor)
    main(Path(sys.argv[1]))
