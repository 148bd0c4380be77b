"""The detached process that `chore.start_if_due` starts."""

import os
import sys
from contextlib import closing

from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.upkeep.backups import chore

if __name__ == "__main__":
    # Hold on to nothing of the caller's: neither its pipes nor the processor.
    os.closerange(3, 256)
    settings = load_settings(sys.argv[1])
    if sys.platform != "win32":
        os.nice(10)
    with closing(Context.open(settings, "backup")) as ctx:
        chore.run(ctx)
