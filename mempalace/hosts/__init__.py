"""The agent hosts that `mempalace init` connects.

Any module here that defines `host()` is one, so a new host is one new file. `cursor.py` is a short example.
"""

from mempalace.discovery import modules_of
from mempalace.hosts.base import Host
from mempalace.hosts.launch import Launch

__all__ = ["Host", "Launch", "installed", "known"]


def known() -> list[Host]:
    return [module.host() for module in modules_of(__name__) if hasattr(module, "host")]


def installed() -> list[Host]:
    return [host for host in known() if host.is_installed()]
