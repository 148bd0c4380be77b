"""The server that a task's runner is given: a few tools, in the task's wing. `launching.py` prepares its folder."""

import sys
from pathlib import Path

from mempalace.events.launching import TOOLS
from mempalace.hosts.headless import load_caller
from mempalace.server.stdio import serve_stdio

if __name__ == "__main__":
    serve_stdio(*load_caller(Path(sys.argv[1])), core_only=False, only=TOOLS)
