"""The agent hosts that `mempalace init` connects.

Any module here that defines `host()` is one, so a new host is one new file. `cursor.py` is a short example.
"""

import importlib
import pkgutil

from mempalace.hosts.base import Host
from mempalace.hosts.launch import Launch

__all__ = ["Host", "Launch", "installed", "known"]


def known() -> list[Host]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return [module.host() for module in modules if hasattr(module, "host")]


def installed() -> list[Host]:
    return [host for host in known() if host.is_installed()]
